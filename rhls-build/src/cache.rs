//! Keeps build products in folders named after what went into them.
//!
//! An entry is built in place, because a precompiled header may not move. A lock keeps other builds out meanwhile,
//! and a marker written last tells a finished entry from an interrupted one.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rhls_compiler::Diagnostic;

use crate::error::{IoContext, Result};

/// The name of a build script's cache.
pub(crate) const IN_OUT_DIR: &str = "rhls-cache";
/// Its time of modification is that of the entry's last use.
const MARKER: &str = "finished";
/// Entries that go unused for this long are removed.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Entries share locks, so that lock files do not pile up.
const LOCKS: u128 = 256;

/// The first 128 bits of the BLAKE3 hash of `inputs`.
pub fn digest(inputs: impl Hash) -> u128 {
    let mut hasher = Blake3(blake3::Hasher::new());
    inputs.hash(&mut hasher);
    u128::from_le_bytes(*hasher.0.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("`digest` takes more bits than that")
    }
}

/// Where the command line keeps what it has built.
pub fn user_cache() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let standard = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let missing =
        || Diagnostic::error("there is no home directory to cache builds in").help("set RHLS_CACHE to a folder");
    Ok(variable("RHLS_CACHE").or_else(|| Some(standard()?.join("rhls"))).ok_or_else(missing)?)
}

pub(crate) struct Cache {
    root: PathBuf,
}

impl Cache {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let locks = root.join("locks");
        fs::create_dir_all(&locks).cannot("create", &locks)?;
        Ok(Self { root: std::path::absolute(root).cannot("find", root)? })
    }

    /// The folder for `key`, which `build` fills unless an earlier call has. `build` must not use the cache.
    pub(crate) fn entry(&self, kind: &str, key: u128, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let folder = self.root.join(format!("{kind}-{key:032x}"));
        let marker = folder.join(MARKER);
        let lock = self.lock_file(key)?;
        lock.lock().cannot("lock", &folder)?;
        if !marker.exists() {
            self.prune();
            if folder.exists() {
                fs::remove_dir_all(&folder).cannot("remove", &folder)?;
            }
            fs::create_dir(&folder).cannot("create", &folder)?;
            build(&folder)?;
        }
        fs::write(&marker, kind).cannot("write", &marker)?;
        Ok(folder)
    }

    fn lock_file(&self, key: u128) -> Result<File> {
        let path = self.root.join("locks").join((key % LOCKS).to_string());
        File::create(&path).cannot("create", &path)
    }

    /// Failing to make room fails no build.
    fn prune(&self) {
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            let _ = self.remove_if_stale(&entry.path());
        }
    }

    fn remove_if_stale(&self, folder: &Path) -> Option<()> {
        let marker = folder.join(MARKER);
        let stale = || {
            let used = marker.metadata().or_else(|_| folder.metadata()).ok()?.modified().ok()?;
            (used.elapsed().ok()? > LIFETIME).then_some(())
        };
        let key = u128::from_str_radix(folder.file_name()?.to_str()?.rsplit_once('-')?.1, 16).ok()?;
        stale()?;
        let lock = self.lock_file(key).ok()?;
        lock.try_lock().ok()?;
        stale()?;
        crate::files::remove(&marker).ok()?;
        fs::remove_dir_all(folder).ok()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::SystemTime;

    use super::*;
    use crate::error::Error;
    use crate::files::{scratch, write};

    #[test]
    fn concurrent_builds_make_an_entry_once() {
        let root = scratch().unwrap();
        let builds = AtomicU32::new(0);
        let build = |folder: &Path| write(&folder.join("product"), builds.fetch_add(1, Ordering::SeqCst).to_string());
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let folder = Cache::open(root.path()).unwrap().entry("thing", 7, build).unwrap();
                    assert_eq!(fs::read_to_string(folder.join("product")).unwrap(), "0");
                });
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }

    #[test]
    fn an_unfinished_entry_is_built_afresh() {
        let root = scratch().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let interrupted = |folder: &Path| write(&folder.join("half"), "").and(Err(Error::new("interrupted")));
        assert!(cache.entry("thing", 7, interrupted).is_err());
        let folder = cache.entry("thing", 7, |folder| write(&folder.join("whole"), "")).unwrap();
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
    }

    #[test]
    fn only_entries_long_unused_are_removed() {
        let root = scratch().unwrap();
        let cache = Cache::open(root.path()).unwrap();
        let [old, recent] = [1, 2].map(|key| cache.entry("thing", key, |_| Ok(())).unwrap());
        File::create(old.join(MARKER)).unwrap().set_modified(SystemTime::now() - 2 * LIFETIME).unwrap();
        cache.entry("thing", 3, |_| Ok(())).unwrap();
        assert!(!old.exists() && recent.exists());
    }
}
