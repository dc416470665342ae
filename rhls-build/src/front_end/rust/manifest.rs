//! Reads a package's manifest, and writes the manifest of a crate that has the same dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rhls_cargo::Crate;
use serde::Deserialize;
use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::tools::{self, Tool};

/// How a lock file names crates.io.
const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";

/// A package as `cargo metadata` describes it, which is with all that it inherits from its workspace.
#[derive(Debug, Deserialize)]
pub(super) struct Package {
    pub(super) name: String,
    pub(super) id: String,
    pub(super) version: String,
    edition: String,
    pub(super) manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
    targets: Vec<Target>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct Dependency {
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
        }
        let mut manifests = file.ancestors().skip(1).map(|folder| folder.join("Cargo.toml"));
        let Some(manifest) = manifests.find(|manifest| manifest.is_file()) else { return Ok(None) };
        let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline", "--manifest-path"];
        let json = tools::stdout(Tool::Cargo.command()?.args(arguments).arg(&manifest))?;
        let Metadata { packages } = serde_json::from_str(&json)
            .map_err(|error| Error::new(format!("cannot read the output of `cargo metadata`: {error}")))?;
        Ok(packages.into_iter().find(|package| package.manifest_path == manifest))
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

    /// The packages behind those names under `[dependencies]` that a crate `uses`, apart from `rhls`.
    pub(super) fn used_packages(&self, uses: impl Fn(&str) -> bool) -> Vec<String> {
        let normal =
            self.dependencies.iter().filter(|dependency| dependency.kind.is_none() && dependency.name != "rhls");
        normal.filter(|dependency| uses(&dependency.key().replace('-', "_"))).map(|it| it.name.clone()).collect()
    }

    /// The packages under `[build-dependencies]`.
    pub(super) fn build_dependencies(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().filter(|it| it.kind.as_deref() == Some("build")).map(|it| it.name.as_str())
    }

    pub(super) fn build_script(&self) -> Option<&Path> {
        self.targets.iter().find(|target| target.kind == ["custom-build"]).map(|target| target.src_path.as_path())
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
    pub(super) fn active_features(&self) -> Option<Vec<String>> {
        let building = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
        let list = std::env::var("CARGO_CFG_FEATURE").ok().filter(|_| building == self.folder())?;
        let mut features: Vec<String> = list.split_terminator(',').map(str::to_owned).collect();
        features.sort();
        Some(features)
    }

    /// The manifest of the library `name` with the root file `root`. It builds only the dependencies that it `uses`.
    pub(super) fn manifest(&self, name: &str, root: &Path, uses: impl Fn(&str) -> bool) -> Table {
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
            opt-level = 2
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
        manifest
    }

    /// What a feature implies, apart from development and build dependencies.
    fn implied(&self, all: &[String]) -> Vec<String> {
        let is_kept = |item: &&String| {
            let dependency = item.strip_prefix("dep:").or_else(|| Some(item.split_once('/')?.0.trim_end_matches('?')));
            dependency.is_none_or(|dependency| self.dependency_names().any(|name| name == dependency))
        };
        all.iter().filter(is_kept).cloned().collect()
    }
}

pub(super) fn table<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    parent.entry(key).or_insert_with(|| Table::new().into()).as_table_mut().expect("only tables have this key")
}

impl Dependency {
    /// A dependency on just this version, with just these features. `source` is as in a lock file.
    pub(super) fn exactly(used: &Crate, source: Option<&str>) -> Self {
        let registry =
            source.filter(|source| *source != CRATES_IO).map(|source| source.trim_start_matches("registry+"));
        Self {
            name: used.name.clone(),
            // A requirement has no build metadata, and a repository's commit comes from the lock file.
            req: format!("={}", used.version.split('+').next().unwrap_or_default()),
            source: source.and_then(|source| source.split('#').next()).map(str::to_owned),
            registry: registry.map(str::to_owned),
            path: used.folder().map(|folder| folder.display().to_string()),
            features: used.features.clone(),
            ..Self::default()
        }
    }

    fn key(&self) -> &str {
        self.rename.as_deref().unwrap_or(&self.name)
    }

    /// An unused dependency stays, as an optional one, because features may name it.
    pub(super) fn entry(&self, used: bool) -> Table {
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
