//! Opens the user's `rhls.toml` for changes that keep its comments and layout.

use std::path::Path;

use rhls_build::internal::Result;
use rhls_compiler::Diagnostic;
use toml_edit::{DocumentMut, Table, TableLike};

/// A file that does not exist has only the version.
pub(crate) fn read(path: &Path) -> Result<DocumentMut> {
    let text = if path.exists() { rhls_build::internal::read(path)? } else { b"version = 1\n".to_vec() };
    let document = String::from_utf8_lossy(&text).parse::<DocumentMut>();
    Ok(document.map_err(|error| Diagnostic::error(format!("`{}`: {error}", path.display())))?)
}

/// The table `key` of `parent`, which is added if need be.
pub(crate) fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> &'a mut dyn TableLike {
    let mut new = Table::new();
    new.set_implicit(true);
    parent.entry(key).or_insert(new.into()).as_table_like_mut().expect("the file was checked")
}
