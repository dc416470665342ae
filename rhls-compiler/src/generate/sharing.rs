//! Lets values share a register when they come from the same wire and are never needed at the same time.
//!
//! Such a register needs no multiplexer, and those behind it lose inputs. Sharing between wires would cost a LUT for
//! each flip-flop saved.
//!
//! The circuit is built twice. The first time notes every use of a value, so no lifetime can be too short.

use std::collections::{HashMap, HashSet};

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;

use super::views::Moment;
use super::{Generator, Net};
use crate::graph::{Graph, Op};
use crate::logic::{Scope, Value};
use crate::report::Area;
use crate::schedule::{Control, Schedule};

/// A shared register is further from its users, which slows the clock. So sharing must save one of these shares.
const LEAST_LUTS_SAVED: f64 = 0.02;
const LEAST_FLIP_FLOPS_SAVED: f64 = 0.2;

pub(super) fn pays(apart: Area, shared: Area) -> bool {
    let saved = |before: u64, after: u64| 1.0 - after as f64 / before.max(1) as f64;
    saved(apart.luts, shared.luts) >= LEAST_LUTS_SAVED || saved(apart.ffs, shared.ffs) >= LEAST_FLIP_FLOPS_SAVED
}

/// A place in the order in which a module's steps run, with the steps of each loop in place of its own.
type Position = u32;

/// The values of one wire that have the same number use the same registers.
pub(super) type Seats = HashMap<Value, usize>;

/// What was built for the values that are kept.
#[derive(Default)]
pub(super) struct Notes {
    /// The wire and the enable of each value's first register.
    pub(super) sources: IndexMap<Value, (Net, Net)>,
    pub(super) uses: Vec<(Value, Moment)>,
}

/// Values that are loaded at the end of `first`, or later, and last read in `last`.
struct Lifetime {
    first: Position,
    last: Position,
    values: Vec<Value>,
}

struct Timeline<'a> {
    graph: &'a Graph,
    /// The end of each step. Those of a pipeline all end with it.
    ends: SecondaryMap<Scope, Vec<Position>>,
    starts: SecondaryMap<Scope, Position>,
    /// The function or task that each region runs as a part of. Positions compare only within one.
    threads: SecondaryMap<Scope, Scope>,
}

impl<'a> Timeline<'a> {
    fn new(graph: &'a Graph, schedule: &Schedule) -> Self {
        let mut timeline =
            Self { graph, ends: SecondaryMap::new(), starts: SecondaryMap::new(), threads: SecondaryMap::new() };
        for thread in graph.live_regions().filter(|region| !graph.is_loop(*region) || schedule.tasks.contains(*region))
        {
            timeline.lay_out(schedule, thread, thread, &mut 0);
        }
        timeline
    }

    fn lay_out(&mut self, schedule: &Schedule, region: Scope, thread: Scope, now: &mut Position) {
        *now += 1;
        (self.starts[region], self.threads[region]) = (*now, thread);
        let body = schedule.body(region);
        let Control::Steps(steps) = &body.control else {
            *now += 1;
            self.ends[region] = vec![*now; body.len() as usize];
            return;
        };
        for step in steps {
            let inner = step.site.map(|site| self.graph.entered(site));
            if let Some(inner) = inner.filter(|inner| self.graph.is_loop(*inner) && !schedule.tasks.contains(*inner)) {
                self.lay_out(schedule, inner, thread, now);
            }
            *now += 1;
            self.ends[region].push(*now);
        }
    }

    /// How long a use at `moment` needs a value of `home`. One in another loop needs it until that loop ends.
    fn needed_until(&self, home: Scope, moment: Moment) -> Position {
        let (mut region, mut until) = match moment {
            Moment::During(region, step) => (region, self.ends[region][step as usize]),
            Moment::Before(region, step) => (region, self.ends[region][step as usize - 1]),
            Moment::AtOrAfterEnd | Moment::Later => return Position::MAX,
        };
        if self.threads[region] != self.threads[home] {
            return Position::MAX;
        }
        while !(self.starts[region]..=self.end(region)).contains(&self.starts[home]) {
            (until, region) = (self.end(region), self.graph.regions[region].parent);
        }
        until
    }

    fn end(&self, region: Scope) -> Position {
        *self.ends[region].last().expect("a region has a step")
    }
}

impl Generator<'_> {
    /// The last position at which each value is read.
    fn last_uses(&self, timeline: &Timeline) -> SecondaryMap<Value, Position> {
        let (graph, mut last) = (self.graph, SecondaryMap::new());
        let (mut pending, mut seen) = (self.notes.uses.clone(), HashSet::new());
        while let Some((value, moment)) = pending.pop() {
            if !seen.insert((value, moment)) {
                continue;
            }
            last[value] = timeline.needed_until(graph[value].scope, moment).max(last[value]);
            // These have no register of their own, but read those of their inputs.
            if graph.other(value) == Some(&Op::Final) {
                pending.push((graph[value].inputs[1], moment));
            } else if self.schedule.floating.contains(value) {
                pending.extend(graph[value].inputs.iter().map(|input| (*input, moment)));
            }
        }
        last
    }

    /// The seats of the values that can share, by the left-edge algorithm.
    pub(super) fn share_registers(&self) -> Seats {
        let (graph, timeline) = (self.graph, Timeline::new(self.graph, self.schedule));
        let last_uses = self.last_uses(&timeline);
        let mut wires = IndexMap::<(Net, Scope), IndexMap<Net, Lifetime>>::new();
        for (&value, &(wire, enable)) in &self.notes.sources {
            let region = graph[value].scope;
            let (first, least) = match &self.schedule.body(region).control {
                Control::Pipeline(_) => (timeline.starts[region], timeline.end(region)),
                Control::Steps(_) => {
                    let site = if graph.other(value) == Some(&Op::Final) { graph[value].inputs[0] } else { value };
                    let end = timeline.ends[region][self.schedule.slot(graph, site).finish as usize];
                    (end, end + 1)
                }
            };
            let lifetimes = wires.entry((wire, timeline.threads[region])).or_default();
            let lifetime = lifetimes.entry(enable).or_insert(Lifetime { first, last: least, values: Vec::new() });
            lifetime.last = lifetime.last.max(last_uses[value]);
            lifetime.values.push(value);
        }

        let mut seats = Seats::new();
        let mut count = 0;
        for mut lifetimes in wires.into_values() {
            lifetimes.sort_by(|_, left, _, right| left.first.cmp(&right.first));
            let mut registers: Vec<Lifetime> = Vec::new();
            for lifetime in lifetimes.into_values() {
                match registers.iter_mut().find(|register| register.last <= lifetime.first) {
                    Some(register) => {
                        register.last = lifetime.last;
                        register.values.extend(lifetime.values);
                    }
                    None => registers.push(lifetime),
                }
            }
            for register in registers.into_iter().filter(|register| register.values.len() > 1) {
                seats.extend(register.values.into_iter().map(|value| (value, count)));
                count += 1;
            }
        }
        seats
    }

    /// The register of `seat` behind `source`, which is also to be loaded when `enable` is high.
    pub(super) fn shared_register(&mut self, seat: usize, enable: Net, source: Net) -> Net {
        let net = &mut self.net;
        // The name of one of its values would mislead in a waveform.
        let name = format!("{}_r", net[source].name.as_deref().unwrap_or("shared"));
        let (register, enables) =
            self.seated.entry((seat, source)).or_insert_with(|| (net.register(&name, net.width(source)), Vec::new()));
        enables.push(enable);
        *register
    }

    pub(super) fn drive_shared_registers(&mut self) {
        for ((_, source), (register, enables)) in std::mem::take(&mut self.seated) {
            self.net.scope = self.net[register].scope;
            let enable = self.net.any(&enables);
            self.net.drive(register, enable, source);
        }
    }
}
