//! What the builder of any piece of hardware asks about a node: when it happens, and where its operands are then.
//!
//! The answers need both the state machine and the datapath, since a guard is a value and a value is held by a state.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Net;
use super::control::{States, Tasks, Waits};
use super::scheduled::ScheduledGraph;
use super::scheduled::operand::{GUARD, INDEX};
use super::values::{Moment, Values};
use crate::base::logic::{Scope, Value};
use crate::ir::ObjectId;
use crate::netlist::Netlist;

/// The netlist so far, with its states and values. Memories, channels, units and traps are built on top of it.
pub(crate) struct Circuit<'a> {
    pub(crate) graph: &'a ScheduledGraph<'a>,
    pub(crate) net: Netlist,
    pub(crate) states: States,
    pub(crate) tasks: Tasks<'a>,
    pub(crate) values: Values<'a>,
    pub(crate) waits: Waits,
}

impl Circuit<'_> {
    /// Makes new nets part of the module of `region`, and gives them that as their origin.
    pub(crate) fn enter(&mut self, region: Scope) {
        self.net.scope = self.states.module(region);
        self.net.span = self.graph.regions[region].facts.span.clone();
    }

    /// As [`Self::enter`], with `node` as their origin.
    pub(crate) fn enter_at(&mut self, node: Value) {
        self.net.scope = self.states.module(self.graph[node].scope);
        self.net.span = self.graph.origin(node);
    }

    /// Gives new nets the declaration of `object` as their origin, if that is known.
    pub(crate) fn serve(&mut self, object: ObjectId) {
        let declared = self.graph.tables.objects.get(object).and_then(|object| object.span.clone());
        self.net.span = declared.or(self.graph.regions[Scope::TOP].facts.span.clone());
    }

    /// `signal`, in a cycle in which the task of `region` runs.
    pub(crate) fn while_running(&mut self, region: Scope, signal: Net) -> Net {
        self.net.and(signal, self.tasks.run_in(region))
    }

    /// The net that holds `value` at `moment`. At any other, it may hold another value.
    pub(crate) fn value_at(&mut self, value: Value, moment: Moment) -> Net {
        self.values.at(&mut self.net, &self.states, value, moment)
    }

    /// The net that holds `value` in the last cycle of `region`.
    pub(crate) fn value_at_end(&mut self, value: Value, region: Scope) -> Net {
        self.value_at(value, Moment::end_of(self.graph, region))
    }

    /// An input of `node`, in the step that starts it.
    pub(crate) fn operand(&mut self, node: Value, position: usize) -> Net {
        let graph = self.graph;
        self.value_at(graph[node].inputs[position], Moment::During(graph[node].scope, graph.start(node)))
    }

    pub(crate) fn operands(&mut self, node: Value) -> Vec<Net> {
        (0..self.graph[node].inputs.len()).map(|position| self.operand(node, position)).collect()
    }

    /// The operand at `position` of whichever of `users` is starting, as `width` bits.
    pub(crate) fn multiplex(&mut self, users: &[Value], position: usize, width: u32) -> Net {
        let arms = self.multiplexer_arms(users, position, width);
        self.net.one_hot(width, &arms)
    }

    /// The arms of [`Self::multiplex`], as [`Logic::one_hot`](crate::base::logic::Logic::one_hot) takes them.
    pub(crate) fn multiplexer_arms(&mut self, users: &[Value], position: usize, width: u32) -> Vec<(Net, Net)> {
        let mut users_of_step: HashMap<Net, u32> = HashMap::new();
        for &user in users {
            *users_of_step.entry(self.starts(user)).or_default() += 1;
        }
        let mut arms = Vec::new();
        for &user in users {
            let starts = self.starts(user);
            let operand = self.operand(user, position);
            // Users that share a step are in exclusive branches, so their guards tell them apart.
            let guard = if users_of_step[&starts] > 1 { self.operand(user, GUARD) } else { self.net.flag(true) };
            let is_selected = self.net.and(starts, guard);
            arms.push((is_selected, self.net.resize(operand, width)));
        }
        arms
    }

    /// High in the step that starts `node`.
    pub(crate) fn starts(&self, node: Value) -> Net {
        self.states.issues(self.graph[node].scope, self.graph.start(node))
    }

    /// High as a step completes, unless its iteration is being cancelled.
    pub(crate) fn uncancelled(&mut self, region: Scope, step: u32) -> Net {
        let completes = self.states.completes(region, step);
        if let Some(pipeline) = self.graph.pipeline(region)
            && step < pipeline.exit
            && (pipeline.exit - step).is_multiple_of(pipeline.interval)
        {
            let loop_exits = self.is_last_iteration(region, pipeline.exit);
            return self.net.and_not(completes, loop_exits);
        }
        completes
    }

    /// High as the last iteration of a pipeline completes `step`.
    pub(crate) fn is_last_iteration(&mut self, region: Scope, step: u32) -> Net {
        let again = self.value_at(self.graph.again(region), Moment::During(region, step));
        self.net.and_not(self.states.completes(region, step), again)
    }

    /// High when the effect `node` happens, provided that its task runs.
    pub(crate) fn happens(&mut self, node: Value) -> Net {
        let is_active = self.uncancelled(self.graph[node].scope, self.graph.start(node));
        let guard = self.operand(node, GUARD);
        let is_wanted = self.net.and(is_active, guard);
        let is_in_range = self.is_in_range(node);
        self.net.and(is_wanted, is_in_range)
    }

    /// Low if `node` is a speculative load past the end of its memory. An iteration that is yet to be confirmed may
    /// have any index.
    fn is_in_range(&mut self, node: Value) -> Net {
        let graph = self.graph;
        if let Some(pipeline) = graph.pipeline(graph[node].scope)
            && let Some(memory) = graph.memory_of(node)
            && graph.start(node) + pipeline.interval < pipeline.exit
        {
            let index = self.operand(node, INDEX);
            let width = self.net.width(index).max(graph.tables.memories[memory].address_width()) + 1;
            let index = self.net.resize(index, width);
            let words = self.net.int(width, graph.tables.words_in(memory));
            return self.net.ult(index, words);
        }
        self.net.flag(true)
    }

    pub(crate) fn any_happens(&mut self, effects: &[Value]) -> Net {
        let each: Vec<Net> = effects.iter().map(|effect| self.happens(*effect)).collect();
        self.net.any(&each)
    }

    /// High when any of `effects` happens in a cycle in which its task runs.
    pub(crate) fn any_commits(&mut self, effects: &[Value]) -> Net {
        let mut by_enable: IndexMap<Net, Vec<Value>> = IndexMap::new();
        for &effect in effects {
            by_enable.entry(self.tasks.run_in(self.graph[effect].scope)).or_default().push(effect);
        }
        let mut each = Vec::new();
        for (enable, effects) in by_enable {
            let happens = self.any_happens(&effects);
            each.push(self.net.and(happens, enable));
        }
        self.net.any(&each)
    }

    /// High when any of `nodes` leaves the step that comes `offset` steps after its start.
    pub(crate) fn any_advances(&mut self, nodes: &[Value], offset: u32) -> Net {
        let mut each = Vec::new();
        for &node in nodes {
            let step = self.graph.start(node) + offset;
            each.push(self.states.advances(&mut self.net, self.graph[node].scope, step));
        }
        self.net.any(&each)
    }

    /// Stops the whole task of `effect` while that is due and `is_blocked`. Gives when it does.
    pub(crate) fn stop_task_at(&mut self, effect: Value, is_blocked: Net) -> Net {
        let happens = self.happens(effect);
        self.tasks.wait_while(&mut self.net, self.graph[effect].scope, happens, is_blocked)
    }

    /// As [`Self::stop_task_at`], but at a cut of a pipeline the earlier iterations go on. Gives when `effect` waits
    /// and nothing else in its task can move.
    pub(crate) fn stall_at(&mut self, effect: Value, is_blocked: Net) -> Net {
        let region = self.graph[effect].scope;
        let step = self.graph.start(effect);
        if !self.states.is_cut(region, step) {
            return self.stop_task_at(effect, is_blocked);
        }
        let valid = self.states.valid(region, step);
        let guard = self.operand(effect, GUARD);
        let waits = self.net.all(&[valid, guard, is_blocked]);
        self.states.stall_while(region, step, waits);
        let is_draining = self.states.any_valid_after(&mut self.net, region, step);
        self.net.and_not(waits, is_draining)
    }

    /// Keeps the call from ending while `is_pending`. Gives when it does.
    pub(crate) fn delay_return(&mut self, is_pending: Net) -> Net {
        let is_returning = self.states.kernel_returns();
        self.tasks.wait_while(&mut self.net, Scope::TOP, is_returning, is_pending)
    }
}
