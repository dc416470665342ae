//! The one error type of this crate.

use std::path::Path;
use std::{fmt, io};

use rhls_compiler::{Diagnostic, Diagnostics};

/// Why a build failed, as a message for the user.
///
/// `Debug` prints the same text as `Display`, so a `build.rs` can return this from `main`.
#[derive(Clone)]
pub struct Error {
    text: String,
}

/// The result of anything that can fail a build.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with no place and no remedy. With either, convert a [`Diagnostic`].
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// Two errors as one.
    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self { text: format!("{self}\n\n{next}") }
    }

    /// Another program's own words, followed by what they mean for the build.
    pub(crate) fn quoting(output: &str, conclusion: Diagnostic) -> Self {
        Self { text: format!("{}\n{conclusion}", output.trim_end()).trim_start_matches('\n').to_owned() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A build script that returns this has just printed "Error: ".
        write!(f, "cannot build the hardware\n\n{self}")
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { text: diagnostic.to_string() }
    }
}

#[doc(hidden)]
impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { text: diagnostics.to_string() }
    }
}

/// Adds the path to an error of the file system.
pub trait IoContext<T> {
    /// Fails with "cannot `verb` `path`: reason".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::new(format!("cannot {verb} `{}`: {error}", path.display())))
    }
}
