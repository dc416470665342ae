//! Finds the memory ports that may reach the same bytes.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::effects::Effects;
use crate::analysis::points_to::{Target, Targets};
use crate::base::logic::Scope;
use crate::ir::{Aliasing, Graph, MemoryId, Object, ObjectId, Origin, OverlapCheck, Owner, Tables};
use crate::spec::directive::Offset;
use crate::spec::directive::interface::InterfaceRequest;
use crate::spec::interface::TrapSite;

/// Two ports, the lower number first.
pub(crate) type Pair = [MemoryId; 2];

/// The ports of a graph whose memory is in words.
pub(crate) struct Rivals {
    members: BTreeMap<MemoryId, Vec<Target>>,
    written: BTreeSet<MemoryId>,
    /// The ports that may meet, and of which at least one writes.
    pub(crate) pairs: BTreeSet<Pair>,
}

fn object(tables: &Tables, place: Target) -> Option<&Object> {
    match place {
        Target::Object(id) => Some(&tables.objects[id]),
        _ => None,
    }
}

fn may_overlap(tables: &Tables, places: [Target; 2]) -> bool {
    let objects = places.map(|place| object(tables, place));
    let is_global = |it: &Object| matches!(it.origin, Origin::Outside { owner: Owner::Global(_), .. });
    // With `offset=off` a master has a memory to itself.
    let has_own_memory = |it: &Object| {
        InterfaceRequest::of(&it.directives).other.is_some_and(|mode| mode.tuning.offset == Some(Offset::Off))
    };
    let is_apart = |it: &Object| it.aliasing() == Aliasing::Never || has_own_memory(it);
    !objects.iter().any(|it| it.is_some_and(is_apart)) && !objects.iter().all(|it| it.is_some_and(is_global))
}

fn position(tables: &Tables, place: Target) -> Option<usize> {
    match object(tables, place)?.origin {
        Origin::Outside { owner: Owner::Argument(position), aliasing: Aliasing::AssumedAbsent, .. } => Some(position),
        _ => None,
    }
}

impl Rivals {
    pub(crate) fn of(graph: &Graph) -> Self {
        let (tables, effects) = (&graph.tables, &Effects::of(graph)[Scope::TOP]);
        let mut members = BTreeMap::<MemoryId, Vec<Target>>::new();
        for id in tables
            .objects
            .keys()
            .filter(|id| tables.objects[*id].exposure.is_some() && !tables.objects[*id].is_sequence)
        {
            if let Some(port) = tables.port_of(id) {
                members.entry(port).or_default().push(Target::Object(id));
            }
        }
        if let Some(port) = tables.world {
            members.entry(port).or_default().push(Target::World);
        }
        members.retain(|port, _| effects.reads.contains(port) || effects.writes.contains(port));

        let mut pairs = BTreeSet::new();
        for (&first, own) in &members {
            for (&second, others) in members.range(first..).skip(1) {
                let is_written = effects.writes.contains(&first) || effects.writes.contains(&second);
                if is_written && own.iter().any(|own| others.iter().any(|other| may_overlap(tables, [*own, *other]))) {
                    pairs.insert([first, second]);
                }
            }
        }
        Self { members, written: effects.writes.clone(), pairs }
    }

    /// The arguments that LLVM took to be apart from others on their own port. No check can tell those from each other.
    pub(crate) fn sharing_a_port(&self, tables: &Tables) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        for (_, members) in self.members.iter().filter(|(port, _)| self.written.contains(port)) {
            let has_rival =
                |own: &&Target| members.iter().any(|other| other != *own && may_overlap(tables, [**own, *other]));
            found.extend(members.iter().filter(has_rival).filter_map(|place| position(tables, *place)));
        }
        found
    }

    /// The arguments that LLVM took to be apart from any other.
    pub(crate) fn assumed_apart(&self, tables: &Tables) -> BTreeSet<usize> {
        let places = self.pairs.iter().flatten().flat_map(|port| &self.members[port]);
        places.filter_map(|place| position(tables, *place)).chain(self.sharing_a_port(tables)).collect()
    }

    /// The port that an access of `targets` may use, if that has a rival.
    pub(super) fn port_of(&self, targets: &Targets) -> Option<MemoryId> {
        let mut ports = self.pairs.iter().flatten().copied();
        ports.find(|port| self.members[port].iter().any(|place| targets.contains(*place)))
    }

    pub(super) fn are_rivals(&self, first: MemoryId, second: MemoryId) -> bool {
        self.pairs.contains(&[first.min(second), first.max(second)])
    }

    /// Whether `other` has the same objects on the same rival ports.
    pub(crate) fn are_like(&self, other: &Self) -> bool {
        self.places(&self.pairs) == other.places(&other.pairs)
    }

    fn places(&self, pairs: &BTreeSet<Pair>) -> BTreeSet<[&Vec<Target>; 2]> {
        pairs.iter().map(|pair| pair.map(|port| &self.members[&port])).collect()
    }

    /// The `pairs` of `other`, by the numbers that their ports have here.
    pub(crate) fn translated(&self, other: &Self, pairs: &BTreeSet<Pair>) -> BTreeSet<Pair> {
        let wanted = other.places(pairs);
        self.pairs.iter().copied().filter(|pair| wanted.contains(&pair.map(|port| &self.members[&port]))).collect()
    }

    /// The only object on `port`, if there is just one.
    fn only_object(&self, port: MemoryId) -> Option<ObjectId> {
        match self.members[&port][..] {
            [Target::Object(object)] => Some(object),
            _ => None,
        }
    }

    /// The requests of two ports can be compared only if those of one are all for the same object.
    pub(crate) fn can_be_watched(&self, pair: Pair) -> bool {
        pair.iter().any(|port| self.only_object(*port).is_some())
    }

    /// Has the circuit trap if the two ports of any of `pairs` meet.
    pub(crate) fn watch(&self, pairs: &BTreeSet<Pair>, tables: &mut Tables) {
        for &[first, second] in pairs {
            // The range of a port that writes serves all of its rivals.
            let preference = |port: MemoryId| (self.only_object(port).is_some(), self.written.contains(&port));
            let [port, rival] = if preference(first) >= preference(second) { [first, second] } else { [second, first] };
            let object = self.only_object(port).expect("the pair can be watched");
            let (own, other) = (&tables.objects[object].name, self.describe(tables, rival));
            let message = format!(
                "arguments overlap: `{own}` and {other} reach the same memory; pass separate buffers, or mark both as `may_alias`"
            );
            let site = tables.trap_site(TrapSite { message, span: tables.objects[object].span.clone() });
            tables.overlap_checks.push(OverlapCheck { port, object, rival, site });
        }
    }

    pub(crate) fn describe(&self, tables: &Tables, port: MemoryId) -> String {
        let name = |place: &Target| match object(tables, *place) {
            Some(object) => format!("`{}`", object.name),
            None => "a pointer that the kernel loads".to_owned(),
        };
        self.members[&port].iter().map(name).collect::<Vec<_>>().join(" or ")
    }
}
