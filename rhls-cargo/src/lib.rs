//! Keeps the features and `cfg`s of hardware equal to those of its software.
//!
//! The features of a dependency follow from the whole Cargo command: its packages, its flags, and whether it builds
//! tests. Cargo tells a build script none of this, and does not run the script again when it changes. So `rhls-build`
//! finds the [`Invocation`] that is running, asks Cargo for its [`Tree`], and leaves a [`Record`] of what the hardware
//! got. The macros of `rhls` [`check`] that record whenever the software is compiled.
//!
//! This crate is an implementation detail of rhls, and its API may change in any release.

mod invocation;
mod process;
mod record;
mod tree;

pub use invocation::{COMMAND_VARIABLE, Invocation};
pub use process::build_script;
pub use record::{RECORD_VARIABLE, Record, check};
pub use tree::{Crate, Tree};
