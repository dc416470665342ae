//! The compiler inside rhls: LLVM modules in, Verilog and a report out. It runs no other program.
//!
//! This crate is an implementation detail of `rhls-build`, and its API may change in any release.
//!
//! Each folder imports only from those declared before it here, and a test holds that.

mod base;

mod spec;

mod device;

mod operator;

mod ir;

mod analysis;

mod llvm;

mod transform;

mod schedule;

mod netlist;

mod estimate;

mod plan;

mod generate;

pub mod report;

mod driver;

pub use base::{Diagnostic, Diagnostics, Severity, Span};
#[doc(hidden)]
pub use device::timing::{ECP5_BLOCK_RAM_NS, ECP5_PRODUCT_NS};
pub use driver::{Design, compile, pass_names, run_passes};
#[doc(hidden)]
pub use generate::adapters::identity::anonymous as anonymous_verilog;
pub use llvm::api::target::ModuleTarget;
pub use llvm::host;
pub use llvm::import::{extract, modules, old_clang};
pub use netlist::origin::{Origin, Origins};
pub use spec::{
    Arrays, Corrections, Device, Limits, LlvmModule, Options, Schedule, Stage, directive, interface, shell, signature,
};
