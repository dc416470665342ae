//! The Rust front end: rustc builds the kernels' crate a second time, into one LLVM module with its dependencies.

mod artifacts;
pub(crate) mod description;
mod generated;
mod lone;
mod manifest;
mod package;
mod script;
mod software;
mod workspace;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use rhls_compiler::{Diagnostic, LlvmModule, extract};
use serde::{Deserialize, Serialize};

use super::{Program, Sources};
use crate::cache::digest;
use crate::error::{IoContext, Result};
use crate::files;
use crate::target::{check_rust_library, is_host};
use crate::tools::{self, Tool};
use description::Description;
use manifest::Package;

/// What only Rust sources need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RustOptions {
    /// Whether integer overflow traps even if it wraps in a release build.
    pub overflow_checks: bool,
    /// As for rustc's `--cfg`.
    pub cfgs: Vec<String>,
    /// The folder of the package whose `build.rs` asks for the kernels; empty for the current folder.
    pub package: PathBuf,
    /// Dependencies of that package whose kernels to compile.
    pub dependencies: Vec<String>,
    /// The options of `cargo build` that choose the package and its features, for the command line.
    #[serde(skip)]
    pub selection: Vec<String>,
    /// The paths and texts of the `rhls` crate's files, for a source that belongs to no package that depends on it.
    #[serde(skip)]
    pub rhls_sources: Vec<(&'static str, &'static str)>,
    /// Where to keep compiled dependencies, if the working folder does not last.
    pub cache_dir: Option<PathBuf>,
}

/// What every run of rustc for one translation shares.
struct Compilation<'a> {
    options: &'a RustOptions,
    target: String,
    /// The output of `rustc -vV`.
    version: String,
    flags: Vec<String>,
    work_dir: &'a Path,
    cache_dir: &'a Path,
    current_dir: PathBuf,
}

/// A compiled crate with kernels in it or in its dependencies.
struct Library {
    rlib: PathBuf,
    /// The files of its own LLVM module and of those of its dependencies.
    bitcode: Vec<PathBuf>,
    /// The folders of its dependencies.
    search: Vec<PathBuf>,
    /// The paths of the modules whose kernels were asked for.
    modules: Vec<String>,
    files_read: Vec<PathBuf>,
}

pub(super) fn translate(files: &[&Path], sources: &Sources, work_dir: &Path) -> Result<Program> {
    let work_dir = &absolute(work_dir)?;
    let cache_dir = sources.rust.cache_dir.as_deref().unwrap_or(work_dir);
    let cache_dir = std::path::absolute(cache_dir).cannot("find", cache_dir)?;
    let compilation = Compilation::new(sources, work_dir, &cache_dir)?;

    let mut packages: BTreeMap<PathBuf, (Package, Vec<PathBuf>)> = BTreeMap::new();
    let mut program = Program::default();
    for file in files {
        let path = absolute(file)?;
        match Package::around(&path)?.filter(Package::depends_on_rhls) {
            Some(package) => {
                packages.entry(package.manifest_path.clone()).or_insert((package, Vec::new())).1.push(path)
            }
            None => {
                let folder = work_dir.join(format!("lone{:x}", digest(&path)));
                program.append(compilation.kernels_of(&lone::build(&compilation, file, &folder)?, &folder)?);
            }
        }
    }
    let current = compilation.current_dir.join(&sources.rust.package).join("Cargo.toml");
    if !sources.rust.dependencies.is_empty() && !packages.contains_key(&current) {
        packages.extend(Package::around(&current)?.map(|package| (current.clone(), (package, Vec::new()))));
    }
    for (manifest, (package, files)) in &packages {
        let dependencies = if *manifest == current { sources.rust.dependencies.as_slice() } else { &[] };
        let folder = compilation.cache_dir.join(format!("package{:x}", digest(manifest)));
        let _lock = lock(&folder)?;
        let library = package::build(&compilation, package, files, dependencies, &folder)?;
        program.append(compilation.kernels_of(&library, &folder)?);
    }
    Ok(program)
}

/// The name of the package around the current folder, if it depends on `rhls`.
pub fn current_package() -> Result<Option<String>> {
    let package = Package::around(&absolute(Path::new("Cargo.toml"))?)?;
    Ok(package.filter(Package::depends_on_rhls).map(|package| package.name))
}

/// Keeps other builds out of `folder`, which it creates, until the result is dropped.
fn lock(folder: &Path) -> Result<File> {
    std::fs::create_dir_all(folder).cannot("create", folder)?;
    let file = File::create(folder.join("lock")).cannot("lock", folder)?;
    file.lock().cannot("lock", folder).map(|()| file)
}

fn absolute(path: &Path) -> Result<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Only the folder is resolved: a module's name and its neighbours are those of a link, not of its target.
    Ok(folder.canonicalize().cannot("read", path)?.join(path.file_name().unwrap_or_default()))
}

impl<'a> Compilation<'a> {
    fn new(sources: &'a Sources, work_dir: &'a Path, cache_dir: &'a Path) -> Result<Self> {
        let version = tools::stdout(Tool::Rustc.command()?.arg("-vV"))?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default();
        let mut flags: Vec<String> = [
            "--cfg=rhls_synthesis",
            // Not `--cap-lints=allow`: Cargo learns from a warning which crate types a bare-metal target lacks.
            "--cap-lints=warn",
            "-Awarnings",
            "--emit=llvm-bc",
            // Below level 2, generic code is borrowed from the standard library, optimised for a processor.
            "-Copt-level=2",
            "-Cno-prepopulate-passes",
            "-Clinker-plugin-lto",
            "-Cpanic=abort",
            "-Ccodegen-units=1",
            "-Cdebuginfo=line-tables-only",
        ]
        .map(str::to_owned)
        .into();
        if sources.rust.overflow_checks {
            flags.push("-Coverflow-checks=on".to_owned());
        }
        flags.extend(sources.rust.cfgs.iter().map(|cfg| format!("--cfg={cfg}")));
        let target = sources.target.as_deref().filter(|target| !is_host(target)).unwrap_or(host).to_owned();
        check_rust_library(&target)?;
        let current_dir = std::env::current_dir().cannot("find", Path::new("."))?;
        Ok(Self { options: &sources.rust, target, version, flags, work_dir, cache_dir, current_dir })
    }

    /// The flags for crates that are built in `folder`.
    fn flags_in(&self, folder: &Path) -> Vec<String> {
        // This keeps rustc from inlining, after which a function's directives would seem to be its caller's.
        let incremental = format!("-Cincremental={}", folder.join("incremental").display());
        let relative_paths = format!("--remap-path-prefix={}=", self.current_dir.display());
        self.flags.iter().cloned().chain([incremental, relative_paths]).collect()
    }

    fn rustc(&self, flags: &[String]) -> Result<Command> {
        let mut command = Tool::Rustc.command()?;
        command.args(flags).args(["--edition=2024", "--target", &self.target]);
        Ok(command)
    }

    fn kernels_of(&self, library: &Library, folder: &Path) -> Result<Program> {
        let mut found = library.kernels(&library.bitcode)?;
        // Most kernels use only generic and inline code of the standard library, and linking the rest takes a second.
        if found.iter().any(|(_, kernel)| !kernel.complete) {
            found = library.kernels(&[self.link(library, folder)?])?;
        }
        let mut program = Program { files_read: library.files_read.clone(), ..Program::default() };
        for (description, kernel) in found {
            program.kernels.push(description.kernel(kernel.entry)?);
            program.modules.push(LlvmModule { name: description.file.clone(), ..kernel.module });
            program.rust.push(description);
        }
        Ok(program)
    }

    /// Links the library with its dependencies and the standard library, without optimising them.
    fn link(&self, library: &Library, folder: &Path) -> Result<PathBuf> {
        const ROOT: &str = r#"#![no_std]
            extern crate kernels;
            #[cfg(not(target_os = "none"))]
            extern crate std;
            #[cfg(target_os = "none")]
            #[panic_handler]
            fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }"#;
        let (root, bitcode) = (folder.join("link.rs"), folder.join("link.bc"));
        files::write(&root, ROOT)?;
        let mut command = self.rustc(&self.flags)?;
        // rustc links bitcode only when it is also asked for a library.
        command.arg(&root).args(["--crate-type=staticlib", "--emit=link", "-Clto=fat", "--out-dir"]).arg(folder);
        command.arg(option("--extern=kernels=", &library.rlib));
        tools::run(command.args(library.search.iter().map(|folder| option("-Ldependency=", folder))))?;
        Ok(bitcode)
    }
}

impl Library {
    /// The kernels that were asked for, in source order.
    fn kernels(&self, bitcode: &[PathBuf]) -> Result<Vec<(Description, extract::RustKernel)>> {
        let read = |path: &PathBuf| Ok(LlvmModule { name: path.display().to_string(), bytes: files::read(path)? });
        let mut found = Vec::new();
        for kernel in extract::rust_kernels(&bitcode.iter().map(read).collect::<Result<Vec<_>>>()?)? {
            let description: Description = serde_json::from_slice(&kernel.description).map_err(|error| {
                Diagnostic::error(format!("cannot read what `#[rhls::kernel]` recorded: {error}"))
                    .help("use the same version of `rhls` and of `rhls-build` or `cargo-rhls`")
            })?;
            if self.modules.iter().any(|module| description.is_in(module)) {
                found.push((description, kernel));
            }
        }
        found.sort_by_key(|(description, _)| description.span());
        Ok(found)
    }
}

fn option(prefix: &str, path: &Path) -> OsString {
    [prefix.as_ref(), path.as_os_str()].into_iter().collect()
}

/// The prerequisites of the first rule in a Makefile that rustc or Cargo wrote.
fn prerequisites(dep_info: &Path) -> Result<Vec<PathBuf>> {
    let text = String::from_utf8_lossy(&files::read(dep_info)?).replace("\\ ", "\0");
    let rule = text.lines().next().and_then(|line| line.split_once(": ")).unwrap_or_default();
    Ok(rule.1.split(' ').map(|path| path.replace('\0', " ").into()).collect())
}
