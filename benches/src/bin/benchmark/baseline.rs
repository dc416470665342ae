//! The figures that `baseline.json` records, and which of them have got worse.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rhls_build::internal::{Result, Tool, load_llvm, read, write};
use serde::{Deserialize, Serialize};

use crate::Measured;

/// Another clang or rustc gives rhls other IR, so a figure may then be this many times the recorded one.
const MARGIN_FOR_OTHER_COMPILERS: f64 = 1.25;

#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// The versions of rustc, clang and LLVM.
    compilers: Vec<String>,
    /// By the kernel's file, and then by the figure's name. Less is better.
    kernels: BTreeMap<String, BTreeMap<String, u64>>,
}

fn path() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("baseline.json")
}

impl Baseline {
    pub(crate) fn of(measured: &Measured<'_>) -> Result<Self> {
        let mut kernels = BTreeMap::new();
        for (kernel, figures) in measured {
            let area = figures.estimated_area;
            let named = [
                ("cycles", figures.cycles),
                ("luts", area.luts),
                ("ffs", area.ffs),
                ("dsps", area.dsps),
                ("brams", area.brams),
            ];
            kernels.insert(kernel.file.clone(), named.map(|(name, figure)| (name.to_owned(), figure)).into());
        }
        let compilers = vec![Tool::Rustc.version()?, Tool::Clang.version()?, load_llvm()?.version.to_string()];
        Ok(Self { compilers, kernels })
    }

    pub(crate) fn recorded() -> Result<Self> {
        Ok(serde_json::from_slice(&read(&path())?).expect("`--record` wrote it"))
    }

    pub(crate) fn record(&self) -> Result<()> {
        write(&path(), serde_json::to_string_pretty(self).expect("it is plain data") + "\n")
    }

    /// A sentence for each figure that is worse than in `recorded`, or missing there.
    pub(crate) fn regressions(&self, recorded: &Self) -> Vec<String> {
        let margin = if self.compilers == recorded.compilers { 1.0 } else { MARGIN_FOR_OTHER_COMPILERS };
        let mut regressions = Vec::new();
        for (file, figures) in &self.kernels {
            for (name, &figure) in figures {
                match recorded.kernels.get(file).and_then(|figures| figures.get(name)) {
                    Some(&before) if figure as f64 <= before as f64 * margin => {}
                    Some(before) => regressions.push(format!("{file} has {figure} {name}, and had {before}")),
                    None => regressions.push(format!("{file} has no record of its {name}")),
                }
            }
        }
        regressions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn baseline(compiler: &str, file: &str, cycles: u64) -> Baseline {
        let figures = BTreeMap::from([("cycles".to_owned(), cycles)]);
        Baseline { compilers: vec![compiler.to_owned()], kernels: BTreeMap::from([(file.to_owned(), figures)]) }
    }

    #[test]
    fn with_the_same_compilers_one_more_cycle_is_worse() {
        let recorded = baseline("clang 22", "fir.c", 100);
        assert!(baseline("clang 22", "fir.c", 100).regressions(&recorded).is_empty());
        assert_eq!(baseline("clang 22", "fir.c", 101).regressions(&recorded), ["fir.c has 101 cycles, and had 100"]);
    }

    #[test]
    fn other_compilers_have_a_margin() {
        let recorded = baseline("clang 22", "fir.c", 100);
        assert!(baseline("clang 16", "fir.c", 125).regressions(&recorded).is_empty());
        assert_eq!(baseline("clang 16", "fir.c", 126).regressions(&recorded).len(), 1);
    }

    #[test]
    fn a_new_kernel_must_be_recorded() {
        let recorded = baseline("clang 22", "fir.c", 100);
        assert_eq!(baseline("clang 22", "iir.c", 1).regressions(&recorded), ["iir.c has no record of its cycles"]);
    }
}
