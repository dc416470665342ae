//! Finds the shared library that rustc takes its LLVM from.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, VARIABLE};

pub(crate) fn library() -> Result<PathBuf, Error> {
    if let Some(path) = variable(VARIABLE) {
        return Ok(path.into());
    }
    // Under rustup, the answer follows the current folder's `rust-toolchain.toml`.
    let rustc = variable("RHLS_RUSTC").or(variable("RUSTC")).unwrap_or("rustc".into());
    let sysroot = output(Command::new(&rustc).args(["--print", "sysroot"])).map_err(|cause| Error {
        cause: format!("cannot ask `{}` for its LLVM: {cause}", rustc.display()),
        remedy: "install Rust, or set RHLS_RUSTC to the path of rustc".to_owned(),
    })?;
    let sysroot = Path::new(sysroot.trim_end());
    shipped(sysroot)
        .or_else(|| linked(&sysroot.join("bin/rustc")))
        .ok_or_else(|| Error::unusable(format!("the rustc in `{}` has no shared LLVM", sysroot.display())))
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The library that the Rust project's own builds have beside the compiler.
fn shipped(sysroot: &Path) -> Option<PathBuf> {
    let is_llvm = |name: &str| name == "libLLVM.dylib" || name.starts_with("libLLVM.so.") && name.contains("-rust-");
    let mut files = sysroot.join("lib").read_dir().ok()?.flatten();
    files.find(|file| is_llvm(&file.file_name().to_string_lossy())).map(|file| file.path())
}

/// The library that the system's loader gives a distribution's `rustc`.
fn linked(rustc: &Path) -> Option<PathBuf> {
    let listing = if cfg!(target_vendor = "apple") {
        Command::new(rustc).arg("--version").env("DYLD_PRINT_LIBRARIES", "1").output().ok()?.stderr
    } else {
        Command::new("ldd").arg(rustc).output().ok()?.stdout
    };
    llvm_in(&String::from_utf8_lossy(&listing))
}

/// `ldd` prints `NAME => PATH (ADDRESS)`, and dyld ends each line with the path.
fn llvm_in(listing: &str) -> Option<PathBuf> {
    for line in listing.lines() {
        let Some(start) = line.find('/') else { continue };
        let path = Path::new(line[start..].split(" (0x").next()?);
        if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libLLVM")) {
            return Some(path.to_owned());
        }
    }
    None
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim_end().to_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loader_names_a_library_in_any_folder() {
        let listing = "\tlinux-vdso.so.1 (0x00007ffd)\n\
                       \tlibrustc_driver-1.so => /opt/libLLVM tools/librustc_driver-1.so (0x00007f01)\n\
                       \tlibLLVM.so.22.1 => /opt/my tools/libLLVM.so.22.1 (0x00007f02)\n";
        assert_eq!(llvm_in(listing), Some("/opt/my tools/libLLVM.so.22.1".into()));
        assert_eq!(llvm_in("\tlibLLVM.so.22.1 => not found\n"), None);
    }
}
