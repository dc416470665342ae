//! The compiler's inputs and outputs, as data.

pub mod directive;
pub mod interface;
mod llvm_module;
pub(crate) mod nest;
mod options;
pub mod shell;
pub mod signature;

pub use llvm_module::LlvmModule;
pub use options::{Arrays, Device, Options, Schedule, Stage};
