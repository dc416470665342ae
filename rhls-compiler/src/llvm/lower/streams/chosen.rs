//! Turns a use of a stream that is chosen at run time into a guarded use of each stream that it may be.
//!
//! ```text
//! x = lane[i & 1].read()      if (i & 1) == 0 { a = lane[0].read() }
//!                             if (i & 1) == 1 { b = lane[1].read() }
//!                             x = a or b
//! ```
//!
//! Two stages cannot use the same end of a stream at once, so it pays to rule out as many streams as possible. The
//! address is therefore taken apart as far as it goes: into choices, indices, and reads of tables that never change.
//! Only what is left is compared as an address.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Operation, Place, Streams};
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::form::gcd;
use crate::ir::{Graph, ObjectId, Op, Origin, Rebuilder, Rewrite, operands, rebuild};
use crate::llvm::runtime::streams::Use;
use crate::spec::signature::Passing;

/// A deeper tree of choices is compared as an address, since taking it apart may take exponential time.
const DEEPEST: u32 = 8;
/// An index with a larger factor is likely to wrap round on purpose, so that its multiples say nothing.
const LARGEST_STRIDE: i128 = 1 << 24;

pub(super) fn resolve(graph: &Graph, streams: &mut Streams) -> Graph {
    let (ranges, points_to) = (Ranges::of_bytes(graph), PointsTo::of(graph));
    let sends_addresses = sends_addresses(graph, &points_to, streams);
    let tables = if sends_addresses { HashMap::new() } else { tables(graph, &points_to) };
    let footprints = Footprints::new(graph, &ranges);
    rebuild(
        graph,
        &mut Resolver { streams, ranges: &ranges, footprints, points_to: &points_to, tables, sends_addresses },
    )
}

/// Whether a stream carries the address of another. Where that goes is not known while some uses have no channel.
fn sends_addresses(graph: &Graph, points_to: &PointsTo, streams: &mut Streams) -> bool {
    let mut sent = BTreeSet::new();
    for (node, op) in graph.operations() {
        if matches!(op, Op::Push(_)) || streams.chosen.get(&node) == Some(&Use::Write) {
            let targets = points_to.get(*graph[node].inputs.last().expect("a write has a value"));
            // The result of a placeholder seems to be computed from the address of its stream.
            sent.extend(targets.objects().filter(|_| !targets.contains(Target::Number)));
        }
    }
    streams.channels.keys().any(|place| sent.contains(&place.object))
        || sent.into_iter().any(|object| !streams.members(object).is_empty())
}

/// The value of a constant, which may be negative.
pub(super) fn signed(graph: &Graph, value: Value) -> Option<i64> {
    graph.bits(value)?.to_signed().try_into().ok()
}

/// An address in a table.
#[derive(Clone, Copy)]
struct Entry {
    place: Place,
    /// None for that of an initialiser.
    write: Option<Value>,
}

/// The addresses in an object, by their offset.
type Table = BTreeMap<u64, Entry>;

/// The kernel's own objects in which each word that is ever given an address is always given the same.
fn tables(graph: &Graph, points_to: &PointsTo) -> HashMap<ObjectId, Table> {
    let mut tables = HashMap::<ObjectId, Table>::new();
    for (id, object) in &graph.tables.objects {
        let pointers = match &object.origin {
            Origin::Local => &[][..],
            Origin::Static { pointers, .. } => pointers,
            Origin::Outside { .. } => continue,
        };
        let entry = |object, distance: i64| Entry { place: Place { object, offset: distance as u64 }, write: None };
        tables.insert(id, pointers.iter().map(|&(at, object, distance)| (at, entry(object, distance))).collect());
    }
    for (node, _) in graph.operations().filter(|(_, op)| matches!(op, Op::Write(_) | Op::Copy { .. })) {
        let stored = matches!(graph.other(node), Some(Op::Write(_))).then(|| operands::data(graph, node));
        if stored.is_some_and(|stored| !points_to.get(stored).has_place()) {
            continue;
        }
        if let Some(word) = Place::of(graph, operands::address(graph, node))
            && let Some(place) = stored.and_then(|stored| Place::of(graph, stored))
            && let Some(table) = tables.get_mut(&word.object)
            && table.insert(word.offset, Entry { place, write: Some(node) }).is_none()
        {
            continue;
        }
        for object in points_to.accessed_by(graph, node).objects() {
            tables.remove(&object);
        }
    }
    tables
}

/// A place that an address may be, and the new value that tells whether it is.
struct Choice {
    place: Place,
    when: Value,
}

/// What an address is expected to lead to.
#[derive(Clone, Copy)]
enum Sought {
    /// One whose values have this many bits, if that is known.
    Stream(Option<u32>),
    Entry,
}

/// Why the streams that an address may be are not known.
enum Unknown {
    Origin,
    /// This object stands for a new stream in each iteration of a loop, and an older one may be meant.
    Remade(ObjectId),
}

/// An old address as a sum.
#[derive(Clone)]
struct Sum {
    pointer: Value,
    constant: i64,
    terms: Vec<Value>,
}

impl Sum {
    fn of(pointer: Value) -> Self {
        Self { pointer, constant: 0, terms: Vec::new() }
    }

    fn with_pointer(&self, pointer: Value) -> Self {
        Self { pointer, ..self.clone() }
    }
}

struct Resolver<'a> {
    streams: &'a mut Streams,
    ranges: &'a Ranges,
    footprints: Footprints<'a>,
    points_to: &'a PointsTo,
    tables: HashMap<ObjectId, Table>,
    sends_addresses: bool,
}

impl Rewrite for Resolver<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(&what) = self.streams.chosen.get(&node) else { return rebuilder.copy(node) };
        let (old, width) = (rebuilder.old, rebuilder.old.width(node));
        let operand = old[node].inputs.get(2).map(|operand| rebuilder.value(*operand));
        let carried = match what {
            Use::Read => Some(width),
            Use::Write => operand.map(|value| rebuilder.new.width(value)),
            _ => None,
        };
        let found = self.choices(rebuilder, Sum::of(operands::address(old, node)), Sought::Stream(carried), DEEPEST);
        let choices = match found {
            Ok(choices) if !choices.is_empty() => merge(&mut rebuilder.new, choices),
            _ => {
                self.refuse(&rebuilder.new, found.err().unwrap_or(Unknown::Origin));
                return rebuilder.new.int(width, 0);
            }
        };

        let (guard, graph) = (rebuilder.guard(node), &mut rebuilder.new);
        let mut results = Vec::new();
        for &Choice { place, when } in &choices {
            let guard = graph.and(guard, when);
            results.push((when, self.streams.build(graph, place, Operation { what, guard, operand, width })));
        }
        let channels = choices.iter().filter_map(|choice| self.streams.channels.get(&choice.place));
        self.streams.choices.push(channels.copied().collect());
        if width == 0 { graph.int(0, 0) } else { graph.one_hot(width, &results) }
    }
}

/// Leaves one choice for each place.
fn merge(graph: &mut Graph, choices: Vec<Choice>) -> Vec<Choice> {
    let mut conditions = BTreeMap::<Place, Vec<Value>>::new();
    for Choice { place, when } in choices {
        conditions.entry(place).or_default().push(when);
    }
    conditions.into_iter().map(|(place, any)| Choice { place, when: graph.any(&any) }).collect()
}

impl Resolver<'_> {
    fn refuse(&mut self, graph: &Graph, why: Unknown) {
        match why {
            Unknown::Origin => {
                let help =
                    "use a constant channel number, or choose among streams that the kernel declares or is passed";
                self.streams.refuse(graph, "which stream this is, is not known at compile time", help);
            }
            Unknown::Remade(object) => {
                let name = &graph.tables.objects[object].name;
                let cause = format!("this may be the `{name}` that an earlier iteration of a loop has made");
                self.streams.refuse(graph, cause, "make the streams before that loop, or unroll it");
            }
        }
    }

    fn choices(
        &mut self,
        rebuilder: &mut Rebuilder,
        mut sum: Sum,
        sought: Sought,
        depth: u32,
    ) -> Result<Vec<Choice>, Unknown> {
        let old = rebuilder.old;
        while let (Some(Op::Offset), &[pointer, distance]) = (old.other(sum.pointer), &old[sum.pointer].inputs[..]) {
            match signed(old, distance) {
                Some(distance) => sum.constant = sum.constant.wrapping_add(distance),
                None => sum.terms.push(distance),
            }
            sum.pointer = pointer;
        }
        let arms = match (&old[sum.pointer].kind, &old[sum.pointer].inputs[..]) {
            (&Kind::Other(Op::Base(object)), _) => return self.within(rebuilder, object, &sum, sought),
            // A null pointer, or what a branch leaves undefined.
            (Kind::Pure(Pure::Const(_)), _) => return Ok(Vec::new()),
            (Kind::Other(Op::Read(_)), _) if depth > 0 && self.reads_table(old, sum.pointer) => {
                return self.through_table(rebuilder, &sum, sought, depth - 1);
            }
            (Kind::Pure(Pure::Select), &[condition, then, otherwise]) if depth > 0 => {
                let holds = rebuilder.value(condition);
                vec![(holds, then), (rebuilder.new.not(holds), otherwise)]
            }
            (Kind::Pure(Pure::OneHot), inputs) if depth > 0 => {
                inputs.as_chunks().0.iter().map(|&[condition, arm]| (rebuilder.value(condition), arm)).collect()
            }
            _ => return self.by_address(rebuilder, &sum, sought),
        };
        let mut all = Vec::new();
        for (is_taken, arm) in arms {
            let choices = self.choices(rebuilder, sum.with_pointer(arm), sought, depth - 1)?;
            all.extend(only_if(&mut rebuilder.new, is_taken, choices));
        }
        Ok(all)
    }

    /// The places in `object` that the distance of `sum` may reach.
    fn within(
        &mut self,
        rebuilder: &mut Rebuilder,
        object: ObjectId,
        sum: &Sum,
        sought: Sought,
    ) -> Result<Vec<Choice>, Unknown> {
        let old = rebuilder.old;
        if sum.terms.is_empty() {
            let place = Place { object, offset: sum.constant as u64 };
            return Ok(vec![Choice { place, when: rebuilder.new.flag(true) }]);
        }
        let (mut least, mut most) = (0, 0);
        let (mut stride, mut phase) = (0, 0);
        for &term in &sum.terms {
            let range = self.ranges.read(old, true, term);
            (least, most) = (least + range.low, most + range.high);
            let form = self.footprints.form_of(term);
            let factors = form.terms.iter().map(|(_, factor)| factor.abs());
            let is_exact = form.bits >= old.width(term) && factors.clone().all(|factor| factor < LARGEST_STRIDE);
            stride = if is_exact { factors.fold(stride, gcd) } else { 1 };
            phase += form.constant;
        }

        let distance = distance(rebuilder, sum);
        let mut choices = Vec::new();
        for offset in self.offsets(old, object, sought)? {
            let wanted = i128::from(offset) - i128::from(sum.constant);
            if (least..=most).contains(&wanted) && (wanted - phase).unsigned_abs().is_multiple_of(stride.unsigned_abs())
            {
                choices.push(Choice { place: Place { object, offset }, when: rebuilder.new.eq_int(distance, wanted) });
            }
        }
        Ok(choices)
    }

    fn reads_table(&self, graph: &Graph, read: Value) -> bool {
        let mut places = self.points_to.accessed_by(graph, read).places();
        places.all(|place| place.object().is_some_and(|object| self.tables.contains_key(&object)))
    }

    /// For a `sum` whose pointer is read from a table.
    fn through_table(
        &mut self,
        rebuilder: &mut Rebuilder,
        sum: &Sum,
        sought: Sought,
        depth: u32,
    ) -> Result<Vec<Choice>, Unknown> {
        let (old, read) = (rebuilder.old, sum.pointer);
        let mut all = Vec::new();
        for word in self.choices(rebuilder, Sum::of(operands::address(old, read)), Sought::Entry, depth)? {
            let entry = self.tables.get(&word.place.object).and_then(|table| table.get(&word.place.offset));
            let Some(&Entry { place, write }) = entry else { continue };
            let is_renewed = |guard: Value| write.is_some_and(|it| it < read && operands::guard(old, it) == guard);
            if self.guard_of_remaking(place.object).is_some_and(|guard| !is_renewed(guard)) {
                return Err(Unknown::Remade(place.object));
            }
            let inside = Sum { constant: sum.constant.wrapping_add(place.offset as i64), ..sum.clone() };
            let choices = self.within(rebuilder, place.object, &inside, sought)?;
            all.extend(only_if(&mut rebuilder.new, word.when, choices));
        }
        Ok(all)
    }

    /// For a pointer of which nothing is known but the objects that it may lead into.
    fn by_address(&mut self, rebuilder: &mut Rebuilder, sum: &Sum, sought: Sought) -> Result<Vec<Choice>, Unknown> {
        let targets = self.points_to.get(sum.pointer);
        if targets.contains(Target::World) || self.sends_addresses {
            return Err(Unknown::Origin);
        }
        let (pointer, distance) = (rebuilder.value(sum.pointer), distance(rebuilder, sum));
        let address = rebuilder.new.offset(pointer, distance);
        let mut choices = Vec::new();
        for object in targets.objects() {
            if self.guard_of_remaking(object).is_some() {
                return Err(Unknown::Remade(object));
            }
            for offset in self.offsets(rebuilder.old, object, sought)? {
                let graph = &mut rebuilder.new;
                let (base, inside) = (graph.base(object), graph.int_like(address, offset as i64 - sum.constant));
                let wanted = graph.offset(base, inside);
                choices.push(Choice { place: Place { object, offset }, when: graph.eq(address, wanted) });
            }
        }
        Ok(choices)
    }

    /// If a loop makes the stream `object` again and again, the condition on which it does.
    fn guard_of_remaking(&self, object: ObjectId) -> Option<Value> {
        let made = self.streams.made.iter().find(|made| made.object == object && made.scope != Scope::TOP)?;
        Some(made.guard)
    }

    /// Where in `object` the things that are sought lie.
    fn offsets(&mut self, graph: &Graph, id: ObjectId, sought: Sought) -> Result<BTreeSet<u64>, Unknown> {
        let Sought::Stream(width) = sought else {
            return Ok(self.tables.get(&id).into_iter().flat_map(Table::keys).copied().collect());
        };
        let suits = |bytes: u64| width.is_none_or(|width| u64::from(width) == (8 * bytes).max(1));
        let object = &graph.tables.objects[id];
        if object.passing() == Some(Passing::Stream) {
            let has_type = |port: ObjectId| match &graph.tables.objects[port].origin {
                Origin::Outside { ty, .. } => suits(ty.size()),
                Origin::Local | Origin::Static { .. } => false,
            };
            let ports = self.streams.ports(graph, id).filter(|(_, port)| has_type(*port));
            return Ok(ports.map(|(offset, _)| offset).collect());
        }
        let members = self.streams.members(id);
        if !members.is_empty() {
            return Ok(members.iter().filter(|it| it.element_size.is_none_or(suits)).map(|it| it.offset).collect());
        }
        // With no type to go by, only the streams of a local are sure to show, since each has been opened.
        if !matches!(object.origin, Origin::Local) {
            return Err(Unknown::Origin);
        }
        Ok(self.streams.channels.keys().filter(|place| place.object == id).map(|place| place.offset).collect())
    }
}

/// The new value of the terms of `sum`.
fn distance(rebuilder: &mut Rebuilder, sum: &Sum) -> Value {
    let mut total = rebuilder.new.int(rebuilder.old.tables.pointer_width, 0);
    for &term in &sum.terms {
        let term = rebuilder.value(term);
        total = rebuilder.new.add(total, term);
    }
    total
}

fn only_if(graph: &mut Graph, condition: Value, choices: Vec<Choice>) -> impl Iterator<Item = Choice> {
    choices.into_iter().map(move |Choice { place, when }| Choice { place, when: graph.and(condition, when) })
}
