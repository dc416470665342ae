//! The command lines of clang.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use rhls_compiler::old_clang::{self, LARGEST_LOCAL, MOST_CLEARED_BYTES};
use rhls_compiler::{Diagnostic, LlvmModule};

use super::libclang::{Cursor, Unit};
use super::signature;
use crate::error::Result;
use crate::front_end::{Flags, Language, Sources};
use crate::target::LlvmTarget;
use crate::tools::clang::Installed;
use crate::{files, tools};

/// The first clang that can be told to clear only small locals.
const LIMITS_CLEARING: u32 = 18;
/// The first clang in which `-fwrapv` does not cover pointers.
const HAS_WRAPV_POINTER: u32 = 20;
/// The first clang that calls an OpenCL kernel in a way that today's LLVM accepts.
const CALLS_KERNELS_THROUGH_A_COPY: u32 = 21;

/// Gives one meaning to code that the standards leave open, so that hardware and software agree on it.
///
/// Both get the same options, so comparing them cannot show the effect of one. None may change a defined result.
const SEMANTICS: &[&str] = &["-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-ftrivial-auto-var-init=zero"];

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
    // As on x86. Other targets would end `_BitInt`, and so `ap_int`, at 128 bits.
    "-Xclang",
    "-fexperimental-max-bitint-width=8388608",
    // Vitis rounds after each operation on `half`.
    "-Xclang",
    "-ffloat16-excess-precision=none",
    // An older clang lacks some of the warnings that are turned off.
    "-Wno-unknown-warning-option",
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
    "-fno-strict-return",
    "-Wno-register",
    "-Wno-deprecated-volatile",
    "-Wno-error=c++11-narrowing",
    // `std::abs` and `std::arg` of a complex number, in terms of functions that hardware has.
    "-D__builtin_cabs(z)=__builtin_hypot(__real__ z, __imag__ z)",
    "-D__builtin_cabsf(z)=__builtin_hypotf(__real__ z, __imag__ z)",
    "-D__builtin_carg(z)=__builtin_atan2(__imag__ z, __real__ z)",
    "-D__builtin_cargf(z)=__builtin_atan2f(__imag__ z, __real__ z)",
];

const OPENCL: &[&str] = &["-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt", "-Wno-psabi"];

/// Where rhls's headers are written. No folder of a project is expected to have this name.
pub(super) const HEADER_FOLDER: &str = "rhls-kernel-headers";

pub(super) const HARDWARE_MACRO: &str = "__SYNTHESIS__";

/// What a file is compiled for. Only the hardware has [`HARDWARE_MACRO`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Hardware,
    Software,
}

impl View {
    /// Only a test bench may ask for the type of an object.
    fn options(self, language: Language) -> impl Iterator<Item = &'static str> {
        (self == Self::Hardware && language == Language::Cpp).then_some("-fno-rtti").into_iter()
    }
}

/// clang, set up for one set of sources.
pub(super) struct Clang {
    installed: &'static Installed,
    options: Vec<OsString>,
    /// The options that define the user's macros.
    defines: Vec<OsString>,
    headers: PathBuf,
}

impl Clang {
    /// Finds clang and writes out the headers of rhls.
    pub(super) fn new(sources: &Sources, work_dir: &Path) -> Result<Self> {
        let (installed, headers) = (Installed::best()?, work_dir.join(HEADER_FOLDER));
        for (name, text) in rhls_templates::HEADERS {
            files::write(&headers.join(name), text)?;
        }
        let mut options: Vec<OsString> = [SEMANTICS, FOR_THE_COMPILER].concat().into_iter().map(Into::into).collect();
        // Else LLVM takes a read past an array as proof that the loop around it never gets there.
        options.extend((installed.version >= HAS_WRAPV_POINTER).then(|| "-fwrapv-pointer".into()));
        if installed.version >= LIMITS_CLEARING {
            options.push(format!("-ftrivial-auto-var-init-max-size={MOST_CLEARED_BYTES}").into());
        }
        if let Some(target) = &sources.target {
            let LlvmTarget { triple, extensions } = LlvmTarget::of(target);
            options.push(format!("--target={triple}").into());
            options.extend(extensions.map(|extensions| format!("-march={extensions}").into()));
            if is_bare_metal(&triple) {
                options.extend(["-nostdlibinc".into(), "-idirafter".into(), headers.join("freestanding").into()]);
            }
        }
        for folder in &sources.include_dirs {
            options.extend(["-I".into(), operand(folder).into()]);
        }
        options.extend(["-isystem".into(), headers.clone().into()]);
        options.push(format!("-ffile-prefix-map={}=<rhls>", headers.display()).into());
        let defines = sources.defines.iter().flat_map(|define| ["-D".into(), define.into()]).collect();
        Ok(Self { installed, options, defines, headers })
    }

    /// Fails if clearing a local of `unit` could take this clang's memory.
    pub(super) fn check_locals(&self, unit: &Unit) -> Result<(), Diagnostic> {
        if self.installed.version >= LIMITS_CLEARING {
            return Ok(());
        }
        for node in signature::functions(unit.root()).into_iter().flat_map(Cursor::descendants) {
            let holds_value = node.is_automatic_variable() && !node.ty().is_reference();
            if holds_value && node.ty().size().is_some_and(|size| size > LARGEST_LOCAL) {
                let message =
                    format!("`{}` is larger than the {LARGEST_LOCAL} bytes that a local may have", node.name());
                return Err(Diagnostic::error(message)
                    .at(node.span(), "declared here")
                    .help("keep it in software, as a `static` or on the heap, and pass the kernel a pointer"));
            }
        }
        Ok(())
    }

    /// Makes what this clang has compiled mean what it would with the newest.
    pub(super) fn finish(&self, module: LlvmModule) -> Result<LlvmModule> {
        let version = self.installed.version;
        if version < tools::load_llvm()?.version.major && old_clang::has_wide_members(&module)? {
            old_clang::check_layout(&module, &self.data_layout()?)?;
        }
        let bytes = match version {
            ..LIMITS_CLEARING => old_clang::keep_large_locals_unset(&module)?,
            LIMITS_CLEARING..CALLS_KERNELS_THROUGH_A_COPY => old_clang::upgrade(&module)?,
            _ => return Ok(module),
        };
        Ok(LlvmModule { bytes, ..module })
    }

    /// The data layout that this clang lays its types out by.
    fn data_layout(&self) -> Result<String> {
        let arguments = self.arguments(Language::C, View::Software, &Flags::default());
        let empty = tools::stdout(command(&arguments).args(["-S", "-emit-llvm", "-o", "-", "-"]))?;
        let stated = empty.lines().find_map(|line| line.strip_prefix("target datalayout = ")).unwrap_or_default();
        let layout = stated.trim_matches('"');
        // On x86, clang 18 states this alignment but gives a `_BitInt` that of an `i64`.
        let is_x86 = layout.contains("-f80:");
        Ok(if self.installed.version == 18 && is_x86 { layout.replace("-i128:128", "") } else { layout.to_owned() })
    }

    fn common_arguments(&self, options: &[&[&str]]) -> Vec<OsString> {
        let common = [self.installed.program.clone().into()].into_iter().chain(self.options.iter().cloned());
        common.chain(options.concat().into_iter().map(Into::into)).collect()
    }

    /// The program and its options for `language`. The input comes last.
    pub(super) fn arguments(&self, language: Language, view: View, own: &Flags) -> Vec<OsString> {
        let mut arguments = match language {
            Language::Cpp => self.common_arguments(&[CPP, &["-x", "c++"]]),
            Language::OpenCl => {
                let mut arguments = self.common_arguments(&[OPENCL, &["-x", "cl", "-include"]]);
                arguments.push(self.headers.join("rhls_opencl.h").into());
                arguments
            }
            _ => self.common_arguments(&[C, &["-x", "c"]]),
        };
        arguments.extend((view == View::Hardware).then(|| format!("-D{HARDWARE_MACRO}").into()));
        arguments.extend(view.options(language).map(Into::into));
        arguments.extend(own.include_dirs.iter().flat_map(|folder| ["-I".into(), operand(folder).into()]));
        arguments.extend(own.defines.iter().flat_map(|define| ["-D".into(), define.into()]));
        arguments.extend(self.defines.iter().cloned());
        arguments
    }

    /// The program and its options for the output of `clang -E`.
    pub(super) fn arguments_after_preprocessing(&self, language: Language, view: View) -> Vec<OsString> {
        let mut arguments = self.common_arguments(match language {
            Language::Cpp => &[CPP, &["-x", "c++-cpp-output"]],
            // An older clang has no `cl-cpp-output`. Without the user's macros, preprocessing again changes nothing.
            Language::OpenCl => &[OPENCL, &["-cl-no-stdinc", "-Xclang", "-fdeclare-opencl-builtins", "-x", "cl"]],
            _ => &[C, &["-x", "cpp-output"]],
        });
        arguments.extend(view.options(language).map(Into::into));
        arguments
    }
}

/// Whether `triple` names no operating system, so that no headers of this machine's suit it.
fn is_bare_metal(triple: &str) -> bool {
    triple.split('-').skip(1).all(|part| part == "unknown")
        || triple.split('-').any(|part| ["none", "elf"].contains(&part))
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
