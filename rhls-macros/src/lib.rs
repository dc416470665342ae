//! The procedural macros of rhls. Use them through the `rhls` crate, which documents them.

mod directive;
mod kernel;
mod syntax;
mod tokens;
mod value;

use proc_macro::TokenStream;

use syntax::Function;
use tokens::{Error, Result, ToTokens, code};

/// Makes a function a kernel.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let kernel = expand(options, item, kernel::describe);
    code!("$kernel $check", kernel, check = check_software(TokenStream::new()))
}

/// An error if the crate being compiled has other features or `cfg`s than the hardware of its package.
#[doc(hidden)]
#[proc_macro]
pub fn check_software(_: TokenStream) -> TokenStream {
    #[cfg(feature = "cargo")]
    {
        use std::sync::atomic::{AtomicBool, Ordering};
        // rustc compiles one crate, which needs one check.
        static IS_CHECKED: AtomicBool = AtomicBool::new(false);
        if !IS_CHECKED.swap(true, Ordering::Relaxed)
            && let Err(message) = rhls_cargo::check()
        {
            return Error::new(proc_macro::Span::call_site(), message).tokens();
        }
    }
    TokenStream::new()
}

/// Lets a function that a kernel calls carry directives.
#[proc_macro_attribute]
pub fn directives(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, |_| Ok(TokenStream::new()))
}

/// Lets a struct or an enum be a kernel's argument or result.
#[proc_macro_derive(Value)]
pub fn derive_value(item: TokenStream) -> TokenStream {
    value::derive(item).unwrap_or_else(|error| error.tokens())
}

/// This crate's files, as a list of paths and texts.
#[doc(hidden)]
#[proc_macro]
pub fn sources(_: TokenStream) -> TokenStream {
    macro_rules! files {
        ($($name:literal)*) => { [$((concat!("rhls-macros/src/", $name), include_str!($name))),*] };
    }
    let files = files!("directive.rs" "kernel.rs" "lib.rs" "syntax.rs" "tokens.rs" "value.rs");
    let entries = files.map(|(path, text)| code!("($path, $text),", path = path.to_owned(), text = text.to_owned()));
    code!("&[$entries]", entries)
}

/// The function stays even after an error, so that its callers report nothing more.
fn expand(options: TokenStream, item: TokenStream, beside: fn(&Function) -> Result<TokenStream>) -> TokenStream {
    let mut function = match Function::parse(item.clone()) {
        Ok(function) => function,
        Err(error) => return code!("$item $error", item, error),
    };
    let beside = directive::lower(&mut function).and_then(|()| match options.into_iter().next() {
        Some(option) => {
            Err(Error::new(option.span(), "this attribute has no options; directives go on lines below it"))
        }
        None => beside(&function),
    });
    code!("$function $beside", function, beside = beside.unwrap_or_else(|error| error.tokens()))
}
