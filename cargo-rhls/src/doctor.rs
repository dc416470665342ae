//! `cargo rhls doctor`

use std::path::PathBuf;
use std::process::ExitCode;

use rhls_build::internal::{
    Result, Sources, Tool, check_fst, compiler_version, fst_installation, has_any_clang, load_llvm, scratch, translate,
    write,
};
use rhls_compiler::Diagnostic;
use serde::Serialize;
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

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Program(Tool),
    Llvm,
    /// The libraries that compress waveforms.
    Zlib,
}

struct Row {
    need: Need,
    purpose: &'static str,
    /// Whether every project has this need.
    is_required: bool,
    /// What must work before this can be checked.
    after: &'static [Need],
}

const fn required(need: Need, purpose: &'static str) -> Row {
    Row { need, purpose, is_required: true, after: &[] }
}

const fn optional(need: Need, purpose: &'static str) -> Row {
    Row { need, purpose, is_required: false, after: &[] }
}

const ROWS: [Row; 13] = [
    required(Need::Program(Tool::Rustc), "every kernel"),
    required(Need::Llvm, "every kernel"),
    required(Need::Program(Tool::Cargo), "Rust kernels"),
    Row { after: &[Need::Llvm], ..optional(Need::Program(Tool::Clang), "C, C++, OpenCL C") },
    required(Need::Program(Tool::Verilator), "simulation"),
    required(Need::Program(Tool::Cxx), "simulation"),
    Row { after: &[Need::Program(Tool::Verilator), Need::Program(Tool::Cxx)], ..optional(Need::Zlib, "FST waveforms") },
    optional(Need::Program(Tool::Yosys), "impl"),
    optional(Need::Program(Tool::NextpnrEcp5), "impl on ECP5"),
    optional(Need::Program(Tool::NextpnrIce40), "impl on iCE40"),
    optional(Need::Program(Tool::NextpnrGowin), "impl on Gowin"),
    optional(Need::Program(Tool::Loader), "board --load"),
    optional(Need::Program(Tool::Tcl), "Vitis's Tcl scripts"),
];

#[derive(Serialize)]
struct Finding {
    name: &'static str,
    #[serde(rename = "for")]
    purpose: &'static str,
    state: &'static str,
    path: Option<PathBuf>,
    /// The version, or the remedy.
    detail: String,
}

impl Doctor {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let mut findings = Vec::new();
        let mut failed = Vec::new();
        let mut causes = Vec::new();
        let mut passed = true;
        for Row { need, purpose, is_required, after } in ROWS {
            let finding = |state, detail| Finding { name: need.name(), purpose, state, path: need.path(), detail };
            if let Some(first) = after.iter().find(|first| failed.contains(*first)) {
                findings.push(finding("unchecked", format!("it needs {}", first.name())));
                continue;
            }
            match need.check() {
                Ok(version) => findings.push(finding("ok", version)),
                Err(error) => {
                    findings.push(finding(if is_required { "problem" } else { "absent" }, need.remedy()));
                    failed.push(need);
                    passed &= !is_required;
                    // A clang that is there, but of no use, has a cause worth telling.
                    let is_unusable_clang = need == Need::Program(Tool::Clang) && has_any_clang();
                    causes.extend((is_required || is_unusable_clang).then_some(error));
                }
            }
        }
        if self.json {
            print(json!({ "passed": passed, "tools": findings }));
        } else {
            let row = |it: Finding| [it.name.to_owned(), it.purpose.to_owned(), it.state.to_owned(), it.detail];
            print(table(["tool", "for", "state", ""], findings.into_iter().map(row)).unwrap_or_default());
        }
        for cause in causes {
            eprintln!("\n{cause}");
        }
        Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Need {
    fn name(self) -> &'static str {
        match self {
            Need::Program(tool) => tool.name(),
            Need::Llvm => "LLVM",
            Need::Zlib => "zlib",
        }
    }

    fn path(self) -> Option<PathBuf> {
        match self {
            Need::Program(tool) => tool.find().ok(),
            Need::Llvm => load_llvm().ok().map(|llvm| llvm.path.clone()),
            Need::Zlib => None,
        }
    }

    fn remedy(self) -> String {
        match self {
            Need::Program(tool) => tool.remedy(),
            Need::Llvm => "see the error below".to_owned(),
            Need::Zlib => fst_installation(),
        }
    }

    /// Its version, if rhls can work with it.
    fn check(self) -> Result<String> {
        let tool = match self {
            Need::Program(Tool::Cxx) => return compiler_version(),
            Need::Program(tool) => tool,
            Need::Llvm => return Ok(load_llvm()?.version.to_string()),
            Need::Zlib => return check_fst().map(|()| String::new()),
        };
        let version = tool.version()?;
        if tool == Tool::Clang {
            compile_a_kernel()?;
        }
        if version.starts_with("Verilator 3.") || version.starts_with("Verilator 4.") {
            return Err(Diagnostic::error(format!("{version} is too old")).help(tool.remedy()).into());
        }
        Ok(version)
    }
}

/// Proves that clang, libclang and their headers work together.
fn compile_a_kernel() -> Result<()> {
    let folder = scratch()?;
    let file = folder.path().join("probe.c");
    write(&file, "#include <rhls.h>\n#include <stdint.h>\nRHLS_KERNEL int8_t probe(int8_t x) { return x; }\n")?;
    translate(&Sources { files: vec![file], ..Sources::default() }, folder.path()).map(drop)
}
