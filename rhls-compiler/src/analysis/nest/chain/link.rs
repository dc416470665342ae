//! Finds the arrays whose reads in a chain can all come from a window of what the last iterations have written.

use std::collections::{BTreeSet, HashMap};

use super::{Layout, Point, Stage, Touch, touch};
use crate::analysis::nest::Finder;
use crate::analysis::nest::grid::{Window, without};
use crate::base::logic::Value;
use crate::ir::{ObjectId, Op, Origin, operands};

/// These bound the memories and the registers of a window.
const LARGEST: Point = Point { row: 16, column: 64 };

pub(crate) struct Link {
    pub(crate) object: ObjectId,
    pub(crate) layout: Layout,
    /// An element enters the window in the fused iteration that is so much beyond its own row and column.
    pub(crate) lag: Point,
    /// The rows and the columns of the window. Each channel has one.
    pub(crate) size: Point,
    pub(crate) channels: BTreeSet<i128>,
    /// For each access, and each element that a copy of it has in its stage's first iteration, how long ago that entered.
    pub(crate) taps: HashMap<(Value, i128), Point>,
    pub(crate) background: Background,
    /// Whether anything but the window needs what is written.
    pub(crate) is_kept: bool,
    /// The first iteration in which an element enters that is read.
    pub(super) first_needed: Point,
}

/// What an element is until the chain writes it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Background {
    /// Each of its bytes is this.
    Byte(u8),
    /// It must be read from the array, which has so many elements.
    InMemory(u64),
}

/// What the rest of the kernel does with an object.
#[derive(Default)]
struct Elsewhere {
    is_read: bool,
    writes: Vec<Value>,
}

impl Link {
    /// None unless all writes of `object` go to the element that is entering, and a later stage reads it.
    pub(super) fn of(finder: &Finder, stages: &[Stage], object: ObjectId) -> Option<Self> {
        let touch::Touches { layout, touches } = touch::all(finder.graph, stages, object)?;
        let first_write = touches.iter().find(|touch| touch.is_write)?;
        let lag = first_write.lag(stages);
        let tap = |touch: &Touch| touch.lag(stages) - lag;
        let has_entered = |touch: &Touch| match touch.is_write {
            true => tap(touch) == Point::default(),
            false => tap(touch).min(Point::default()) == Point::default(),
        };
        let size = touches.iter().map(tap).fold(Point::default(), Point::max) + Point { row: 1, column: 1 };
        let is_passed_on = touches.iter().any(|touch| !touch.is_write && touch.stage > first_write.stage);
        let declared = &finder.graph.tables.objects[object];
        let has_directives = declared.passing().is_none() && !declared.directives.is_empty();
        if !touches.iter().all(has_entered) || size.max(LARGEST) != LARGEST || !is_passed_on || has_directives {
            return None;
        }

        let elsewhere = Elsewhere::of(finder, &touches, object);
        let uses = Uses { finder, stages, touches: &touches, object, lag };
        let background = uses.background(&elsewhere, layout)?;
        Some(Self {
            object,
            layout,
            lag,
            size,
            channels: touches.iter().map(|touch| touch.channel).collect(),
            taps: touches.iter().map(|touch| ((touch.node, touch.element), tap(touch))).collect(),
            background,
            is_kept: elsewhere.is_read || declared.passing().is_some() || matches!(background, Background::InMemory(_)),
            first_needed: touches.iter().map(|touch| touch.offset + lag).reduce(Point::min)?,
        })
    }
}

impl Elsewhere {
    fn of(finder: &Finder, touches: &[Touch], object: ObjectId) -> Self {
        let graph = finder.graph;
        let leads_to_it = |pointer: &Value| finder.points_to.get(*pointer).objects().any(|it| it == object);
        let mut elsewhere = Self::default();
        for (node, op) in graph.operations().filter(|(node, _)| touches.iter().all(|touch| touch.node != *node)) {
            let (target, sources) = match (op, &graph[node].inputs[..]) {
                (Op::Write(_) | Op::Copy { .. } | Op::Fill { .. }, [_guard, target, rest @ ..]) => (Some(target), rest),
                (Op::Loop(_), _) => continue,
                (_, inputs) if op.is_effect() => (None, inputs),
                _ => continue,
            };
            elsewhere.writes.extend(target.is_some_and(leads_to_it).then_some(node));
            elsewhere.is_read |= sources.iter().any(leads_to_it);
        }
        elsewhere
    }
}

struct Uses<'a, 'g> {
    finder: &'a Finder<'g>,
    stages: &'a [Stage],
    touches: &'a [Touch],
    object: ObjectId,
    lag: Point,
}

impl Uses<'_, '_> {
    fn background(&self, elsewhere: &Elsewhere, layout: Layout) -> Option<Background> {
        let declared = &self.finder.graph.tables.objects[self.object];
        let writes_first = self.writes_before_it_reads();
        if writes_first && self.touches.iter().filter(|touch| !touch.is_write).all(|read| self.is_covered(read)) {
            // No read sees it.
            return Some(Background::Byte(0));
        }
        let always_writes = self.touches.iter().all(|touch| !touch.is_write || !touch.is_conditional);
        let byte = match (&elsewhere.writes[..], &declared.origin) {
            (_, Origin::Outside { .. }) => return None,
            // A read then sees it only in an element that nothing ever writes.
            ([], Origin::Local) if writes_first && always_writes => Some(0),
            ([], Origin::Static { bytes, pointers, .. }) if writes_first && always_writes && pointers.is_empty() => {
                bytes.first().copied().filter(|first| bytes.iter().all(|byte| byte == first))
            }
            (&[only], _) => self.filled_with(only),
            _ => None,
        };
        let elements = declared.size? / u64::from(layout.element_bytes);
        Some(byte.map_or(Background::InMemory(elements), Background::Byte))
    }

    /// Whether each read of the entering element comes after all writes.
    fn writes_before_it_reads(&self) -> bool {
        let writes = || self.touches.iter().filter(|touch| touch.is_write);
        let comes_after = |read: &Touch, write: &Touch| {
            let stage = &self.stages[read.stage];
            let is_unrolled = stage.nest.access(read.node).is_some_and(|access| access.owner != stage.columns);
            write.stage < read.stage || write.node < read.node && !is_unrolled
        };
        let mut reads = self.touches.iter().filter(|touch| !touch.is_write && touch.lag(self.stages) == self.lag);
        reads.all(|read| writes().all(|write| comes_after(read, write)))
    }

    /// Whether the chain is sure to write each element of `read`.
    fn is_covered(&self, read: &Touch) -> bool {
        let window = |touch: &Touch| -> Window {
            let (first, end) = (touch.offset, touch.offset + self.stages[touch.stage].trips());
            vec![first.row..end.row, first.column..end.column]
        };
        let mut unwritten = vec![window(read)];
        for write in self.touches.iter().filter(|it| it.is_write && !it.is_conditional && it.channel == read.channel) {
            unwritten = unwritten.into_iter().flat_map(|part| without(part, &window(write))).collect();
        }
        unwritten.is_empty()
    }

    /// The byte that `write` gives all of the object, if it does so each time before the chain runs.
    fn filled_with(&self, write: Value) -> Option<u8> {
        let graph = self.finder.graph;
        let (Some(Op::Fill { .. }), &[guard, target, byte, length]) = (graph.other(write), &graph[write].inputs[..])
        else {
            return None;
        };
        let first_user = self.stages[self.touches[0].stage].site(graph);
        let is_whole = graph.other(target) == Some(&Op::Base(self.object))
            && Some(graph.bits(length)?.saturated()) == graph.tables.objects[self.object].size;
        let comes_before = graph[write].scope == graph[first_user].scope && write < first_user;
        let is_sure = graph.is_ones(guard) || guard == operands::guard(graph, first_user);
        (is_whole && comes_before && is_sure).then_some(graph.bits(byte)?.low_u128() as u8)
    }
}
