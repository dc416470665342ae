//! Finds the largest regular nests of a graph whose memory is bytes.

use std::collections::BTreeSet;

use cranelift_entity::PrimaryMap;

use super::affine::{Addresses, Offset, Offsets};
use super::{Access, Affine, Array, ArrayId, Count, Exit, Invariant, Loop, LoopId, Nest, Pitch, trips};
use crate::analysis::induction;
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::PointsTo;
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, ByteOperands};
use crate::ir::rebuild::Finals;
use crate::ir::{Aliasing, Graph, ObjectId, Op, Stated};
use crate::spec::directive::Request;
use crate::spec::directive::interface::InterfaceRequest;

/// These bound the search for a shape, and the pairs of accesses that are compared.
const MOST_LOOPS: usize = 16;
const MOST_NODES: usize = 1000;
const MOST_ACCESSES: usize = 128;
const MOST_TRIPS: u64 = 1 << 30;

/// Why a loop, with those inside it, is no regular nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Irregular {
    Directive,
    Stages,
    UnknownTrips,
    LastValue,
    Call,
    Copy,
    OrderedEffect,
    SeveralArrays,
    Overlap,
    Overrun,
    TooLarge,
}

pub(crate) struct Found {
    pub(crate) regular: Vec<Nest>,
    /// The outermost loops that are no regular nests.
    pub(crate) irregular: Vec<(Scope, Irregular)>,
}

fn written_objects(graph: &Graph, points_to: &PointsTo) -> BTreeSet<ObjectId> {
    let mut written = BTreeSet::new();
    for (node, op) in graph.operations() {
        if let (Op::Write(_) | Op::Copy { .. } | Op::Fill { .. }, [_guard, destination, ..]) =
            (op, &graph[node].inputs[..])
        {
            written.extend(points_to.get(*destination).objects());
        }
    }
    written
}

pub(crate) struct Finder<'a> {
    pub(super) graph: &'a Graph,
    ranges: &'a Ranges,
    pub(super) points_to: PointsTo,
    written: BTreeSet<ObjectId>,
    on_bus: BTreeSet<ObjectId>,
    footprints: Footprints<'a>,
    pub(super) finals: Finals,
}

impl<'a> Finder<'a> {
    /// The objects `on_bus` are reached through memory ports.
    pub(crate) fn new(graph: &'a Graph, ranges: &'a Ranges, on_bus: BTreeSet<ObjectId>) -> Self {
        let points_to = PointsTo::of(graph);
        let written = written_objects(graph, &points_to);
        let (footprints, finals) = (Footprints::new(graph, ranges), Finals::of(graph));
        Self { graph, ranges, points_to, written, on_bus, footprints, finals }
    }

    /// The largest regular nests.
    pub(crate) fn largest(&mut self) -> Found {
        let graph = self.graph;
        let mut found = Found { regular: Vec::new(), irregular: Vec::new() };
        let mut taken = BTreeSet::new();
        for region in graph.usual_regions().filter(|region| graph.is_loop(*region)) {
            if taken.contains(&region) {
                continue;
            }
            match self.nest(region) {
                Ok(nest) => {
                    taken.extend(nest.loops.values().map(|inner| inner.region));
                    found.regular.push(nest);
                }
                Err(cause) if graph.loop_depth(region) == 1 && !graph.regions[region].facts.is_block => {
                    found.irregular.push((region, cause))
                }
                Err(_) => {}
            }
        }
        found
    }

    /// The nest of the loop `outermost`.
    pub(crate) fn nest(&mut self, outermost: Scope) -> Result<Nest, Irregular> {
        let graph = self.graph;
        self.check_surroundings(outermost)?;
        let (loops, arrays) = (PrimaryMap::new(), PrimaryMap::new());
        let mut nest = Nest { loops, accesses: Vec::new(), arrays, assumed: BTreeSet::new(), tile: None };
        self.add_loop(&mut nest, outermost, None)?;
        let nodes: usize = nest.loops.values().map(|inner| graph.regions[inner.region].nodes.len()).sum();
        if nodes > MOST_NODES {
            return Err(Irregular::TooLarge);
        }

        trips::settle(&mut nest, &mut Addresses { graph, footprints: &mut self.footprints }, self.ranges)?;
        if !nest
            .loops
            .values()
            .all(|body| body.count == Count::Constant || body.gives_only_what_it_carries(graph, &self.finals))
        {
            return Err(Irregular::LastValue);
        }
        for position in 0..nest.accesses.len() {
            let Access { node, owner, .. } = nest.accesses[position];
            let may_be_skipped = nest.around(owner).any(|id| nest.loops[id].count == Count::Varying);
            nest.accesses[position].is_conditional =
                may_be_skipped || !nest.is_sure(graph, operands::guard(graph, node));
        }
        for array in nest.arrays.keys() {
            self.index(&mut nest, array)?;
            nest.find_grid(graph, array);
        }
        Ok(nest)
    }

    fn check_surroundings(&self, outermost: Scope) -> Result<(), Irregular> {
        let tables = &self.graph.tables;
        if tables.is_dataflow || tables.processes.is_some() || tables.channels.values().any(|channel| channel.is_own())
        {
            return Err(Irregular::Stages);
        }
        if tables.has_fence {
            return Err(Irregular::OrderedEffect);
        }
        let mut region = outermost;
        while region != Scope::TOP {
            region = self.graph.regions[region].parent;
            let facts = &self.graph.regions[region].facts;
            let mut requests = facts.directives.iter().map(|stated| &stated.directive.request);
            let is_about_others = |request: &Request| {
                matches!(request, Request::Interface { .. } | Request::LoopTripcount { .. } | Request::Schedule(_))
            };
            if facts.unroll_factor.is_some_and(|factor| factor > 1) || !requests.all(is_about_others) {
                return Err(Irregular::Directive);
            }
        }
        Ok(())
    }

    fn add_loop(&mut self, nest: &mut Nest, region: Scope, parent: Option<LoopId>) -> Result<LoopId, Irregular> {
        let graph = self.graph;
        let facts = self.ranges.facts(graph, region);
        let is_hint = |stated: &Stated| matches!(stated.directive.request, Request::LoopTripcount { .. });
        if !facts.directives.iter().all(is_hint) || facts.unroll_factor.is_some() {
            return Err(Irregular::Directive);
        }
        let constant =
            facts.exact_trip_count().or_else(|| trips::by_distance(&mut self.footprints, graph, self.ranges, region));
        let (trips, exit) = match constant {
            Some(trips) => (trips, None),
            // Its trips are settled once the whole nest is known.
            None => (1, Some(Exit::of(graph, self.ranges, region).ok_or(Irregular::UnknownTrips)?)),
        };
        if nest.loops.len() == MOST_LOOPS || !(1..=MOST_TRIPS).contains(&trips) {
            return Err(Irregular::TooLarge);
        }

        let counters = induction::counters(graph, region).chain(induction::followers(graph, region)).collect();
        let start = nest.accesses.len();
        let id = nest.loops.push(Loop {
            region,
            parent,
            children: Vec::new(),
            trips,
            count: Count::Constant,
            begin: Affine::default(),
            exit,
            counters,
            accesses: start..start,
        });
        for &node in &graph.regions[region].nodes {
            match graph.other(node) {
                Some(&Op::Loop(inner)) => {
                    let child = self.add_loop(nest, inner, Some(id))?;
                    nest.loops[id].children.push(child);
                }
                Some(Op::Read(access) | Op::Write(access)) if !access.volatile => self.add_access(nest, node, id)?,
                Some(Op::Call(_) | Op::Module { .. }) => return Err(Irregular::Call),
                Some(Op::Copy { .. } | Op::Fill { .. }) => return Err(Irregular::Copy),
                Some(Op::Fence) => return Err(Irregular::Overlap),
                Some(op) if op.is_effect() => return Err(Irregular::OrderedEffect),
                _ => {}
            }
        }
        nest.loops[id].accesses.end = nest.accesses.len();
        Ok(id)
    }

    fn add_access(&self, nest: &mut Nest, node: Value, owner: LoopId) -> Result<(), Irregular> {
        let graph = self.graph;
        let object = self.points_to.accessed_by(graph, node).only().ok_or(Irregular::SeveralArrays)?;
        if matches!(graph.tables.objects[object].aliasing(), Aliasing::Possible | Aliasing::Declared) {
            return Err(Irregular::Overlap);
        }
        if InterfaceRequest::of(&graph.tables.objects[object].directives).other.is_some_and(|it| it.is_handshake()) {
            return Err(Irregular::OrderedEffect);
        }
        if nest.accesses.len() == MOST_ACCESSES {
            return Err(Irregular::TooLarge);
        }

        let known = nest.arrays.keys().find(|id| nest.arrays[*id].object == object);
        let array = known.unwrap_or_else(|| {
            let is_own = graph.tables.objects[object].passing().is_none();
            let is_constant = is_own && !self.written.contains(&object);
            nest.arrays.push(Array {
                object,
                element_bytes: operands::size(graph, node),
                start: Vec::new(),
                pitch: None,
                tile_step: 0,
                is_on_bus: self.on_bus.contains(&object),
                readable: None,
                is_written: false,
                is_constant,
                grid: None,
            })
        });
        let is_write = ByteOperands::new(&graph[node].inputs).data.is_some();
        nest.arrays[array].is_written |= is_write;
        nest.accesses.push(Access { node, owner, array, is_write, is_conditional: false, element: None });
        Ok(())
    }

    /// Gives the accesses of `array` their indices, if all have one from the same start.
    fn index(&mut self, nest: &mut Nest, array: ArrayId) -> Result<(), Irregular> {
        let Some(Indices { start, pitch, elements }) = self.indices(nest, array) else { return Ok(()) };
        (nest.arrays[array].start, nest.arrays[array].pitch) = (start, pitch);
        let Array { object, element_bytes, .. } = nest.arrays[array];
        let size = self.graph.tables.objects[object].size.filter(|_| nest.arrays[array].has_fixed_start());
        let declared = size.map(|size| Interval::new(0, i128::from(size / u64::from(element_bytes)) - 1));
        for (access, element) in nest.accesses.iter_mut().filter(|access| access.array == array).zip(elements) {
            let is_sure = !access.is_conditional && element.terms.keys().all(|id| nest.loops[*id].exit.is_none());
            if is_sure && declared.is_some_and(|all| !element.interval(&nest.loops).within(all)) {
                return Err(Irregular::Overrun);
            }
            access.element = Some(element);
        }
        Ok(())
    }

    fn indices(&mut self, nest: &Nest, array: ArrayId) -> Option<Indices> {
        let graph = self.graph;
        let bytes = nest.arrays[array].element_bytes;
        let is_whole_element = |access: &Access| match graph.other(access.node) {
            Some(Op::Read(promised) | Op::Write(promised)) => {
                !promised.pointer && operands::size(graph, access.node) == bytes && promised.align >= bytes
            }
            _ => false,
        };
        if !bytes.is_power_of_two() || !nest.accesses_of(array).all(is_whole_element) {
            return None;
        }

        let Offsets { all, pitch } = Addresses { graph, footprints: &mut self.footprints }.offsets(nest, array);
        let offsets: Vec<Offset> = all.into_iter().collect::<Option<_>>()?;
        let start = offsets[0].invariants.clone();
        let from_start = |offset: &Offset| offset.varying.divided(bytes.into()).filter(|_| offset.invariants == start);
        let elements: Vec<Affine> = offsets.iter().map(from_start).collect::<Option<_>>()?;
        let pitch = match pitch {
            Some(value) => Some(Pitch::of(nest, value, &elements)?),
            None => None,
        };
        Some(Indices { start, pitch, elements })
    }
}

struct Indices {
    start: Vec<Invariant>,
    pitch: Option<Pitch>,
    /// For each access.
    elements: Vec<Affine>,
}
