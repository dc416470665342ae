//! The processor whose data layout and pointer width the hardware shares.

use std::path::Path;

use rhls_compiler::directive::nearest;
use rhls_compiler::{Diagnostic, ModuleTarget};

use crate::error::Result;
use crate::tools::{self, Tool};

/// The triple of this machine, where programs and simulators run.
pub const HOST: &str = env!("RHLS_HOST");

/// Whether a program for `triple` runs here.
pub fn is_host(triple: &str) -> bool {
    without_vendor(triple) == without_vendor(HOST)
}

/// rustc says `x86_64-unknown-linux-gnu`, clang `x86_64-pc-linux-gnu` and GCC `x86_64-linux-gnu`.
fn without_vendor(triple: &str) -> Vec<&str> {
    triple.split('-').filter(|part| !["unknown", "pc"].contains(part)).collect()
}

/// What LLVM makes of `triple`, if rhls can build hardware for it.
pub(crate) fn layout_of(triple: &str) -> Result<ModuleTarget> {
    tools::load_llvm()?;
    let rust_triples = tools::stdout(Tool::Rustc.command()?.args(["--print", "target-list"]))?;
    // LLVM takes a misspelt system for none at all, which may have another layout.
    let is_spelt_right =
        |part: &str| ["w64", "mingw32"].contains(&part) || rust_triples.split(['-', '\n']).any(|known| known == part);
    let target = ModuleTarget::named(&LlvmTarget::of(triple).triple);
    let Some(target) = target.filter(|_| triple.split('-').skip(1).all(is_spelt_right)) else {
        return Err(unknown(triple, &rust_triples).into());
    };
    if target.data_layout.starts_with('E') {
        let error = Diagnostic::error(format!("`{triple}` is big-endian, and rhls builds only little-endian hardware"));
        return Err(error.help("choose a little-endian target").into());
    }
    let has_narrow_pointers = target.data_layout.split('-').any(|part| part.starts_with("p:16:"));
    if has_narrow_pointers {
        let error = Diagnostic::error(format!("`{triple}` has 16-bit pointers, and rhls needs 32 or 64 bits"));
        return Err(error.help("choose a 32-bit target, and give the kernel's arguments types of fixed width").into());
    }
    Ok(target)
}

fn unknown(triple: &str, rust_triples: &str) -> Diagnostic {
    let list = "`rustc --print target-list` names the targets";
    let help = match nearest(triple, rust_triples.lines()) {
        Some(name) => format!("did you mean `{name}`? {list}"),
        None => list.to_owned(),
    };
    Diagnostic::error(format!("unknown target `{triple}`")).help(help)
}

/// Fails unless rustc can compile for `triple`.
pub(crate) fn check_rust_library(triple: &str) -> Result<()> {
    if triple == HOST {
        return Ok(());
    }
    let mut command = Tool::Rustc.command()?;
    let Ok(folder) = tools::stdout(command.args(["--print", "target-libdir", "--target", triple])) else {
        let rust_triples = tools::stdout(Tool::Rustc.command()?.args(["--print", "target-list"]))?;
        let error = unknown(triple, &rust_triples);
        return Err(Diagnostic { message: format!("rustc does not know the target `{triple}`"), ..error }.into());
    };
    if Path::new(folder.trim_end()).is_dir() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("Rust's library for `{triple}` is not installed"));
    Err(error.help(format!("run `rustup target add {triple}`")).into())
}

/// A target as LLVM and clang name it.
pub(crate) struct LlvmTarget {
    pub(crate) triple: String,
    /// The value of `-march`, for RISC-V. Rust puts its extensions in the triple.
    pub(crate) extensions: Option<String>,
}

impl LlvmTarget {
    /// `triple` is in Rust's spelling or in LLVM's.
    pub(crate) fn of(triple: &str) -> Self {
        // To LLVM that is a feature, which changes no layout.
        let triple = triple.trim_end_matches("-softfloat");
        let (architecture, system) = triple.split_once('-').unwrap_or((triple, "unknown"));
        let Some((bits, letters)) = architecture.strip_prefix("riscv").and_then(|rest| rest.split_at_checked(2)) else {
            return Self { triple: triple.to_owned(), extensions: None };
        };
        let extensions = letters.starts_with(['i', 'e', 'g']).then(|| format!("rv{bits}{letters}"));
        Self { triple: format!("riscv{bits}-{system}"), extensions }
    }
}

#[cfg(test)]
mod tests {
    use super::LlvmTarget;

    #[test]
    fn risc_v_extensions_leave_the_triple() {
        let LlvmTarget { triple, extensions } = LlvmTarget::of("riscv32imac-unknown-none-elf");
        assert_eq!((&*triple, extensions.as_deref()), ("riscv32-unknown-none-elf", Some("rv32imac")));
        let LlvmTarget { triple, extensions } = LlvmTarget::of("thumbv7em-none-eabihf");
        assert_eq!((&*triple, extensions), ("thumbv7em-none-eabihf", None));
    }
}
