//! Gathers the user's own Verilog, and the files that it reads, in one folder.
//!
//! Yosys runs there, and its WebAssembly build sees nothing outside.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files;

/// The text of all `sources`. Each file that one of them names is copied to `folder`, and named by its copy.
///
/// The name may reach `$readmemh` through a parameter, so any string counts that names a file: beside its source, or else
/// from the current folder.
pub fn gather(sources: &[PathBuf], folder: &Path) -> Result<Vec<u8>> {
    let (mut whole, mut copies) = (Vec::new(), 0);
    for source in sources {
        let beside = source.parent().unwrap_or(Path::new(""));
        for line in files::read(source)?.split_inclusive(|byte| *byte == b'\n') {
            // A string cannot go on past its line, and every second piece of a line is one.
            let mut pieces: Vec<Vec<u8>> = line.split(|byte| *byte == b'"').map(<[u8]>::to_vec).collect();
            for string in pieces.iter_mut().skip(1).step_by(2) {
                let name = PathBuf::from(&*String::from_utf8_lossy(string));
                let Some(named) = [beside.join(&name), name].into_iter().find(|path| path.is_file()) else { continue };
                copies += 1;
                let copy = format!("named_file_{copies}");
                files::write(&folder.join(&copy), files::read(&named)?)?;
                *string = copy.into_bytes();
            }
            whole.extend(pieces.join(&b'"'));
        }
        whole.push(b'\n');
    }
    Ok(whole)
}
