//! Compiles source files of a Cargo package, with the package's dependencies.
//!
//! The files are first compiled by themselves, since the rest of a crate tends to use the bindings that are yet to be
//! written. Only if they refer to that rest is the whole library compiled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rhls_compiler::Diagnostic;
use rhls_compiler::directive::nearest;

use super::generated::{CRATE, Generated};
use super::manifest::Package;
use super::{Compilation, Library};
use crate::cache::digest;
use crate::error::{Error, Result};
use crate::files;

/// rustc's errors about a path that does not resolve.
const UNRESOLVED: [&str; 6] = ["E0405", "E0412", "E0422", "E0425", "E0432", "E0433"];

/// A source file as a module of the generated crate.
struct Module {
    /// The folder that `path` starts from.
    base: PathBuf,
    path: Vec<String>,
    file: PathBuf,
}

pub(super) fn build(
    compilation: &Compilation<'_>,
    package: &Package,
    files: &[PathBuf],
    dependencies: &[String],
    folder: &Path,
) -> Result<Library> {
    check_dependencies(package, dependencies)?;
    let dependencies: Vec<String> = dependencies.iter().map(|name| name.replace('-', "_")).collect();
    let mut generated = Generated::new(compilation, package, folder)?;
    let mut cargo = |root: &Path, uses: &dyn Fn(&str) -> bool, mut modules: Vec<String>| {
        modules.extend(dependencies.iter().cloned());
        generated.build(root, uses, modules)
    };
    if let Some(root) = files.iter().find(|file| package.is_crate_root(file)) {
        return cargo(root, &|_| true, vec![CRATE.to_owned()])?.map_err(|messages| failure(&messages));
    }

    let modules: Vec<Module> = files.iter().map(|file| Module::new(package, file)).collect();
    let root = folder.join("lib.rs");
    files::update(&root, crate_root(&modules, &dependencies))?;
    let mut words = BTreeSet::from_iter(dependencies.iter().cloned().chain(["rhls".to_owned()]));
    for file in files {
        collect_words(&if file.ends_with("mod.rs") { file.with_file_name("") } else { file.clone() }, &mut words);
        collect_words(&file.with_extension(""), &mut words);
    }
    let messages = match cargo(&root, &|name| words.contains(name), vec![CRATE.to_owned()])? {
        Ok(library) => return Ok(library),
        Err(messages) => messages,
    };
    match package.library() {
        Some(root) if is_unresolved(&messages) && modules.iter().all(|module| Some(&*module.base) == root.parent()) => {
            let paths = modules.iter().map(|module| format!("{CRATE}::{}", module.path.join("::"))).collect();
            cargo(root, &|_| true, paths)?.map_err(|messages| failure(&messages))
        }
        _ => Err(failure(&messages)),
    }
}

fn check_dependencies(package: &Package, wanted: &[String]) -> Result<()> {
    let Some(missing) = wanted.iter().find(|name| package.dependency_names().all(|known| known != *name)) else {
        return Ok(());
    };
    let help = match nearest(missing, package.dependency_names()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => "add it under `[dependencies]` in Cargo.toml".to_owned(),
    };
    Err(Diagnostic::error(format!("`{missing}` is not a dependency of this package")).help(help).into())
}

fn is_unresolved(messages: &str) -> bool {
    UNRESOLVED.iter().any(|code| messages.contains(&format!("error[{code}]")))
}

fn failure(messages: &str) -> Error {
    let conclusion = Diagnostic::error("the Rust kernels do not compile");
    let help = "kernels are compiled before their bindings exist: keep them, and what they use, in modules apart from \
                the code that uses `include_kernels!`, and give each such module to `Build::file`";
    Error::quoting(messages, if is_unresolved(messages) { conclusion.help(help) } else { conclusion })
}

impl Module {
    fn new(package: &Package, file: &Path) -> Self {
        let stem = if file.ends_with("mod.rs") { file.with_file_name("") } else { file.with_extension("") };
        let sources = package.library().and_then(Path::parent).map_or(package.folder().join("src"), Path::to_owned);
        let base = if stem.starts_with(&sources) { &sources } else { stem.parent().unwrap_or(&sources) };
        let path = stem.iter().skip(base.iter().count()).map(|name| name.to_string_lossy().into_owned()).collect();
        Self { base: base.to_owned(), path, file: file.to_owned() }
    }
}

/// Declares each file at the path that it has in its own crate.
fn crate_root(modules: &[Module], dependencies: &[String]) -> String {
    let mut text = "#![cfg_attr(target_os = \"none\", no_std)]\n".to_owned();
    for dependency in dependencies {
        text += &format!("extern crate r#{dependency};\n");
    }
    let bases: BTreeSet<&PathBuf> = modules.iter().map(|module| &module.base).collect();
    for (index, base) in bases.into_iter().enumerate() {
        // A `#[path]` on the file's own module would make rustc look for its submodules in the wrong folder.
        let inside: Vec<&Module> = modules.iter().filter(|module| module.base == *base).collect();
        text += &format!("#[path = {:?}]\nmod root{index} {{ {} }}\n", base.to_string_lossy(), declare(&inside, 0));
        text += &format!("pub use root{index}::*;\n");
    }
    text
}

fn declare(modules: &[&Module], depth: usize) -> String {
    let names: BTreeSet<&String> = modules.iter().filter_map(|module| module.path.get(depth)).collect();
    let declare_one = |name: &String| {
        let inside: Vec<&Module> = modules.iter().copied().filter(|module| module.path[depth] == *name).collect();
        if syn::parse_str::<syn::Ident>(&format!("r#{name}")).is_err() {
            let by_path = |module: &&Module| {
                format!("#[path = {:?}] pub mod m{:x};", module.file.to_string_lossy(), digest(&module.path))
            };
            inside.iter().map(by_path).collect()
        } else if inside.iter().any(|module| module.path.len() == depth + 1) {
            format!("pub mod r#{name};")
        } else {
            format!("pub mod r#{name} {{ {} }}", declare(&inside, depth + 1))
        }
    };
    names.into_iter().map(declare_one).collect()
}

/// Adds the words of the Rust files at or under `path`. A dependency that they do not name need not be built.
fn collect_words(path: &Path, words: &mut BTreeSet<String>) {
    if let Ok(entries) = path.read_dir() {
        entries.flatten().for_each(|entry| collect_words(&entry.path(), words));
    } else if path.extension().is_some_and(|extension| extension == "rs")
        && let Ok(text) = std::fs::read_to_string(path)
    {
        words.extend(text.split(|character: char| !character.is_alphanumeric() && character != '_').map(str::to_owned));
    }
}
