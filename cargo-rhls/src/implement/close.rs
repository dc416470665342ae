//! `cargo rhls impl --close`: gives the lines on failing paths less of each cycle, until the clock is met.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;

use rhls_build::internal::{Closure, Implementation, Program, Result, copy_files, scratch};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Corrections, Design, Diagnostic, Options, compile};

use super::{of_design, stored_seed};
use crate::job::{Job, warn};

const MOST_ROUNDS: u32 = 8;
/// It gives up after so many schedules that are no better than the best.
const MOST_FUTILE_SCHEDULES: u32 = 3;
/// A circuit that misses the clock by less than this share may meet it with another seed, which costs no cycle.
const NEAR_MISS: f64 = 0.03;
/// So it gets this many more rounds before it is scheduled again.
const MOST_RETRIES: u32 = 2;
/// Each round tries a seed on each processor, up to this many.
const MOST_SEEDS: u32 = 4;
/// A line is corrected by this share of the period more than it was late, since the next placement will differ.
const LINE_ALLOWANCE: f64 = 0.05;
/// All lines are corrected by this share of the worst lateness, since the paths that nearly failed are the next to.
const MARGIN_SHARE: f64 = 0.4;
/// And by at least this share of the period, since a smaller step is lost in the difference between two placements.
const LEAST_STEP: f64 = 0.05;
/// With more of the period kept back, nearly each operation has a cycle to itself.
const LARGEST_MARGIN: f64 = 0.4;

struct Attempt {
    corrections: Corrections,
    design: Design,
    implementation: Implementation,
}

impl Attempt {
    fn fmax_mhz(&self) -> f64 {
        self.implementation.measurement.fmax_mhz.unwrap_or_default()
    }
}

/// Starts from `design`, and leaves the files of the best attempt in `folder`.
pub(super) fn run(
    job: &Job,
    program: &Program,
    kernel: &Kernel,
    design: Design,
    folder: &Path,
) -> Result<Implementation> {
    let options = job.sources.options_of(program, kernel, &job.options);
    let count = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_SEEDS as usize) as u32;
    let first_seed = stored_seed(job, &kernel.name);
    let attempt = |round: u32, corrections: Corrections, design: Design| -> Result<_> {
        let seeds: Vec<u32> = (0..count).map(|offset| first_seed.wrapping_add((round - 1) * count + offset)).collect();
        let work = scratch()?;
        let attempt = Attempt { implementation: of_design(&design, &seeds, work.path())?, corrections, design };
        if attempt.implementation.measurement.fmax_mhz.is_none() {
            let error = Diagnostic::error("`--close` needs a router, and nextpnr has none for this device");
            return Err(error.help("leave a margin in `--clock-mhz`").into());
        }
        let cycles = attempt.design.report.latency.map(|cycles| format!(", and at most {cycles} cycles"));
        eprintln!(
            "Round {round}: {} MHz of {}, with seed {}{}",
            attempt.fmax_mhz(),
            options.clock_mhz,
            attempt.implementation.seed,
            cycles.unwrap_or_default()
        );
        Ok((attempt, work))
    };

    let first_warnings = design.warnings.clone();
    let (mut best, mut files) = attempt(1, options.corrections.clone(), design)?;
    let mut next_corrections = corrected(&best, options.clock_mhz);
    let (mut futile_schedules, mut retries) = (0, 0);
    for round in 2..=MOST_ROUNDS {
        let is_hopeless = best.implementation.block_mhz.is_some_and(|most| most < options.clock_mhz);
        if best.fmax_mhz() >= options.clock_mhz || is_hopeless || futile_schedules == MOST_FUTILE_SCHEDULES {
            break;
        }
        let is_retry = best.fmax_mhz() >= (1.0 - NEAR_MISS) * options.clock_mhz && retries < MOST_RETRIES;
        let corrections = if is_retry { best.corrections.clone() } else { next_corrections.clone() };
        let corrected_options = Options { corrections: corrections.clone(), ..options.clone() };
        let (next, work) = attempt(round, corrections, compile(&program.modules, kernel, &corrected_options)?)?;
        if is_retry {
            retries += 1;
        } else {
            next_corrections = corrected(&next, options.clock_mhz);
            futile_schedules += 1;
        }
        if next.fmax_mhz() > best.fmax_mhz() {
            (best, files, futile_schedules) = (next, work, 0);
            if !is_retry {
                retries = 0;
            }
        }
    }

    // A tighter schedule may miss an interval that a directive asks for.
    best.design.warnings.retain(|warning| !first_warnings.contains(warning));
    warn(&best.design.warnings);
    copy_files(files.path(), folder)?;
    // Later builds would pay in cycles for a clock that they still miss.
    if best.fmax_mhz() < options.clock_mhz {
        return Ok(best.implementation);
    }
    let (path, Options { device, clock_mhz, .. }) = (Closure::path(&job.config), options);
    let (seed, corrections) = (best.implementation.seed, best.corrections);
    Closure { kernel: kernel.name.clone(), device, clock_mhz, seed, corrections }.save(&path)?;
    eprintln!("Wrote {}", path.display());
    Ok(best.implementation)
}

/// The corrections of `attempt`, and those that its failing paths call for.
fn corrected(attempt: &Attempt, clock_mhz: f64) -> Corrections {
    let Implementation { critical_path, late, .. } = &attempt.implementation;
    let period_ps = 1e6 / clock_mhz;
    let worst_ps = (1e6 / attempt.fmax_mhz() - period_ps).max(0.0);
    let on_path = critical_path.iter().map(|stretch| (&stretch.origin, worst_ps));

    let mut by_line = BTreeMap::<String, f64>::new();
    for (origin, late_ps) in on_path.chain(late.iter().map(|late| (&late.origin, 1e3 * late.ns))) {
        let Some(span) = &origin.span else { continue };
        let most = by_line.entry(Corrections::key(span)).or_default();
        *most = most.max(late_ps);
    }

    let mut corrections = attempt.corrections.clone();
    let margin = (MARGIN_SHARE * worst_ps).max(LEAST_STEP * period_ps);
    corrections.margin_ps = (f64::from(corrections.margin_ps) + margin).min(LARGEST_MARGIN * period_ps) as u32;
    for (line, late_ps) in by_line {
        let added = (late_ps - margin).max(0.0) + LINE_ALLOWANCE * period_ps;
        let correction = corrections.lines_ps.entry(line).or_default();
        *correction = (f64::from(*correction) + added).min(period_ps) as u32;
    }
    corrections
}
