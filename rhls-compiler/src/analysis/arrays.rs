//! Proves how stages pass an array on: in order, so that it can be a queue, or anew in each iteration of a loop.
//!
//! Both proofs rehearse one iteration of a loop with its variables unknown, so they hold for each, however many there are.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;

use super::points_to::PointsTo;
use super::rehearsal::{self, Known, Observer, Script};
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, LARGEST_MEMORY, ObjectId, Op, operands};

/// The iterations of one loop that a proof follows: enough for a frame of 4K video.
const MOST_ITERATIONS: u64 = 1 << 24;

/// A read or a write of bytes. A copy is one of each.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub(crate) node: Value,
    pub(crate) is_write: bool,
    /// Whether it can be of no other object.
    pub(crate) is_exclusive: bool,
    pub(crate) address: Value,
    /// That of a copy or a fill.
    pub(crate) length: Option<Value>,
}

/// What may touch each of the kernel's own objects, in program order.
pub(crate) fn touches(graph: &Graph) -> SecondaryMap<ObjectId, Vec<Touch>> {
    let points_to = PointsTo::of(graph);
    let mut all = SecondaryMap::<ObjectId, Vec<Touch>>::new();
    for (node, op) in graph.operations() {
        let mut add = |address: Value, is_write: bool, length: Option<Value>| {
            let targets = points_to.get(address);
            let is_exclusive = targets.places().count() == 1;
            for object in targets.objects().filter(|object| graph.tables.objects[*object].owner().is_none()) {
                all[object].push(Touch { node, is_write, is_exclusive, address, length });
            }
        };
        match (op, &graph[node].inputs[..]) {
            (Op::Read(_), &[_guard, address]) => add(address, false, None),
            (Op::Write(_), &[_guard, address, _data]) => add(address, true, None),
            (Op::Fill { .. }, &[_guard, address, _byte, length]) => add(address, true, Some(length)),
            (Op::Copy { .. }, &[_guard, destination, source, length]) => {
                add(source, false, Some(length));
                add(destination, true, Some(length));
            }
            _ => {}
        }
    }
    for touches in all.values_mut() {
        touches.sort_by_key(|touch| touch.node);
    }
    all
}

pub(crate) fn is_inside(graph: &Graph, node: Value, region: Scope) -> bool {
    graph.outwards_from(graph[node].scope).any(|around| around == region)
}

/// The regions that have all of `nodes`, the innermost first.
fn around_all(graph: &Graph, nodes: &[Value]) -> Vec<Scope> {
    let candidates = nodes.first().into_iter().flat_map(|first| graph.outwards_from(graph[*first].scope));
    candidates.filter(|region| nodes.iter().all(|node| is_inside(graph, *node, *region))).collect()
}

fn rehearse(graph: &Graph, touches: &[Touch], focus: Scope, iterations: u64, observer: &mut impl Observer) {
    let effects: Vec<Value> = touches.iter().map(|touch| touch.node).collect();
    let values: Vec<Value> = touches.iter().flat_map(|touch| touch.length.into_iter().chain([touch.address])).collect();
    rehearsal::run(graph, &Script { effects: &effects, values: &values, focus, iterations }, observer);
}

fn size_of(graph: &Graph, object: ObjectId) -> Option<usize> {
    graph.tables.objects[object].size.filter(|size| *size <= 4 * LARGEST_MEMORY).map(|size| size as usize)
}

/// Why an array cannot be a queue.
#[derive(Clone, Copy)]
pub(crate) enum Disorder {
    /// It is copied or filled as a whole, or with sizes that differ, or through a pointer that may lead elsewhere.
    NotByElement,
    /// Whether the access happens, or its index, is not known at compile time.
    Unknown,
    /// The read is not of the oldest element that is yet to be read.
    OutOfTurn,
    /// The write replaces an element that has not been read.
    Overwritten,
    /// What the write stores is never read.
    Unread,
}

/// A [`Disorder`], and the access that shows it.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle {
    pub(crate) disorder: Disorder,
    pub(crate) access: Value,
}

/// Whether each element that is written to `object` is then read once, in the same order. `touches` are all its own.
///
/// A queue then gives each read what the array would, whatever the array has held before.
pub(crate) fn check_order(graph: &Graph, object: ObjectId, touches: &[Touch]) -> Result<(), Obstacle> {
    let is_odd = |touch: &&Touch| {
        let is_plain = touch.is_exclusive && touch.length.is_none();
        !is_plain || operands::size(graph, touch.node) != operands::size(graph, touches[0].node)
    };
    if let Some(odd) = touches.iter().find(is_odd) {
        return Err(Obstacle { disorder: Disorder::NotByElement, access: odd.node });
    }
    let mut obstacle = Obstacle { disorder: Disorder::Unknown, access: touches[0].node };
    let size = size_of(graph, object).ok_or(obstacle)?;
    let nodes: Vec<Value> = touches.iter().map(|touch| touch.node).collect();
    for focus in around_all(graph, &nodes) {
        let mut queue = Queue { graph, object, unread: VecDeque::new(), is_unread: vec![false; size], obstacle: None };
        rehearse(graph, touches, focus, MOST_ITERATIONS, &mut queue);
        let left_over = queue.unread.front().map(|&(_, access)| Obstacle { disorder: Disorder::Unread, access });
        match queue.obstacle.or(left_over) {
            Some(found) => obstacle = found,
            None => return Ok(()),
        }
    }
    Err(obstacle)
}

struct Queue<'a> {
    graph: &'a Graph,
    object: ObjectId,
    /// The offset of each element, with its write.
    unread: VecDeque<(usize, Value)>,
    /// For each byte.
    is_unread: Vec<bool>,
    obstacle: Option<Obstacle>,
}

impl Queue<'_> {
    fn follow(&mut self, known: &Known, access: Value, is_certain: bool) -> Result<(), Disorder> {
        let offset = known.offset_in(self.object, operands::address(self.graph, access)).filter(|_| is_certain);
        let offset = offset.ok_or(Disorder::Unknown)? as usize;
        let size = operands::size(self.graph, access) as usize;
        let bytes = self.is_unread.get_mut(offset..).and_then(|rest| rest.get_mut(..size)).ok_or(Disorder::Unknown)?;
        let is_write = matches!(self.graph.other(access), Some(Op::Write(_)));
        if is_write {
            if bytes.contains(&true) {
                return Err(Disorder::Overwritten);
            }
            self.unread.push_back((offset, access));
        } else if self.unread.pop_front().is_none_or(|(oldest, _)| oldest != offset) {
            return Err(Disorder::OutOfTurn);
        }
        bytes.fill(is_write);
        Ok(())
    }
}

impl Observer for Queue<'_> {
    fn effect(&mut self, known: &mut Known, access: Value, is_certain: bool) -> Option<u128> {
        self.obstacle = self.follow(known, access, is_certain).err().map(|disorder| Obstacle { disorder, access });
        None
    }

    fn has_seen_enough(&self) -> bool {
        self.obstacle.is_some()
    }
}

/// The innermost loop with inner ones in which all reads of `object` are of what the same iteration has written.
pub(crate) fn renewing_loop(graph: &Graph, object: ObjectId, touches: &[Touch]) -> Option<Scope> {
    let size = size_of(graph, object).filter(|_| touches.iter().all(|touch| touch.is_exclusive))?;
    let reads: Vec<Value> = touches.iter().filter(|touch| !touch.is_write).map(|touch| touch.node).collect();
    let has_stages = |region: &Scope| graph.repeats(*region) && graph.entered_from(*region).count() > 1;
    around_all(graph, &reads).into_iter().filter(has_stages).find(|&focus| {
        let touches: Vec<Touch> = touches.iter().copied().filter(|it| is_inside(graph, it.node, focus)).collect();
        !Cover::of(graph, object, size, &touches, focus, MOST_ITERATIONS).reads_old
    })
}

/// The fills that `touches` start with, if each byte is written again before it is read.
pub(crate) fn needless_fills(graph: &Graph, object: ObjectId, touches: &[Touch]) -> Vec<Value> {
    let (Some(size), Some(first)) = (size_of(graph, object), touches.first()) else { return Vec::new() };
    let focus = graph[first.node].scope;
    let is_fill = |touch: &&Touch| {
        graph[touch.node].scope == focus && matches!(graph.other(touch.node), Some(Op::Fill { volatile: false, .. }))
    };
    let (fills, others) = touches.split_at(touches.iter().take_while(is_fill).count());
    let are_needless = !fills.is_empty()
        && touches.iter().all(|touch| touch.is_exclusive && is_inside(graph, touch.node, focus))
        // A loop that covers the array has no more iterations than that has bytes.
        && !Cover::of(graph, object, size, others, focus, size as u64).reads_old;
    fills.iter().filter(|_| are_needless).map(|fill| fill.node).collect()
}

/// Follows which bytes an iteration is sure to have written.
struct Cover<'a> {
    graph: &'a Graph,
    object: ObjectId,
    touches: &'a [Touch],
    is_written: Vec<bool>,
    unwritten: usize,
    /// Whether some read may be of another byte.
    reads_old: bool,
}

impl<'a> Cover<'a> {
    fn of(
        graph: &'a Graph,
        object: ObjectId,
        size: usize,
        touches: &'a [Touch],
        focus: Scope,
        iterations: u64,
    ) -> Self {
        let mut cover =
            Self { graph, object, touches, is_written: vec![false; size], unwritten: size, reads_old: false };
        rehearse(graph, touches, focus, iterations, &mut cover);
        cover
    }

    fn bytes(&mut self, known: &Known, touch: Touch) -> Option<&mut [bool]> {
        let offset = known.offset_in(self.object, touch.address)? as usize;
        let length = match touch.length {
            Some(length) => known.get(length)?.try_into().ok()?,
            None => operands::size(self.graph, touch.node) as usize,
        };
        self.is_written.get_mut(offset..)?.get_mut(..length)
    }
}

impl Observer for Cover<'_> {
    fn effect(&mut self, known: &mut Known, effect: Value, is_certain: bool) -> Option<u128> {
        let first = self.touches.partition_point(|touch| touch.node < effect);
        for &touch in self.touches[first..].iter().take_while(|touch| touch.node == effect) {
            if !touch.is_write {
                self.reads_old |= self.bytes(known, touch).is_none_or(|bytes| bytes.contains(&false));
            } else if let Some(bytes) = self.bytes(known, touch).filter(|_| is_certain) {
                let new = bytes.iter().filter(|is_written| !**is_written).count();
                bytes.fill(true);
                self.unwritten -= new;
            }
        }
        None
    }

    /// Once all bytes are written, no read can be of an old one.
    fn has_seen_enough(&self) -> bool {
        self.reads_old || self.unwritten == 0
    }
}
