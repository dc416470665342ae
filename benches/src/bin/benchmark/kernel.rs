//! The files of the benchmark.

use std::path::{Path, PathBuf};

/// A file in `kernels/`.
pub(crate) struct Kernel {
    pub(crate) file: String,
    /// The function, which is named as the file is.
    pub(crate) name: String,
    /// The fewest cycles of a call, as the source derives them.
    pub(crate) bound: u64,
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

impl Kernel {
    pub(crate) fn all() -> Vec<Self> {
        let read = |path: &PathBuf| {
            let bound = bound(&std::fs::read_to_string(path).ok()?)?;
            Some(Self { file: path.file_name()?.to_str()?.into(), name: path.file_stem()?.to_str()?.into(), bound })
        };
        let expected = |path: &PathBuf| panic!("{} needs a line such as `// Bound: 64 + 8 * 64`", path.display());
        rhls_tests::files_in(&folder("kernels"))
            .iter()
            .map(|path| read(path).unwrap_or_else(|| expected(path)))
            .collect()
    }

    pub(crate) fn source(&self) -> PathBuf {
        folder("kernels").join(&self.file)
    }

    pub(crate) fn test_bench(&self) -> PathBuf {
        folder("test_benches").join(format!("{}.c", self.name))
    }

    pub(crate) fn unrolled(&self) -> Option<PathBuf> {
        Some(folder("unrolled").join(&self.file)).filter(|path| path.exists())
    }

    /// A design with the ports of the C kernel, written directly in Verilog.
    pub(crate) fn verilog(&self) -> Option<PathBuf> {
        Some(folder("verilog").join(format!("{}.v", self.name)))
            .filter(|path| self.file.ends_with(".c") && path.exists())
    }
}

/// Evaluates the sum of products after `// Bound:`.
fn bound(source: &str) -> Option<u64> {
    let sum = source.lines().find_map(|line| line.strip_prefix("// Bound:"))?;
    let product = |term: &str| term.split('*').map(|factor| factor.trim().parse::<u64>().ok()).product::<Option<u64>>();
    sum.split('+').map(product).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_a_sum_of_products() {
        assert_eq!(bound("// Text.\r\n// Bound: 64 + 8 * 2 * 3\r\nint x;"), Some(112));
        assert_eq!(bound("// Bound: 8 / 2"), None);
    }

    #[test]
    fn every_kernel_has_a_bound_and_a_test_bench() {
        let kernels = Kernel::all();
        assert!(kernels.len() >= 20);
        for kernel in kernels {
            assert!(kernel.bound > 0 && kernel.test_bench().exists(), "{}", kernel.file);
        }
    }
}
