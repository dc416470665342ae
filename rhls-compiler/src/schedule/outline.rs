//! Splits a region at its loops and calls, and finds where it must wait for each loop that runs beside it.

use std::collections::BTreeSet;

use super::model::Model;
use super::order::Order;
use crate::analysis::effects::Effects;
use crate::base::Diagnostic;
use crate::base::logic::Value;
use crate::ir::{ChannelId, Op};

/// No stream is deeper. A larger bound mostly comes from the type of a counter, and is no advice.
const MOST_COUNTED: u64 = 1 << 16;

/// Nodes are given by their number in the [`Order`].
pub(super) enum Part {
    /// Nodes that are scheduled together.
    StraightLine(Vec<usize>),
    /// A loop or call.
    Site(usize),
    /// A wait for these tasks to end.
    Join(Vec<usize>),
}

#[derive(Default)]
pub(super) struct Outline {
    pub(super) parts: Vec<Part>,
    pub(super) warnings: Vec<Diagnostic>,
}

/// A channel that may get more values than it has slots before any is taken out.
struct Overflow {
    channel: ChannelId,
    /// The most that it gets, if that is known.
    values: Option<u64>,
}

struct Splitter<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    outline: Outline,
    /// The jobs since the last part.
    straight_line: Vec<usize>,
    /// The tasks that have been started and not yet joined.
    running: BTreeSet<usize>,
    /// For each job, the running tasks whose results it needs.
    needs: Vec<BTreeSet<usize>>,
    /// The jobs with such needs. They have no effect, so they wait until something needs them.
    deferred: Vec<usize>,
}

impl Outline {
    pub(super) fn of(model: &Model, order: &Order) -> Self {
        let mut splitter = Splitter {
            model,
            order,
            outline: Self::default(),
            straight_line: Vec::new(),
            running: BTreeSet::new(),
            needs: Vec::new(),
            deferred: Vec::new(),
        };
        for job in 0..order.jobs.len() {
            splitter.add(job);
        }
        splitter.join(splitter.running.clone());
        splitter.end_straight_line();
        splitter.outline
    }
}

impl Splitter<'_> {
    fn effects(&self, job: usize) -> Effects {
        self.model.reach.of_node(self.model.graph, self.order.node(job))
    }

    fn end_straight_line(&mut self) {
        self.outline.parts.push(Part::StraightLine(std::mem::take(&mut self.straight_line)));
    }

    fn add(&mut self, job: usize) {
        let mut needs = BTreeSet::new();
        for &operand in &self.order.jobs[job].operands {
            needs.extend(self.needs[operand].intersection(&self.running));
        }
        self.needs.push(needs);

        let op = self.model.graph.other(self.order.node(job));
        if op.is_some_and(Op::is_effect) && !self.running.is_empty() {
            self.join_tasks_before(job);
        }
        if let Some(body) = op.and_then(Op::region) {
            self.end_straight_line();
            self.outline.parts.push(Part::Site(job));
            if self.model.tasks.contains(body) && !self.model.graph.regions[body].facts.is_lasting() {
                self.running.insert(job);
                self.needs[job].insert(job);
            }
        } else if self.needs[job].is_empty() {
            self.straight_line.push(job);
        } else {
            self.deferred.push(job);
        }
    }

    /// Waits for the tasks that must end before the effect `job` starts.
    fn join_tasks_before(&mut self, job: usize) {
        let job_effects = self.effects(job);
        let mut ending = BTreeSet::new();
        // A process shares only channels with the code beside it, and has an order of its own.
        for &task in self.running.iter().filter(|task| !self.model.graph.starts_process(self.order.node(**task))) {
            let task_effects = self.effects(task);
            let cause = if self.needs[job].contains(&task) {
                Some("its result is needed".to_owned())
            } else {
                task_effects.clash(self.model.graph, &job_effects)
            };
            let Some(cause) = cause else { continue };
            ending.insert(task);
            let mut filled = task_effects.pushes.difference(&task_effects.pops);
            if let Some(overflow) = filled.find_map(|channel| self.overflow(*channel, job)) {
                self.outline.warnings.push(self.ends_too_soon(task, job, &cause, &overflow));
            }
        }
        self.needs[job].clear();
        self.join(ending);
    }

    /// How `channel` may fill up before `first_job`, or a job after that, starts to empty it. None if it cannot.
    fn overflow(&self, channel: ChannelId, first_job: usize) -> Option<Overflow> {
        let graph = self.model.graph;
        let reader = (first_job..self.order.jobs.len()).find(|job| self.effects(*job).pops.contains(&channel))?;
        let values = most_pushes(self.model, channel, (0..reader).map(|job| self.order.node(job)));
        let has_room = values.is_some_and(|values| values <= graph.tables.channels[channel].slots);
        if has_room { None } else { Some(Overflow { channel, values }) }
    }

    /// The warning for a task that must end before `waiting` starts, although its channel has yet to be emptied.
    fn ends_too_soon(&self, task: usize, waiting: usize, cause: &str, overflow: &Overflow) -> Diagnostic {
        let graph = self.model.graph;
        let span = |job: usize| graph[self.order.node(job)].span.clone();
        let mut help = "unless the channel has a slot for every value, the hardware will deadlock".to_owned();
        if let Some(values) = overflow.values {
            help += &format!("; a depth of {values} is enough for `{}`", graph.tables.channels[overflow.channel].name);
        }
        Diagnostic::warning(format!("this loop cannot run beside the code that empties its channel: {cause}"))
            .at(span(task), "it must end first")
            .at(span(waiting), "before this starts")
            .help(help)
    }

    fn join(&mut self, ending: BTreeSet<usize>) {
        if ending.is_empty() {
            return;
        }
        self.end_straight_line();
        self.running.retain(|task| !ending.contains(task));
        self.outline.parts.push(Part::Join(ending.into_iter().collect()));
        for job in std::mem::take(&mut self.deferred) {
            if self.needs[job].is_disjoint(&self.running) {
                self.straight_line.push(job);
            } else {
                self.deferred.push(job);
            }
        }
    }
}

/// The most values that one run of `nodes` puts into `channel`. None if a loop among them has no useful bound.
fn most_pushes(model: &Model, channel: ChannelId, nodes: impl Iterator<Item = Value>) -> Option<u64> {
    let graph = model.graph;
    let mut total: u64 = 0;
    for node in nodes {
        let Some(op) = graph.other(node) else { continue };
        let pushes = match op.region() {
            Some(body) if model.reach.effects[body].pushes.contains(&channel) => {
                let region = &graph.regions[body];
                let runs = if graph.is_loop(body) { region.facts.trip_count? } else { 1 };
                runs.checked_mul(most_pushes(model, channel, region.nodes.iter().copied())?)?
            }
            _ => u64::from(op.fills() == Some(channel)),
        };
        total = total.checked_add(pushes)?;
    }
    (total <= MOST_COUNTED).then_some(total)
}
