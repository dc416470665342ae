//! Programs from Csmith.

use std::process::Command;

use fastrand::Rng;
use rhls_build::internal::{Result, scratch, stdout};
use rhls_compiler::Diagnostic;

use crate::trial::Trial;
use crate::{one_in, pick, plain};

/// Leaving features out at random finds more faults than having them all in every program.
const FEATURES: [&str; 9] =
    ["arrays", "bitfields", "divs", "jumps", "packed-struct", "pointers", "structs", "unions", "volatiles"];
/// A shorter program does next to nothing. A longer one takes the time of many, and is slow to reduce.
const BYTES: std::ops::Range<usize> = 3_000..30_000;
const MOST_STEPS: u32 = 400_000;
const ATTEMPTS: u32 = 200;

pub(crate) fn generate(random: &mut Rng) -> Result<Trial> {
    // Csmith leaves a file where it runs.
    let folder = scratch()?;
    let headers = std::env::var("CSMITH_INCLUDE").unwrap_or_else(|_| "/usr/include/csmith".to_owned());
    for _ in 0..ATTEMPTS {
        let mut csmith = Command::new("csmith");
        csmith.current_dir(&folder).args(["--concise", "--no-argc", "--max-array-len-per-dim", "6"]);
        for (option, value) in [
            ("--seed", random.u32(..)),
            ("--max-funcs", random.u32(1..=5)),
            ("--max-block-depth", random.u32(2..=4)),
            ("--max-expr-complexity", random.u32(2..=8)),
        ] {
            csmith.args([option, &value.to_string()]);
        }
        csmith.args(FEATURES.iter().filter(|_| one_in(random, 4)).map(|feature| format!("--no-{feature}")));
        let text = stdout(&mut csmith)?;
        if !BYTES.contains(&text.len()) {
            continue;
        }
        // `main` prints a checksum of the globals. `func_1` is all the rest, and shares them with `main`.
        let mut trial = Trial::new(vec![("program.c", text)], pick(random, &["func_1", "main"]));
        trial.preprocessor.push(format!("-I{headers}"));
        trial.most_steps = MOST_STEPS;
        trial.expected = plain::run(&trial)?.ok();
        if trial.expected.is_some() {
            return Ok(trial);
        }
    }
    let help = format!("if `csmith.h` is not in {headers}, set CSMITH_INCLUDE to its folder");
    Err(Diagnostic::error("no program of Csmith's runs natively").help(help).into())
}
