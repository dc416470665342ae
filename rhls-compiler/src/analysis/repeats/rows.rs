//! Guesses where the rows of a repeat start.
//!
//! Some expression comes once in each row, or a fixed number of times. So the nodes of each shape are tried as the
//! starts of rows, and those starts are kept between which much the same operations stand.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::likeness::Likeness;

/// How often one shape may come in a row.
const STRIDES: [usize; 8] = [1, 2, 3, 4, 5, 6, 8, 16];
/// Of the shapes that are equally frequent, so many are tried.
const SHAPES_OF_A_FREQUENCY: usize = 8;
/// Each guess is then aligned, which takes the longer the more nodes a row has.
const MOST_LENGTHS: usize = 8;
const MOST_OF_A_LENGTH: usize = 12;
const NODES_OF_A_LENGTH: usize = 800;

/// Consecutive ranges of positions.
pub(super) type Rows = Vec<Range<usize>>;

struct Guess {
    rows: Rows,
    /// The operations that the rows have in common with those before them.
    shared: usize,
}

impl Guess {
    fn length(&self) -> usize {
        self.rows.iter().map(Range::len).max().unwrap_or(0)
    }
}

/// The best guesses for each rough length of a row.
///
/// `crossing` has, for each position, the bits that a row starting there would take from the one before.
pub(super) fn likeliest(nodes: &[Likeness], crossing: &[u64], least_in_common: f64) -> Vec<Rows> {
    let mut by_length = BTreeMap::<u32, Vec<Guess>>::new();
    for anchors in anchors(nodes, crossing) {
        for stride in STRIDES.into_iter().filter(|stride| 2 * stride <= anchors.len()) {
            let starts: Vec<usize> = anchors.iter().copied().step_by(stride).collect();
            let guess = best_run(nodes, cut(&starts, nodes.len()), least_in_common);
            if guess.shared > 0 {
                by_length.entry((2.0 * (guess.length() as f64).log2()) as u32).or_default().push(guess);
            }
        }
    }
    let mut classes: Vec<Vec<Guess>> = by_length.into_values().map(about_the_best).collect();
    classes.sort_by_key(|guesses| Reverse(guesses[0].shared));
    classes.into_iter().take(MOST_LENGTHS).flatten().map(|guess| guess.rows).collect()
}

/// The first few of `guesses` that are nearly as good as any. They differ in where their rows start.
fn about_the_best(mut guesses: Vec<Guess>) -> Vec<Guess> {
    let most = guesses.iter().map(|guess| guess.shared).max().unwrap_or(0);
    guesses.retain(|guess| guess.shared >= most - most / 16);
    guesses.truncate((NODES_OF_A_LENGTH / guesses[0].length()).clamp(1, MOST_OF_A_LENGTH));
    guesses
}

/// For some shapes, the positions of their nodes. Those come first where the fewest bits cross.
fn anchors(nodes: &[Likeness], crossing: &[u64]) -> Vec<Vec<usize>> {
    let mut by_shape = BTreeMap::<usize, Vec<usize>>::new();
    for (position, node) in nodes.iter().enumerate() {
        by_shape.entry(node.far).or_default().push(position);
    }
    let mut by_frequency = BTreeMap::<usize, Vec<Vec<usize>>>::new();
    for positions in by_shape.into_values() {
        by_frequency.entry(positions.len()).or_default().push(positions);
    }
    let mut anchors = Vec::new();
    for mut shapes in by_frequency.into_values() {
        shapes.sort_by_cached_key(|positions| positions.iter().map(|at| crossing[*at]).sum::<u64>());
        anchors.extend(shapes.into_iter().take(SHAPES_OF_A_FREQUENCY));
    }
    anchors
        .sort_by_cached_key(|positions| positions.iter().map(|at| crossing[*at]).sum::<u64>() / positions.len() as u64);
    anchors
}

/// The rows between `starts`, and more of the same length at both ends, where the first and the last may differ.
fn cut(starts: &[usize], count: usize) -> Rows {
    let mut rows: Rows = starts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let (first, last) = (rows[0].clone(), rows[rows.len() - 1].clone());
    rows.insert(0, first.start.saturating_sub(first.len())..first.start);
    rows.push(last.end..count.min(last.end + last.len()));
    rows.retain(|row| !row.is_empty());
    rows
}

/// The consecutive ones of `rows` that have the most in common.
fn best_run(nodes: &[Likeness], rows: Rows, least_in_common: f64) -> Guess {
    let mut best = Guess { rows: Vec::new(), shared: 0 };
    let (mut start, mut shared) = (0, 0);
    for at in 1..rows.len() {
        let (before, row) = (&nodes[rows[at - 1].clone()], &nodes[rows[at].clone()]);
        let common = in_common(before, row);
        if (common as f64) < least_in_common * before.len().max(row.len()) as f64 {
            (start, shared) = (at, 0);
            continue;
        }
        shared += common;
        if shared > best.shared {
            best = Guess { rows: rows[start..=at].to_vec(), shared };
        }
    }
    best
}

/// How many nodes of `second` have a twin in `first`.
fn in_common(first: &[Likeness], second: &[Likeness]) -> usize {
    let mut left = HashMap::<usize, usize>::new();
    for node in first {
        *left.entry(node.near).or_default() += 1;
    }
    let mut common = 0;
    for node in second {
        if let Some(count @ 1..) = left.get_mut(&node.near) {
            *count -= 1;
            common += 1;
        }
    }
    common
}
