//! What the kernels' crate takes from the software's workspace: the lock file, the patches and the release profile.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rhls_cargo::Crate;
use toml::{Table, Value};

use super::manifest::{Dependency, Package, table};
use crate::error::{Error, Result};
use crate::files;

/// The keys of a profile that change what the code does.
const MEANINGFUL: [&str; 2] = ["debug-assertions", "overflow-checks"];

pub(super) struct Workspace {
    root: PathBuf,
    manifest: Table,
}

impl Workspace {
    pub(super) fn read(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), manifest: read_toml(&root.join("Cargo.toml"))? })
    }

    pub(super) fn lock_file(&self) -> Option<PathBuf> {
        Some(self.root.join("Cargo.lock")).filter(|file| file.exists())
    }

    /// The `[patch]` tables, with absolute paths.
    pub(super) fn patches(&self) -> Option<Value> {
        let mut patches = self.manifest.get("patch").cloned();
        let sources = patches.iter_mut().filter_map(Value::as_table_mut).flat_map(|sources| sources.iter_mut());
        for (_, patch) in sources.filter_map(|(_, source)| source.as_table_mut()).flat_map(|crates| crates.iter_mut()) {
            if let Some(Value::String(path)) = patch.get_mut("path") {
                *path = self.root.join(&*path).display().to_string();
            }
        }
        patches
    }

    /// The checks that `[profile.release]` turns on or off for `package` and `crates`.
    pub(super) fn release_profile(&self, package: &Package, crates: &BTreeSet<Crate>) -> Table {
        let Some(release) = self.manifest.get("profile").and_then(|profiles| profiles.get("release")) else {
            return Table::new();
        };
        let mut profile = meaningful(release);
        let Some(overrides) = release.get("package").and_then(Value::as_table) else { return profile };
        // `*` stands for the packages outside the workspace, and the kernels' crate has another workspace.
        let all = crates.iter().map(|it| (&it.name, &it.version, it.folder()));
        for (name, version, folder) in all.chain([(&package.name, &package.version, Some(package.folder()))]) {
            let is_member = folder.is_some_and(|folder| folder.starts_with(&self.root));
            let mut own = overrides.get("*").filter(|_| !is_member).map(meaningful).unwrap_or_default();
            for (specification, keys) in overrides {
                let (named, wanted) = specification.split_once(['@', ':']).unwrap_or((specification, ""));
                if named == name && version.starts_with(wanted) {
                    own.extend(meaningful(keys));
                }
            }
            if !own.is_empty() {
                table(&mut profile, "package").insert(format!("{name}@{version}"), own.into());
            }
        }
        profile
    }

    /// The manifest of an empty library that turns on the features of `crates` by depending on them.
    pub(super) fn features_manifest(&self, name: &str, crates: &BTreeSet<Crate>) -> Result<String> {
        let mut manifest = toml::toml! {
            [package]
            name = name
            edition = "2021"
            [lib]
            path = "lib.rs"
        };
        let lock = self.lock_file().map(|file| read_toml(&file)).transpose()?.unwrap_or_default();
        // Cargo wants one name for a package, even if it is in both sections.
        let mut packages = Vec::new();
        for used in crates.iter().filter(|used| !used.features.is_empty()) {
            let identity = (&used.name, &used.version, &used.origin);
            if packages.last() != Some(&identity) {
                packages.push(identity);
            }
            let section = table(&mut manifest, if used.is_for_host { "build-dependencies" } else { "dependencies" });
            let entry = Dependency::exactly(used, locked_source(&lock, used)).entry(true);
            section.insert(format!("crate{}", packages.len()), entry.into());
        }
        Ok(manifest.to_string())
    }
}

/// Where the lock file says that `used` comes from. `cargo tree` abbreviates that.
fn locked_source<'a>(lock: &'a Table, used: &Crate) -> Option<&'a str> {
    let packages = lock.get("package")?.as_array()?.iter();
    let has = |package: &Value, key: &str, wanted: &str| package.get(key).and_then(Value::as_str) == Some(wanted);
    let same = packages.filter(|package| has(package, "name", &used.name) && has(package, "version", &used.version));
    let mut sources = same.filter_map(|package| package.get("source")?.as_str());
    sources.find(|source| source.starts_with("git+") == used.origin.contains('#'))
}

fn meaningful(profile: &Value) -> Table {
    MEANINGFUL.iter().filter_map(|key| Some((key.to_string(), profile.get(key)?.clone()))).collect()
}

fn read_toml(path: &Path) -> Result<Table> {
    toml::from_slice(&files::read(path)?)
        .map_err(|error| Error::new(format!("cannot read `{}`: {error}", path.display())))
}
