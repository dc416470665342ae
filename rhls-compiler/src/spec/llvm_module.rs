//! The form in which sources reach the compiler.

/// One LLVM module, as text or bitcode.
#[derive(Clone, Debug)]
pub struct LlvmModule {
    /// What messages call it: the path of the file it came from.
    pub name: String,
    /// The contents of a `.ll` or `.bc` file.
    pub bytes: Vec<u8>,
}
