//! Finds the loops that walk through memory in order, and whose iterations are known when they start.

use std::collections::{BTreeMap, BTreeSet};

use super::carried::{self, Carried};
use super::count::Count;
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::logic::{Kind, Scope, Value};
use crate::ir::form::Form;
use crate::ir::rebuild::Finals;
use crate::ir::{Aliasing, Facts, Graph, ObjectId, Op, operands};
use crate::transform::memory::accesses::packing;
use crate::transform::memory::words::{self, WordSizes, granule};

/// No bus has a wider beat, in bytes.
const LONGEST_STRIDE: i128 = 128;

/// An innermost loop whose iterations can be done in groups.
pub(crate) struct Walk {
    pub(crate) region: Scope,
    pub(crate) facts: Facts,
    pub(crate) runs: Vec<Run>,
    /// The reads and writes that are in no run. Each lane makes its own.
    pub(crate) lone_accesses: Vec<Lone>,
    /// Whether it pushes or pops. Each lane does so by itself, too.
    pub(crate) uses_channels: bool,
    pub(super) count: Count,
    pub(super) variables: Vec<Carried>,
}

/// Reads, or writes, of one element of an array, where each iteration has the next element.
pub(crate) struct Run {
    pub(crate) object: ObjectId,
    pub(crate) writes: bool,
    /// The bytes of an element, which is a power of two.
    pub(crate) stride: u32,
    /// The bytes that every address and size in it is a multiple of.
    pub(super) unit: u32,
    /// Whether every iteration makes all of its accesses.
    pub(super) is_certain: bool,
    /// The first is at the start of the element.
    pub(super) members: Vec<Member>,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) node: Value,
    /// Its bytes within the element.
    pub(super) offset: u32,
    pub(super) size: u32,
}

pub(crate) struct Lone {
    pub(crate) object: ObjectId,
    pub(crate) writes: bool,
    /// Whether its address differs from one iteration to another.
    pub(crate) varies: bool,
}

impl Walk {
    pub(crate) fn has_recurrence(&self) -> bool {
        self.variables.contains(&Carried::Recurrence)
    }
}

impl Run {
    /// How many requests an element takes at most, without blocks.
    pub(crate) fn requests(&self) -> u32 {
        self.members.iter().map(|member| member.size / self.unit).sum()
    }
}

/// A read or a write of the loop.
struct Step {
    node: Value,
    writes: bool,
    size: i128,
    address: Form,
}

impl Step {
    /// How many bytes further on `other` is, if that is always the same.
    fn distance_to(&self, other: &Self) -> Option<i128> {
        let difference = other.address.plus(-1, &self.address);
        difference.terms.is_empty().then_some(difference.constant)
    }
}

/// `graph` has bytes for its memory, and no copies. Only the objects that `may_widen` allows have runs.
pub(crate) fn find(graph: &Graph, may_widen: &dyn Fn(ObjectId) -> bool) -> Vec<Walk> {
    let (ranges, points_to) = (Ranges::of(graph), PointsTo::of(graph));
    let mut finder = Finder {
        graph,
        may_widen,
        ranges: &ranges,
        points_to: &points_to,
        word_sizes: words::choose(graph, &points_to),
        footprints: Footprints::new(graph, &ranges),
        finals: Finals::of(graph),
    };
    graph.usual_regions().filter(|region| graph.is_innermost(*region)).filter_map(|body| finder.walk(body)).collect()
}

struct Finder<'a> {
    graph: &'a Graph,
    may_widen: &'a dyn Fn(ObjectId) -> bool,
    ranges: &'a Ranges,
    points_to: &'a PointsTo,
    word_sizes: WordSizes,
    footprints: Footprints<'a>,
    finals: Finals,
}

impl Finder<'_> {
    fn walk(&mut self, region: Scope) -> Option<Walk> {
        let graph = self.graph;
        let count = Count::of(graph, region)?;
        let by_object = self.steps(region)?;
        let may_overlap = |object: &&ObjectId| {
            matches!(graph.tables.objects[**object].aliasing(), Aliasing::Possible | Aliasing::Declared)
        };
        let overlapping: Vec<&ObjectId> = by_object.keys().filter(may_overlap).collect();
        if overlapping.len() > 1 && overlapping.iter().any(|object| by_object[*object].iter().any(|it| it.writes)) {
            return None;
        }

        let mut runs = Vec::new();
        let mut lone_accesses = Vec::new();
        for (object, steps) in by_object {
            match self.runs(object, &steps) {
                Some(found) => runs.extend(found),
                None => lone_accesses.extend(steps.iter().map(|step| {
                    let varies = graph[operands::address(graph, step.node)].scope == region;
                    Lone { object, writes: step.writes, varies }
                })),
            }
        }
        let leaving = self.finals.inside(graph, operands::loop_node(graph, region));
        let variables = carried::sort(graph, region, &leaving);
        let facts = self.ranges.facts(graph, region);
        let uses_channel = |node: &Value| graph.other(*node).is_some_and(|op| op.channel().is_some());
        let uses_channels = graph.regions[region].nodes.iter().any(uses_channel);
        (!runs.is_empty()).then_some(Walk { region, facts, runs, lone_accesses, uses_channels, count, variables })
    }

    /// The accesses of each object. None if the loop has another effect, or one whose object is not known.
    fn steps(&mut self, region: Scope) -> Option<BTreeMap<ObjectId, Vec<Step>>> {
        let graph = self.graph;
        let mut by_object = BTreeMap::<ObjectId, Vec<Step>>::new();
        for &node in &graph.regions[region].nodes {
            match graph.other(node) {
                Some(op @ (Op::Read(access) | Op::Write(access))) if !access.volatile => {
                    let object = self.points_to.accessed_by(graph, node).only()?;
                    let address = self.footprints.form_of(operands::address(graph, node));
                    let size = operands::size(graph, node).into();
                    let writes = matches!(op, Op::Write(_));
                    by_object.entry(object).or_default().push(Step { node, writes, size, address });
                }
                // Only a fence keeps the order between those and memory.
                Some(Op::Push(_) | Op::Pop(_)) => {}
                Some(op) if op.is_effect() => return None,
                _ => {}
            }
        }
        Some(by_object)
    }

    /// All `steps` of `object` as runs, or none of them: runs change the order of the accesses.
    fn runs(&self, object: ObjectId, steps: &[Step]) -> Option<Vec<Run>> {
        if !(self.may_widen)(object) {
            return None;
        }
        let mut in_order: Vec<&Step> = steps.iter().collect();
        in_order.sort_by_key(|step| step.address.constant);
        let mut runs: Vec<(&Step, Run)> = Vec::new();
        for step in in_order {
            let stride = self.stride(step)?;
            let (unit, size) = (self.unit(object, step)?, step.size as u32);
            let is_certain = self.graph.is_ones(operands::guard(self.graph, step.node));
            let offset_in = |first: &Step| first.distance_to(step).filter(|it| it + step.size <= stride.into());
            let mut others = runs.iter_mut().filter(|(first, _)| first.writes == step.writes);
            match others.find_map(|(first, run)| Some((offset_in(first)? as u32, run))) {
                Some((offset, run)) => {
                    run.unit = granule(offset.into(), unit.min(run.unit));
                    run.is_certain &= is_certain;
                    run.members.push(Member { node: step.node, offset, size });
                }
                None => {
                    let members = vec![Member { node: step.node, offset: 0, size }];
                    runs.push((step, Run { object, writes: step.writes, stride, unit, is_certain, members }));
                }
            }
        }

        let mut written = runs.iter().map(|(_, run)| run).filter(|run| run.writes);
        let is_in_order = match (written.next(), written.next()) {
            (None, _) => true,
            (Some(run), None) => reads_no_written_byte(steps, run.stride.into()),
            (Some(_), Some(_)) => false,
        };
        is_in_order.then(|| runs.into_iter().map(|(_, run)| run).collect())
    }

    /// How far `step` moves in an iteration, if it can be in a run.
    fn stride(&self, step: &Step) -> Option<u32> {
        let graph = self.graph;
        let region = graph[step.node].scope;
        let stride = step.address.stride(graph.loop_depth(region))?;
        // A read under a condition may be of bytes that are not there, so it cannot be made ahead of time.
        let is_certain = step.writes || graph.is_ones(operands::guard(graph, step.node));
        let is_exact = step.address.bits >= graph.tables.pointer_width;
        let is_computed = computed_from_variables(graph, region, operands::address(graph, step.node)).is_some();
        let is_dense = (step.size..=LONGEST_STRIDE).contains(&stride) && stride.count_ones() == 1;
        (is_certain && is_exact && is_computed && is_dense).then_some(stride as u32)
    }

    /// The parts in which `step` is made as it is, so that the same addresses count as misaligned. None for a pointer.
    fn unit(&self, object: ObjectId, step: &Step) -> Option<u32> {
        let (Op::Read(access) | Op::Write(access)) = self.graph.other(step.node)? else { return None };
        let size = step.size as u64;
        let packed = packing(&self.graph.tables.objects[object], size).unwrap_or(access.align);
        let align = access.align.min(packed).min(self.word_sizes.get(Target::Object(object)));
        (!access.pointer).then(|| granule(size, align))
    }
}

/// Whether no read gets a byte that its own or an earlier iteration has written. The reads can then all come first.
///
/// In `a[i] = a[i] + a[i + 1]` none does. In `a[i + 1] = a[i]` the next iteration does.
fn reads_no_written_byte(steps: &[Step], stride: i128) -> bool {
    let is_ahead = |read: &Step, write: &Step| {
        // If the read comes first in the body, the last write before it is that of the iteration before.
        let end_of_written = if read.node < write.node { write.size - stride } else { write.size };
        write.distance_to(read).is_some_and(|distance| distance >= end_of_written)
    };
    let (writes, reads): (Vec<&Step>, Vec<&Step>) = steps.iter().partition(|step| step.writes);
    reads.iter().all(|read| writes.iter().all(|write| is_ahead(read, write)))
}

/// The nodes of `region` that `value` follows from, if those are only logic and variables.
pub(super) fn computed_from_variables(graph: &Graph, region: Scope, value: Value) -> Option<BTreeSet<Value>> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if graph[value].scope != region || !seen.insert(value) {
            continue;
        }
        if !matches!(graph[value].kind, Kind::Pure(_) | Kind::Other(Op::Offset | Op::Variable)) {
            return None;
        }
        pending.extend(graph[value].inputs.iter().copied());
    }
    Some(seen)
}
