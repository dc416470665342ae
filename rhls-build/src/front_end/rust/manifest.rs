//! Reads a package's manifest, and writes the manifest of a crate that has the same dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::files;
use crate::tools::{self, Tool};

/// A package as `cargo metadata` describes it, which is with all that it inherits from its workspace.
#[derive(Debug, Deserialize)]
pub(super) struct Package {
    pub(super) name: String,
    version: String,
    edition: String,
    pub(super) manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
    targets: Vec<Target>,
    #[serde(skip)]
    pub(super) workspace_root: PathBuf,
}

#[derive(Debug, Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    req: String,
    /// Absent for `[dependencies]`.
    kind: Option<String>,
    optional: bool,
    uses_default_features: bool,
    features: Vec<String>,
    target: Option<String>,
    path: Option<String>,
    source: Option<String>,
    registry: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Target {
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Package {
    /// The package whose folder holds `file`.
    pub(super) fn around(file: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Package>,
            workspace_root: PathBuf,
        }
        let mut manifests = file.ancestors().skip(1).map(|folder| folder.join("Cargo.toml"));
        let Some(manifest) = manifests.find(|manifest| manifest.is_file()) else { return Ok(None) };
        let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"];
        let json = tools::stdout(Tool::Cargo.command()?.args(arguments).arg(&manifest))?;
        let Metadata { packages, workspace_root } = serde_json::from_str(&json)
            .map_err(|error| Error::new(format!("cannot read the output of `cargo metadata`: {error}")))?;
        let package = packages.into_iter().find(|package| package.manifest_path == manifest);
        Ok(package.map(|package| Self { workspace_root, ..package }))
    }

    pub(super) fn folder(&self) -> &Path {
        self.manifest_path.parent().expect("a manifest is in a folder")
    }

    pub(super) fn depends_on_rhls(&self) -> bool {
        self.dependency_names().any(|name| name == "rhls")
    }

    /// The names under `[dependencies]`.
    pub(super) fn dependency_names(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().filter(|dependency| dependency.kind.is_none()).map(Dependency::key)
    }

    /// The root file of the package's library.
    pub(super) fn library(&self) -> Option<&Path> {
        let library = self.targets.iter().find(|target| target.kind.iter().any(|kind| kind.ends_with("lib")));
        library.map(|target| target.src_path.as_path())
    }

    pub(super) fn is_crate_root(&self, file: &Path) -> bool {
        self.targets.iter().any(|target| target.src_path == file)
    }

    /// The features that Cargo is building the package with. `None` if this is not the package's build script.
    pub(super) fn active_features(&self) -> Option<String> {
        let building = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
        std::env::var("CARGO_CFG_FEATURE").ok().filter(|_| building == self.folder())
    }

    /// The manifest of the library `name` with the root file `root`. It builds only the dependencies that it `uses`.
    pub(super) fn manifest(&self, name: &str, root: &Path, uses: impl Fn(&str) -> bool) -> Result<String> {
        let (package, version, edition) = (self.name.as_str(), self.version.as_str(), self.edition.as_str());
        let root = root.display().to_string();
        let mut manifest = toml::toml! {
            [workspace]
            resolver = "2"
            [package]
            name = package
            version = version
            edition = edition
            [lib]
            name = name
            path = root
            [profile.rhls]
            inherits = "release"
        };
        for dependency in self.dependencies.iter().filter(|dependency| dependency.kind.is_none()) {
            let section = match &dependency.target {
                Some(target) => table(table(&mut manifest, "target"), target),
                None => &mut manifest,
            };
            let entry = dependency.entry(uses(&dependency.key().replace('-', "_")));
            table(section, "dependencies").insert(dependency.key().to_owned(), entry.into());
        }
        for (feature, implied) in &self.features {
            table(&mut manifest, "features").insert(feature.clone(), self.implied(implied).into());
        }
        manifest.extend(self.patches()?.map(|patches| ("patch".to_owned(), patches)));
        Ok(manifest.to_string())
    }

    /// What a feature implies, apart from development and build dependencies.
    fn implied(&self, all: &[String]) -> Vec<String> {
        let is_kept = |item: &&String| {
            let dependency = item.strip_prefix("dep:").or_else(|| Some(item.split_once('/')?.0.trim_end_matches('?')));
            dependency.is_none_or(|dependency| self.dependency_names().any(|name| name == dependency))
        };
        all.iter().filter(is_kept).cloned().collect()
    }

    /// The workspace's `[patch]` tables, with absolute paths.
    fn patches(&self) -> Result<Option<Value>> {
        let path = self.workspace_root.join("Cargo.toml");
        let mut manifest: Table = toml::from_slice(&files::read(&path)?)
            .map_err(|error| Error::new(format!("cannot read `{}`: {error}", path.display())))?;
        let mut patches = manifest.remove("patch");
        let sources = patches.iter_mut().filter_map(Value::as_table_mut).flat_map(|sources| sources.iter_mut());
        for (_, patch) in sources.filter_map(|(_, source)| source.as_table_mut()).flat_map(|crates| crates.iter_mut()) {
            if let Some(Value::String(path)) = patch.get_mut("path") {
                *path = self.workspace_root.join(&*path).display().to_string();
            }
        }
        Ok(patches)
    }
}

fn table<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    parent.entry(key).or_insert_with(|| Table::new().into()).as_table_mut().expect("only tables have this key")
}

impl Dependency {
    fn key(&self) -> &str {
        self.rename.as_deref().unwrap_or(&self.name)
    }

    /// An unused dependency stays, as an optional one, because features may name it.
    fn entry(&self, used: bool) -> Table {
        let mut entry = Table::new();
        let mut set = |key: &str, value: Value| entry.insert(key.to_owned(), value);
        set("package", self.name.as_str().into());
        set("optional", (self.optional || !used).into());
        set("default-features", self.uses_default_features.into());
        set("features", self.features.clone().into());
        let git = self.source.as_deref().and_then(|source| source.strip_prefix("git+"));
        if let Some(path) = &self.path {
            set("path", path.as_str().into());
        } else if let Some(git) = git {
            let (url, reference) = git.split_once('?').unwrap_or((git, ""));
            set("git", url.into());
            if let Some((kind, name)) = reference.split_once('=') {
                set(kind, name.replace("%2F", "/").into());
            }
        } else {
            set("version", self.req.as_str().into());
            if let Some(registry) = &self.registry {
                set("registry-index", registry.as_str().into());
            }
        }
        entry
    }
}
