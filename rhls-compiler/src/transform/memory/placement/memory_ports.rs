//! Makes the memory ports. Objects share one when one access may reach either, or when they may overlap.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;
use petgraph::unionfind::UnionFind;

use super::{Context, Home, LARGEST_ON_WIRES, Placement};
use crate::analysis::points_to::{Target, may_alias, may_be_in_world};
use crate::ir::operands;
use crate::ir::{Exposure, Memory, MemoryKind, ObjectId, Origin};
use crate::spec::signature::Type;
use crate::transform::memory::accesses::Use;
use crate::transform::memory::element::Address;
use crate::transform::memory::real_addresses::follows_pointers;

impl Placement {
    pub(super) fn add_memory_ports(&mut self, context: &Context) {
        let objects = self.tables.objects.keys().filter(|object| self.has_real_address(*object));
        let on_ports: Vec<Target> = objects.map(Target::Object).chain([Target::World]).collect();
        for group in sharing_groups(context, &on_ports) {
            self.add_memory_port(context, &group);
        }
    }

    /// Makes one port for all of `places`, unless none of them is accessed.
    fn add_memory_port(&mut self, context: &Context, places: &[Target]) {
        let accessed = places.iter().filter(|place| !context.accesses.of(**place).is_empty());
        let Some(word_bytes) = accessed.map(|place| context.word_sizes.get(*place)).max() else { return };
        let (first, name) = match places[0] {
            Target::Object(object) => (object, self.tables.objects[object].name.clone()),
            _ => (ObjectId::new(0), "memory".to_owned()),
        };
        let is_sequence = places == [Target::Object(first)] && self.tables.objects[first].is_sequence;
        let element_bytes = if is_sequence { whole_element(context, first) } else { None };
        let word_bytes = element_bytes.map_or(word_bytes, u32::next_power_of_two);
        let mut port = Memory::new(name, first, MemoryKind::Bus, word_bytes * 8, 0);
        port.element_bytes = element_bytes;
        port.strobes = word_bytes;
        port.is_volatile = places.iter().flat_map(|place| context.accesses.of(*place)).any(|it| it.volatile);
        let port = self.tables.memories.push(port);
        for &place in places {
            self.homes.insert(place, Home::Memory(port));
            match place {
                Target::Object(object) => self.tables.objects[object].exposure = Some(Exposure::Memory(Some(port))),
                _ => self.tables.world = Some(port),
            }
        }
    }
}

/// The size of the structs in the array `id`, if each access is of a known part of one.
fn whole_element(context: &Context, id: ObjectId) -> Option<u32> {
    let graph = context.graph;
    let Origin::Outside { ty, .. } = &graph.tables.objects[id].origin else { return None };
    let Type::Struct { size: size @ 2..=LARGEST_ON_WIRES, .. } = *ty.innermost() else { return None };
    let is_of_member = |access: &Use| {
        let address = Address::of(graph, operands::address(graph, access.node), size);
        !access.volatile && address.is_some_and(|address| address.offset(size) + access.size <= size)
    };
    context.accesses.of(Target::Object(id)).iter().all(is_of_member).then_some(size as u32)
}

/// `on_ports`, partitioned into the places that must share a port.
fn sharing_groups(context: &Context, on_ports: &[Target]) -> Vec<Vec<Target>> {
    let Context { graph, points_to, .. } = *context;
    let objects = &graph.tables.objects;
    let objects_that = |test: fn(&Origin) -> bool| {
        objects.keys().filter(move |object| test(&objects[*object].origin)).map(Target::Object)
    };
    // The world is numbered after the objects.
    let number = |place: Target| place.object().map_or(objects.len(), ObjectId::index);
    let mut sets = UnionFind::new(objects.len() + 1);
    let mut join = |places: Vec<Target>| {
        let mut numbers = places.into_iter().filter(|place| on_ports.contains(place)).map(number);
        let Some(first) = numbers.next() else { return };
        for other in numbers {
            sets.union(first, other);
        }
    };

    join(objects_that(may_alias).collect());
    if follows_pointers(graph, points_to) {
        join(objects_that(may_be_in_world).chain([Target::World]).collect());
    }
    for access in operands::reads_and_writes(graph) {
        join(points_to.accessed_by(graph, access).places().collect());
    }

    let mut groups: BTreeMap<usize, Vec<Target>> = BTreeMap::new();
    for &place in on_ports {
        groups.entry(sets.find(number(place))).or_default().push(place);
    }
    groups.into_values().collect()
}
