//! Reads and links modules, and brings the IR of other tools into the form that the front ends of rhls write.

mod annotations;
mod channels;
pub mod extract;
pub(crate) mod files;
mod foreign;
mod kernels;
pub(crate) mod link;
pub mod modules;
pub mod old_clang;
pub(crate) mod spir;
pub(crate) mod stream_members;
pub(crate) mod types;
