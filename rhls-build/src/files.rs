//! Reads and writes files, with errors that name them.

use std::io::{ErrorKind, Write};
use std::path::Path;

use tempfile::TempDir;

use crate::error::{IoContext, Result};

/// The contents of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).cannot("read", path)
}

/// Writes a file and creates its folder. Others see the old contents or the new, even if the build is interrupted.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).cannot("create", folder)?;
    // Unlike tempfile's default, `File::create_new` gives the permissions of an ordinary file.
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path)).cannot("write", path)?;
    file.write_all(contents.as_ref()).cannot("write", path)?;
    file.persist(path).map(drop).map_err(|error| error.error).cannot("write", path)
}

/// Like [`write()`], but a file that already has these contents keeps its time of modification.
pub(crate) fn update(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == contents.as_ref()) { Ok(()) } else { write(path, contents) }
}

/// Copies a file, or a folder with all that is in it, into `folder`.
pub(crate) fn copy_into(path: &Path, folder: &Path) -> Result<()> {
    let (target, folder) = (path.canonicalize().cannot("read", path)?, folder.canonicalize().cannot("find", folder)?);
    // A link keeps its own name. A folder that holds the copy would never end.
    let name = path.file_name().or(target.file_name());
    let Some(name) = name.filter(|_| !folder.starts_with(&target)) else { return Ok(()) };
    let copy = folder.join(name);
    if !path.is_dir() {
        return write(&copy, read(path)?);
    }
    std::fs::create_dir_all(&copy).cannot("create", &copy)?;
    for entry in std::fs::read_dir(path).cannot("read", path)? {
        copy_into(&entry.cannot("read", path)?.path(), &copy)?;
    }
    Ok(())
}

/// Removes a file if it exists.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.cannot("remove", path),
    }
}

/// A new temporary folder, removed when dropped.
pub fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("rhls-").cannot("create a folder in", &std::env::temp_dir())
}

/// Copies the files of the folder `from`, which has no other folder in it.
pub fn copy_files(from: &Path, to: &Path) -> Result<()> {
    for entry in std::fs::read_dir(from).cannot("read", from)? {
        let entry = entry.cannot("read", from)?;
        write(&to.join(entry.file_name()), read(&entry.path())?)?;
    }
    Ok(())
}
