//! The compiler flags that a project gives to a file.

use std::path::Path;

use rhls_compiler::{Diagnostic, Span};

use super::{Project, resolve};
use crate::front_end::Flags;

/// The dialect is rhls's own, and the others change only what a compiler says or how fast the software is.
const WITHOUT_EFFECT: [&str; 7] = ["-std=", "--std=", "-O", "-g", "-W", "-w", "-fdiagnostics"];

/// The words of `text`, as a shell has them.
pub(super) fn split(text: &str, span: &Span) -> Result<Vec<String>, Diagnostic> {
    shlex::split(text).ok_or_else(|| Diagnostic::error(format!("`{text}` has an open quote")).at(span.clone(), ""))
}

impl Project {
    /// Reads `text`, whose paths start from `folder`.
    pub(super) fn read_flags(&mut self, text: &str, folder: &Path, span: &Span) -> Result<Flags, Diagnostic> {
        let mut flags = Flags::default();
        let mut words = split(text, span)?.into_iter();
        while let Some(word) = words.next() {
            let mut value_of = |option: &str| match word.strip_prefix(option)? {
                "" => words.next(),
                joined => Some(joined.to_owned()),
            };
            if let Some(name) = value_of("-I").or_else(|| value_of("-isystem")) {
                flags.include_dirs.push(resolve(folder, &name));
            } else if let Some(define) = value_of("-D") {
                flags.defines.push(define);
            } else if !WITHOUT_EFFECT.iter().any(|start| word.starts_with(start)) {
                self.ignore(&word, span);
            }
        }
        Ok(flags)
    }
}
