//! Lets one process at a time make the first run of a YoWASP build.
//!
//! Such a program compiles itself on its first run, and writes the result straight into its cache. A second first run
//! truncates that file while the other has it mapped, which kills the other with SIGBUS.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::error::{IoContext, Result};

static PREPARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Makes sure that `program` has compiled itself, if it is a YoWASP build.
pub(super) fn prepare(program: &Path) -> Result<()> {
    if !program.file_name().unwrap_or_default().to_string_lossy().starts_with("yowasp-") {
        return Ok(());
    }
    let mut prepared = PREPARED.lock().expect("nothing panics under this lock");
    if prepared.contains(program) {
        return Ok(());
    }
    let file = File::open(program).cannot("read", program)?;
    // NFS locks no file that is open only for reading, and the program is still of use there.
    let _ = file.lock();
    // Not all of them know the option, but each compiles itself before it looks.
    Command::new(program).arg("--version").stdin(Stdio::null()).output().cannot("run", program)?;
    prepared.insert(program.to_owned());
    Ok(())
}
