//! `cargo rhls new`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rhls_build::internal::{Result, Tool, read, run, write};
use rhls_compiler::Diagnostic;
use rhls_templates::new_packages::{BOARD, C, FIRMWARE, RUST, STREAM};

use crate::print;

/// Start a package with a kernel and a test that simulates it
#[derive(clap::Args)]
pub(crate) struct New {
    /// The folder to create
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The package's name [default: the folder's]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// What to start from
    #[arg(long, value_enum, default_value_t = Template::Rust)]
    template: Template,
    /// Depend on the rhls in this git repository [default: the rhls that this command was built from]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// A kernel in Rust
    Rust,
    /// A kernel in C
    C,
    /// Two stages in Rust, joined by a stream
    Stream,
    /// A `no_std` library that calls a kernel through its driver
    Firmware,
    /// Two kernels, and a program that calls them on a board
    Board,
}

impl New {
    pub(crate) fn run(self) -> Result<ExitCode> {
        if self.folder.exists() {
            let error = Diagnostic::error(format!("`{}` already exists", self.folder.display()));
            return Err(error.help("name a folder that does not exist yet").into());
        }
        // Cargo checks the name, and joins the workspace around the folder.
        let mut cargo = Tool::Cargo.command()?;
        cargo
            .args(["new", "--lib", "--quiet", "--edition=2024"])
            .args(self.name.iter().map(|name| format!("--name={name}")));
        run(cargo.arg("--").arg(&self.folder))?;
        let files = match self.template {
            Template::Rust => RUST,
            Template::C => C,
            Template::Stream => STREAM,
            Template::Firmware => FIRMWARE,
            Template::Board => BOARD,
        };
        let manifest = self.folder.join("Cargo.toml");
        let created = String::from_utf8_lossy(&read(&manifest)?).into_owned();
        let package: toml::Table = created.parse().expect("Cargo has just written it");
        let library = package["package"]["name"].as_str().unwrap_or_default().replace('-', "_");
        files.iter().try_for_each(|(path, text)| write(&self.folder.join(path), text.replace("PACKAGE", &library)))?;

        let (rhls, build) = (self.source("rhls"), self.source("rhls-build"));
        let features = if matches!(self.template, Template::Board) { r#", features = ["serial"]"# } else { "" };
        let dependencies = format!(
            "[dependencies]\nrhls = {{ {rhls}{features} }}\n\n\
             [dev-dependencies]\nrhls = {{ {rhls}, features = [\"sim\"] }}\n\n\
             [build-dependencies]\nrhls-build = {{ {build} }}"
        );
        write(&manifest, created.replacen("[dependencies]", &dependencies, 1))?;

        let ignored = self.folder.join(".gitignore");
        if ignored.exists() {
            write(&ignored, [read(&ignored)?, b"/report.html\n".into()].concat())?;
        }

        let kernel = self.folder.join(files[0].0);
        print(format!("Created a kernel in {}. `cargo test` in its package simulates it.", kernel.display()));
        Ok(ExitCode::SUCCESS)
    }

    /// The manifest's keys for where the crate `name` comes from.
    fn source(&self, name: &str) -> String {
        // A checkout has the crates side by side; a download from a registry does not.
        let beside = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
        let key = |key: &str, value: &str| format!("{key} = {}", toml::Value::from(value));
        match (&self.git, installed_from_git()) {
            (Some(url), _) => key("git", url),
            (None, Some((url, commit))) => format!("{}, {}", key("git", &url), key("rev", &commit)),
            _ if beside.join("Cargo.toml").exists() => key("path", &beside.display().to_string()),
            _ => key("version", env!("CARGO_PKG_VERSION")),
        }
    }
}

/// The URL and the commit, if `cargo install --git` put this program here. Its checkout is a cache that Cargo may empty.
fn installed_from_git() -> Option<(String, String)> {
    let list = std::env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
    let list: toml::Table = std::fs::read_to_string(list).ok()?.parse().ok()?;
    let own = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
    let source = list.get("v1")?.as_table()?.keys().find_map(|package| package.strip_prefix(own)?.strip_suffix(')'))?;
    let (url, commit) = source.rsplit_once('#')?;
    Some((url.split('?').next()?.to_owned(), commit.to_owned()))
}
