//! The compiler inside rhls: LLVM modules in, Verilog and a report out. It runs no other program.
//!
//! This crate is an implementation detail of `rhls-build`, and its API may change in any release.

mod analysis;
mod bits;
pub mod bus;
mod device;
mod diagnostic;
pub mod directive;
mod driver;
mod generate;
mod graph;
pub mod insight;
pub mod interface;
mod llvm;
mod logic;
mod memory;
mod middle;
mod netlist;
mod operator;
mod optimize;
mod options;
pub mod report;
mod schedule;
pub mod signature;
mod summary;
mod timing;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, Span};
pub use driver::{Design, LlvmModule, compile};
pub use llvm::extract;
pub use llvm::intercept;
pub use llvm::prepare::api as ir;
pub use options::{Arrays, Device, Options, Schedule, Stage};
