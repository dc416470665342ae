//! Makes an array of each member of an array of structs, so that all can be accessed in one cycle, or be queues.
//!
//! ```text
//! struct { char x, y, shade; } dots[1024];  dots[i].y = 0;    =>    char dots_0[1024], dots_1[1024], dots_2[1024];  dots_1[i] = 0;
//! ```
//!
//! The accesses show what the members are: an element is cut wherever one of them starts or ends.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::element::Address;
use crate::analysis::arrays::{self, Touch};
use crate::base::logic::Value;
use crate::ir::{Access, Graph, Object, ObjectId, Op, Origin, Rebuilder, Rewrite, operands, rebuild};
use crate::spec::directive::Request;

/// An element is cut into no more.
const MOST_FIELDS: usize = 32;
/// A larger element is no record, and a copy of it no single access.
const LARGEST_ELEMENT: u64 = 512;
/// A smaller array is split only for a directive.
const FEWEST_BYTES: u64 = 256;

/// One side of an access.
#[derive(Clone)]
struct Place {
    object: ObjectId,
    address: Address,
    /// Within an element. All of it, for a fill of several.
    bytes: Range<u64>,
    elements: u64,
}

struct Field {
    object: ObjectId,
    bytes: Range<u64>,
}

/// None if no array gains by it.
pub(crate) fn split(graph: &Graph) -> Option<Graph> {
    let has_structs = |object: &Object| {
        object.owner().is_none() && object.strides.last().is_some_and(|it| (3..=LARGEST_ELEMENT).contains(it))
    };
    graph.tables.objects.values().find(|object| has_structs(object))?;
    let mut new = graph.clone();
    let mut splitting = Splitting { places: HashMap::new(), fields: BTreeMap::new() };
    for (id, touches) in arrays::touches(graph).iter().filter(|(id, _)| has_structs(&graph.tables.objects[*id])) {
        let places: Option<Vec<Place>> = touches.iter().map(|touch| place(graph, id, touch)).collect();
        let Some(places) = places else { continue };
        let cuts: BTreeSet<u64> = places.iter().flat_map(|place| [place.bytes.start, place.bytes.end]).collect();
        let cuts = Vec::from_iter(cuts);
        if (2..=MOST_FIELDS).contains(&cuts.len().saturating_sub(1)) && gains(graph, id, touches) {
            let is_used = |ends: &&[u64]| places.iter().any(|place| place.bytes.contains(&ends[0]));
            let fields =
                cuts.windows(2).filter(is_used).map(|ends| add_field(&mut new, id, ends[0]..ends[1])).collect();
            splitting.fields.insert(id, fields);
            splitting.places.extend(touches.iter().map(|touch| (touch.node, touch.is_write)).zip(places));
            new.tables.objects[id].directives.clear();
            new.regions.values_mut().for_each(|region| region.facts.fresh.retain(|object| *object != id));
        }
    }
    (!splitting.fields.is_empty()).then(|| rebuild(&new, &mut splitting))
}

fn stride(graph: &Graph, object: ObjectId) -> u64 {
    *graph.tables.objects[object].strides.last().expect("it is an array")
}

fn place(graph: &Graph, object: ObjectId, touch: &Touch) -> Option<Place> {
    let stride = stride(graph, object);
    let is_plain = match graph.other(touch.node)? {
        Op::Read(access) | Op::Write(access) => !access.volatile && !access.pointer,
        Op::Copy { volatile, .. } | Op::Fill { volatile, .. } => !volatile,
        _ => false,
    };
    let address = Address::of(graph, touch.address, stride).filter(|_| is_plain && touch.is_exclusive)?;
    let start = address.offset(stride);
    let length = match touch.length {
        Some(length) => graph.bits(length)?.saturated(),
        None => operands::size(graph, touch.node).into(),
    };
    if length > 0 && length <= stride - start {
        return Some(Place { object, address, bytes: start..start + length, elements: 1 });
    }
    let fills_elements = matches!(graph.other(touch.node), Some(Op::Fill { .. })) && start == 0 && length % stride == 0;
    fills_elements.then_some(Place { object, address, bytes: 0..stride, elements: length / stride })
}

/// Whether a directive needs the members apart, or a loop has more accesses than a RAM has ports.
fn gains(graph: &Graph, id: ObjectId, touches: &[Touch]) -> bool {
    let object = &graph.tables.objects[id];
    // Another variant of the kernel may share a static that has its symbol.
    let can_split = match &object.origin {
        Origin::Static { pointers, symbol, .. } => pointers.is_empty() && symbol.is_none(),
        _ => true,
    };
    let is_bound = object.directives.iter().any(|it| matches!(it.request, Request::BindStorage { .. }));
    let is_one_word = matches!(stride(graph, id), 4 | 8);
    let mut accesses = BTreeMap::<_, u32>::new();
    for touch in touches.iter().filter(|touch| graph.is_loop(graph[touch.node].scope)) {
        *accesses.entry(graph[touch.node].scope).or_default() += 1;
    }
    let is_crowded = object.size >= Some(FEWEST_BYTES) && !is_one_word && accesses.values().any(|count| *count > 2);
    can_split && !is_bound && (is_crowded || !object.directives.is_empty())
}

fn add_field(graph: &mut Graph, id: ObjectId, bytes: Range<u64>) -> Field {
    let (whole, stride, length) = (&graph.tables.objects[id], stride(graph, id), bytes.end - bytes.start);
    let scaled = |whole_bytes: u64| whole_bytes / stride * length;
    let origin = match &whole.origin {
        Origin::Static { bytes: all, .. } => {
            let of_element = |element: &[u8]| {
                element.iter().skip(bytes.start as usize).take(length as usize).copied().collect::<Vec<u8>>()
            };
            Origin::Static {
                bytes: all.chunks(stride as usize).flat_map(of_element).collect(),
                pointers: Vec::new(),
                symbol: None,
            }
        }
        origin => origin.clone(),
    };
    let field = Object {
        name: format!("{}_at{}", whole.name, bytes.start),
        size: whole.size.map(scaled),
        strides: whole.strides.iter().copied().map(scaled).collect(),
        origin,
        ..whole.clone()
    };
    let object = graph.tables.objects.push(field);
    for region in graph.regions.values_mut().filter(|region| region.facts.fresh.contains(&id)) {
        region.facts.fresh.push(object);
    }
    Field { object, bytes }
}

struct Splitting {
    /// By the access, and whether that writes there.
    places: HashMap<(Value, bool), Place>,
    fields: BTreeMap<ObjectId, Vec<Field>>,
}

/// What an access has in one field.
struct Part {
    address: Value,
    length: u64,
    /// The greatest alignment that all elements of the field have.
    align: u32,
}

impl Part {
    fn access(&self) -> Access {
        Access { align: self.align, pointer: false, volatile: false }
    }
}

impl Splitting {
    fn parts(&self, rebuilder: &mut Rebuilder, place: &Place) -> Vec<Part> {
        let element = place.address.element(rebuilder, stride(rebuilder.old, place.object));
        let graph = &mut rebuilder.new;
        let mut parts = Vec::new();
        for field in self.fields[&place.object].iter().filter(|field| place.bytes.contains(&field.bytes.start)) {
            let length = field.bytes.end - field.bytes.start;
            let (base, size) = (graph.base(field.object), graph.int_like(element, length));
            let distance = graph.mul(element, size);
            parts.push(Part {
                address: graph.offset(base, distance),
                length,
                align: 1 << length.trailing_zeros().min(4),
            });
        }
        parts
    }

    fn read(&self, rebuilder: &mut Rebuilder, guard: Value, place: &Place) -> Value {
        let parts = self.parts(rebuilder, place);
        let graph = &mut rebuilder.new;
        let read = |part: Part| graph.unique(Op::Read(part.access()), 8 * part.length as u32, &[guard, part.address]);
        let values: Vec<Value> = parts.into_iter().map(read).collect();
        graph.concat(&values)
    }

    fn write(&self, rebuilder: &mut Rebuilder, guard: Value, place: &Place, value: Value) {
        let mut low = 0;
        for part in self.parts(rebuilder, place) {
            let data = rebuilder.new.extract(value, low, 8 * part.length as u32);
            rebuilder.new.unique(Op::Write(part.access()), 0, &[guard, part.address, data]);
            low += 8 * part.length as u32;
        }
    }

    fn fill(&self, rebuilder: &mut Rebuilder, guard: Value, place: &Place, byte: Value) {
        if place.elements == 1 {
            let value = rebuilder.new.concat(&vec![byte; (place.bytes.end - place.bytes.start) as usize]);
            return self.write(rebuilder, guard, place, value);
        }
        for Part { address, length, align } in self.parts(rebuilder, place) {
            let length = rebuilder.new.int_like(address, length * place.elements);
            rebuilder.new.unique(Op::Fill { align, volatile: false }, 0, &[guard, address, byte, length]);
        }
    }
}

impl Rewrite for Splitting {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (from, to) = (self.places.get(&(node, false)), self.places.get(&(node, true)));
        let Some(place) = from.or(to) else { return rebuilder.copy(node) };
        match (rebuilder.old.other(node), &rebuilder.inputs(node)[..]) {
            (Some(Op::Read(_)), &[guard, _address]) => return self.read(rebuilder, guard, place),
            (Some(Op::Write(_)), &[guard, _address, data]) => self.write(rebuilder, guard, place, data),
            (Some(Op::Fill { .. }), &[guard, _address, byte, _length]) => self.fill(rebuilder, guard, place, byte),
            (Some(&Op::Copy { align, .. }), &[guard, destination, source, _length]) => {
                let (access, width) = (
                    Access { align, pointer: false, volatile: false },
                    8 * (place.bytes.end - place.bytes.start) as u32,
                );
                let value = match from {
                    Some(from) => self.read(rebuilder, guard, from),
                    None => rebuilder.new.unique(Op::Read(access), width, &[guard, source]),
                };
                match to {
                    Some(to) => self.write(rebuilder, guard, to, value),
                    None => _ = rebuilder.new.unique(Op::Write(access), 0, &[guard, destination, value]),
                }
            }
            _ => unreachable!("only these touch memory"),
        }
        rebuilder.new.int(0, 0)
    }
}
