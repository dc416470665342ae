//! `#[kernel]`: describes a function to the Rust front end and to the bindings.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::syntax::{Function, Parameter, generics};
use crate::tokens::{Error, Result, ToTokens, as_group, code, ident, is_punct, is_word, plain_name, unwrapped};

/// A parameter as the hardware sees it.
struct Argument {
    name: String,
    span: Span,
    /// The type; behind a reference, that of the referent or of the slice's elements.
    ty: TokenStream,
    passing: Passing,
    writable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Passing {
    Value,
    Reference,
    Slice,
    Stream,
}

/// The items that go beside the function.
pub(crate) fn describe(function: &Function) -> Result<TokenStream> {
    check_qualifiers(function)?;
    let arguments = function.parameters.iter().enumerate().map(Argument::parse).collect::<Result<Vec<_>>>()?;
    let result = function.result().map(ToTokens::tokens);
    let variables: Vec<_> = (0..arguments.len()).map(|index| code!("$v,", v = numbered("value", index))).collect();
    Ok(code!(
        "const _: () = {
            const __RHLS_KERNEL: ::rhls::__private::Kernel = $description;
            $checks
            ::rhls::__synthesis! {
                #[unsafe(export_name = ::core::concat!(\"__rhls_kernel_\", $symbol))]
                static __RHLS_JSON: [u8; __RHLS_KERNEL.json_length()] = __RHLS_KERNEL.json();
                #[unsafe(export_name = ::core::concat!(\"__rhls_entry_\", $symbol))]
                $entry
            }
            pub struct __RhlsMarker;
            impl ::rhls::__private::Native<__RhlsMarker, fn($types) $output> for ::rhls::__private::KernelId<$id> {
                const KERNEL: ::rhls::__private::Kernel = __RHLS_KERNEL;
                const FUNCTION: fn($types) $output = |$variables| $name($variables);
            }
        };",
        description = description(function, &arguments),
        checks = arguments.iter().filter_map(Argument::check).collect::<Vec<_>>(),
        symbol = format!("{}_{}", plain_name(&function.name), id(function)),
        entry = entry(function, &arguments),
        types = arguments.iter().map(Argument::declared_type).collect::<Vec<_>>(),
        output = result.map(|result| code!("-> $result", result)),
        id = id(function),
        name = function.name,
        variables,
    ))
}

fn check_qualifiers(function: &Function) -> Result<()> {
    for word in &function.keywords {
        if is_word(word, "async") {
            return Err(Error::new(word.span(), "a kernel cannot be `async`; make it an ordinary function"));
        }
        if is_word(word, "unsafe") {
            let message = "a kernel cannot be `unsafe`, because its bindings are safe; use an `unsafe` block inside it";
            return Err(Error::new(word.span(), message));
        }
    }
    match generics(&function.generics).0.into_iter().find(|parameter| !is_punct(&parameter[0], '\'')) {
        Some(parameter) => Err(Error::new(
            parameter[0].span(),
            "a kernel cannot be generic, because its ports have fixed widths; call this function from a kernel that \
             names the types",
        )),
        None => Ok(()),
    }
}

/// Tells this kernel from others of the same name, and is alike in the native build and in synthesis.
fn id(function: &Function) -> Literal {
    let mut hasher = DefaultHasher::new();
    function.tokens().to_string().replace(char::is_whitespace, "").hash(&mut hasher);
    Literal::u64_unsuffixed(hasher.finish())
}

fn numbered(name: &str, index: usize) -> TokenStream {
    ident(&format!("__rhls_{name}{index}")).tokens()
}

fn description(function: &Function, arguments: &[Argument]) -> TokenStream {
    let describe = |argument: &Argument| {
        code!(
            "::rhls::__private::Argument {
                name: $name,
                position: $position,
                passing: ::rhls::__private::Passing::$passing,
                writable: $writable,
                layout: &<$ty as ::rhls::Value>::LAYOUT,
            },",
            name = argument.name,
            position = position(argument.span),
            passing = ident(&format!("{:?}", argument.passing)),
            writable = argument.writable,
            ty = argument.ty,
        )
    };
    code!(
        "::rhls::__private::Kernel {
            name: $name,
            id: $id,
            module: ::core::module_path!(),
            file: ::core::file!(),
            position: $position,
            arguments: &[$arguments],
            result: ::core::option::Option::$result,
        }",
        name = plain_name(&function.name),
        id = id(function),
        position = position(function.name.span()),
        arguments = arguments.iter().map(describe).collect::<Vec<_>>(),
        result = function.result().map_or(code!("None"), |ty| code!("Some(&<$ty as ::rhls::Value>::LAYOUT)", ty)),
    )
}

fn position(span: Span) -> TokenStream {
    code!("($line, $column)", line = span.line(), column = span.column())
}

/// The function that hides the Rust ABI: it takes one address for each argument, slice length and result.
fn entry(function: &Function, arguments: &[Argument]) -> TokenStream {
    let [mut addresses, mut reads, mut values, mut writes] = [const { Vec::new() }; 4];
    for (index, Argument { ty, passing, writable, .. }) in arguments.iter().enumerate() {
        let (address, length) = (numbered("address", index), numbered("length", index));
        let value = numbered("value", index);
        addresses.push(code!("$address: *mut u8,", address));
        let read = match passing {
            Passing::Value => code!("read::<$ty>($address)", ty, address),
            Passing::Reference => {
                let copy = numbered("copy", index);
                reads.push(code!("let mut $copy = ::core::mem::MaybeUninit::uninit();", copy));
                if *writable {
                    writes.push(code!("::rhls::__private::entry::give_back($address, $value);", address, value));
                }
                code!("borrow::<$ty>($address, &mut $copy)", ty, address, copy)
            }
            Passing::Stream => {
                let copy = numbered("copy", index);
                reads.push(code!("let mut $copy = ::core::mem::MaybeUninit::uninit();", copy));
                code!("stream::<$ty>($address, &mut $copy)", ty, address, copy)
            }
            Passing::Slice => {
                addresses.push(code!("$length: *mut u8,", length));
                code!("slice::<$ty>($address, $length)", ty, address, length)
            }
        };
        reads.push(code!("let $value = ::rhls::__private::entry::$read;", value, read));
        values.push(match (passing, writable) {
            (Passing::Value, _) => code!("$value,", value),
            (_, false) => code!("&*$value,", value),
            (_, true) => code!("&mut *$value,", value),
        });
    }
    let mut call = code!("$name($values)", name = function.name, values);
    if function.result().is_some() {
        addresses.push(code!("__rhls_result: *mut u8"));
        call = code!("::rhls::__private::entry::write(__rhls_result, $call)", call);
    }
    code!(
        "unsafe extern \"C\" fn __rhls_entry($addresses) { unsafe { $reads $call; $writes } }",
        addresses,
        reads,
        call,
        writes,
    )
}

impl Argument {
    fn parse((index, parameter): (usize, &Parameter)) -> Result<Self> {
        let span = parameter.span();
        let Some(ty) = parameter.ty() else {
            return Err(Error::new(span, "a method cannot be a kernel; call it from a function that is one"));
        };
        let name = parameter.variable().map_or_else(|| format!("arg{index}"), |name| plain_name(&name));
        let ty = unwrapped(ty.tokens());
        let Some(mut referent) = ty.split_first().filter(|(first, _)| is_punct(first, '&')).map(|(_, rest)| rest)
        else {
            return Ok(Self { name, span, ty: concrete(&ty)?, passing: Passing::Value, writable: false });
        };
        if let [quote, lifetime, rest @ ..] = referent
            && is_punct(quote, '\'')
        {
            if is_word(lifetime, "static") {
                return Err(Error::new(
                    lifetime.span(),
                    "a kernel borrows its arguments for one call; remove `'static`",
                ));
            }
            referent = rest;
        }
        let writable = is_word(&referent[0], "mut");
        let referent = unwrapped(referent[usize::from(writable)..].tokens());
        if let Some(element) = stream_element(&referent) {
            if !writable {
                return Err(Error::new(span, "reading a stream changes it; write `&mut Stream`"));
            }
            return Ok(Self { name, span, ty: concrete(element)?, passing: Passing::Stream, writable });
        }
        let element = as_group(&referent[0], Delimiter::Bracket)
            .map(|brackets| unwrapped(brackets.stream()))
            .filter(|inside| !inside.iter().any(|token| is_punct(token, ';')));
        let passing = if element.is_some() { Passing::Slice } else { Passing::Reference };
        Ok(Self { name, span, ty: concrete(&element.unwrap_or(referent))?, passing, writable })
    }

    /// The type without its lifetime, and a comma.
    fn declared_type(&self) -> TokenStream {
        let (ty, mutable) = (&self.ty, self.writable.then(|| ident("mut")));
        match self.passing {
            Passing::Value => code!("$ty,", ty),
            Passing::Reference => code!("&$mutable $ty,", mutable, ty),
            Passing::Slice => code!("&$mutable [$ty],", mutable, ty),
            Passing::Stream => code!("&mut ::rhls::Stream<$ty>,", ty),
        }
    }

    /// A slice or stream has no bound on its length, so the entry function cannot convert it.
    fn check(&self) -> Option<TokenStream> {
        let message = format!(
            "the elements of `{}` hold an enum with data whose layout Rust leaves open; give the enum \
             `#[repr(u8)]`, and use one of your own in place of `Option` or `Result`",
            self.name
        );
        matches!(self.passing, Passing::Slice | Passing::Stream).then(|| {
            code!("::core::assert!(<$ty as ::rhls::Value>::LAYOUT.is_in_place(), $message);", ty = self.ty, message)
        })
    }
}

/// The `T` of a type that is spelt `Stream<T>`, with any path in front.
fn stream_element(ty: &[TokenTree]) -> Option<&[TokenTree]> {
    let open = ty.iter().position(|token| is_punct(token, '<'))?;
    let (close, inside) = ty[open + 1..].split_last()?;
    (is_word(ty[..open].last()?, "Stream") && is_punct(close, '>') && !inside.is_empty()).then_some(inside)
}

/// Refuses the types for which "does not implement `Value`" would be a poor explanation.
fn concrete(ty: &[TokenTree]) -> Result<TokenStream> {
    let message = match ty[0].to_string().as_str() {
        "impl" | "dyn" | "fn" => "hardware takes data, not code; use a concrete type, such as an enum of the choices",
        "str" => "a kernel cannot take `str`; use `&[u8]`",
        "*" => "a kernel cannot take a raw pointer; use a reference or a slice",
        "&" => "a kernel cannot take a reference to a reference; use nested arrays, or one flat slice",
        _ => return Ok(ty.tokens()),
    };
    Err(Error::new(ty[0].span(), message))
}
