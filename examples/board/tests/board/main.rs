//! The host code that ships, against the top level that goes into a bitstream.

mod calls;
mod checks;
mod faults;
mod firmware;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rhls::board::VirtualBoard;

/// Builds a virtual board of some of this package's `sources`, and gives its path.
fn build(name: &str, sources: &[&str], options: &[&str]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("boards").join(name);
    let mut command = rhls_tests::cargo_rhls();
    command.current_dir(env!("CARGO_MANIFEST_DIR")).arg("board").args(sources).args(options).arg("-o").arg(&folder);
    rhls_tests::run(&mut command).unwrap_or_else(|printed| panic!("{printed}"));
    folder.join("virtual-board")
}

/// With a slow clock a byte takes few cycles.
static ALL_KERNELS: LazyLock<PathBuf> = LazyLock::new(|| {
    build("all", &["src/kernels.rs", "kernels/tally.c"], &["--board", "ulx3s-85f", "--clock-mhz", "10", "--virtual"])
});

fn power_on() -> VirtualBoard {
    VirtualBoard::start(&*ALL_KERNELS).unwrap()
}
