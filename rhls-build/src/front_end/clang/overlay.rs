//! Shows clang other contents for some files. Unlike copies, that leaves names, lines and the search for headers as they are.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rhls_compiler::Diagnostic;

use super::command::HEADER_FOLDER;
use crate::error::{Error, IoContext, Result};
use crate::files;

/// The options under which each file has the given contents. They hold while what this writes in `folder` is there.
pub(super) fn options(replacements: &[(PathBuf, Vec<u8>)], folder: &Path) -> Result<[OsString; 2]> {
    let absolute = |path: &Path| {
        let absolute = std::path::absolute(path).cannot("find", path)?.into_os_string();
        absolute.into_string().map_err(|path| Error::new(format!("the path `{}` is not UTF-8", path.display())))
    };
    let mut roots = Vec::new();
    for (number, (path, contents)) in replacements.iter().enumerate() {
        let replacement = folder.join(format!("replacement{number}"));
        files::write(&replacement, contents)?;
        let (name, replacement) = (absolute(path)?, absolute(&replacement)?);
        roots.push(serde_json::json!({ "type": "file", "name": name, "external-contents": replacement }));
    }
    let overlay = folder.join("overlay.json");
    let description = serde_json::json!({ "version": 0, "use-external-names": false, "roots": roots });
    files::write(&overlay, description.to_string())?;
    Ok(["-ivfsoverlay".into(), overlay.into()])
}

/// The contents that lead from `file` to rhls's header, if it is a project's copy of one of Xilinx's.
pub(super) fn in_place_of_copy(file: &Path) -> Option<Vec<u8>> {
    let is_of_vitis = |name: &&str| ["ap_", "hls_", "utils/", "etc/"].iter().any(|start| name.starts_with(start));
    let name =
        rhls_templates::HEADERS.iter().map(|(name, _)| *name).filter(is_of_vitis).find(|it| file.ends_with(it))?;
    // The bare name would find the copy again, if its folder is searched.
    Some(format!("#include <../{HEADER_FOLDER}/{name}>\n").into_bytes())
}

pub(super) fn is_named_as_vitis(file: &Path) -> bool {
    in_place_of_copy(file).is_some()
}

/// A warning that `file` is replaced, unless it is rhls's own or bears the vendor's name.
pub(super) fn warn_unless_copy(file: &Path) -> Result<Option<Diagnostic>> {
    if file.iter().any(|folder| folder == HEADER_FOLDER) {
        return Ok(None);
    }
    let text = String::from_utf8_lossy(&files::read(file)?).to_lowercase();
    let is_copy = ["xilinx", "advanced micro devices"].iter().any(|vendor| text.contains(vendor));
    let warning = Diagnostic::warning(format!("rhls uses its own header in place of `{}`", file.display()));
    Ok((!is_copy).then(|| warning.help("if that file is no copy of Vitis's header of that name, rename it")))
}
