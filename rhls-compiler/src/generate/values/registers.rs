//! The registers that keep values after their steps.

use std::collections::HashMap;

use cranelift_entity::EntitySet;
use indexmap::IndexMap;

use super::sharing::RegisterBinding;
use super::variables::live_out;
use crate::base::logic::Value;
use crate::generate::Net;
use crate::generate::control::States;
use crate::generate::scheduled::ScheduledGraph;
use crate::netlist::Netlist;

/// One register of the chain that keeps `value`, counted from 1. Only in a pipeline are there several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub(super) value: Value,
    pub(super) position: u32,
}

/// What loads the first register of a value.
pub(super) struct Source {
    pub(super) wire: Net,
    pub(super) state: Net,
}

/// The values of one group share a whole chain, whose registers are told apart by what they take.
#[derive(PartialEq, Eq, Hash)]
struct SharedKey {
    group: usize,
    source: Net,
}

struct SharedRegister {
    register: Net,
    enables: Vec<Net>,
}

pub(super) struct Registers<'a> {
    graph: &'a ScheduledGraph<'a>,
    binding: RegisterBinding,
    live_out: EntitySet<Value>,
    built: HashMap<Link, Net>,
    shared: IndexMap<SharedKey, SharedRegister>,
    sources: IndexMap<Value, Source>,
}

impl<'a> Registers<'a> {
    pub(super) fn new(graph: &'a ScheduledGraph<'a>, binding: RegisterBinding) -> Self {
        Self {
            graph,
            binding,
            live_out: live_out(graph),
            built: HashMap::new(),
            shared: IndexMap::new(),
            sources: IndexMap::new(),
        }
    }

    /// For each value that has a register.
    pub(super) fn sources(&self) -> &IndexMap<Value, Source> {
        &self.sources
    }

    /// The register of `link`, which takes `source` at the end of `step`. A constant needs none.
    pub(super) fn keep(&mut self, net: &mut Netlist, states: &States, link: Link, step: u32, source: Net) -> Net {
        if let Some(register) = self.built.get(&link) {
            return *register;
        }
        let region = self.graph[link.value].scope;
        let enable = states.advances(net, region, step);
        if net.bits(source).is_some() {
            return source;
        }
        let register = match self.binding.group_of(link.value) {
            Some(group) => self.share(net, group, enable, source),
            None => {
                let enable = match self.graph.pipeline(region) {
                    // Nothing reads the old value in this step, so it does no harm to load it in each cycle of a wait.
                    None => states.completes(region, step),
                    Some(_) if self.is_passing(link.value) => states.may_enter(net, region, step + 1),
                    Some(_) => enable,
                };
                net.delayed(&format!("{}_r", self.graph.name_of(link.value)), enable, source)
            }
        };
        self.sources.entry(link.value).or_insert(Source { wire: source, state: states.completes(region, step) });
        self.built.insert(link, register);
        register
    }

    /// Whether the registers of `value` need to keep it for one step only. They then take anything while no iteration
    /// comes, which spares a wide enable for each step.
    fn is_passing(&self, value: Value) -> bool {
        let pipeline = self.graph.pipeline(self.graph[value].scope);
        pipeline.is_some_and(|pipeline| pipeline.interval == 1) && !self.live_out.contains(value)
    }

    /// The register of `group` behind `source`, which is also to be loaded when `enable` is high.
    fn share(&mut self, net: &mut Netlist, group: usize, enable: Net, source: Net) -> Net {
        let shared = self.shared.entry(SharedKey { group, source }).or_insert_with(|| {
            // The name of one of its values would mislead in a waveform.
            let name = format!("{}_r", net[source].name.as_deref().unwrap_or("shared"));
            SharedRegister { register: net.register(&name, net.width(source)), enables: Vec::new() }
        });
        shared.enables.push(enable);
        shared.register
    }

    pub(super) fn drive_shared(&self, net: &mut Netlist) {
        for (key, shared) in &self.shared {
            net.scope = net[shared.register].scope;
            net.span = net[shared.register].span.clone();
            let enable = net.any(&shared.enables);
            net.drive(shared.register, enable, key.source);
        }
    }
}
