//! The formats of waveforms, and the libraries that they need.

use std::path::Path;

use rhls_compiler::Diagnostic;

use super::{compiler, verilator_include};
use crate::error::Result;
use crate::tools::{install, run};

/// The kind of waveform that a simulator can write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Waveforms {
    /// Compressed, for GTKWave and Surfer. It needs zlib, and with a recent Verilator also LZ4.
    #[default]
    Fst,
    /// Text, which every viewer reads.
    Vcd,
    /// None. The simulator builds faster.
    Off,
}

/// The libraries that Verilator compresses FST with.
pub(super) fn fst_libraries(verilator_include: &Path) -> &'static [&'static str] {
    let brings_lz4 = verilator_include.join("gtkwave/lz4.c").exists();
    if brings_lz4 { &["z"] } else { &["z", "lz4"] }
}

fn header(library: &str) -> &'static str {
    if library == "z" { "zlib.h" } else { "lz4.h" }
}

/// How to install what FST needs.
pub fn fst_installation() -> String {
    install(["zlib1g-dev liblz4-dev", "zlib-devel lz4-devel", "zlib lz4", "zlib lz4"])
}

/// Fails unless simulators that write FST can be built.
pub fn check_fst() -> Result<()> {
    find_fst_headers(&compiler()?.1, &verilator_include()?)
}

pub(super) fn find_fst_headers(compiler: &cc::Tool, verilator_include: &Path) -> Result<()> {
    let mut preprocess = compiler.to_command();
    for library in fst_libraries(verilator_include) {
        preprocess.args(["-include", header(library)]);
    }
    if run(preprocess.args(["-E", "-x", "c++", "-"])).is_err() {
        let remedy = format!("{}, or choose VCD", fst_installation());
        return Err(Diagnostic::error("FST waveforms need zlib and LZ4").help(remedy).into());
    }
    Ok(())
}
