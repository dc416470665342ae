//! Lets values share a register when they come from the same wire and are never needed at the same time.
//!
//! Such a register needs no multiplexer, and those behind it lose inputs. Sharing between wires would cost a LUT for
//! each flip-flop saved.
//!
//! The circuit is built twice. The first time notes every use of a value, so no lifetime can be too short.

use std::collections::{HashMap, HashSet};

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;

use super::registers::Source;
use super::{Moment, Use};
use crate::base::logic::{Scope, Value};
use crate::generate::Net;
use crate::generate::scheduled::{Final, ScheduledGraph};
use crate::schedule::Control;

/// Groups of values that use the same registers. A value in no group has its own.
#[derive(Default)]
pub(crate) struct RegisterBinding {
    groups: HashMap<Value, usize>,
}

impl RegisterBinding {
    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub(super) fn group_of(&self, value: Value) -> Option<usize> {
        self.groups.get(&value).copied()
    }
}

/// A place in the order in which a module's steps run, with the steps of each loop in place of its own.
type Position = u32;

/// Values that are loaded at the end of `first`, or later, and last read in `last`.
struct Lifetime {
    first: Position,
    last: Position,
    values: Vec<Value>,
}

/// What values must have in common to share a register.
#[derive(PartialEq, Eq, Hash)]
struct Class {
    wire: Net,
    thread: Scope,
}

pub(super) fn bind(graph: &ScheduledGraph, sources: &IndexMap<Value, Source>, uses: &[Use]) -> RegisterBinding {
    let timeline = Timeline::new(graph);
    let last_uses = last_uses(graph, &timeline, uses);

    // The values that one state loads from one wire have one lifetime.
    let mut classes = IndexMap::<Class, IndexMap<Net, Lifetime>>::new();
    for (&value, source) in sources {
        let class = Class { wire: source.wire, thread: timeline.threads[graph[value].scope] };
        let lifetimes = classes.entry(class).or_default();
        let lifetime = lifetimes.entry(source.state).or_insert_with(|| timeline.shortest_lifetime(value));
        lifetime.last = lifetime.last.max(last_uses[value]);
        lifetime.values.push(value);
    }

    let mut registers = Vec::new();
    for lifetimes in classes.into_values() {
        registers.extend(left_edge(lifetimes.into_values().collect()));
    }
    registers.retain(|register| register.values.len() > 1);

    let mut groups = HashMap::new();
    for (group, register) in registers.into_iter().enumerate() {
        for value in register.values {
            groups.insert(value, group);
        }
    }
    RegisterBinding { groups }
}

/// The left-edge algorithm: in order of their starts, each lifetime takes the first register that is free.
fn left_edge(mut lifetimes: Vec<Lifetime>) -> Vec<Lifetime> {
    lifetimes.sort_by_key(|lifetime| lifetime.first);
    let mut registers: Vec<Lifetime> = Vec::new();
    for lifetime in lifetimes {
        match registers.iter_mut().find(|register| register.last <= lifetime.first) {
            Some(register) => {
                register.last = lifetime.last;
                register.values.extend(lifetime.values);
            }
            None => registers.push(lifetime),
        }
    }
    registers
}

/// The last position at which each value is read.
fn last_uses(graph: &ScheduledGraph, timeline: &Timeline, uses: &[Use]) -> SecondaryMap<Value, Position> {
    let mut last = SecondaryMap::new();
    let mut pending = uses.to_vec();
    let mut seen = HashSet::new();
    while let Some(Use { value, moment }) = pending.pop() {
        if !seen.insert(Use { value, moment }) {
            continue;
        }
        last[value] = timeline.needed_until(graph[value].scope, moment).max(last[value]);
        // These have no register of their own, but read those of their inputs.
        if let Some(Final { inner, .. }) = graph.as_final(value) {
            pending.push(Use { value: inner, moment });
        } else if graph.is_rematerialized(value) {
            pending.extend(graph[value].inputs.iter().map(|input| Use { value: *input, moment }));
        }
    }
    last
}

struct Timeline<'a> {
    graph: &'a ScheduledGraph<'a>,
    /// The end of each step. Those of a pipeline all end with it.
    ends: SecondaryMap<Scope, Vec<Position>>,
    starts: SecondaryMap<Scope, Position>,
    /// The function or task that each region runs as a part of. Positions compare only within one.
    threads: SecondaryMap<Scope, Scope>,
}

/// Whether `region` is a function or a task, rather than a loop that runs in the place of a step.
fn is_thread(graph: &ScheduledGraph, region: Scope) -> bool {
    !graph.is_loop(region) || graph.is_forked(region)
}

impl<'a> Timeline<'a> {
    fn new(graph: &'a ScheduledGraph<'a>) -> Self {
        let mut timeline =
            Self { graph, ends: SecondaryMap::new(), starts: SecondaryMap::new(), threads: SecondaryMap::new() };
        for thread in graph.live_regions().filter(|region| is_thread(graph, *region)) {
            timeline.lay_out(thread, thread, &mut 0);
        }
        timeline
    }

    fn lay_out(&mut self, region: Scope, thread: Scope, now: &mut Position) {
        let graph = self.graph;
        *now += 1;
        self.starts[region] = *now;
        self.threads[region] = thread;
        let body = graph.body(region);
        let Control::Steps(steps) = &body.control else {
            *now += 1;
            self.ends[region] = vec![*now; body.len() as usize];
            return;
        };
        for step in steps {
            if let Some(site) = step.site
                && !is_thread(graph, graph.entered(site))
            {
                self.lay_out(graph.entered(site), thread, now);
            }
            *now += 1;
            self.ends[region].push(*now);
        }
    }

    /// How long `value` takes up a register even if nothing reads it. In a pipeline, that is the whole loop.
    fn shortest_lifetime(&self, value: Value) -> Lifetime {
        let graph = self.graph;
        let region = graph[value].scope;
        if graph.pipeline(region).is_some() {
            return Lifetime { first: self.starts[region], last: self.end(region), values: Vec::new() };
        }
        let producer = match graph.as_final(value) {
            Some(Final { site, .. }) => site,
            None => value,
        };
        let first = self.ends[region][graph.finish(producer) as usize];
        Lifetime { first, last: first + 1, values: Vec::new() }
    }

    /// How long a use at `moment` needs a value of `home`. One in another loop needs it until that loop ends.
    fn needed_until(&self, home: Scope, moment: Moment) -> Position {
        let (mut region, step) = match moment {
            Moment::During(region, step) => (region, step),
            Moment::Before(region, step) => (region, step - 1),
            Moment::AtOrAfterEnd | Moment::Later => return Position::MAX,
        };
        if self.threads[region] != self.threads[home] {
            return Position::MAX;
        }
        let mut until = self.ends[region][step as usize];
        while !self.encloses(region, home) {
            until = self.end(region);
            region = self.graph.regions[region].parent;
        }
        until
    }

    fn encloses(&self, outer: Scope, inner: Scope) -> bool {
        (self.starts[outer]..=self.end(outer)).contains(&self.starts[inner])
    }

    fn end(&self, region: Scope) -> Position {
        *self.ends[region].last().expect("a region has a step")
    }
}
