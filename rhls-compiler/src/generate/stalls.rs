//! Lets an iteration of a pipeline wait while the earlier ones go on.
//!
//! The steps up to each cut are a section. One that is frozen freezes those before it, and stays so for a whole number
//! of intervals, counted in the cycles in which the next section moves.

use super::memories::INDEX;
use super::views::Moment;
use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::{MemoryKind, Op};
use crate::logic::{Scope, Value};
use crate::schedule::{Check, Control, Pipeline};

pub(super) struct Elastic {
    /// For each step: high while an iteration is in it.
    tokens: Vec<Net>,
    /// The same, but only in the cycles in which it may use its ports and units.
    present: Vec<Net>,
    sections: Vec<Section>,
}

struct Section {
    cut: u32,
    frozen: Net,
    /// The cycles for which it has been frozen, modulo the interval.
    lag: Net,
    /// The reasons for the iteration at the cut to wait.
    waits: Vec<Net>,
}

impl<'a> Generator<'a> {
    fn pipeline(&self, region: Scope) -> Option<&'a Pipeline> {
        if let Control::Pipeline(pipeline) = &self.schedule.body(region).control { Some(pipeline) } else { None }
    }

    /// Takes the states of `region` for its tokens, and gives it states that are high only as an iteration moves on.
    pub(super) fn declare_stalls(&mut self, region: Scope, name: &str) {
        let Some(pipeline) = self.pipeline(region).filter(|pipeline| !pipeline.cuts.is_empty()) else { return };
        let (tokens, net) = (self.states[region].clone(), &mut self.net);
        let (mut present, mut sections, mut lags) = (tokens.clone(), Vec::new(), net.flag(false));
        for (at, &cut) in pipeline.cuts.iter().enumerate().rev() {
            let bits = if pipeline.interval > 1 { index_width(pipeline.interval.into()) } else { 0 };
            let frozen = net.wire(&format!("{name}_frozen{cut}"), 1);
            let lag = net.reset_register(&format!("{name}_lag{cut}"), Bits::zero(bits));
            let is_late = net.nonzero(lag);
            lags = net.or(lags, is_late);
            for step in at.checked_sub(1).map_or(0, |before| pipeline.cuts[before] as usize + 1)..=cut as usize {
                present[step] = net.and_not(tokens[step], lags);
                self.states[region][step] = net.and_not(tokens[step], frozen);
            }
            sections.insert(0, Section { cut, frozen, lag, waits: Vec::new() });
        }
        self.elastic.insert(region, Elastic { tokens, present, sections });
    }

    pub(super) fn token(&self, region: Scope, step: u32) -> Net {
        self.elastic.get(&region).map_or(&self.states[region], |elastic| &elastic.tokens)[step as usize]
    }

    pub(super) fn present(&self, region: Scope, step: u32) -> Net {
        self.elastic.get(&region).map_or(&self.states[region], |elastic| &elastic.present)[step as usize]
    }

    /// Whether the iteration of `node` may wait after that has started.
    pub(super) fn may_be_overtaken(&self, node: Value) -> bool {
        let cut = self.pipeline(self.graph[node].scope).and_then(|pipeline| pipeline.cuts.last());
        cut.is_some_and(|cut| self.schedule.slot(self.graph, node).start < *cut)
    }

    /// High while an iteration stays in `step`, although its task runs.
    pub(super) fn is_held(&mut self, region: Scope, step: u32) -> Net {
        let sections = self.elastic.get(&region).into_iter().flat_map(|elastic| &elastic.sections);
        match sections.into_iter().find(|section| step <= section.cut).map(|section| section.frozen) {
            Some(frozen) => {
                let token = self.token(region, step);
                self.net.and(token, frozen)
            }
            None => self.net.flag(false),
        }
    }

    /// Drives the token of `step`, given when one arrives.
    pub(super) fn hand_to(&mut self, region: Scope, step: u32, arrives: Net) {
        let mut stays = self.is_held(region, step);
        let exit = self.pipeline(region).map(|pipeline| pipeline.exit);
        if let Some(exit) = exit.filter(|exit| step < *exit && self.graph.is_loop(region) && !self.net.is_zero(stays)) {
            let is_cancelled = self.is_last(region, exit);
            stays = self.net.and_not(stays, is_cancelled);
        }
        let (token, next) = (self.token(region, step), self.net.or(arrives, stays));
        self.net.drive(token, self.run, next);
    }

    /// Makes `node` wait while it `lacks` something. Gives when it does, and nothing else in its task can move.
    pub(super) fn hold_up(&mut self, node: Value, lacks: Net) -> Net {
        let (region, step) = (self.graph[node].scope, self.schedule.slot(self.graph, node).start);
        let is_cut = |elastic: &Elastic| elastic.sections.iter().position(|section| section.cut == step);
        let Some(section) = self.elastic.get(&region).and_then(is_cut) else {
            let wants = self.happens(node);
            return self.wait_while(self.task_of[region], wants, lacks);
        };
        let all = [self.token(region, step), self.operand(node, 0), lacks];
        let (waits, elastic) = (self.net.all(&all), &mut self.elastic[&region]);
        elastic.sections[section].waits.push(waits);
        let is_draining = self.net.any(&elastic.tokens[step as usize + 1..]);
        self.net.and_not(waits, is_draining)
    }

    pub(super) fn build_stalls(&mut self) {
        for region in self.elastic.keys().copied().collect::<Vec<_>>() {
            self.enter(region);
            let pipeline = self.pipeline(region).expect("only a pipeline has cuts");
            for check in &pipeline.checks {
                let (waits, step) = (self.is_in_the_way(check), self.schedule.slot(self.graph, check.later).start);
                let section = pipeline.cuts.binary_search(&step).expect("a check has a cut");
                self.elastic[&region].sections[section].waits.push(waits);
            }
            let net = &mut self.net;
            let mut next_is_frozen = net.flag(false);
            for Section { frozen, lag, waits, .. } in self.elastic[&region].sections.iter_mut().rev() {
                waits.push(net.nonzero(*lag));
                let stays = net.any(waits);
                let falls_behind = net.and_not(stays, next_is_frozen);
                next_is_frozen = net.or(next_is_frozen, stays);
                net.assign(*frozen, next_is_frozen);
                if pipeline.interval > 1 {
                    let (wraps, more) = (net.eq_int(*lag, pipeline.interval - 1), net.add_int(*lag, 1));
                    let (counts, next) = (net.and(falls_behind, self.run), net.select_int(wraps, 0, more));
                    net.drive(*lag, counts, next);
                }
            }
        }
    }

    /// High while an access is due that an earlier iteration has yet to make to the same word.
    fn is_in_the_way(&mut self, &Check { earlier, later, is_guarded, ref pending }: &Check) -> Net {
        let (graph, region) = (self.graph, self.graph[later].scope);
        let memory = &graph.tables.memories[graph.other(later).and_then(Op::memory).expect("an access")];
        let bits = match memory.kind {
            MemoryKind::Bus => Check::COMPARED_BITS,
            MemoryKind::Register => 0,
            _ => memory.address_width().min(Check::COMPARED_BITS),
        };
        let start = self.schedule.slot(graph, later).start;
        let mut parts = |access: Value, step: u32, is_guarded: bool| {
            let (moment, token) = (Moment::During(region, step), self.token(region, step));
            let guard = if is_guarded { self.view(graph[access].inputs[0], moment) } else { token };
            let index = self.view(graph[access].inputs[INDEX], moment);
            (self.net.and(token, guard), self.net.resize(index, bits))
        };
        let (is_due, index) = parts(later, start, is_guarded);
        let others: Vec<(Net, Net)> =
            pending.iter().map(|&(step, is_guarded)| parts(earlier, step, is_guarded)).collect();
        let net = &mut self.net;
        let meets = |(is_pending, other): (Net, Net)| {
            let is_same = net.eq(index, other);
            net.and(is_pending, is_same)
        };
        let each: Vec<Net> = others.into_iter().map(meets).collect();
        let any = net.any(&each);
        net.and(is_due, any)
    }
}
