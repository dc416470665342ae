//! Places the designs on logarithmic axes of LUTs and time.

use serde::Serialize;

use super::trial::Trial;

const WIDTH: f64 = 780.0;
const HEIGHT: f64 = 380.0;

#[derive(Serialize)]
pub(super) struct Plot {
    width: f64,
    height: f64,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// From left to right.
    dots: Vec<Dot>,
}

#[derive(Serialize)]
struct Dot {
    number: usize,
    x: f64,
    y: f64,
    /// Whether it is on the Pareto front.
    is_best: bool,
    class: &'static str,
}

struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// Leaves room around `values`, so that it always spans a tick.
    fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        Self { low: values.clone().fold(f64::MAX, f64::min) / 1.6, high: values.fold(f64::MIN, f64::max) * 1.6 }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value / self.low).ln() / (self.high / self.low).ln()
    }

    fn ticks(&self, place: impl Fn(f64) -> f64) -> Vec<(f64, String)> {
        let round =
            (-5..15).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}").parse().expect("a number")));
        round
            .filter(|value| (self.low..self.high).contains(value))
            .map(|value| (place(value), value.to_string()))
            .collect()
    }
}

pub(super) fn of(trials: &[Trial], front: &[usize], chosen: Option<usize>) -> Plot {
    let figures = |(number, trial): (usize, &Trial)| Some((number, trial.area?.luts.max(1) as f64, trial.time()?));
    let shown: Vec<(usize, f64, f64)> = trials.iter().enumerate().filter_map(figures).collect();
    let (luts, time) = (Axis::around(shown.iter().map(|it| it.1)), Axis::around(shown.iter().map(|it| it.2)));
    let (x, y) = (|value| (WIDTH * luts.place(value)).round(), |value| (HEIGHT * (1.0 - time.place(value))).round());
    let dot = |&(number, luts, time): &(usize, f64, f64)| {
        let is_best = front.contains(&number);
        let class = match (chosen == Some(number), is_best, trials[number].is_eligible()) {
            (true, ..) => "chosen",
            (_, true, _) => "best",
            (.., true) => "other",
            _ => "over",
        };
        Dot { number, x: x(luts), y: y(time), is_best, class }
    };
    let mut dots: Vec<Dot> = shown.iter().map(dot).collect();
    dots.sort_by(|left, right| left.x.total_cmp(&right.x));
    Plot { width: WIDTH, height: HEIGHT, x_ticks: luts.ticks(x), y_ticks: time.ticks(y), dots }
}
