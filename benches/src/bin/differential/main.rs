//! Co-simulates random programs with random options, and keeps those that differ from their plain builds.

mod csmith;
mod loops;
mod nests;
mod networks;
mod numbers;
mod plain;
mod reduce;
mod rounds;
mod stages;
mod trial;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::{Parser, ValueEnum};
use fastrand::Rng;
use rhls_build::internal::Result;

use crate::loops::Language;
use crate::trial::{Kind, Trial, Verdict};

/// Compare random programs with their hardware
#[derive(Parser)]
struct Arguments {
    /// Where the programs come from; several sources take turns
    #[arg(value_enum, default_values = ["csmith", "c", "overlap", "csmith", "rust", "numbers"])]
    sources: Vec<Source>,
    /// The first program's seed; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 20)]
    count: u64,
    /// How many to run at once
    #[arg(long, default_value = "1")]
    jobs: NonZero<u32>,
    /// Shrink each program that fails
    #[arg(long)]
    reduce: bool,
    /// The folder for the programs that fail
    #[arg(long, default_value = "target/differential")]
    output: PathBuf,
    /// The `cargo-rhls` to test [default: that of this workspace]
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Options for `cargo rhls cosim`, in place of the random ones
    #[arg(last = true)]
    options: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Source {
    /// Csmith: pointers, structs, unions, bit-fields and `goto`
    Csmith,
    /// Loop nests in C
    C,
    /// Loop nests in Rust
    Rust,
    /// Loop nests in C, called with pointers that overlap
    Overlap,
    /// Arithmetic on `ap_int` and `ap_fixed`
    Numbers,
    /// Regular nests in C, which get lanes and buffers
    Nests,
    /// Networks of processes in C++, with feedback
    Networks,
    /// Rounds in C that are written out, as by a macro
    Rounds,
    /// Irregular nests in C, and stages joined by streams
    Stages,
}

impl Source {
    fn generate(self, random: &mut Rng) -> Result<Trial> {
        match self {
            Source::Csmith => csmith::generate(random),
            Source::Stages => Ok(stages::generate(random)),
            Source::Nests => Ok(nests::generate(random)),
            Source::Networks => Ok(networks::generate(random)),
            Source::Rounds => Ok(rounds::generate(random)),
            Source::Numbers => Ok(numbers::generate(random)),
            Source::Overlap => Ok(loops::generate_overlapping(random)),
            Source::C => Ok(loops::generate(random, Language::C)),
            Source::Rust => Ok(loops::generate(random, Language::Rust)),
        }
    }
}

fn random_options(random: &mut Rng) -> Vec<String> {
    let mut options = vec![format!("--clock-mhz={}", pick(random, &[10, 25, 50, 100, 100, 150, 250]))];
    let sometimes = [
        (2, format!("--memory-latency={}", pick(random, &[2, 3, 5, 10, 20]))),
        (2, format!("--stall-seed={}", random.u8(..))),
        (3, "--arrays=memory".to_owned()),
        (2, format!("--schedule={}", pick(random, &["static", "dynamic", "dynamic"]))),
        (4, format!("--device={}", pick(random, &["ice40-hx8k", "ice40-up5k", "xc7"]))),
        (10, "--no-optimize".to_owned()),
        (2, format!("--budget={}", pick(random, &[2, 5, 10, 50, 100]))),
        (2, format!("--max-luts={}", pick(random, &[300, 1000, 2000, 4000]))),
        (3, format!("--max-dsps={}", pick(random, &[0, 1, 4]))),
        (5, format!("--max-brams={}", pick(random, &[0, 2]))),
    ];
    options.extend(sometimes.into_iter().filter(|(odds, _)| one_in(random, *odds)).map(|(_, option)| option));
    options
}

fn one_in(random: &mut Rng, odds: u32) -> bool {
    random.u32(..odds) == 0
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    // Unlike `usize`, this gives the same program on every host.
    choices[random.u32(..choices.len() as u32) as usize].clone()
}

fn try_seed(arguments: &Arguments, seed: u64) -> Result<Verdict> {
    let binary = arguments.binary.as_deref().unwrap_or_else(|| rhls_tests::binary());
    let source = arguments.sources[(seed % arguments.sources.len() as u64) as usize];
    let name = format!("{}-{seed}", source.to_possible_value().expect("no source is hidden").get_name());
    let mut random = Rng::with_seed(seed);
    let mut trial = source.generate(&mut random)?;
    trial.options = if arguments.options.is_empty() { random_options(&mut random) } else { arguments.options.clone() };

    let mut failure = match trial.run(binary)? {
        Verdict::Failed(failure) => failure,
        Verdict::Trapped => {
            println!("{name}: trapped on an overlap");
            return Ok(Verdict::Trapped);
        }
        Verdict::Passed => {
            println!("{name}: passed");
            return Ok(Verdict::Passed);
        }
    };
    let folder = arguments.output.join(&name);
    trial.save(&folder, &failure)?;
    println!("{name}: {}: {}", failure.kind, failure.summary);
    if matches!(failure.kind, Kind::Mismatch | Kind::EndlessHardware) {
        println!("{name}: stage: {}", trial.suspect(binary)?);
    }
    if arguments.reduce {
        (trial, failure) = reduce::reduce(trial, failure, binary)?;
        trial.save(&folder.join("reduced"), &failure)?;
    }
    Ok(Verdict::Failed(failure))
}

/// Whether every program passed.
fn run(arguments: Arguments) -> Result<bool> {
    let started = AtomicU64::new(0);
    let work = || -> Result<Vec<Verdict>> {
        let indices = std::iter::repeat_with(|| started.fetch_add(1, Ordering::Relaxed));
        let seeds =
            indices.take_while(|index| *index < arguments.count).map(|index| arguments.seed.wrapping_add(index));
        seeds.map(|seed| try_seed(&arguments, seed)).collect()
    };
    let found: Result<Vec<Vec<Verdict>>> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..arguments.jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker does not panic")).collect()
    });
    let (mut failures, mut trapped) = (BTreeMap::<Kind, u64>::new(), 0);
    for verdict in found?.into_iter().flatten() {
        match verdict {
            Verdict::Passed => {}
            Verdict::Trapped => trapped += 1,
            Verdict::Failed(failure) => *failures.entry(failure.kind).or_default() += 1,
        }
    }

    let failed: u64 = failures.values().sum();
    for (kind, count) in failures {
        println!("{kind}: {count}, kept in {}", arguments.output.display());
    }
    println!("{} passed, {trapped} trapped on an overlap, {failed} failed", arguments.count - trapped - failed);
    Ok(failed == 0)
}

fn main() -> ExitCode {
    let passed = run(Arguments::parse()).inspect_err(|error| eprintln!("{error}"));
    if matches!(passed, Ok(true)) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
