//! Climbs from the fastest design so far, by the remedies that its profile suggests.
//!
//! The order of the designs depends only on their results, so a search that is resumed meets the same ones again.

use rhls_build::internal::{Result, in_parallel};
use rhls_compiler::{Diagnostic, Schedule};

use super::point::Point;
use super::trial::{Runner, Trial};
use crate::text::grouped;

/// How many of a design's slowest loops are worked on.
const LOOPS: usize = 2;
/// How many neighbours of a design are tried before the best so far is looked for again.
const BATCH: usize = 4;
/// A design that is less than this much slower than the fastest is chosen if it is smaller.
const AS_FAST: f64 = 1.02;

pub(super) struct Search<'a> {
    runner: &'a Runner<'a>,
    jobs: usize,
    clocks: Vec<f64>,
    pub(super) trials: Vec<Trial>,
}

impl<'a> Search<'a> {
    pub(super) fn new(runner: &'a Runner<'a>, jobs: usize, clocks: Vec<f64>) -> Self {
        Self { runner, jobs, clocks, trials: Vec::new() }
    }

    pub(super) fn run(&mut self, start: Point, most: usize) -> Result<()> {
        self.trials.push(self.runner.try_point(&start, true)?);
        if let Some(failure) = &self.trials[0].failure {
            eprintln!("{failure}\n");
            return Err(Diagnostic::error("the search cannot start, since its first design gives no result").into());
        }
        self.announce(0, &self.trials[0]);
        while self.trials.len() < most {
            let mut parents: Vec<&Trial> = self.trials.iter().filter(|trial| trial.cycles.is_some()).collect();
            let rank = |trial: &Trial| (trial.is_over_limits, trial.time().unwrap_or_default());
            parents.sort_by(|left, right| rank(left).partial_cmp(&rank(right)).expect("times are numbers"));
            let mut batch: Vec<Point> = Vec::new();
            for point in parents.into_iter().flat_map(|parent| self.neighbours(parent)) {
                if !batch.contains(&point) && self.trials.iter().all(|trial| trial.point != point) {
                    batch.push(point);
                }
            }
            batch.truncate(BATCH.max(self.jobs).min(most - self.trials.len()));
            if batch.is_empty() {
                break;
            }
            let done = self.try_all(&batch)?;
            self.trials.extend(done);
        }
        Ok(())
    }

    /// The likeliest to gain first.
    fn neighbours(&self, trial: &Trial) -> Vec<Point> {
        let (point, mut loops) = (&trial.point, trial.loops.clone());
        loops.sort_by_key(|it| std::cmp::Reverse(it.busy_cycles()));
        let mut points = Vec::new();
        if trial.has_lanes {
            let times: &[f64] = if trial.is_over_limits { &[0.5, 0.25, 0.0] } else { &[2.0, 1.5] };
            points
                .extend(times.iter().map(|times| Point { budget: (point.budget * times).min(100.0), ..point.clone() }));
        }
        if trial.is_over_limits {
            // A longer interval lets operations share their units.
            for (line, ii) in loops.iter().filter_map(|it| it.line.zip(it.ii)) {
                let slower = [format!("pipeline II={}", 2 * ii), "pipeline off".to_owned()];
                points.extend(slower.map(|directive| point.with(Some(line), directive)));
            }
        } else {
            let share = trial.cycles.unwrap_or(0) / 10;
            let slowest = loops.iter().filter(|it| !it.remedies.is_empty() && it.busy_cycles() > share).take(LOOPS);
            let mut ranked: Vec<_> = slowest.flat_map(|it| it.remedies.iter().enumerate()).collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            points.extend(ranked.into_iter().filter_map(|(_, remedy)| point.remedied(remedy, self.runner.settings)));
        }
        let mut vary = |change: &dyn Fn(&mut Point)| {
            points.push(point.clone());
            points.last_mut().into_iter().for_each(change);
        };
        self.clocks.iter().for_each(|clock| vary(&|point| point.clock_mhz = *clock));
        // The scheduler changes little from design to design, so only the start tries the others.
        if *point == self.trials[0].point {
            let schedules = [Schedule::Auto, Schedule::Static, Schedule::Dynamic];
            schedules.into_iter().for_each(|schedule| vary(&|point| point.schedule = schedule));
        }
        points
    }

    fn try_all(&self, points: &[Point]) -> Result<Vec<Trial>> {
        let numbered: Vec<(&Point, usize)> = points.iter().zip(self.trials.len()..).collect();
        let attempt = |&(point, number): &(&Point, usize)| {
            self.runner.try_point(point, false).inspect(|trial| self.announce(number, trial))
        };
        in_parallel(&numbered, self.jobs, attempt).into_iter().collect()
    }

    fn announce(&self, number: usize, trial: &Trial) {
        let cycles = trial.cycles.map(|cycles| grouped(cycles) + " cycles");
        let area = trial.area.map(|area| format!("{} LUTs, {} DSPs", grouped(area.luts), area.dsps));
        let facts: Vec<String> = [cycles, area, trial.problem().map(str::to_owned)].into_iter().flatten().collect();
        eprintln!("{number:>3}  {}: {}", trial.point.describe(&self.trials[0].point), facts.join(", "));
    }

    /// The best design. With `implement`, the best is measured until one is still the best after that.
    pub(super) fn choose(&mut self, implement: bool) -> Result<Option<usize>> {
        loop {
            let (front, time) = (front(&self.trials), |at: &usize| self.trials[*at].time().unwrap_or_default());
            let Some(fastest) = front.last().map(time) else { return Ok(None) };
            let best = front.into_iter().find(|at| time(at) <= AS_FAST * fastest).expect("the fastest");
            if !implement || self.trials[best].is_measured {
                return Ok(Some(best));
            }
            eprintln!("Implementing design {best}");
            self.runner.implement(&mut self.trials[best])?;
            self.announce(best, &self.trials[best]);
        }
    }
}

/// The designs within the limits that no other beats in both time and LUTs, the smallest first.
pub(super) fn front(trials: &[Trial]) -> Vec<usize> {
    let figures = |at: &usize| (trials[*at].area.unwrap_or_default().luts, trials[*at].time().unwrap_or_default());
    let mut front: Vec<usize> = (0..trials.len()).filter(|at| trials[*at].is_eligible()).collect();
    front.sort_by(|left, right| figures(left).partial_cmp(&figures(right)).expect("times are numbers"));
    let mut fastest = f64::INFINITY;
    front.retain(|at| {
        let gains = figures(at).1 < fastest;
        fastest = fastest.min(figures(at).1);
        gains
    });
    front
}
