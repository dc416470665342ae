//! Reads `#pragma HLS alias ports=a,b`, which is how Vitis says that arguments may overlap.

use rhls_compiler::Diagnostic;
use rhls_compiler::signature::Kernel;

use super::libclang::Cursor;
use super::preprocessed::Pragma;
use crate::front_end::settings::allow_overlap;

/// The options of an `alias` pragma; none for any other.
pub(super) fn options(pragma: &Pragma) -> Option<&str> {
    let (name, options) = pragma.text.trim().split_once(char::is_whitespace)?;
    name.eq_ignore_ascii_case("alias").then_some(options)
}

/// Lets the arguments overlap that those of `pragmas` in `function` name. Their distances need not be known.
pub(super) fn apply(pragmas: &[Pragma], function: Cursor, kernel: &mut Kernel) -> Result<(), Diagnostic> {
    for pragma in pragmas.iter().filter(|pragma| function.contains(&pragma.span)) {
        let Some(options) = options(pragma) else { continue };
        let spaced = options.replace(',', " ").replace('=', " = ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        let is_key = |at: &usize| words.get(at + 1) == Some(&"=");
        let key = (0..words.len()).filter(is_key).find(|at| words[*at].eq_ignore_ascii_case("ports"));
        let key = key.ok_or_else(|| {
            let error = Diagnostic::error("this `alias` directive names no ports").at(pragma.span.clone(), "");
            error.help("write `ports=a,b`")
        })?;
        let mut ports = (key + 2..words.len()).take_while(|at| !is_key(at));
        ports.try_for_each(|at| allow_overlap(kernel, words[at], &pragma.span))?;
    }
    Ok(())
}

/// A warning for each `alias` among `pragmas` that is in none of `kernels`.
pub(super) fn misplaced(pragmas: &[Pragma], kernels: &[Cursor]) -> Vec<Diagnostic> {
    let is_misplaced = |it: &&Pragma| options(it).is_some() && !kernels.iter().any(|kernel| kernel.contains(&it.span));
    let warn = |pragma: &Pragma| {
        Diagnostic::warning("the `alias` directive has no effect: it is not in the kernel")
            .at(pragma.span.clone(), "ignored")
            .help("state it of the kernel's own arguments; overlap inside the kernel is found without it")
    };
    pragmas.iter().filter(is_misplaced).map(warn).collect()
}
