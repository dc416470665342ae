//! The command lines of clang.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use rhls_compiler::Diagnostic;

use crate::error::{IoContext, Result};
use crate::files;
use crate::front_end::{Language, Sources};
use crate::tools::{self, LLVM_VERSION, Tool};

/// Gives one meaning to code that the standards leave open, so that hardware and software agree on it.
const SEMANTICS: &[&str] = &[
    "-fwrapv",
    // Else LLVM takes a read past an array as proof that the loop around it never gets there.
    "-fwrapv-pointer",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-math-errno",
    // The full rules for infinite parts are calls of the compiler's run-time library.
    "-fcomplex-arithmetic=improved",
    // Clearing a large array would cost hardware a cycle for each element.
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init-max-size=16",
];

/// Unoptimised IR that may be optimised, with the source's names and none of the C library's inline wrappers.
const FOR_THE_COMPILER: &[&str] = &[
    "-g",
    "-fstandalone-debug",
    "-fdebug-compilation-dir=.",
    "-O2",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-discard-value-names",
    "-fno-stack-protector",
    "-U_FORTIFY_SOURCE",
    "-D__NO_INLINE__",
    "-D__NO_CTYPE",
    "-D__RHLS__",
];

/// Accepts what C compilers did for decades.
const C: &[&str] = &[
    "-std=gnu17",
    "-fcommon",
    "-Wno-error=implicit-int",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-mismatch",
    "-Wno-deprecated-non-prototype",
    "-Wno-pointer-sign",
    "-Wno-c23-extensions",
];

const CPP: &[&str] = &[
    "-std=gnu++20",
    "-fignore-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-fno-strict-return",
    "-Wno-register",
    "-Wno-error=c++11-narrowing",
    // `std::abs` and `std::arg` of a complex number, in terms of functions that hardware has.
    "-D__builtin_cabs(z)=__builtin_hypot(__real__ z, __imag__ z)",
    "-D__builtin_cabsf(z)=__builtin_hypotf(__real__ z, __imag__ z)",
    "-D__builtin_carg(z)=__builtin_atan2(__imag__ z, __real__ z)",
    "-D__builtin_cargf(z)=__builtin_atan2f(__imag__ z, __real__ z)",
];

const OPENCL: &[&str] = &["-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt", "-Wno-psabi"];

/// clang, set up for one set of sources.
pub(super) struct Clang {
    program: PathBuf,
    options: Vec<OsString>,
    headers: PathBuf,
}

impl Clang {
    /// Finds clang and writes out the headers of rhls.
    pub(super) fn new(sources: &Sources, work_dir: &Path) -> Result<Self> {
        let headers = work_dir.join("include");
        for (name, text) in rhls_templates::HEADERS {
            files::write(&headers.join(name), text)?;
        }
        let mut options: Vec<OsString> = [SEMANTICS, FOR_THE_COMPILER].concat().into_iter().map(Into::into).collect();
        options.extend(target_options(sources.target.as_deref()).into_iter().map(Into::into));
        for folder in &sources.include_dirs {
            options.extend(["-I".into(), operand(folder).into()]);
        }
        options.extend(sources.defines.iter().flat_map(|define| ["-D".into(), define.into()]));
        options.extend(["-isystem".into(), headers.clone().into()]);
        options.push(format!("-ffile-prefix-map={}=<rhls>", headers.display()).into());
        Ok(Self { program: find()?, options, headers })
    }

    fn common_arguments(&self, options: &[&[&str]]) -> Vec<OsString> {
        let common = [self.program.clone().into()].into_iter().chain(self.options.iter().cloned());
        common.chain(options.concat().into_iter().map(Into::into)).collect()
    }

    /// The program and its options for `language`. The input comes last.
    pub(super) fn arguments(&self, language: Language) -> Vec<OsString> {
        match language {
            Language::Cpp => self.common_arguments(&[CPP, &["-x", "c++"]]),
            Language::OpenCl => {
                let mut arguments = self.common_arguments(&[OPENCL, &["-x", "cl", "-include"]]);
                arguments.push(self.headers.join("rhls_opencl.h").into());
                arguments
            }
            _ => self.common_arguments(&[C, &["-x", "c"]]),
        }
    }

    /// The program and its options for the output of `clang -E`.
    pub(super) fn arguments_after_preprocessing(&self, language: Language) -> Vec<OsString> {
        self.common_arguments(match language {
            Language::Cpp => &[CPP, &["-x", "c++-cpp-output"]],
            Language::OpenCl => {
                &[OPENCL, &["-cl-no-stdinc", "-Xclang", "-fdeclare-opencl-builtins", "-x", "cl-cpp-output"]]
            }
            _ => &[C, &["-x", "cpp-output"]],
        })
    }
}

/// A command from its program and arguments.
pub(super) fn command(arguments: &[OsString]) -> Command {
    let mut command = Command::new(&arguments[0]);
    command.args(&arguments[1..]);
    command
}

/// `path` in a form that clang cannot take for an option or a response file.
pub(super) fn operand(path: &Path) -> PathBuf {
    let is_special = matches!(path.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
    if is_special { Path::new(".").join(path) } else { path.to_owned() }
}

/// The real path of a clang that writes the IR that rhls reads. libclang finds clang's headers from it.
pub(crate) fn find() -> Result<PathBuf> {
    let found = Tool::Clang.find()?;
    // Asking costs as much as compiling a small kernel.
    if found.file_name() != Some(Tool::Clang.name().as_ref()) {
        let version = tools::stdout(Command::new(&found).arg("-dumpversion"))?;
        if version.split('.').next() != Some(&LLVM_VERSION.to_string()) {
            let message = format!("`{}` is version {}, not {LLVM_VERSION}", found.display(), version.trim());
            return Err(Diagnostic::error(message).help(Tool::Clang.remedy()).into());
        }
    }
    let real = std::fs::canonicalize(&found).cannot("find", &found)?;
    // A wrapper such as ccache needs the name it was called by.
    Ok(if real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"clang")) { real } else { found })
}

/// clang's options for a Rust target triple.
pub(crate) fn target_options(triple: Option<&str>) -> Vec<String> {
    let Some(triple) = triple else { return Vec::new() };
    let (architecture, system) = triple.split_once('-').unwrap_or((triple, "unknown"));
    // Rust puts RISC-V's extensions in the triple.
    let Some((bits, extensions)) = architecture.strip_prefix("riscv").and_then(|rest| rest.split_at_checked(2)) else {
        return vec![format!("--target={triple}")];
    };
    let mut options = vec![format!("--target=riscv{bits}-{system}")];
    if extensions.starts_with(['i', 'e', 'g']) {
        options.push(format!("-march=rv{bits}{extensions}"));
    }
    options
}

#[cfg(test)]
mod tests {
    use super::target_options;

    #[test]
    fn risc_v_extensions_leave_the_triple() {
        let options = target_options(Some("riscv32imac-unknown-none-elf"));
        assert_eq!(options, ["--target=riscv32-unknown-none-elf", "-march=rv32imac"]);
        assert_eq!(target_options(Some("thumbv7em-none-eabihf")), ["--target=thumbv7em-none-eabihf"]);
    }
}
