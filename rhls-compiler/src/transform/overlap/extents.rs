//! Builds the test, at the start of a call, of whether the bytes that rival ports will touch are apart.

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::bounds::{Addresses, Bounder};
use super::fences::Request;
use super::rivals::{Pair, Rivals};
use super::terms::{Bounds, Term};
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Scope, Value};
use crate::ir::{Graph, MemoryId, Op, Origin, Rebuilder};

pub(super) struct Test {
    /// High if the fast build may run. None if nothing is known of any two rivals.
    pub(super) is_apart: Option<Value>,
    /// The rivals of which some access may lie outside what was tested.
    pub(super) untested: BTreeSet<Pair>,
}

/// All that one port reads, or writes, at offsets from one pointer.
struct Extent {
    /// From the first byte to the one after the last.
    bytes: Bounds,
    premises: IndexSet<Value>,
}

/// The test for the old graph of `rebuilder`, whose memory is bytes with no copies, as the first thing in the new one.
pub(super) fn test(rebuilder: &mut Rebuilder, rivals: &Rivals) -> Test {
    let old = rebuilder.old;
    let (points_to, ranges) = (PointsTo::of(old), Ranges::of(old));
    let known_at_start = values_known_at_start(old, &points_to, rivals);
    let mut bounder = Bounder::new(rebuilder, &ranges, &known_at_start);
    let mut extents = IndexMap::<(Request, Value), Extent>::new();
    let mut unknown = BTreeSet::<Request>::new();
    for (node, _) in old.operations() {
        let Some(request) = Request::of(old, &points_to, rivals, node) else { continue };
        let Touched { addresses, is_complete } = touched(&mut bounder, &points_to, node);
        if !is_complete {
            unknown.insert(request);
        }
        let premises = std::mem::take(&mut bounder.premises);
        for Addresses { root, offsets } in addresses {
            // A choice may also lead to memory that has no port.
            if rivals.port_of(points_to.get(root)).is_some() {
                let extent =
                    extents.entry((request, root)).or_insert(Extent { bytes: offsets, premises: IndexSet::new() });
                extent.bytes = extent.bytes.hull(&mut bounder.rebuilder.new, offsets);
                extent.premises.extend(&premises);
            }
        }
    }

    let mut conditions = IndexSet::new();
    for (at, ((request, root), extent)) in extents.iter().enumerate() {
        for ((other_request, other_root), other) in extents.iter().take(at) {
            if request.conflicts_with(*other_request, rivals) {
                let (own, others) = (placed(&mut bounder, *root, extent), placed(&mut bounder, *other_root, other));
                let graph = &mut bounder.rebuilder.new;
                let (is_before, is_after) =
                    (own.high.is_at_most(graph, others.low), others.high.is_at_most(graph, own.low));
                conditions.insert(graph.or(is_before, is_after));
                conditions.extend(extent.premises.iter().chain(&other.premises));
            }
        }
    }
    let conditions: Vec<Value> = conditions.into_iter().collect();
    let all: Vec<Request> = extents.keys().map(|(request, _)| *request).chain(unknown.iter().copied()).collect();
    let mut untested = BTreeSet::new();
    for request in unknown {
        let conflicting = all.iter().filter(|other| request.conflicts_with(**other, rivals));
        untested.extend(conflicting.map(|other| pair(request.port, other.port)));
    }
    Test { is_apart: (!conditions.is_empty()).then(|| rebuilder.new.all(&conditions)), untested }
}

fn pair(first: MemoryId, second: MemoryId) -> Pair {
    [first.min(second), first.max(second)]
}

/// The addresses of the first byte of `extent`, and of the one after its last.
fn placed(bounder: &mut Bounder, root: Value, extent: &Extent) -> Bounds {
    let pointer = bounder.hoist(root);
    let graph = &mut bounder.rebuilder.new;
    let start = Term::reading(graph, pointer, false).expect("an address fits");
    extent.bytes.plus(graph, Bounds::exactly(start)).expect("an offset leaves room for its address")
}

struct Touched {
    /// Their offsets run from the first byte to the one after the last.
    addresses: Vec<Addresses>,
    /// Whether the access is sure to stay in them.
    is_complete: bool,
}

fn touched(bounder: &mut Bounder, points_to: &PointsTo, access: Value) -> Touched {
    /// Offsets that may need more bits than this are as good as unknown.
    const WIDEST_OFFSET: u32 = 96;
    let old = bounder.rebuilder.old;
    let address = old[access].inputs[1];
    let size = old.width(old[access].inputs.get(2).copied().unwrap_or(access)) / 8;
    let declared = points_to.get(address).only().and_then(|object| Some((object, old.tables.objects[object].size?)));
    let mut found = bounder.accessed(access);
    found.take_if(|all| !all.iter().all(|it| it.offsets.range().within(Interval::full(true, WIDEST_OFFSET))));
    // Bounds ignore conditions, so they may pass the end of an array that the access never leaves.
    let overshoots = |it: &Addresses| {
        let (low, high) = (it.offsets.low.range.high, it.offsets.high.range.low + i128::from(size));
        declared.is_some_and(|(_, bytes)| low < 0 || high > bytes.into())
    };
    if let Some(mut addresses) = found.filter(|all| !all.iter().any(overshoots)) {
        for Addresses { offsets, .. } in &mut addresses {
            offsets.high = offsets.high.plus_constant(&mut bounder.rebuilder.new, size.into()).expect("there is room");
        }
        return Touched { addresses, is_complete: true };
    }
    bounder.premises.clear();
    // C does not hold a caller to a declared extent, but a call that keeps to it can be told to be safe or not.
    let base = |object| old.operations().find(|(_, op)| **op == Op::Base(object)).map(|(node, _)| node);
    let whole = declared.and_then(|(object, bytes)| {
        let offsets = Bounds::of_interval(&mut bounder.rebuilder.new, Interval::new(0, bytes.into()));
        Some(Addresses { root: base(object)?, offsets })
    });
    Touched { addresses: Vec::from_iter(whole), is_complete: false }
}

/// The values that are the same, and as harmless to compute, if that is done before anything else.
///
/// A read of a rival's memory may follow a write to it. That is then an overlap, which the test or the watch finds.
fn values_known_at_start(graph: &Graph, points_to: &PointsTo, rivals: &Rivals) -> HashSet<Value> {
    let (mut known_at_start, mut written) = (HashSet::new(), Written::default());
    for &node in &graph.regions[Scope::TOP].nodes {
        let is_movable = match &graph[node].kind {
            Kind::Pure(_) | Kind::Other(Op::Base(_) | Op::Offset | Op::Operator(_)) => true,
            Kind::Other(Op::Read(access)) => {
                let targets = points_to.get(graph[node].inputs[1]);
                let is_local = |object| matches!(graph.tables.objects[object].origin, Origin::Local);
                !access.volatile
                    && !written.is_fenced
                    && !targets.objects().any(is_local)
                    && !targets.places().any(|place| written.places.contains(&place))
                    && rivals.port_of(targets).is_none_or(|port| !written.ports.contains(&port))
            }
            Kind::Other(_) => false,
        };
        if is_movable && graph[node].inputs.iter().all(|input| known_at_start.contains(input)) {
            known_at_start.insert(node);
        }
        written.add(graph, points_to, rivals, node);
    }
    known_at_start
}

/// What some code may have changed.
#[derive(Default)]
struct Written {
    places: BTreeSet<Target>,
    ports: BTreeSet<MemoryId>,
    /// Whether others may have changed anything.
    is_fenced: bool,
    regions: HashSet<Scope>,
}

impl Written {
    fn add(&mut self, graph: &Graph, points_to: &PointsTo, rivals: &Rivals, node: Value) {
        match graph.other(node) {
            Some(Op::Write(_)) => {
                let targets = points_to.get(graph[node].inputs[1]);
                self.places.extend(targets.places());
                self.ports.extend(rivals.port_of(targets));
            }
            Some(Op::Fence | Op::Abort) => self.is_fenced = true,
            Some(&(Op::Loop(body) | Op::Call(body))) if self.regions.insert(body) => {
                for &inner in &graph.regions[body].nodes {
                    self.add(graph, points_to, rivals, inner);
                }
            }
            _ => {}
        }
    }
}
