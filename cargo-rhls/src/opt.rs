//! `cargo rhls opt`

use std::path::PathBuf;
use std::process::ExitCode;

use rhls_build::internal::compiler::{Options, ir};
use rhls_build::internal::{Result, read_module};

use crate::print;

/// Print LLVM IR after passes of rhls
#[derive(clap::Args)]
pub(crate) struct Opt {
    /// The passes to run, in order
    #[arg(long, required = true, value_name = "P,Q", value_delimiter = ',', value_parser = ir::PASSES)]
    passes: Vec<String>,
    /// A .ll or .bc file
    file: PathBuf,
    /// Make taking a function's address an error
    #[arg(long)]
    direct_calls_only: bool,
}

impl Opt {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let options = Options { direct_calls_only: self.direct_calls_only, ..Options::default() };
        print(ir::opt(&read_module(&self.file)?, &self.passes, &options)?.trim_end());
        Ok(ExitCode::SUCCESS)
    }
}
