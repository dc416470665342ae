//! Why a call failed.

use std::fmt;
use std::string::String;

/// A call that gave no result.
///
/// `Debug` prints the same text as `Display`, so a test can return this or unwrap it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(super) kind: ErrorKind,
    pub(super) kernel: &'static str,
    pub(super) message: String,
    pub(super) location: Option<Location>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The hardware stopped at a panic, a failed assertion, `abort` or `exit`.
    Trap,
    /// The hardware did not finish in time.
    CycleLimit,
    /// The hardware tried to read or write outside its arguments.
    OutOfBounds,
    /// The kernel produced bits that are no value of their type, such as a `bool` of 2.
    InvalidValue,
    /// `check` found that hardware and software differ.
    Mismatch,
    /// The native version of the kernel panicked or crashed.
    Native,
    /// The Verilog broke the rules of a port.
    Protocol,
    /// Every task of the hardware waits: for another, or for a stream that has no more values.
    Deadlock,
    /// `reset_at` cut the call short.
    Reset,
    /// The call could not be made, for example because the waveform file cannot be written.
    Setup,
}

/// A place in a kernel's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The path, relative to the package if it is inside it.
    pub file: &'static str,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 when unknown.
    pub column: u32,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Where the kernel trapped, if it did and its source tells.
    pub fn location(&self) -> Option<Location> {
        self.location
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}`: {}", self.kernel, self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
