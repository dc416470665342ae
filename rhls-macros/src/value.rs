//! `#[derive(Value)]`.

use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::syntax::{Attribute, attributes, generics};
use crate::tokens::{
    Error, Result, ToTokens, as_group, code, find_outside_angles, ident, is_punct, is_word, plain_name, split_at_colon,
    split_at_commas, unwrapped,
};

struct Field {
    /// A name or an index.
    member: TokenStream,
    ty: TokenStream,
}

pub(crate) fn derive(item: TokenStream) -> Result<TokenStream> {
    let tokens = unwrapped(item);
    let (attributes, tokens) = attributes(&tokens);
    let Some(keyword) = tokens.iter().position(|token| is_word(token, "struct") || is_word(token, "enum")) else {
        return Err(Error::new(Span::call_site(), "a union cannot cross into hardware; use an enum"));
    };
    let name = &tokens[keyword + 1];
    let (parameters, rest) = generics(&tokens[keyword + 2..]);
    // A tuple struct has its `where` clause after the fields, and the others before them.
    let (body, clause) = match rest {
        [TokenTree::Group(body), clause @ .., end] if is_punct(end, ';') => (body.stream(), clause),
        [clause @ .., TokenTree::Group(body)] => (body.stream(), clause),
        _ => (TokenStream::new(), &rest[..rest.len() - 1]),
    };

    let repr = representation(&attributes);
    let (members, fields) = if is_word(&tokens[keyword], "struct") {
        let fields = fields(body);
        (for_struct(plain_name(name), &fields, repr.iter().any(|word| word == "packed")), fields)
    } else {
        let variants: Vec<Variant> = split_at_commas(&unwrapped(body)).into_iter().map(Variant::parse).collect();
        (
            for_enum(plain_name(name), &variants, &repr),
            variants.into_iter().flat_map(|variant| variant.fields).collect(),
        )
    };
    // Without parameters, a field that is no `Value` is best reported at the field.
    let bounded = if parameters.is_empty() { &[][..] } else { &fields };
    Ok(code!(
        "#[automatically_derived]
        unsafe impl<$declared> ::rhls::Value for $name<$used> where $bounds $clause { $members }",
        declared = each(&parameters, |_, parameter| code!("$p,", p = without_default(parameter))),
        used = each(&parameters, |_, parameter| code!("$p,", p = parameter_name(parameter))),
        bounds = each(bounded, |_, field| code!("$ty: ::rhls::Value,", ty = field.ty)),
        clause = clause.get(1..).unwrap_or_default(),
        name,
        members,
    ))
}

fn each<T>(items: &[T], tokens: impl Fn(usize, &T) -> TokenStream) -> TokenStream {
    items.iter().enumerate().map(|(index, item)| tokens(index, item)).collect()
}

/// The words in `#[repr(..)]`.
fn representation(attributes: &[Attribute]) -> Vec<String> {
    let reprs = attributes.iter().filter(|attribute| attribute.path.iter().map(Ident::to_string).eq(["repr"]));
    reprs.flat_map(|attribute| &attribute.arguments).map(TokenTree::to_string).collect()
}

fn without_default(parameter: &[TokenTree]) -> &[TokenTree] {
    let end = find_outside_angles(parameter, |index| is_punct(&parameter[index], '='));
    &parameter[..end.unwrap_or(parameter.len())]
}

fn parameter_name(parameter: &[TokenTree]) -> &[TokenTree] {
    let parameter = without_default(attributes(parameter).1);
    let name = split_at_colon(parameter).map_or(parameter, |(name, _)| name);
    &name[usize::from(is_word(&name[0], "const"))..]
}

fn fields(list: TokenStream) -> Vec<Field> {
    let field = |(index, tokens): (usize, &[TokenTree])| {
        let tokens = attributes(tokens).1;
        match split_at_colon(tokens) {
            Some((name, ty)) => Field { member: name[name.len() - 1].tokens(), ty: ty.tokens() },
            None => Field { member: index.tokens(), ty: without_visibility(tokens).tokens() },
        }
    };
    split_at_commas(&unwrapped(list)).into_iter().enumerate().map(field).collect()
}

fn without_visibility(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_public = |token: &TokenTree| unwrapped(token.tokens()).first().is_none_or(|first| is_word(first, "pub"));
    match tokens {
        // Parentheses with nothing after them are a tuple type.
        [first, scope, _, ..] if is_public(first) && as_group(scope, Delimiter::Parenthesis).is_some() => &tokens[2..],
        [first, ty @ ..] if is_public(first) => ty,
        _ => tokens,
    }
}

impl Field {
    fn describe(&self, offset: TokenStream) -> TokenStream {
        let (name, ty) = (plain_name(&self.member), &self.ty);
        code!("::rhls::__private::Field::new($name, $offset, &<$ty as ::rhls::Value>::LAYOUT),", name, offset, ty)
    }
}

fn for_struct(name: String, fields: &[Field], packed: bool) -> TokenStream {
    let store = |index: usize, Field { member, .. }: &Field| {
        // A field of a packed struct must be copied before it is borrowed.
        let value = if packed { code!("{ self.$member }", member) } else { code!("self.$member", member) };
        code!("(const { <Self as ::rhls::Value>::LAYOUT.field($index) }).store(&$value, __bytes);", index, value)
    };
    let load = |index: usize, Field { member, .. }: &Field| {
        code!("$member: (const { <Self as ::rhls::Value>::LAYOUT.field($index) }).load(__bytes)?,", member, index)
    };
    code!(
        "const LAYOUT: ::rhls::__private::Layout = ::rhls::__private::Layout::rust_struct::<Self>(
            $name,
            &const { ::rhls::__private::Field::of_struct([$described]) },
        );
        #[inline]
        fn store(&self, __bytes: &mut [u8]) { $stores }
        #[inline]
        fn load(__bytes: &[u8]) -> ::core::option::Option<Self> { ::core::option::Option::Some(Self { $loads }) }",
        described =
            each(fields, |_, field| field.describe(code!("::core::mem::offset_of!(Self, $m)", m = field.member))),
        stores = each(fields, store),
        loads = each(fields, load),
        name,
    )
}

struct Variant {
    name: TokenTree,
    fields: Vec<Field>,
    discriminant: Option<TokenStream>,
}

impl Variant {
    fn parse(tokens: &[TokenTree]) -> Self {
        let (name, rest) = attributes(tokens).1.split_first().expect("rustc checks the grammar");
        let fields = match rest.first() {
            Some(TokenTree::Group(list)) => fields(list.stream()),
            _ => Vec::new(),
        };
        let discriminant = rest.iter().position(|token| is_punct(token, '=')).map(|index| rest[index + 1..].tokens());
        Self { name: name.clone(), fields, discriminant }
    }
}

fn for_enum(name: String, variants: &[Variant], repr: &[String]) -> TokenStream {
    let integer = repr.iter().find(|word| word.starts_with(['u', 'i'])).map(|word| ident(word));
    let has_data = variants.iter().any(|variant| !variant.fields.is_empty());
    let tag = match &integer {
        _ if !has_data => code!("Self"),
        Some(integer) => integer.tokens(),
        None if variants.len() <= 256 => code!("u8"),
        None => code!("u32"),
    };
    // Only these two have a layout that the language defines as the one that `Field::after` gives.
    let in_place = !has_data || (integer.is_some() && !repr.iter().any(|word| word == "C"));

    let integer = integer.unwrap_or_else(|| ident("isize"));
    let describe = |index: usize, variant: &Variant| {
        let stated = (0..=index).rev().find_map(|from| Some((variants[from].discriminant.clone()?, index - from)));
        let (base, steps) = stated.unwrap_or((code!("0"), index));
        code!(
            "::rhls::__private::Variant {
                name: $name,
                tag: { let __base: $integer = $base; __base as i128 + $steps },
                fields: &const { ::rhls::__private::Field::after(::core::mem::size_of::<$tag>(), [$fields]) },
            },",
            name = plain_name(&variant.name),
            fields = each(&variant.fields, |_, field| field.describe(code!("0"))),
            integer,
            base,
            steps,
            tag,
        )
    };
    let layout = code!("<Self as ::rhls::Value>::LAYOUT");
    let field = |variant: usize, index: usize| {
        code!("(const { $layout.variant($variant).fields[$index] })", layout, variant, index)
    };
    let variable = |index: usize| ident(&format!("__field{index}"));
    let store = |index: usize, Variant { name, fields, .. }: &Variant| {
        code!(
            "Self::$name { $bindings } => { (const { $layout.tag($index) }).store(__bytes); $stores }",
            bindings = each(fields, |i, field| code!("$member: ref $v,", member = field.member, v = variable(i))),
            stores = each(fields, |i, _| code!("$field.store($v, __bytes);", field = field(index, i), v = variable(i))),
            name,
            layout,
            index,
        )
    };
    let load = |index: usize, Variant { name, fields, .. }: &Variant| {
        code!(
            "if (const { $layout.tag($index) }).is_in(__bytes) {
                return ::core::option::Option::Some(Self::$name { $loads });
            }",
            loads = each(fields, |i, f| code!("$m: $field.load(__bytes)?,", m = f.member, field = field(index, i))),
            name,
            layout,
            index,
        )
    };
    code!(
        "const LAYOUT: ::rhls::__private::Layout =
            ::rhls::__private::Layout::rust_enum::<Self, $tag>($name, $in_place, &const { [$described] });
        #[inline]
        fn store(&self, __bytes: &mut [u8]) { match *self { $stores } }
        #[inline]
        fn load(__bytes: &[u8]) -> ::core::option::Option<Self> { $loads ::core::option::Option::None }",
        described = each(variants, describe),
        stores = each(variants, store),
        loads = each(variants, load),
        tag,
        name,
        in_place,
    )
}
