//! A Cargo command, reduced to what decides the features of its crates.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Tree, process};

/// States the running command, such as `test --workspace`, where rhls cannot see it.
pub const COMMAND_VARIABLE: &str = "RHLS_CARGO_COMMAND";

/// The commands that compile the packages which their options select.
const BUILDING: [&str; 9] = ["bench", "build", "check", "doc", "fix", "run", "rustc", "rustdoc", "test"];
/// The commands that compile one package apart from any workspace.
const ISOLATING: [&str; 3] = ["install", "package", "publish"];
/// The options that `cargo tree` takes in the same sense.
const SELECTING: [&str; 6] = ["package", "workspace", "exclude", "features", "all-features", "no-default-features"];
/// With these, any command has the development dependencies.
const DEVELOPING: [&str; 7] = ["all-targets", "bench", "benches", "example", "examples", "test", "tests"];
/// The options that have a value, which must not be taken for an option or a command.
const WITH_VALUE: &str = "C Z artifact-dir bench bin branch color config crate-type example exclude features git index \
    jobs lockfile-path manifest-path message-format package path print profile registry rev root tag target \
    target-dir test version";
/// Cargo refuses a cycle of aliases, so this is only a safeguard.
const MOST_ALIASES: usize = 16;

/// A run of Cargo that builds software.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// The program.
    pub cargo: PathBuf,
    /// Where it runs, and so where it finds its configuration.
    pub folder: PathBuf,
    /// The value of `--manifest-path`.
    pub manifest: Option<PathBuf>,
    /// Each `--config=VALUE`.
    pub config: Vec<String>,
    /// The options that choose packages and features.
    pub selection: Vec<String>,
    /// The values of `--target`.
    pub targets: Vec<String>,
    /// Whether development dependencies count.
    pub is_developing: bool,
}

/// One word of a command line, or an option with its value.
#[derive(Debug, PartialEq)]
enum Argument {
    Operand(String),
    /// The name is the long one, if there is one, and has no dashes.
    Option {
        name: String,
        value: Option<String>,
    },
}

impl Invocation {
    /// `cargo build` in `folder`.
    pub fn build_in(cargo: &Path, folder: &Path) -> Self {
        Self { cargo: cargo.to_owned(), folder: folder.to_owned(), ..Self::default() }
    }

    /// The command for which the current package's build script or compiler runs, if it can be seen and understood.
    pub fn running() -> Option<Self> {
        let package_folder = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?);
        let (start, words) = match std::env::var(COMMAND_VARIABLE) {
            Ok(command) => {
                let start = Self::build_in(Path::new(&std::env::var_os("CARGO")?), &package_folder);
                (start, command.split_whitespace().map(str::to_owned).collect())
            }
            Err(_) => {
                let cargo = process::cargo()?;
                (Self::build_in(&cargo.program, &cargo.folder()?), cargo.arguments()?)
            }
        };
        start.with_words(words, &std::env::var("CARGO_PKG_NAME").ok()?, &package_folder)
    }

    /// Follows a command line that builds `package`, among others.
    fn with_words(mut self, words: Vec<String>, package: &str, package_folder: &Path) -> Option<Self> {
        let mut words = VecDeque::from(words);
        let command = self.read_command(&mut words)?;
        self.is_developing = ["bench", "fix", "test"].contains(&command.as_str());
        let mut operands = Vec::new();
        while let Some(argument) = next_argument(&mut words) {
            match argument {
                // What follows is for the program.
                Argument::Operand(_) if command == "run" => break,
                Argument::Operand(operand) => operands.push(operand),
                Argument::Option { name, value } => self.apply(&command, &name, value),
            }
        }
        if BUILDING.contains(&command.as_str()) || command == "install" && self.manifest.is_some() {
            return Some(self);
        }
        // Of a crate that is fetched to be installed, only the package's own folder is known.
        let names_package = operands.iter().any(|operand| operand.split('@').next() == Some(package));
        if command == "install" && !names_package {
            return None;
        }
        self.manifest = Some(package_folder.join("Cargo.toml"));
        self.selection.retain(|option| option.contains("features"));
        Some(self)
    }

    /// Reads up to the command's name, through any aliases.
    fn read_command(&mut self, words: &mut VecDeque<String>) -> Option<String> {
        let mut aliases = 0;
        while aliases < MOST_ALIASES {
            match next_argument(words)? {
                Argument::Option { name, value } => self.apply("", &name, value),
                Argument::Operand(word) if BUILDING.contains(&&*word) || ISOLATING.contains(&&*word) => {
                    return Some(word);
                }
                Argument::Operand(alias) => {
                    let list = output(self.command("--list").args(["--color=never"])).ok()?;
                    let line = list.lines().find(|line| line.split_whitespace().next() == Some(&alias))?;
                    for word in line.split_once("alias:")?.1.split_whitespace().rev() {
                        words.push_front(word.to_owned());
                    }
                    aliases += 1;
                }
            }
        }
        None
    }

    fn apply(&mut self, command: &str, name: &str, value: Option<String>) {
        self.is_developing |= DEVELOPING.contains(&name);
        match (name, value) {
            ("config", Some(value)) => self.config.push(format!("--config={value}")),
            ("manifest-path", Some(value)) => self.manifest = Some(value.into()),
            ("path", Some(value)) => self.manifest = Some(Path::new(&value).join("Cargo.toml")),
            ("target", Some(value)) => self.targets.push(value),
            // For these two commands, such a profile also selects the tests.
            ("profile", Some(value)) => {
                self.is_developing |= matches!((command, &*value), ("check" | "rustc", "test") | ("rustc", "bench"));
            }
            ("Z", Some(value)) => self.selection.push(format!("-Z{value}")),
            (_, Some(value)) if SELECTING.contains(&name) => self.selection.push(format!("--{name}={value}")),
            (_, None) if SELECTING.contains(&name) => self.selection.push(format!("--{name}")),
            _ => {}
        }
    }

    /// A Cargo command with the same configuration.
    pub fn command(&self, name: &str) -> Command {
        let mut command = Command::new(&self.cargo);
        command.current_dir(&self.folder).args(&self.config).arg(name).stdin(Stdio::null());
        command
    }

    /// A Cargo command with the same configuration and manifest.
    pub fn command_in_workspace(&self, name: &str) -> Command {
        let mut command = self.command(name);
        if let Some(manifest) = &self.manifest {
            command.arg("--manifest-path").arg(manifest);
        }
        command
    }

    /// The folder whose lock file, patches and profiles apply. The error is what Cargo printed.
    pub fn workspace_root(&self) -> Result<PathBuf, String> {
        let manifest =
            output(self.command_in_workspace("locate-project").args(["--workspace", "--message-format=plain"]))?;
        Ok(Path::new(manifest.trim_end()).with_file_name("").components().collect())
    }

    /// The crates that the command builds, for `target` unless it names its own. The error is what Cargo printed.
    pub fn tree(&self, target: &str, offline: bool) -> Result<Tree, String> {
        let mut command = self.command_in_workspace("tree");
        command.args(&self.selection).args(["--quiet", "--color=never"]).args(Tree::OPTIONS);
        command.arg(if self.is_developing { "--edges=normal,build,dev" } else { "--edges=normal,build" });
        // Without a target, the tree would merge a crate's build for the host with its build for the target.
        if self.targets.is_empty() {
            command.args(["--target", target]);
        }
        for target in &self.targets {
            command.args(["--target", target]);
        }
        if offline {
            command.arg("--offline");
        }
        let text = output(&mut command)?;
        Tree::parse(&text).ok_or_else(|| format!("cannot read the output of `cargo tree`:\n{text}"))
    }
}

/// `None` at the end, or at the `--` that ends Cargo's own arguments.
fn next_argument(words: &mut VecDeque<String>) -> Option<Argument> {
    let word = words.pop_front().filter(|word| word != "--")?;
    let takes_value = |name: &str| WITH_VALUE.split_whitespace().any(|known| known == name);
    let (name, attached) = if let Some(long) = word.strip_prefix("--") {
        let (name, value) = long.split_once('=').unzip();
        let name = name.unwrap_or(long);
        (if name == "all" { "workspace" } else { name }, value)
    } else if let Some((letter, rest)) = word.strip_prefix('-').and_then(|letters| letters.split_at_checked(1)) {
        let name = match letter {
            "F" => "features",
            "j" => "jobs",
            "p" => "package",
            other => other,
        };
        if rest.is_empty() {
            (name, None)
        } else if takes_value(name) {
            (name, Some(rest.strip_prefix('=').unwrap_or(rest)))
        } else {
            // Short options may share a dash.
            words.push_front(format!("-{rest}"));
            (name, None)
        }
    } else {
        return Some(Argument::Operand(word));
    };
    let value = match attached {
        Some(value) => Some(value.to_owned()),
        None if takes_value(name) => words.pop_front(),
        None => None,
    };
    Some(Argument::Option { name: name.to_owned(), value })
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run Cargo: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Invocation> {
        let start = Invocation::build_in(Path::new(env!("CARGO")), Path::new("."));
        start.with_words(line.split(' ').map(str::to_owned).collect(), "own", Path::new("/own"))
    }

    #[test]
    fn only_what_decides_features_is_kept() {
        for (line, selection, is_developing) in [
            ("--color never build -rp a -Fx -j 2", "--package=a --features=x", false),
            ("t --all --exclude=b name --all-features -- -p c", "--workspace --exclude=b --all-features", true),
            ("run --bin test --no-default-features input --features y", "--no-default-features", false),
            ("run --example demo", "", true),
            ("check --profile test", "", true),
            ("build --profile test", "", false),
            ("publish -p own --features z", "--features=z", false),
        ] {
            let invocation = parse(line).unwrap();
            assert_eq!(invocation.selection.join(" "), selection, "{line}");
            assert_eq!(invocation.is_developing, is_developing, "{line}");
        }
    }

    #[test]
    fn an_installation_is_known_only_by_its_folder() {
        assert_eq!(parse("install --path app").unwrap().manifest.unwrap(), Path::new("app/Cargo.toml"));
        assert_eq!(parse("install own@1").unwrap().manifest.unwrap(), Path::new("/own/Cargo.toml"));
        assert_eq!(parse("install other"), None);
    }
}
