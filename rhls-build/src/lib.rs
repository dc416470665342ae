//! Compiles kernels to Verilog from `build.rs`. Start at [`Build`].

mod bindings;
mod build;
mod cache;
mod config;
mod cosim;
mod error;
mod export;
mod files;
mod front_end;
mod implement;
mod libm;
mod parallel;
mod sim;
mod tools;

pub use build::Build;
pub use error::Error;
pub use rhls_compiler::{Arrays, Device, Schedule};
pub use sim::Waveforms;

/// What `cargo-rhls` needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use rhls_compiler as compiler;

    pub use crate::build::{DEFAULT_MAX_CYCLES, Job, Request};
    pub use crate::cache::user_cache;
    pub use crate::config::{FILE_NAME, KernelSettings, check_clock, explain_unknown_name};
    pub use crate::cosim::{Cosimulation, Outcome, Progress};
    pub use crate::error::{IoContext, Result};
    pub use crate::export::{ENDINGS as EXPORT_ENDINGS, files as exports};
    pub use crate::files::{read, remove, scratch, write};
    pub use crate::front_end::ir::read_module;
    pub use crate::front_end::rust::{RustOptions, current_package};
    pub use crate::front_end::{Language, Program, Sources, hook_symbol, kernel_name, stub_symbol, translate};
    pub use crate::implement::{Family, Flow, Measurement};
    pub use crate::libm::supply_libm;
    pub use crate::parallel::in_parallel;
    pub use crate::tools::{LLVM_VERSION, Tool, check_rustc_llvm, run, stdout};
}
