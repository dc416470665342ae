//! Chooses among the clangs that are installed, and loads the libclang that belongs to it.

use std::cmp::Reverse;
use std::env;
use std::ffi::CStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use clang_sys::SharedLibrary;
use rhls_compiler::Diagnostic;

use super::Tool;
use crate::error::Result;

/// The first with `_BitInt` of any width, and with the C++20 that the headers of rhls use.
const OLDEST: u32 = 16;
const LIBRARY_VARIABLE: &str = "LIBCLANG_PATH";

/// Where systems keep a clang of version `{}`. A name without a folder is looked for on `PATH`.
const PLACES: [&str; 8] = [
    "clang-{}",
    "/usr/lib/llvm-{}/bin/clang",
    "/usr/lib64/llvm{}/bin/clang",
    "/usr/lib/llvm{}/bin/clang",
    "/usr/lib/llvm/{}/bin/clang",
    "/opt/homebrew/opt/llvm@{}/bin/clang",
    "/usr/local/opt/llvm@{}/bin/clang",
    "/home/linuxbrew/.linuxbrew/opt/llvm@{}/bin/clang",
];

/// Where they keep their newest or only one.
const UNNUMBERED_PLACES: [&str; 4] = [
    "/opt/homebrew/opt/llvm/bin/clang",
    "/usr/local/opt/llvm/bin/clang",
    "/home/linuxbrew/.linuxbrew/opt/llvm/bin/clang",
    "clang",
];

/// A clang whose output the loaded LLVM reads.
pub(crate) struct Installed {
    /// Its real path, from which libclang finds its headers.
    pub(crate) program: PathBuf,
    /// Its major version.
    pub(crate) version: u32,
    pub(crate) library: Arc<SharedLibrary>,
}

struct Candidate {
    program: PathBuf,
    version: u32,
}

impl Installed {
    /// The one that `RHLS_CLANG` names, or else the newest that has its libclang.
    pub(crate) fn best() -> Result<&'static Self> {
        static BEST: LazyLock<Result<Installed>> = LazyLock::new(Installed::choose);
        BEST.as_ref().map_err(Clone::clone)
    }

    fn choose() -> Result<Self> {
        let versions = OLDEST..=super::load_llvm()?.version.major;
        let mut candidates = match Tool::Clang.stated()? {
            Some(program) => vec![Candidate::probe(&program)?],
            None => candidates(&versions),
        };
        let preference = |candidate: &Candidate| {
            (versions.contains(&candidate.version), candidate.library().is_some(), candidate.version)
        };
        candidates.sort_by_cached_key(|candidate| Reverse(preference(candidate)));
        let remedy = format!(
            "rhls needs clang {OLDEST} to {}: {}; a package such as `clang-{OLDEST}` has a particular version",
            versions.end(),
            Tool::Clang.remedy()
        );
        let Some(best) = candidates.into_iter().next() else {
            return Err(Diagnostic::error("cannot find `clang`, which C, C++ and OpenCL C need").help(remedy).into());
        };
        if !versions.contains(&best.version) {
            let fault = if best.version < OLDEST { "too old" } else { "newer than the LLVM of this Rust" };
            let message = format!("`{}` is version {}, which is {fault}", best.program.display(), best.version);
            return Err(Diagnostic::error(message).help(remedy).into());
        }
        Ok(Self { library: Arc::new(best.load_library()?), program: best.program, version: best.version })
    }
}

/// Whether there is a clang, usable or not.
pub fn has_any_clang() -> bool {
    env::var_os(Tool::Clang.variable()).is_some() || which::which(Tool::Clang.name()).is_ok()
}

fn candidates(versions: &RangeInclusive<u32>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for version in versions.clone().rev() {
        let programs = PLACES.iter().filter_map(|place| which::which(place.replace("{}", &version.to_string())).ok());
        found.extend(programs.map(|program| Candidate { program: real_path(program), version }));
    }
    // Asking for a version costs as much as compiling a small kernel.
    let is_ideal = |newest: &Candidate| newest.version == *versions.end() && newest.library().is_some();
    if !found.first().is_some_and(is_ideal) {
        let programs = UNNUMBERED_PLACES.iter().filter_map(|place| which::which(place).ok());
        found.extend(programs.filter_map(|program| Candidate::probe(&program).ok()));
    }
    found
}

fn real_path(program: PathBuf) -> PathBuf {
    // A wrapper such as ccache needs the name it was called by.
    let is_clang = |real: &PathBuf| real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"clang"));
    program.canonicalize().ok().filter(is_clang).unwrap_or(program)
}

impl Candidate {
    fn probe(program: &Path) -> Result<Self> {
        let printed = super::stdout(Command::new(program).arg("--version"))?;
        let not_clang =
            || Diagnostic::error(format!("`{}` is not clang", program.display())).help(Tool::Clang.remedy());
        Ok(Self { program: real_path(program.to_owned()), version: major_version(&printed).ok_or_else(not_clang)? })
    }

    /// The libclang of the same installation.
    fn library(&self) -> Option<PathBuf> {
        let prefix = self.program.parent()?.parent()?;
        let names = ["libclang.so".to_owned(), "libclang.dylib".to_owned(), format!("libclang-{}.so", self.version)];
        let mut found = Vec::new();
        for folder in ["lib", "lib64"] {
            for file in prefix.join(folder).read_dir().into_iter().flatten().flatten() {
                let name = file.file_name().to_string_lossy().into_owned();
                if names.iter().any(|start| name.starts_with(start)) && file.path().is_file() {
                    found.push(file.path());
                }
            }
        }
        // A folder is listed in no fixed order.
        found.into_iter().min()
    }

    /// Loads its own libclang, or if it has none, the one that `LIBCLANG_PATH` names or `clang-sys` finds.
    fn load_library(&self) -> Result<SharedLibrary> {
        let loaded = match self.library() {
            Some(path) => load_from(&path),
            None => clang_sys::load_manually(),
        };
        let remedy = format!("install libclang {}, or set {LIBRARY_VARIABLE} to it", self.version);
        let missing = |_| Diagnostic::error("cannot find libclang, which C, C++ and OpenCL C need").help(&remedy);
        let library = loaded.map_err(missing)?;
        if library_version(&library) != Some(self.version) {
            let message = format!("`{}` is not the libclang of clang {}", library.path().display(), self.version);
            return Err(Diagnostic::error(message).help(remedy).into());
        }
        Ok(library)
    }
}

/// `clang-sys` takes a path only from the environment.
fn load_from(path: &Path) -> Result<SharedLibrary, String> {
    let stated = env::var_os(LIBRARY_VARIABLE);
    // SAFETY: Rust's own accesses of the environment take a lock, and rhls runs no C code on another thread before it has
    // chosen a clang. `Build::compile` asks the same of the build script.
    unsafe { env::set_var(LIBRARY_VARIABLE, path) };
    let library = clang_sys::load_manually();
    // SAFETY: as above.
    unsafe {
        match stated {
            Some(value) => env::set_var(LIBRARY_VARIABLE, value),
            None => env::remove_var(LIBRARY_VARIABLE),
        }
    }
    library
}

fn library_version(library: &SharedLibrary) -> Option<u32> {
    let functions = &library.functions;
    let (describe, read, dispose) =
        (functions.clang_getClangVersion?, functions.clang_getCString?, functions.clang_disposeString?);
    // SAFETY: the string is copied before it is disposed of.
    let description = unsafe {
        let string = describe();
        let copy = CStr::from_ptr(read(string)).to_string_lossy().into_owned();
        dispose(string);
        copy
    };
    major_version(&description)
}

/// From words such as "Debian clang version 19.1.7".
fn major_version(description: &str) -> Option<u32> {
    description.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}
