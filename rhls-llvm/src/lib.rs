//! Loads the LLVM that the running rustc has, and defines the functions of the C API in terms of it.
//!
//! Nothing is linked at build time, so no package of LLVM is needed, and an installed program follows the toolchain. The
//! rest of rhls sees the API of LLVM 22, whichever is loaded: [`versions`] has all that differs.
//!
//! This crate is an implementation detail of `rhls-build`, and its API may change in any release.

mod api;
mod find;
pub mod versions;

use std::ffi::c_uint;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::Library;

/// The environment variable that names another shared library than rustc's.
pub const VARIABLE: &str = "RHLS_LLVM";

/// A loaded LLVM.
pub struct Llvm {
    /// The shared library.
    pub path: PathBuf,
    /// What it says of itself.
    pub version: Version,
    library: Library,
    functions: api::Functions,
    numbering: versions::Numbering,
}

/// A release of LLVM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Version {
    /// It decides which IR can be read.
    pub major: c_uint,
    minor: c_uint,
    patch: c_uint,
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// Why there is no LLVM to work with.
#[derive(Clone, Debug)]
pub struct Error {
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub remedy: String,
}

impl Error {
    fn unusable(cause: String) -> Self {
        let remedy = format!(
            "use a Rust from rustup, or set {VARIABLE} to a shared library of LLVM {} or later",
            versions::OLDEST
        );
        Self { cause, remedy }
    }

    /// `lack` completes "LLVM 24.1.0 ...".
    fn too_new(version: Version, lack: &str) -> Self {
        Self { cause: format!("LLVM {version} {lack}"), remedy: versions::remedy_for_newer() }
    }
}

/// The LLVM of this process. Call it before any function of the C API, which can only abort if there is none.
pub fn load() -> Result<&'static Llvm, Error> {
    static LLVM: LazyLock<Result<Llvm, Error>> = LazyLock::new(|| Llvm::open(&find::library()?));
    LLVM.as_ref().map_err(Error::clone)
}

fn loaded() -> &'static Llvm {
    load().unwrap_or_else(|error| panic!("{}", error.cause))
}

impl Llvm {
    fn open(path: &Path) -> Result<Self, Error> {
        let unusable = |error| Error::unusable(format!("cannot load `{}` as LLVM: {error}", path.display()));
        // SAFETY: LLVM's initialisers only register its options.
        let library = unsafe { Library::new(path) }.map_err(unusable)?;
        let mut version = Version::default();
        // SAFETY: this is the function's type in every version that has it.
        unsafe {
            let ask = library.get::<unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint)>(b"LLVMGetVersion");
            ask.map_err(unusable)?(&mut version.major, &mut version.minor, &mut version.patch);
        }
        if version.major < versions::OLDEST {
            return Err(Error::unusable(format!("`{}` is LLVM {version}, which is too old", path.display())));
        }
        let functions =
            api::Functions::find(&library).map_err(|name| Error::too_new(version, &format!("lacks `{name}`")))?;
        let numbering = versions::Numbering::measure(&functions)
            .ok_or_else(|| Error::too_new(version, "numbers its kinds of value in a way that rhls does not know"))?;
        let is_missing = |pass: &&&str| !versions::has_pass(&functions, &versions::spelling(pass, version.major));
        if version.major > versions::OLDEST
            && let Some(pass) = versions::PASSES.iter().find(is_missing)
        {
            return Err(Error::too_new(version, &format!("lacks the pass `{pass}`")));
        }
        Ok(Self { path: path.to_owned(), version, library, functions, numbering })
    }

    /// Registers the back ends that this LLVM has. C has a macro for that, so the library has no such function.
    pub fn register_targets(&self) {
        const TARGETS: &str = "AArch64 AMDGPU ARM AVR BPF CSKY Hexagon LoongArch M68k Mips MSP430 NVPTX PowerPC RISCV \
            Sparc SystemZ WebAssembly X86 Xtensa";
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            for target in TARGETS.split(' ') {
                for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                    let name = format!("LLVMInitialize{target}{part}");
                    // SAFETY: each has this type, and may be called at any time.
                    unsafe {
                        if let Ok(register) = self.library.get::<unsafe extern "C" fn()>(name.as_bytes()) {
                            register();
                        }
                    }
                }
            }
        });
    }
}
