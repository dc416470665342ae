//! `cargo rhls doctor`

use std::process::ExitCode;

use rhls_build::internal::compiler::Diagnostic;
use rhls_build::internal::{Result, Sources, Tool, check_rustc_llvm, scratch, translate, write};
use serde_json::json;

use crate::print;
use crate::text::table;

/// Check that the programs rhls runs are installed
#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Each tool, what it is for, and whether the main job needs it.
const TOOLS: [(Tool, &str, bool); 7] = [
    (Tool::Clang, "C, C++, OpenCL C", true),
    (Tool::Rustc, "Rust", true),
    (Tool::Cargo, "Rust", true),
    (Tool::Verilator, "simulation", true),
    (Tool::Yosys, "impl", false),
    (Tool::NextpnrEcp5, "impl on ECP5", false),
    (Tool::NextpnrIce40, "impl on iCE40", false),
];

impl Doctor {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let (mut rows, mut entries, mut problems, mut passed) = (Vec::new(), Vec::new(), Vec::new(), true);
        for (tool, purpose, is_required) in TOOLS {
            let (state, detail) = match check(tool) {
                Ok(version) => ("ok", version),
                Err(error) if is_required => {
                    passed = false;
                    problems.push(error.to_string());
                    ("problem", tool.remedy())
                }
                Err(_) => ("absent", tool.remedy()),
            };
            let path = tool.find().ok().map(|path| path.display().to_string());
            entries.push(json!({ "name": tool.name(), "state": state, "path": path, "detail": detail }));
            rows.push([tool.name().to_owned(), purpose.to_owned(), state.to_owned(), detail]);
        }
        print(if self.json {
            json!({ "passed": passed, "tools": entries }).to_string()
        } else {
            table(["tool", "for", "state", ""], rows).unwrap_or_default()
        });
        problems.iter().for_each(|problem| eprintln!("\n{problem}"));
        Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// The tool's version, if rhls can work with it.
fn check(tool: Tool) -> Result<String> {
    let version = tool.version()?;
    match tool {
        Tool::Clang => compile_a_kernel()?,
        Tool::Rustc => check_rustc_llvm()?,
        Tool::Verilator if version.starts_with("Verilator 3.") || version.starts_with("Verilator 4.") => {
            return Err(Diagnostic::error(format!("{version} is too old")).help(tool.remedy()).into());
        }
        _ => {}
    }
    Ok(version)
}

/// Proves that clang, libclang and their headers work together.
fn compile_a_kernel() -> Result<()> {
    let folder = scratch()?;
    let file = folder.path().join("probe.c");
    write(&file, "#include <rhls.h>\n#include <stdint.h>\nRHLS_KERNEL int8_t probe(int8_t x) { return x; }\n")?;
    translate(&Sources { files: vec![file], ..Sources::default() }, folder.path()).map(drop)
}
