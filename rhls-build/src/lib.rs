//! Compiles kernels to Verilog from `build.rs`.

mod error;
mod files;
mod front_end;
mod sim;
mod tools;

pub use error::Error;

/// What `cargo-rhls` needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use rhls_compiler as compiler;

    pub use crate::error::{IoContext, Result};
    pub use crate::files::{read, remove, scratch, write};
    pub use crate::front_end::{Language, Program, Sources, hook_symbol, stub_symbol, translate};
    pub use crate::tools::{LLVM_VERSION, Tool, check_rustc_llvm, run, stdout};
}
