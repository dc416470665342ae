//! The cycles of one run of a loop that is left in a shape, and the units that it needs for them.

use super::traffic::{Count, Traffic};
use super::{Body, Bound};

pub(super) struct Run {
    pub(super) cycles: f64,
    pub(super) bound: Bound,
    /// How many there are of each kind.
    pub(super) units: Vec<u64>,
    /// If the loop is one pipeline, with all that is inside it.
    pipeline: Option<Pipeline>,
}

struct Pipeline {
    iterations: f64,
    depth: f64,
    recurrence: f64,
    /// For each array.
    counts: Vec<Count>,
    unit_uses: Vec<u64>,
}

impl Run {
    /// That of the body at `position`.
    pub(super) fn of(bodies: &[Body], position: usize, traffic: &[&Traffic]) -> Self {
        let body = &bodies[position];
        let counts: Vec<Count> = traffic.iter().map(|array| array.counts[position]).collect();
        if body.is_pipeline {
            let Body { blocks: iterations, depth, recurrence, .. } = *body;
            return Pipeline { iterations, depth, recurrence, counts, unit_uses: body.unit_uses.clone() }.run(traffic);
        }

        let children = (0..bodies.len()).filter(|child| bodies[*child].parent == Some(body.id));
        let inner: Vec<Self> = children.map(|child| Self::of(bodies, child, traffic)).collect();
        let stepwise = Self::stepwise(body, &counts, &inner, traffic);
        match &inner[..] {
            [Self { pipeline: Some(only), .. }] => {
                let flattened = only.merged(body, &counts).run(traffic);
                if flattened.cycles <= stepwise.cycles && body.blocks > 1.0 { flattened } else { stepwise }
            }
            _ => stepwise,
        }
    }

    /// The reads of a block come before the loops inside it, and its writes after them.
    fn stepwise(body: &Body, counts: &[Count], inner: &[Self], traffic: &[&Traffic]) -> Self {
        let (reading, reading_bound) = busiest(traffic, counts, |count| Count { writes: 0, ..count });
        let (writing, writing_bound) = busiest(traffic, counts, |count| Count { reads: 0, ..count });
        let at_units = body.unit_uses.iter().copied().max().unwrap_or(0) as f64;
        let own = (reading + writing).max(at_units) + body.depth;

        let mut units: Vec<u64> = body.unit_uses.iter().map(|uses| u64::from(*uses > 0)).collect();
        let (mut longest, mut bound) = (own, if reading > writing { reading_bound } else { writing_bound });
        for run in inner {
            for (most, count) in units.iter_mut().zip(&run.units) {
                *most = (*most).max(*count);
            }
            if run.cycles > longest {
                (longest, bound) = (run.cycles, run.bound);
            }
        }
        let inside: f64 = inner.iter().map(|run| run.cycles).sum();
        Self { cycles: body.blocks * (own + inside), bound, units, pipeline: None }
    }
}

impl Pipeline {
    fn run(self, traffic: &[&Traffic]) -> Run {
        let (at_ports, ports_bound) = busiest(traffic, &self.counts, |count| count);
        let (setup, _) = busiest(traffic, &self.counts, |count| Count { reads: count.hoisted, ..Count::default() });
        let interval = at_ports.max(self.recurrence);
        Run {
            cycles: setup + self.iterations * interval + self.depth,
            bound: if self.recurrence > 1.0 && self.recurrence >= at_ports { Bound::Recurrence } else { ports_bound },
            units: self.unit_uses.iter().map(|uses| uses.div_ceil(interval as u64)).collect(),
            pipeline: Some(self),
        }
    }

    /// With the loop around it flattened into it, whose accesses and units then count in every iteration.
    fn merged(&self, outer: &Body, counts: &[Count]) -> Self {
        Self {
            iterations: self.iterations * outer.blocks,
            depth: self.depth + outer.depth,
            recurrence: self.recurrence.max(outer.recurrence),
            counts: self.counts.iter().zip(counts).map(|(own, outer)| own.merged(*outer)).collect(),
            unit_uses: self.unit_uses.iter().zip(&outer.unit_uses).map(|(own, outer)| own + outer).collect(),
        }
    }
}

/// The cycles of the array whose ports take longest over that `part` of its accesses.
fn busiest(traffic: &[&Traffic], counts: &[Count], part: impl Fn(Count) -> Count) -> (f64, Bound) {
    let arrays = traffic.iter().zip(counts).map(|(array, count)| (part(*count).cycles(array.ports), *array));
    let arrays = arrays.zip(counts).filter(|((cycles, _), count)| *cycles > 1 || !count.are_rare).map(|(it, _)| it);
    // A buffer could have more banks, so its ports are no limit while each is used once. Of arrays that are
    // equally busy, the largest is the one that no buffer would help.
    match arrays.max_by_key(|(cycles, array)| (*cycles, array.sharing.is_none(), array.bytes)) {
        Some((1, array)) if array.sharing.is_some() => (1.0, Bound::Lanes),
        Some((cycles @ 1.., array)) => (cycles as f64, Bound::Ports(array.array)),
        _ => (0.0, Bound::Lanes),
    }
}
