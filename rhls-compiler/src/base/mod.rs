//! What every layer is made of: bits, logic, places in the source, and messages.

pub(crate) mod bits;
mod diagnostic;
pub(crate) mod interval;
pub(crate) mod logic;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, Span};
