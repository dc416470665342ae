//! Files that rhls writes out for other tools to compile.

pub mod sim;
