//! Wraps each stage that has several parts in a loop of one iteration, so that it can be one task.
//!
//! Otherwise its second part would wait for its first, and keep the stage that empties their channel from starting.

use std::collections::HashMap;

use crate::analysis::overlap::{Reach, Running};
use crate::base::logic::{Scope, Value};
use crate::ir::{Facts, Graph, Op, Rebuilder, Rewrite, rebuild};

/// None if no stage needs it.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let reach = graph.tables.channels.values().any(|channel| channel.is_own()).then(|| Reach::of(graph))?;
    let stages: HashMap<Value, &[Value]> =
        graph.live_regions().flat_map(|region| stages(graph, &reach, region)).map(|stage| (stage[0], stage)).collect();
    (!stages.is_empty()).then(|| rebuild(graph, &mut Wrapping { stages, open: Vec::new() }))
}

/// Each run of nodes that wait for one another, and that a later loop with channels need not wait for.
fn stages<'a>(graph: &'a Graph, reach: &Reach, region: Scope) -> Vec<&'a [Value]> {
    let is_loop = |node: &Value| matches!(graph.other(*node), Some(Op::Loop(_)));
    let communicates = |node: &Value| {
        let effects = reach.of_node(graph, *node);
        let channels = || effects.channels().map(|channel| &graph.tables.channels[channel]);
        channels().any(|channel| channel.is_own() || channel.port().is_some())
    };
    // The stages that a nest has been cut into stay together.
    let is_cut = |node: &Value| {
        is_loop(node) && reach.of_node(graph, *node).channels().any(|it| graph.tables.channels[it].is_added())
    };
    let nodes = &graph.regions[region].nodes;
    let Some(last) = nodes.iter().rposition(|node| is_loop(node) && communicates(node)) else { return Vec::new() };
    let (mut found, mut start) = (Vec::new(), 0);
    let begins_stage = |node: &Value| !graph.starts_process(*node) && (communicates(node) || is_cut(node));
    while let Some(skipped) = nodes[start..last].iter().position(begins_stage) {
        start += skipped;
        let (mut running, mut end) = (Running::new(graph, reach, nodes[start]), start);
        for at in start + 1..=last {
            if running.holds_up(nodes[at]) || running.feeds_stage(nodes[at]) {
                nodes[end + 1..=at].iter().for_each(|node| running.add(*node));
                end = at;
            }
        }
        if start < end
            && end < last
            && nodes[start..=end].iter().any(is_loop)
            && nodes[start..=end].iter().any(communicates)
            && !nodes[start..=end].iter().any(|node| graph.starts_process(*node))
        {
            found.push(&nodes[start..=end]);
            start = end;
        } else if !is_loop(&nodes[start]) {
            // Trying each of a long row of reads would take quadratic time.
            start += nodes[start..].iter().position(is_loop).expect("the last is a loop") - 1;
        }
        start += 1;
    }
    found
}

struct Wrapping<'a> {
    /// By their first node.
    stages: HashMap<Value, &'a [Value]>,
    open: Vec<&'a [Value]>,
}

impl Wrapping<'_> {
    fn close(rebuilder: &mut Rebuilder, stage: &[Value]) {
        let old = rebuilder.old;
        let later = old.regions[old[stage[0]].scope].nodes.iter().filter(|node| !rebuilder.is_defined(**node));
        let is_result = |node: &&Value| old.other(**node) == Some(&Op::Final) && stage.contains(&old[**node].inputs[0]);
        let results: Vec<Value> = later.filter(is_result).copied().collect();
        for &result in &results {
            let new = rebuilder.copy(result);
            rebuilder.define(result, new);
        }
        let (always, never) = (rebuilder.new.flag(true), rebuilder.new.flag(false));
        let site = rebuilder.new.close_loop(always, &[], never);
        for &node in stage.iter().chain(&results).filter(|node| old.width(**node) > 0) {
            let inside = rebuilder.value(node);
            let outside = rebuilder.new.final_value(site, inside);
            rebuilder.define(node, outside);
        }
    }
}

impl Rewrite for Wrapping<'_> {
    fn before(&mut self, rebuilder: &mut Rebuilder, node: Value) {
        let old = rebuilder.old;
        let has_ended = |stage: &mut &[Value]| old[stage[0]].scope == old[node].scope && stage[stage.len() - 1] < node;
        if let Some(stage) = self.open.pop_if(has_ended) {
            Self::close(rebuilder, stage);
        }
        if let Some(stage) = self.stages.get(&node) {
            let (name, span) = (old.regions[old[node].scope].facts.name.clone(), old[node].span.clone());
            let parent = rebuilder.new.scope;
            rebuilder.new.open(parent, Facts::block(name, span));
            self.open.push(stage);
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if rebuilder.is_defined(node) { rebuilder.value(node) } else { rebuilder.copy(node) }
    }
}
