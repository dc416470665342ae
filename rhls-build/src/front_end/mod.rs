//! Turns source files into LLVM modules and the signatures of their kernels.

pub(crate) mod clang;
pub(crate) mod ir;
pub(crate) mod rust;
mod settings;
pub(crate) mod target;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rhls_compiler::directive::nearest;
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, Limits, LlvmModule};
use serde::{Deserialize, Serialize};

pub use self::settings::KernelSettings;
use crate::closure::Closure;
use crate::error::{IoContext, Result};

/// What to compile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    /// Source files in any mix of languages.
    pub files: Vec<PathBuf>,
    /// As for `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// As for `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// What a project adds to those for some of the files.
    #[serde(skip)]
    pub flags: BTreeMap<PathBuf, Flags>,
    /// That of a project. It is compiled only with `stubs`.
    #[serde(skip)]
    pub test_bench: TestBench,
    /// Files that have had a say in these options.
    #[serde(skip)]
    pub also_read: Vec<PathBuf>,
    /// Whether the sources are to run natively too.
    #[serde(skip)]
    pub wants_software: bool,
    /// Functions that are kernels although the source does not mark them.
    pub tops: Vec<String>,
    /// Whether the kernels that are marked, but not in `tops`, are left out.
    pub only_tops: bool,
    /// The Rust target triple whose data layout applies; the host's if absent.
    pub target: Option<String>,
    /// Options for Rust sources.
    pub rust: rust::RustOptions,
    /// Whether to add the function [`stub_symbol`] for each kernel.
    pub stubs: bool,
    /// Whether all of a kernel's pointer arguments may overlap.
    pub may_alias: bool,
    /// Those that override what `rhls.toml` says, for all kernels or for one.
    pub limits: Limits,
    /// What `rhls.toml` says about each kernel.
    #[serde(skip)]
    pub settings: BTreeMap<String, KernelSettings>,
    /// The contents of `rhls-timing.toml`.
    #[serde(skip)]
    pub closures: Vec<Closure>,
}

/// The options that a project gives to one source file.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) defines: Vec<String>,
}

impl Flags {
    pub(crate) fn extend(&mut self, other: Self) {
        self.include_dirs.extend(other.include_dirs);
        self.defines.extend(other.defines);
    }
}

/// The program that a project tests its kernel with.
#[derive(Clone, Debug, Default)]
pub struct TestBench {
    pub(crate) files: Vec<PathBuf>,
    /// Files and folders, which it expects to find copies of where it runs.
    pub(crate) data: Vec<PathBuf>,
    /// Where it runs, unless that is the current folder.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) arguments: Vec<String>,
}

impl Sources {
    /// Whether a kernel of this name belongs in [`Program::kernels`].
    pub(crate) fn wants(&self, kernel: &str) -> bool {
        !self.only_tops || self.tops.iter().any(|top| kernel_name(top) == kernel)
    }
}

/// The name of the kernel that `top` selects. A top may have its C++ namespaces in front.
pub fn kernel_name(top: &str) -> &str {
    top.rsplit("::").next().unwrap_or(top)
}

/// What the front ends made of the sources.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Not yet optimised. They hold each kernel's entry function.
    pub modules: Vec<LlvmModule>,
    /// What takes the place of the modules of these names in software, if the sources tell that from hardware.
    pub(crate) software: Vec<LlvmModule>,
    /// The marked kernels and those in [`Sources::tops`]. There may be none.
    pub kernels: Vec<Kernel>,
    /// What the bindings must know about the Rust kernels.
    pub(crate) rust: Vec<rust::description::Description>,
    /// From the source compilers.
    pub warnings: Vec<Diagnostic>,
    /// The sources and the headers they include.
    pub files_read: Vec<PathBuf>,
    /// The names that [`Sources::tops`] could have held.
    pub functions: Vec<String>,
}

impl Program {
    /// The kernel that `top` names.
    pub fn kernel(&self, top: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == kernel_name(top))
    }

    /// The modules as they run natively.
    pub fn native_modules(&self) -> Vec<LlvmModule> {
        let is_shared = |module: &&LlvmModule| self.software.iter().all(|own| own.name != module.name);
        self.software.iter().chain(self.modules.iter().filter(is_shared)).cloned().collect()
    }

    fn append(&mut self, other: Program) {
        self.software.extend(other.software);
        self.modules.extend(other.modules);
        self.kernels.extend(other.kernels);
        self.rust.extend(other.rust);
        self.warnings.extend(other.warnings);
        self.files_read.extend(other.files_read);
        self.functions.extend(other.functions);
    }
}

/// The language of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `.c`
    C,
    /// `.cpp`, `.cc`, `.cxx`
    Cpp,
    /// `.cl`
    OpenCl,
    /// `.ll`, `.bc`
    LlvmIr,
    /// `.rs`
    Rust,
    /// `.v`: modules that stand in for functions.
    Verilog,
    /// `.tcl`, `.cfg`: names the sources and their options.
    VitisProject,
}

impl Language {
    /// Tells the language by the file's extension.
    pub fn of(file: &Path) -> Result<Self> {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        match extension.to_lowercase().as_str() {
            // As for any C compiler, `.C` is C++.
            "c" if extension == "c" => Ok(Self::C),
            "c" | "cpp" | "cc" | "cxx" | "c++" => Ok(Self::Cpp),
            "cl" => Ok(Self::OpenCl),
            "ll" | "bc" => Ok(Self::LlvmIr),
            "rs" => Ok(Self::Rust),
            "v" => Ok(Self::Verilog),
            "tcl" | "cfg" => Ok(Self::VitisProject),
            _ => Err(Diagnostic::error(format!("cannot tell the language of `{}`", file.display()))
                .help("give files that end in .c, .cpp, .cc, .cxx, .cl, .rs, .ll, .bc, .v, .tcl or .cfg; headers are found with -I")
                .into()),
        }
    }
}

/// The function that can stand in for `kernel` in a native program: it has the type of [`Kernel::symbol`] and passes
/// its arguments on to [`hook_symbol`].
pub fn stub_symbol(kernel: &str) -> String {
    format!("__rhls_stub_{kernel}")
}

/// The function `void hook(void **)` that the stub calls and co-simulation defines. The array holds what
/// [`Kernel::entry`] takes as parameters.
pub fn hook_symbol(kernel: &str) -> String {
    format!("__rhls_hook_{kernel}")
}

/// Runs the front end of each file. Intermediate files go in `work_dir`.
pub fn translate(sources: &Sources, work_dir: &Path) -> Result<Program> {
    crate::tools::load_llvm()?;
    std::fs::create_dir_all(work_dir).cannot("create", work_dir)?;
    let [mut for_clang, mut llvm_ir, mut rust, mut verilog] = [const { Vec::new() }; 4];
    for file in sources.files.iter().chain(sources.test_bench.files.iter().filter(|_| sources.stubs)) {
        std::fs::File::open(file).cannot("read", file)?;
        match Language::of(file)? {
            Language::C | Language::Cpp | Language::OpenCl => for_clang.push(file.as_path()),
            Language::LlvmIr => llvm_ir.push(file.as_path()),
            Language::Rust => rust.push(file.as_path()),
            Language::Verilog => verilog.push(file.as_path()),
            // Its files are in the list.
            Language::VitisProject => {}
        }
    }

    let mut program = Program::default();
    if !for_clang.is_empty() {
        program.append(clang::translate(&for_clang, sources, work_dir)?);
    }
    for file in llvm_ir {
        program.append(ir::translate(file, sources)?);
    }
    if !rust.is_empty() || !sources.rust.dependencies.is_empty() {
        program.append(rust::translate(&rust, sources, work_dir)?);
    }
    for file in verilog {
        let text = String::from_utf8_lossy(&crate::files::read(file)?).into_owned();
        program.modules.push(rhls_compiler::modules::verilog_module(&file.display().to_string(), &text));
    }
    program.files_read.extend(sources.files.iter().chain(&sources.also_read).cloned());
    program.files_read.sort();
    program.files_read.dedup();
    program.functions.extend(program.kernels.iter().map(|kernel| kernel.name.clone()));
    program.kernels.retain(|kernel| sources.wants(&kernel.name));
    check_names(&program, &sources.tops)?;
    settings::apply(sources, &mut program)?;
    Ok(program)
}

/// Each top must exist, and each name must stand for one kernel.
fn check_names(program: &Program, tops: &[String]) -> Result<()> {
    for (index, kernel) in program.kernels.iter().enumerate() {
        if let Some(first) = program.kernels[..index].iter().find(|other| other.name == kernel.name) {
            return Err(Diagnostic::error(format!("two kernels are named `{}`", kernel.name))
                .at(kernel.span.clone(), "one is defined here")
                .at(first.span.clone(), "and one here")
                .help("rename one of them")
                .into());
        }
    }
    let Some(top) = tops.iter().find(|top| program.kernel(top).is_none()) else { return Ok(()) };
    let help = match nearest(top, program.functions.iter().map(String::as_str)) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "add the file that defines it".to_owned(),
    };
    Err(Diagnostic::error(format!("no function named `{top}` is defined in the sources")).help(help).into())
}
