//! The compiler's inputs and outputs, as data.

mod corrections;
pub mod directive;
pub(crate) mod economy;
pub mod interface;
mod limits;
mod llvm_module;
pub(crate) mod nest;
mod options;
pub mod shell;
pub mod signature;

pub use corrections::Corrections;
pub use limits::Limits;
pub use llvm_module::LlvmModule;
pub use options::{Arrays, Device, Options, Schedule, Stage};
