//! Recovers the dimensions of an array from the indices of its accesses, and the part of it that a nest uses.
//!
//! `a[64 * i + j + 1]`, for `i` below 8 and `j` below 62, has rows of 64 elements, since `j + 1` never reaches the
//! next. It uses a grid of 8 rows and 62 columns, whose origin is element 1.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pitch::MOST_COLUMNS;
use super::readable::common_sizes;
use super::{Access, Affine, ArrayId, Count, LoopId, Nest, PITCH};
use crate::base::interval::Interval;
use crate::ir::{Graph, Object, Origin};
use crate::spec::directive::Request;

/// A range of indices in each dimension.
pub(crate) type Window = Vec<Range<i128>>;

#[derive(Clone)]
pub(crate) struct Grid {
    /// The array's element whose index is zero in every dimension.
    pub(crate) origin: i128,
    /// The elements from one index to the next, the outermost dimension first. The last is 1.
    pub(crate) strides: Vec<i128>,
    pub(crate) extents: Vec<i128>,
    /// What a buffer must be given before the nest runs.
    pub(crate) loaded: Option<Window>,
    /// What it must give back afterwards.
    pub(crate) stored: Option<Window>,
    /// How far each access gets in each dimension.
    pub(crate) reaches: Vec<Vec<Reach>>,
}

/// The end of the indices that an access takes in a dimension.
#[derive(Clone)]
pub(crate) struct Reach {
    pub(crate) is_write: bool,
    /// If the uniform loops have all their iterations.
    pub(crate) end: i128,
    /// Those loops, each with the indices that it moves by in an iteration.
    pub(crate) steps: Vec<(LoopId, i128)>,
}

impl Grid {
    /// None if a buffer would access elements that the source may not, or would take a directive's effect away.
    pub(super) fn of(graph: &Graph, nest: &Nest, array: ArrayId) -> Option<Self> {
        let object = &graph.tables.objects[nest.arrays[array].object];
        let holds_addresses = matches!(&object.origin, Origin::Static { pointers, .. } if !pointers.is_empty());
        let mut requests = object.directives.iter().map(|directive| &directive.request);
        if holds_addresses || !requests.all(|request| matches!(request, Request::Interface { .. })) {
            return None;
        }
        let readable = nest.arrays[array].readable?.elements;
        let accesses = nest.accesses_of(array).map(|access| Some((access, access.element.as_ref()?)));
        let uses = Uses { nest, accesses: accesses.collect::<Option<_>>()?, object, array };
        if uses.shrinks_from_the_front() {
            return None;
        }

        let strides = uses.strides();
        // A real row ends sooner than the analysis has it, so no dimension may run from one into the next.
        if uses.row().is_some_and(|row| !strides.contains(&row)) {
            return None;
        }
        let windows = uses.windows(&strides)?;
        let whole = hull(windows.iter())?;
        let (stored, is_overwritten) = match uses.written(&strides, &windows) {
            None => (None, false),
            Some(Written { window, is_covered: true }) => {
                let is_overwritten = uses.reads_only_what_it_wrote(&strides, &windows, &window);
                (Some(window), is_overwritten)
            }
            // Nobody sees that the kernel's own elements are stored unchanged.
            Some(Written { window, .. }) if object.passing().is_none() => (Some(window), false),
            Some(_) => return None,
        };
        let loaded = if is_overwritten { None } else { Some(clipped(&strides, &whole, readable)?) };
        let stored = match stored {
            Some(window) => Some(clipped(&strides, &window, readable)?),
            None => None,
        };

        let from_origin = |window: Window| {
            let ranges = window.iter().zip(&whole);
            ranges.map(|(range, whole)| range.start - whole.start..range.end - whole.start).collect()
        };
        Some(Self {
            origin: elements_of(&strides, &whole).low,
            extents: whole.iter().map(|range| range.end - range.start).collect(),
            loaded: loaded.map(from_origin),
            stored: stored.map(from_origin),
            reaches: uses.reaches(&strides, &windows.into_iter().map(from_origin).collect::<Vec<_>>()),
            strides,
        })
    }

    /// The index of `element` in each dimension.
    pub(crate) fn indices(&self, element: i128) -> impl Iterator<Item = i128> {
        digits(&self.strides, element - self.origin)
    }

    /// The dimension in which a step of so many elements moves.
    pub(crate) fn dimension_of(&self, step: i128) -> usize {
        dimension_of(&self.strides, step)
    }
}

fn digits(strides: &[i128], mut rest: i128) -> impl Iterator<Item = i128> {
    strides.iter().map(move |stride| {
        let digit = rest.div_euclid(*stride);
        rest = rest.rem_euclid(*stride);
        digit
    })
}

fn dimension_of(strides: &[i128], step: i128) -> usize {
    strides.iter().position(|stride| step % stride == 0).expect("the last stride is 1")
}

fn hull<'a>(windows: impl Iterator<Item = &'a Window>) -> Option<Window> {
    windows.cloned().reduce(|all, window| {
        let ranges = all.into_iter().zip(window);
        ranges.map(|(all, range)| all.start.min(range.start)..all.end.max(range.end)).collect()
    })
}

/// The parts of `whole` that lie outside `hole`.
pub(super) fn without(mut whole: Window, hole: &Window) -> Vec<Window> {
    let mut parts = Vec::new();
    for (dimension, hole) in hole.iter().enumerate() {
        let Range { start, end } = whole[dimension];
        for outside in [start..end.min(hole.start), start.max(hole.end)..end] {
            whole[dimension] = outside;
            parts.push(whole.clone());
        }
        whole[dimension] = start.max(hole.start)..end.min(hole.end);
    }
    parts.retain(|part| !part.iter().any(Range::is_empty));
    parts
}

/// `window`, less what only a conditional access could have at the ends of a flat array. None if it is not `readable`.
fn clipped(strides: &[i128], window: &Window, readable: Interval) -> Option<Window> {
    let mut window = window.clone();
    if let [only] = &mut window[..] {
        *only = only.start.max(readable.low)..only.end.min(readable.high + 1);
    }
    let is_empty = window.iter().any(Range::is_empty);
    (!is_empty && elements_of(strides, &window).within(readable)).then_some(window)
}

/// From the first element of `window` to its last.
fn elements_of(strides: &[i128], window: &Window) -> Interval {
    let mut elements = Interval::exactly(0);
    for (range, stride) in window.iter().zip(strides) {
        elements = elements.add(Interval::new(range.start * stride, (range.end - 1) * stride));
    }
    elements
}

/// The accesses of one array, each with its index.
struct Uses<'a> {
    nest: &'a Nest,
    array: ArrayId,
    object: &'a Object,
    accesses: Vec<(&'a Access, &'a Affine)>,
}

struct Written {
    window: Window,
    /// Whether every element of it is sure to be written.
    is_covered: bool,
}

impl Uses<'_> {
    /// The elements from one row that the nest uses to the next, if those have a run-time length.
    fn row(&self) -> Option<i128> {
        self.nest.arrays[self.array].pitch.as_ref().map(|pitch| pitch.rows_apart * PITCH)
    }

    fn is_uniform(&self, id: LoopId) -> bool {
        self.nest.loops[id].count == Count::Uniform
    }

    /// Whether a loop of run-time length goes backwards, so that the first index is not known.
    fn shrinks_from_the_front(&self) -> bool {
        let mut terms = self.accesses.iter().flat_map(|(_, element)| &element.terms);
        terms.any(|(id, step)| *step < 0 && self.is_uniform(*id))
    }

    fn reaches(&self, strides: &[i128], windows: &[Window]) -> Vec<Vec<Reach>> {
        let mut reaches = vec![Vec::new(); strides.len()];
        for ((access, element), window) in self.accesses.iter().zip(windows) {
            for (dimension, range) in window.iter().enumerate() {
                let terms = element.terms.iter().filter(|(id, _)| self.is_uniform(**id));
                let own = terms.filter(|(_, step)| dimension_of(strides, **step) == dimension);
                let steps = own.map(|(id, step)| (*id, step / strides[dimension])).collect();
                reaches[dimension].push(Reach { is_write: access.is_write, end: range.end, steps });
            }
        }
        reaches
    }

    /// Those of the declared strides and the loops' steps that no index carries into.
    fn strides(&self) -> Vec<i128> {
        let element_bytes = u64::from(self.nest.arrays[self.array].element_bytes);
        let declared = self.object.strides.iter().map(|bytes| i128::from(bytes / element_bytes));
        let steps = self.accesses.iter().flat_map(|(_, element)| element.terms.values()).map(|step| step.abs());
        let mut strides = vec![1];
        let mut candidates: BTreeSet<i128> = declared.chain(steps).collect();
        if let Some(row) = self.row() {
            candidates.retain(|stride| stride % row == 0 || row % stride.max(&1) == 0 && *stride < MOST_COLUMNS);
            candidates.insert(row);
        }
        for stride in candidates {
            let wider = [&[stride], &strides[..]].concat();
            if stride > strides[0] && stride % strides[0] == 0 && self.windows(&wider).is_some() {
                strides = wider;
            }
        }
        strides
    }

    /// The indices that each access takes. None if one of them runs over the end of a row.
    fn windows(&self, strides: &[i128]) -> Option<Vec<Window>> {
        self.accesses.iter().map(|(_, element)| self.window(strides, element)).collect()
    }

    fn window(&self, strides: &[i128], element: &Affine) -> Option<Window> {
        let lowest = element.interval(&self.nest.loops).low;
        let mut window: Window = digits(strides, lowest).map(|index| index..index + 1).collect();
        for (&id, &step) in &element.terms {
            let dimension = dimension_of(strides, step);
            window[dimension].end += step.abs() / strides[dimension] * i128::from(self.nest.loops[id].trips - 1);
        }
        let fits = (1..strides.len()).all(|inner| window[inner].end <= strides[inner - 1] / strides[inner]);
        fits.then_some(window)
    }

    /// None if there is no write.
    fn written(&self, strides: &[i128], windows: &[Window]) -> Option<Written> {
        let writes = (0..windows.len()).filter(|position| self.accesses[*position].0.is_write);
        let window = hull(writes.map(|position| &windows[position]))?;
        let mut unwritten = vec![window.clone()];
        // Windows that meet if the loops have all their iterations may have gaps between them if those end sooner.
        let sizes = common_sizes(self.nest, self.array);
        let counts = |position: &usize| sizes.as_ref().is_some_and(|it| it.is_empty() || windows[*position] == window);
        for position in (0..windows.len()).filter(|position| self.fills_its_window(strides, *position)).filter(counts) {
            unwritten = unwritten.into_iter().flat_map(|part| without(part, &windows[position])).collect();
        }
        Some(Written { window, is_covered: unwritten.is_empty() })
    }

    fn fills_its_window(&self, strides: &[i128], position: usize) -> bool {
        let (access, element) = self.accesses[position];
        access.is_write && !access.is_conditional && self.has_no_gaps(strides, element)
    }

    /// Whether `element` takes every index of its window: no step is longer than what the shorter ones reach.
    fn has_no_gaps(&self, strides: &[i128], element: &Affine) -> bool {
        let mut terms: Vec<_> = element.terms.iter().map(|(id, step)| (step.abs(), *id)).collect();
        terms.sort();
        let mut reached = vec![1; strides.len()];
        for (step, id) in terms {
            let dimension = dimension_of(strides, step);
            let step = step / strides[dimension];
            if step > reached[dimension] {
                return false;
            }
            if !self.is_uniform(id) {
                reached[dimension] += step * i128::from(self.nest.loops[id].trips - 1);
            }
        }
        true
    }

    /// Whether every read comes after a write that fills all that is `written`, and has its index.
    fn reads_only_what_it_wrote(&self, strides: &[i128], windows: &[Window], written: &Window) -> bool {
        let fills_all = |write: usize| self.fills_its_window(strides, write) && windows[write] == *written;
        self.accesses.iter().enumerate().all(|(position, (access, element))| {
            access.is_write || (0..position).any(|write| fills_all(write) && self.accesses[write].1 == *element)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_without_a_hole_has_each_other_index_once() {
        let mut random = fastrand::Rng::with_seed(1);
        let holds =
            |window: &Window, indices: [i128; 2]| window.iter().zip(indices).all(|(range, it)| range.contains(&it));
        for _ in 0..200 {
            let [whole, hole]: [Window; 2] = [(); 2].map(|()| {
                let starts = [random.i128(0..4), random.i128(0..4)];
                starts.into_iter().map(|start| start..start + random.i128(1..4)).collect()
            });
            let parts = without(whole.clone(), &hole);
            for indices in (0..64).map(|number| [number / 8, number % 8]) {
                let expected = usize::from(holds(&whole, indices) && !holds(&hole, indices));
                assert_eq!(parts.iter().filter(|part| holds(part, indices)).count(), expected, "{whole:?} {hole:?}");
            }
        }
    }
}
