//! Cuts a region at its loops and calls, and finds where it must wait for each loop that runs beside it.

use std::collections::BTreeSet;

use super::model::Model;
use super::order::Order;
use super::tasks::ends_too_soon;
use crate::Diagnostic;
use crate::analysis::effects::Effects;
use crate::graph::Op;

/// Nodes are given by their number in the [`Order`].
pub(super) enum Part {
    /// Nodes that are scheduled together.
    Stretch(Vec<usize>),
    /// A loop or call.
    Site(usize),
    /// A wait for these loops to end.
    Join(Vec<usize>),
}

pub(super) struct Outline {
    pub(super) parts: Vec<Part>,
    pub(super) warnings: Vec<Diagnostic>,
}

struct Cutter<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    outline: Outline,
    stretch: Vec<usize>,
    running: BTreeSet<usize>,
    /// For each node, the running loops whose results it needs.
    needs: Vec<BTreeSet<usize>>,
    /// The nodes with such needs. They have no effect, so they wait until something needs them.
    deferred: Vec<usize>,
}

impl Outline {
    pub(super) fn of(model: &Model, order: &Order) -> Self {
        let outline = Self { parts: Vec::new(), warnings: Vec::new() };
        let mut cutter = Cutter {
            model,
            order,
            outline,
            stretch: Vec::new(),
            running: BTreeSet::new(),
            needs: Vec::new(),
            deferred: Vec::new(),
        };
        (0..order.jobs.len()).for_each(|at| cutter.add(at));
        cutter.join(cutter.running.clone());
        cutter.end_stretch();
        cutter.outline
    }
}

impl Cutter<'_> {
    fn effects(&self, at: usize) -> Effects {
        self.model.reach.of_node(self.model.graph, self.order.jobs[at].node)
    }

    fn end_stretch(&mut self) {
        self.outline.parts.push(Part::Stretch(std::mem::take(&mut self.stretch)));
    }

    fn add(&mut self, at: usize) {
        let (graph, this) = (self.model.graph, &self.order.jobs[at]);
        let needs: BTreeSet<usize> = this.operands.iter().flat_map(|operand| &self.needs[*operand]).copied().collect();
        self.needs.push(needs.intersection(&self.running).copied().collect());
        let op = graph.other(this.node).filter(|op| op.is_effect());
        if op.is_some() && !self.running.is_empty() {
            self.wait_for_what_must_end(at);
        }
        match op.and_then(Op::region) {
            None if self.needs[at].is_empty() => self.stretch.push(at),
            None => self.deferred.push(at),
            Some(body) => {
                self.end_stretch();
                self.outline.parts.push(Part::Site(at));
                if self.model.tasks.contains(body) {
                    self.running.insert(at);
                    self.needs[at].insert(at);
                }
            }
        }
    }

    fn wait_for_what_must_end(&mut self, at: usize) {
        let (graph, jobs, own) = (self.model.graph, &self.order.jobs, self.effects(at));
        let mut ending = BTreeSet::new();
        for &task in &self.running {
            let effects = self.effects(task);
            let needs_result = self.needs[at].contains(&task).then(|| "its result is needed".to_owned());
            let Some(cause) = needs_result.or_else(|| effects.clash(graph, &own)) else { continue };
            ending.insert(task);
            let mut unfinished = effects.pushes.difference(&effects.pops);
            if unfinished.any(|channel| (at..jobs.len()).any(|later| self.effects(later).pops.contains(channel))) {
                self.outline.warnings.push(ends_too_soon(graph, jobs[task].node, jobs[at].node, &cause));
            }
        }
        self.needs[at].clear();
        self.join(ending);
    }

    fn join(&mut self, ending: BTreeSet<usize>) {
        if ending.is_empty() {
            return;
        }
        self.end_stretch();
        self.running.retain(|task| !ending.contains(task));
        self.outline.parts.push(Part::Join(ending.into_iter().collect()));
        let deferred = std::mem::take(&mut self.deferred).into_iter();
        (self.stretch, self.deferred) = deferred.partition(|at| self.needs[*at].is_disjoint(&self.running));
    }
}
