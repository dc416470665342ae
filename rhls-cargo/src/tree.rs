//! The crates of a build and their features, read from `cargo tree`.
//!
//! `cargo metadata` will not do: it joins the features of all members, of tests and of build scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

/// What these depend on, and their own features, never change hardware.
const OWN_CRATES: [&str; 2] = ["rhls", "rhls-build"];

/// One build of a package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crate {
    /// The package's name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its folder, repository or registry. It is empty for crates.io.
    pub origin: String,
    /// Whether it runs during the build, for a build script or a macro.
    pub is_for_host: bool,
    /// In alphabetical order.
    pub features: Vec<String>,
}

/// Each crate, with those that it needs in order to be built.
#[derive(Debug, Default)]
pub struct Tree {
    edges: BTreeMap<Crate, BTreeSet<Edge>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    kind: Kind,
    to: Crate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Normal,
    Build,
    Development,
}

/// A crate whose dependencies the next lines list.
struct Open {
    parent: Crate,
    section: Kind,
}

impl Crate {
    /// Reads `NAME vVERSION (proc-macro) (ORIGIN);FEATURES`, of which the parts in brackets may be absent.
    fn parse(text: &str, is_for_host: bool) -> Option<Self> {
        let (package, features) = text.strip_suffix(" (*)").unwrap_or(text).rsplit_once(';')?;
        let (name, rest) = package.split_once(" v")?;
        let (version, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let after_macro = rest.strip_prefix("(proc-macro)");
        let origin = after_macro.unwrap_or(rest).trim_start();
        let origin = if origin.is_empty() { "" } else { origin.strip_prefix('(')?.strip_suffix(')')? };
        Some(Self {
            name: name.to_owned(),
            version: version.to_owned(),
            origin: origin.to_owned(),
            is_for_host: is_for_host || after_macro.is_some(),
            features: features.split_terminator(',').map(str::to_owned).collect(),
        })
    }

    /// The package's folder, if it is a local one.
    pub fn folder(&self) -> Option<&Path> {
        Some(Path::new(&self.origin)).filter(|path| path.is_absolute())
    }
}

impl fmt::Display for Crate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let side = if self.is_for_host { ", as a build dependency," } else { "" };
        write!(formatter, "`{}` {}{side} with the features {:?}", self.name, self.version, self.features)
    }
}

impl Tree {
    /// What makes `cargo tree` print the text that [`Tree::parse`] reads.
    pub(crate) const OPTIONS: [&str; 3] = ["--charset=ascii", "--prefix=indent", "--format={p};{f}"];

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut tree = Self::default();
        let mut path: Vec<Open> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            let item = line.trim_start_matches(['|', '`', '-', ' ']);
            let depth = (line.len() - item.len()) / "|-- ".len();
            if item.starts_with('[') {
                path.get_mut(depth)?.section =
                    if item == "[dev-dependencies]" { Kind::Development } else { Kind::Build };
                continue;
            }
            path.truncate(depth);
            let is_for_host = path.last().is_some_and(|open| open.parent.is_for_host || open.section == Kind::Build);
            let found = Crate::parse(item, is_for_host)?;
            if let Some(Open { parent, section }) = path.last() {
                tree.edges.get_mut(parent)?.insert(Edge { kind: *section, to: found.clone() });
            }
            tree.edges.entry(found.clone()).or_default();
            path.push(Open { parent: found, section: Kind::Normal });
        }
        Some(tree)
    }

    /// Every crate of the build.
    pub fn crates(&self) -> impl Iterator<Item = &Crate> {
        self.edges.keys()
    }

    /// The build of a package, with these features if they are given. That for the target is preferred.
    pub fn find(&self, name: &str, version: &str, features: Option<&[String]>) -> Option<&Crate> {
        let fits = |found: &&Crate| {
            found.name == name && found.version == version && features.is_none_or(|wanted| found.features == wanted)
        };
        self.crates().filter(fits).min_by_key(|found| found.is_for_host)
    }

    /// The packages in `names` that `package` depends on, and all that they need.
    pub fn closure(&self, package: &Crate, names: &[String]) -> BTreeSet<Crate> {
        let is_named = |edge: &&Edge| edge.kind == Kind::Normal && names.contains(&edge.to.name);
        let mut pending: Vec<&Edge> = self.edges[package].iter().filter(is_named).collect();
        let mut found = BTreeSet::new();
        while let Some(Edge { kind, to }) = pending.pop() {
            if *kind != Kind::Development && !OWN_CRATES.contains(&&*to.name) && found.insert(to.clone()) {
                pending.extend(&self.edges[to]);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closure_follows_repeated_crates_and_tells_the_host_from_the_target() {
        let text = "\
app v1.0.0 (/my (old) work/app);
|-- other v1.0.0;
|   `-- gain v2.0.0 (https://example.org/gain#01234567);high
|       |-- derive v1.0.0 (proc-macro);
|       |   `-- table v1.0.0;wide
|       `-- table v1.0.0;
|       [build-dependencies]
|       `-- table v1.0.0;wide
`-- kernels v1.0.0 (/kernels);default,fast
    |-- gain v2.0.0 (https://example.org/gain#01234567);high (*)
    `-- unused v1.0.0;
    [dev-dependencies]
    `-- tester v1.0.0;
";
        let tree = Tree::parse(text).unwrap();
        assert_eq!(tree.find("app", "1.0.0", None).unwrap().folder(), Some(Path::new("/my (old) work/app")));
        assert!(tree.find("kernels", "1.0.0", Some(&[])).is_none());
        let kernels = tree.find("kernels", "1.0.0", None).unwrap();
        let closure = tree.closure(kernels, &["gain".to_owned(), "tester".to_owned()]);
        assert_eq!(
            closure.iter().map(Crate::to_string).collect::<Vec<_>>(),
            [
                r#"`derive` 1.0.0, as a build dependency, with the features []"#,
                r#"`gain` 2.0.0 with the features ["high"]"#,
                r#"`table` 1.0.0 with the features []"#,
                r#"`table` 1.0.0, as a build dependency, with the features ["wide"]"#,
            ]
        );
    }
}
