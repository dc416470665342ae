//! Each module of a crate imports only from those that its `lib.rs` declares before it.

use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use rhls_tests::{files_in, root};

/// The name after each `crate::` in `tokens`, or each first name in the braces after it.
fn imports(tokens: TokenStream, found: &mut Vec<String>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            imports(group.stream(), found);
        }
        if token.to_string() != "crate" {
            continue;
        }
        match tokens.get(at + 3) {
            Some(TokenTree::Ident(name)) => found.push(name.to_string()),
            Some(TokenTree::Group(group)) => {
                let paths = Vec::from_iter(group.stream());
                let firsts = paths.split(|token| token.to_string() == ",").filter_map(<[_]>::first);
                found.extend(firsts.map(ToString::to_string));
            }
            _ => {}
        }
    }
}

/// The imports in the crate at `source` that lead to a later module, or past the modules to the crate's root.
fn upward_imports(source: &Path) -> Vec<String> {
    let library = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = library.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let layers: Vec<&str> = declared.filter_map(|rest| rest.strip_suffix(';')).collect();

    let mut faults = Vec::new();
    for file in files_in(source).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let relative = file.strip_prefix(source).unwrap();
        let module = Path::new(relative.iter().next().unwrap()).file_stem().unwrap();
        let Some(rank) = layers.iter().position(|layer| module == *layer) else { continue };
        let mut found = Vec::new();
        imports(fs::read_to_string(&file).unwrap().parse().unwrap(), &mut found);
        for name in found.iter().filter(|name| !layers[..=rank].contains(&name.as_str())) {
            faults.push(format!("{} imports `{name}`", relative.display()));
        }
    }
    faults
}

#[test]
fn the_crates_have_no_circle() {
    for name in ["rhls-compiler", "rhls-build"] {
        assert_eq!(upward_imports(&root().join("..").join(name).join("src")), [""; 0], "in {name}");
    }
}

#[test]
fn an_import_from_a_later_module_is_found() {
    let source = tempfile::tempdir().unwrap();
    let files = [
        ("lib.rs", "mod low;\npub mod high;\n"),
        ("low.rs", "use crate::{low::Own, high::Tall};\npub(crate) fn f() { crate::Root::new(); }"),
        ("high.rs", "use crate::low::f;"),
    ];
    for (name, text) in files {
        fs::write(source.path().join(name), text).unwrap();
    }
    assert_eq!(upward_imports(source.path()), ["low.rs imports `high`", "low.rs imports `Root`"]);
}
