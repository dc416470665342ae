//! Compiles kernels to Verilog from `build.rs`. Start at [`Build`].

// Each module imports only from those declared before it, and a test holds that.

mod error;

mod files;

mod parallel;

mod cache;

mod tools;

mod target;

mod cargo;

mod libm;

mod closure;

mod front_end;

mod config;

mod project;

mod sim;

mod export;

mod bindings;

mod implement;

mod cosim;

mod build;

pub use build::Build;
pub use error::Error;
pub use rhls_compiler::{Arrays, Device, Schedule};
pub use sim::Waveforms;

/// What `cargo-rhls` needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::bindings::kernel_id;
    pub use crate::build::{DEFAULT_MAX_CYCLES, Job, Request};
    pub use crate::cache::{digest, user_cache};
    pub use crate::closure::Closure;
    pub use crate::config::{FILE_NAME, check_budget, check_clock, explain_unknown_name};
    pub use crate::cosim::{Cosimulation, Outcome, Progress};
    pub use crate::error::{IoContext, Result};
    pub use crate::export::{ENDINGS as EXPORT_ENDINGS, files as exports};
    pub use crate::files::{copy_files, read, remove, scratch, write};
    pub use crate::front_end::ir::read_module;
    pub use crate::front_end::rust::{RustOptions, current_package};
    pub use crate::front_end::{
        KernelSettings, Language, Program, Sources, hook_symbol, kernel_name, stub_symbol, translate,
    };
    pub use crate::implement::{Family, Flow, Implementation, Measurement, Pin, Pinout, Stretch, gather_verilog};
    pub use crate::libm::supply_libm;
    pub use crate::parallel::in_parallel;
    pub use crate::sim::{build_program, check_fst, compiler_version, fst_installation};
    pub use crate::target::{HOST, is_host};
    pub use crate::tools::clang::has_any_clang;
    pub use crate::tools::{Tool, load_llvm, run, stdout};
}
