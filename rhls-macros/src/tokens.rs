//! Reads and writes token streams.

use proc_macro::{Delimiter, Group, Ident, Literal, Spacing, Span, TokenStream, TokenTree};

/// A compile error.
pub(crate) struct Error {
    span: Span,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

/// What can stand for a `$name` in [`code!`].
pub(crate) trait ToTokens {
    fn tokens(&self) -> TokenStream;
}

impl ToTokens for Error {
    fn tokens(&self) -> TokenStream {
        respan(code!("::core::compile_error! { $message }", message = self.message), self.span)
    }
}

impl ToTokens for TokenStream {
    fn tokens(&self) -> TokenStream {
        self.clone()
    }
}

impl ToTokens for TokenTree {
    fn tokens(&self) -> TokenStream {
        self.clone().into()
    }
}

impl ToTokens for Ident {
    fn tokens(&self) -> TokenStream {
        TokenTree::from(self.clone()).into()
    }
}

impl ToTokens for Literal {
    fn tokens(&self) -> TokenStream {
        TokenTree::from(self.clone()).into()
    }
}

impl ToTokens for String {
    fn tokens(&self) -> TokenStream {
        Literal::string(self).tokens()
    }
}

impl ToTokens for usize {
    fn tokens(&self) -> TokenStream {
        Literal::usize_unsuffixed(*self).tokens()
    }
}

impl ToTokens for bool {
    fn tokens(&self) -> TokenStream {
        ident(&self.to_string()).tokens()
    }
}

impl<T: ToTokens> ToTokens for [T] {
    fn tokens(&self) -> TokenStream {
        self.iter().map(T::tokens).collect()
    }
}

impl<T: ToTokens> ToTokens for Vec<T> {
    fn tokens(&self) -> TokenStream {
        self.as_slice().tokens()
    }
}

impl<T: ToTokens> ToTokens for Option<T> {
    fn tokens(&self) -> TokenStream {
        self.as_slice().tokens()
    }
}

/// `code!("let $name = $value;", name, value = 1)` is the template's tokens with each `$name` filled in.
macro_rules! code {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::tokens::fill(
            $template.parse().expect("templates are valid tokens"),
            &[$((stringify!($name), code!(@value $name $($value)?).tokens())),*],
        )
    };
}
pub(crate) use code;

pub(crate) fn fill(template: TokenStream, values: &[(&str, TokenStream)]) -> TokenStream {
    let mut output = TokenStream::new();
    let mut template = template.into_iter();
    while let Some(token) = template.next() {
        output.extend(match &token {
            TokenTree::Group(group) => regroup(group, fill(group.stream(), values)).tokens(),
            _ if is_punct(&token, '$') => {
                let name = template.next().expect("a name follows `$`").to_string();
                values.iter().find(|(key, _)| *key == name).expect("each name has a value").1.clone()
            }
            _ => token.tokens(),
        });
    }
    output
}

pub(crate) fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// The name without the `r#` of a raw identifier.
pub(crate) fn plain_name(name: &impl ToString) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// `group` with other contents.
pub(crate) fn regroup(group: &Group, contents: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new.into()
}

pub(crate) fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let respan = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}

pub(crate) fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub(crate) fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

pub(crate) fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The tokens of `stream`, without the invisible brackets that `macro_rules!` puts around the whole of a fragment.
pub(crate) fn unwrapped(stream: TokenStream) -> Vec<TokenTree> {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    match tokens.as_slice() {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => unwrapped(group.stream()),
        _ => tokens,
    }
}

/// The first index outside angle brackets that `wanted` accepts. An opening bracket is itself outside.
///
/// From a lone `=` on, the tokens are an expression, where only a turbofish opens a bracket.
pub(crate) fn find_outside_angles(tokens: &[TokenTree], wanted: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut depth, mut in_expression) = (0_usize, false);
    for (index, token) in tokens.iter().enumerate() {
        if depth == 0 && wanted(index) {
            return Some(index);
        }
        let follows = |character| index > 0 && is_punct(&tokens[index - 1], character);
        if is_punct(token, '<') && (!in_expression || depth > 0 || follows(':')) {
            depth += 1;
        } else if is_punct(token, '>') && !follows('-') {
            depth = depth.saturating_sub(1);
        } else if is_punct(token, '=') && depth == 0 {
            in_expression = true;
        }
    }
    None
}

/// The items of a comma-separated list.
pub(crate) fn split_at_commas(mut tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        let end = find_outside_angles(tokens, |index| is_punct(&tokens[index], ',')).unwrap_or(tokens.len());
        items.push(&tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    items
}

/// What comes before and after the first `:` that is not part of a `::`.
pub(crate) fn split_at_colon(tokens: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let starts_pair = |index: usize| {
        matches!(&tokens[index], TokenTree::Punct(first) if first.as_char() == ':' && first.spacing() == Spacing::Joint)
            && tokens.get(index + 1).is_some_and(|second| is_punct(second, ':'))
    };
    let is_lone =
        |index| is_punct(&tokens[index], ':') && !starts_pair(index) && !(index > 0 && starts_pair(index - 1));
    find_outside_angles(tokens, is_lone).map(|index| (&tokens[..index], &tokens[index + 1..]))
}
