//! Reads the files that `cosim.cpp` leaves, and judges the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use rhls_compiler::Diagnostic;

use crate::error::Result;
use crate::files;

/// The size of `Progress` in `cosim.cpp`: three 64-bit numbers, then text.
const PROGRESS_BYTES: usize = 1024;
/// The values of `Progress::phase`.
const IN_SOFTWARE: u64 = 0;
const IN_HARDWARE: u64 = 1;
const IN_NATIVE_KERNEL: u64 = 2;
/// The files of messages, each of which ends with a zero byte.
const LISTS: [&str; 4] = ["failure", "warnings", "trap", "fills"];

/// How a co-simulation went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The calls of the kernel, including one that failed.
    pub calls: u64,
    /// From start to done, summed over the calls.
    pub cycles: u64,
    /// Whether there were calls, and the hardware did as the native kernel in each. The program may still have failed.
    pub agreed: bool,
    /// Why the run did not pass.
    pub failure: Option<Diagnostic>,
    /// What is suspect, although it changed no result.
    pub warnings: Vec<Diagnostic>,
    /// The value of each counter of the profile.
    pub counts: Vec<u64>,
    /// The most values that each queue has held, by its place in the interface.
    pub fills: BTreeMap<usize, u64>,
}

/// A view of a running co-simulation.
#[derive(Clone, Debug)]
pub struct Progress(PathBuf);

impl Progress {
    /// The calls begun and the cycles of those that have ended; none once the run is over.
    pub fn calls_and_cycles(&self) -> Option<(u64, u64)> {
        let words = words(&files::read(&self.0).ok()?);
        Some((*words.first()?, *words.get(1)?))
    }
}

fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect()
}

/// Creates the empty files.
pub(super) fn prepare(folder: &Path, counters: usize) -> Result<Progress> {
    files::write(&folder.join("counters"), vec![0; 8 * counters])?;
    files::write(&folder.join("progress"), [0; PROGRESS_BYTES])?;
    LISTS.iter().try_for_each(|name| files::write(&folder.join(name), ""))?;
    Ok(Progress(folder.join("progress")))
}

/// Judges a program that has ended with `status`.
pub(super) fn read(folder: &Path, kernel: &str, status: ExitStatus) -> Result<Outcome> {
    let progress = files::read(&folder.join("progress"))?;
    let (counts, words) = (words(&files::read(&folder.join("counters"))?), words(&progress));
    let [calls, cycles, phase] = [0, 1, 2].map(|index| words[index]);
    let clue = messages(&progress[24..]).into_iter().next();
    let [failure, warnings, trap, fills] =
        LISTS.map(|name| files::read(&folder.join(name)).map(|bytes| messages(&bytes)));
    let (failure, warnings, trap) = (failure?.pop(), warnings?, trap?.pop());
    let agreed = calls > 0 && failure.is_none() && phase == IN_SOFTWARE;

    let failure = match (failure, phase) {
        (Some(message), _) => Some(Diagnostic::error(message)),
        (None, IN_HARDWARE) => {
            Some(Diagnostic::error(format!("call {calls}: the program ended ({status}) during simulation")))
        }
        (None, IN_NATIVE_KERNEL) => {
            let clue = clue.map(|clue| format!("\n{clue}")).unwrap_or_default();
            Some(Diagnostic::error(format!("call {calls}: the native kernel crashed ({status}){clue}")))
        }
        _ if !status.success() => Some(Diagnostic::error(program_failure(status, calls, trap))),
        _ if calls == 0 => Some(
            Diagnostic::error(format!("the program never called `{kernel}`"))
                .help("call it from `main`, or name another function with --top"),
        ),
        _ => None,
    };
    let caution = "the results agree here, but may not with other data, or with memories of the declared sizes";
    let warning = |message| Diagnostic::warning(message).help(caution);
    Ok(Outcome {
        calls,
        cycles,
        agreed,
        failure,
        counts,
        fills: highest(&fills?),
        warnings: warnings.into_iter().map(warning).collect(),
    })
}

/// Each record ends with the number of a queue and a fill.
fn highest(records: &[String]) -> BTreeMap<usize, u64> {
    let numbers = |record: &String| {
        let mut words = record.rsplit(' ');
        words.next()?.parse::<u64>().ok().zip(words.next()?.parse().ok())
    };
    let mut fills = BTreeMap::new();
    for (fill, queue) in records.iter().filter_map(numbers) {
        fills.entry(queue).and_modify(|most: &mut u64| *most = fill.max(*most)).or_insert(fill);
    }
    fills
}

fn program_failure(status: ExitStatus, calls: u64, trap: Option<String>) -> String {
    let end = match status.code() {
        Some(code) => format!("the program exited with status {code}"),
        None => format!("the program crashed ({status})"),
    };
    match (trap, calls) {
        (Some(trap), _) => format!("{trap}\nthe hardware and the native kernel both stopped there, and {end}"),
        (None, 0) => format!("{end} before it called the kernel"),
        (None, _) => format!("{end}, although the hardware agreed with the native kernel in every call"),
    }
}

/// The texts before the first empty one.
fn messages(bytes: &[u8]) -> Vec<String> {
    let texts = bytes.split(|&byte| byte == 0).take_while(|text| !text.is_empty());
    texts.map(|text| String::from_utf8_lossy(text).into_owned()).collect()
}
