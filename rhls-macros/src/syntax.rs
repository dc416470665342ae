//! Splits items into their parts. rustc has already checked their grammar; types and expressions stay tokens.

use proc_macro::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use crate::tokens::{
    Error, Result, ToTokens, as_group, code, find_outside_angles, is_punct, is_word, regroup, split_at_colon,
    split_at_commas, unwrapped,
};

/// `#[path(arguments)]`
pub(crate) struct Attribute {
    tokens: TokenStream,
    pub(crate) path: Vec<Ident>,
    pub(crate) arguments: Vec<TokenTree>,
}

impl ToTokens for Attribute {
    fn tokens(&self) -> TokenStream {
        self.tokens.clone()
    }
}

/// The outer attributes at the start of `tokens`, and the rest.
pub(crate) fn attributes(mut tokens: &[TokenTree]) -> (Vec<Attribute>, &[TokenTree]) {
    let mut found = Vec::new();
    while let [hash, brackets, rest @ ..] = tokens
        && is_punct(hash, '#')
        && let Some(brackets) = as_group(brackets, Delimiter::Bracket)
    {
        let mut attribute = Attribute { tokens: tokens[..2].tokens(), path: Vec::new(), arguments: Vec::new() };
        for token in unwrapped(brackets.stream()) {
            match token {
                TokenTree::Ident(segment) => attribute.path.push(segment),
                TokenTree::Group(group) => attribute.arguments = group.stream().into_iter().collect(),
                _ if is_punct(&token, ':') => {}
                _ => {
                    attribute.arguments = vec![token];
                    break;
                }
            }
        }
        found.push(attribute);
        tokens = rest;
    }
    (found, tokens)
}

/// The parameters between the angle brackets at the start of `tokens`, and the rest.
pub(crate) fn generics(tokens: &[TokenTree]) -> (Vec<&[TokenTree]>, &[TokenTree]) {
    if !tokens.first().is_some_and(|token| is_punct(token, '<')) {
        return (Vec::new(), tokens);
    }
    let end = find_outside_angles(tokens, |index| index > 0).unwrap_or(tokens.len());
    (split_at_commas(&tokens[1..end - 1]), &tokens[end..])
}

/// A function with a body.
pub(crate) struct Function {
    pub(crate) attributes: Vec<Attribute>,
    /// The visibility and qualifiers, and `fn`.
    pub(crate) keywords: Vec<TokenTree>,
    pub(crate) name: Ident,
    /// With their angle brackets.
    pub(crate) generics: Vec<TokenTree>,
    parentheses: Group,
    pub(crate) parameters: Vec<Parameter>,
    /// The return type and the `where` clause.
    tail: Vec<TokenTree>,
    pub(crate) body: Group,
}

/// A function's parameter.
pub(crate) struct Parameter {
    pub(crate) attributes: Vec<Attribute>,
    tokens: Vec<TokenTree>,
}

impl Function {
    pub(crate) fn parse(item: TokenStream) -> Result<Self> {
        let tokens = unwrapped(item);
        Self::split(&tokens)
            .ok_or_else(|| Error::new(Span::call_site(), "this attribute is for a function with a body"))
    }

    fn split(tokens: &[TokenTree]) -> Option<Self> {
        let (outer, tokens) = attributes(tokens);
        let (keywords, tokens) = tokens.split_at(tokens.iter().position(|token| is_word(token, "fn"))? + 1);
        let (name, after_name) = tokens.split_first()?;
        let Ok([TokenTree::Ident(name)]) = <[_; 1]>::try_from(unwrapped(name.tokens())) else { return None };
        let (_, rest) = generics(after_name);
        let [parentheses, tail @ .., body] = rest else { return None };
        let parentheses = as_group(parentheses, Delimiter::Parenthesis)?.clone();
        let parameters = split_at_commas(&unwrapped(parentheses.stream()))
            .into_iter()
            .map(attributes)
            .map(|(attributes, tokens)| Parameter { attributes, tokens: tokens.to_vec() })
            .collect();
        Some(Self {
            attributes: outer,
            keywords: keywords.to_vec(),
            name,
            generics: after_name[..after_name.len() - rest.len()].to_vec(),
            parentheses,
            parameters,
            tail: tail.to_vec(),
            body: as_group(unwrapped(body.tokens()).first()?, Delimiter::Brace)?.clone(),
        })
    }

    /// The return type, unless it is absent or `()`.
    pub(crate) fn result(&self) -> Option<&[TokenTree]> {
        let end = self.tail.iter().position(|token| is_word(token, "where")).unwrap_or(self.tail.len());
        let ty = self.tail.get(2..end)?;
        let is_unit =
            matches!(unwrapped(ty.tokens()).as_slice(), [TokenTree::Group(group)] if group.stream().is_empty());
        let is_never = matches!(ty, [only] if is_punct(only, '!'));
        (!is_unit && !is_never).then_some(ty)
    }
}

impl ToTokens for Function {
    fn tokens(&self) -> TokenStream {
        let Self { attributes, keywords, name, generics, tail, .. } = self;
        let parameters = regroup(&self.parentheses, self.parameters.tokens());
        let body = TokenTree::from(self.body.clone());
        code!(
            "$attributes $keywords $name $generics $parameters $tail $body",
            attributes,
            keywords,
            name,
            generics,
            parameters,
            tail,
            body,
        )
    }
}

impl Parameter {
    pub(crate) fn span(&self) -> Span {
        self.tokens[0].span()
    }

    /// The type; none for `self`.
    pub(crate) fn ty(&self) -> Option<&[TokenTree]> {
        let (pattern, ty) = split_at_colon(&self.tokens)?;
        (!is_word(pattern.last()?, "self")).then_some(ty)
    }

    /// The variable, if the pattern is no more than that.
    pub(crate) fn variable(&self) -> Option<Ident> {
        variable(split_at_colon(&self.tokens)?.0)
    }
}

impl ToTokens for Parameter {
    fn tokens(&self) -> TokenStream {
        code!("$attributes $tokens,", attributes = self.attributes, tokens = self.tokens)
    }
}

/// The name in a pattern that is `name` or `mut name`.
pub(crate) fn variable(pattern: &[TokenTree]) -> Option<Ident> {
    let pattern = unwrapped(pattern.tokens());
    match &pattern[usize::from(is_word(pattern.first()?, "mut"))..] {
        [TokenTree::Ident(name)] if name.to_string() != "_" => Some(name.clone()),
        _ => None,
    }
}
