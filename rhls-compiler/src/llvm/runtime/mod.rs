//! The libraries that a kernel can call, as code or as calls that lowering knows.

pub(crate) mod complex;
pub(crate) mod console;
pub(crate) mod ctype;
pub(crate) mod heap;
pub(crate) mod library;
pub(crate) mod math;
pub(crate) mod processes;
pub(crate) mod streams;
pub(crate) mod tasks;
