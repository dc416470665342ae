//! `cargo rhls explore`

mod forward;
mod launched;
mod plot;
mod point;
mod search;
mod settings;
mod trial;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use minijinja::context;
use rhls_build::internal::{Request, Result, scratch, write};
use rhls_compiler::Diagnostic;
use serde_json::json;

use self::forward::Forwarded;
use self::point::Point;
use self::search::Search;
use self::settings::Settings;
use self::trial::{Commands, Runner, Trial};
use crate::job::{only_kernel, warn};
use crate::shared::clock;
use crate::text::{grouped, table};
use crate::{html, print};

/// Search for the fastest budget and directives within limits of area, and write them to rhls.toml
#[derive(clap::Args)]
pub(crate) struct Explore {
    #[command(flatten)]
    shared: Forwarded,
    /// The folder for the plot and each design's results; a search that finds results there goes on from them
    #[arg(short, long, value_name = "DIR", default_value = "target/rhls-explore")]
    output: PathBuf,
    /// Other clocks to try, in MHz
    #[arg(long, value_name = "F,...", value_delimiter = ',', value_parser = clock)]
    clocks: Vec<f64>,
    /// The most designs to try
    #[arg(long, value_name = "N", default_value = "24")]
    designs: NonZeroUsize,
    /// How many designs to try at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Put this in front of each design's commands, such as "srun --ntasks 1 --mem 4G"
    #[arg(long, value_name = "COMMAND", value_parser = words)]
    launcher: Option<Words>,
    /// Choose a design only after Yosys and nextpnr have measured its area and clock
    #[arg(long = "impl")]
    implement: bool,
    /// Leave rhls.toml as it is
    #[arg(long)]
    dry_run: bool,
    /// The arguments of the sources' `main`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// Under another name, so that clap takes it for one value.
type Words = Vec<String>;

fn words(command: &str) -> Result<Words, &'static str> {
    shlex::split(command).ok_or("a quotation is not closed")
}

impl Explore {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let Forwarded { shared, words } = self.shared;
        let job = shared.load()?;
        job.check_runs_natively("count the cycles of designs")?;
        let program = job.translate(scratch()?.path())?;
        let kernel = only_kernel(&program)?;
        let name = &kernel.name;
        let (settings, path) = (Settings::read(&job, &program, kernel)?, &job.config);

        let options = job.sources.options_of(&program, kernel, &job.options);
        let limits = options.most_area();
        let launcher = self.launcher.unwrap_or_default();
        let commands = Commands::new(launcher, words, self.arguments, &job.script, &program.files_read)?;
        let runner = Runner { folder: &self.output, settings: &settings, commands, limits };
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let mut search = Search::new(&runner, jobs, self.clocks);
        search.run(Point::new(&options), self.designs.into())?;
        let chosen = search.choose(self.implement)?;

        let (trials, page) = (&search.trials, self.output.join("index.html"));
        let front = search::front(trials);
        let designs: Vec<_> = trials.iter().map(|trial| trial.summary(&trials[0].point)).collect();
        let plot = plot::of(trials, &front, chosen);
        write(&page, html::render("explore.html", context! { name, limits, designs, chosen, plot }))?;
        let Some(chosen) = chosen else {
            let error = Diagnostic::error("no design that was tried fits the limits");
            return Err(error.help(format!("raise them; {} lists the designs", page.display())).into());
        };
        if !self.dry_run {
            write(path, settings.with(&trials[chosen].point).to_string())?;
            warn(&overridden(&trials[chosen].point, &job.script));
        }

        let speedup = trials[0].time().zip(trials[chosen].time()).map(|(start, best)| start / best);
        if job.json {
            print(json!({ "passed": true, "chosen": chosen, "speedup": speedup, "front": front, "designs": designs }));
        } else {
            let rows = front.iter().map(|at| row(*at, trials, chosen));
            print(table(["design", "cycles", "time, µs", "LUTs", "DSPs", "changes"], rows).unwrap_or_default());
            let gain = speedup.map(|speedup| format!(", {speedup:.1} times as fast as the start")).unwrap_or_default();
            let saved = if self.dry_run { String::new() } else { format!(" and {}", path.display()) };
            print(format!("\nChose design {chosen}{gain}. Wrote {}{saved}", page.display()));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A warning for each option of `point` that `build.rs` would override.
fn overridden(point: &Point, script: &Request) -> Vec<Diagnostic> {
    let clock = script.clock_mhz.filter(|clock| *clock != point.clock_mhz).map(|_| "clock_mhz");
    let schedule = script.schedule.filter(|schedule| *schedule != point.schedule).map(|_| "schedule");
    let warning = |method| {
        Diagnostic::warning(format!("`Build::{method}` overrides the chosen design")).help("remove it from build.rs")
    };
    clock.into_iter().chain(schedule).map(warning).collect()
}

fn row(at: usize, trials: &[Trial], chosen: usize) -> [String; 6] {
    let (trial, area) = (&trials[at], trials[at].area.unwrap_or_default());
    [
        format!("{at}{}", if at == chosen { " *" } else { "" }),
        grouped(trial.cycles.unwrap_or_default()),
        format!("{:.2}", trial.time().unwrap_or_default()),
        grouped(area.luts),
        area.dsps.to_string(),
        trial.point.describe(&trials[0].point),
    ]
}
