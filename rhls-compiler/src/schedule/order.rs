//! The dependence graph of a region: the order that its operations must keep, and their priority for list scheduling.
//!
//! `effects.rs` and `fences.rs` add the dependences that no operand shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use smallvec::SmallVec;

use super::model::Model;
use super::{UnitKind, effects, fences};
use crate::base::logic::{Scope, Value};
use crate::device::timing::Delay;
use crate::ir::{MemoryId, Op};

/// A node of the region. Jobs are numbered in program order, the variables first.
pub(super) struct Job {
    pub(super) node: Value,
    /// Those of its operands that are in the region.
    pub(super) operands: SmallVec<[usize; 4]>,
    /// The delay of the other operands.
    pub(super) live_in_delay: Delay,
    /// The effects of the same iteration that it may not overtake.
    pub(super) predecessors: Vec<Predecessor>,
}

/// An earlier job, which must start at least `gap` steps sooner.
#[derive(Clone, Copy)]
pub(super) struct Predecessor {
    pub(super) job: usize,
    pub(super) gap: u32,
}

/// A loop-carried dependence: `later`, run `distance` iterations after `earlier`, starts at least `gap` steps after it.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub(super) earlier: usize,
    pub(super) later: usize,
    pub(super) distance: u32,
    pub(super) gap: u32,
}

/// The jobs that are effects, by kind. Each list is in program order.
#[derive(Default)]
pub(super) struct EffectJobs {
    pub(super) prints: Vec<usize>,
    pub(super) accesses: BTreeMap<MemoryId, Vec<usize>>,
    pub(super) channel_uses: Vec<usize>,
    pub(super) aborts: Vec<usize>,
    pub(super) fences: Vec<usize>,
}

pub(super) struct Order {
    pub(super) region: Scope,
    pub(super) jobs: Vec<Job>,
    pub(super) job_of: HashMap<Value, usize>,
    pub(super) effects: EffectJobs,
    /// The time from the start of each job to the end of the longest chain that follows it.
    heights: Vec<u64>,
}

impl Job {
    fn new(model: &Model, job_of: &HashMap<Value, usize>, node: Value) -> Self {
        let mut job = Self { node, operands: SmallVec::new(), live_in_delay: 0, predecessors: Vec::new() };
        for operand in model.operands(node) {
            match job_of.get(&operand) {
                Some(&producer) => job.operands.push(producer),
                None => job.live_in_delay = job.live_in_delay.max(model.delay_from_registers[operand]),
            }
        }
        job
    }

    /// Makes it start at least `gap` steps after each of the `earlier` jobs.
    pub(super) fn follow(&mut self, earlier: impl IntoIterator<Item = usize>, gap: u32) {
        self.predecessors.extend(earlier.into_iter().map(|job| Predecessor { job, gap }));
    }
}

impl Carried {
    /// `later` must start in a later cycle than the `earlier` of the iteration before.
    pub(super) fn strictly_after(earlier: usize, later: usize) -> Self {
        Self { earlier, later, distance: 1, gap: 1 }
    }
}

impl EffectJobs {
    /// A fetch comes twice: as an access, and as a use of its channel.
    pub(super) fn all(&self) -> impl Iterator<Item = usize> {
        let Self { prints, accesses, channel_uses, aborts, fences } = self;
        prints.iter().chain(accesses.values().flatten()).chain(channel_uses).chain(aborts).chain(fences).copied()
    }
}

impl Order {
    pub(super) fn new(model: &Model, region: Scope) -> Self {
        let body = &model.graph.regions[region];
        let nodes = body.variables.iter().chain(&body.nodes).copied();
        let job_of: HashMap<Value, usize> = nodes.clone().zip(0..).collect();
        let mut jobs: Vec<Job> = nodes.map(|node| Job::new(model, &job_of, node)).collect();
        let effects = effects::order_within_iteration(model, region, &mut jobs);
        fences::order_within_iteration(model.graph, &mut jobs);
        let heights = heights(model, &jobs);
        Self { region, jobs, job_of, effects, heights }
    }

    pub(super) fn node(&self, job: usize) -> Value {
        self.jobs[job].node
    }

    /// The order that effects of different iterations must keep.
    pub(super) fn carried(&self, model: &Model) -> Vec<Carried> {
        let mut carried = fences::order_across_iterations(model.graph, &self.jobs);
        carried.extend(effects::order_across_iterations(model.graph, self));
        carried
    }

    /// How many jobs each kind of unit has.
    pub(super) fn unit_uses(&self, model: &Model, iterative: bool) -> HashMap<UnitKind, u32> {
        let mut uses = HashMap::new();
        for job in &self.jobs {
            if let Some(Op::Operator(operator)) = model.graph.other(job.node) {
                *uses.entry(model.unit_kind(*operator, iterative)).or_default() += 1;
            }
        }
        uses
    }

    /// The greatest height first. Each job still comes after those that it must follow.
    pub(super) fn by_priority(&self, jobs: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut jobs: Vec<usize> = jobs.into_iter().collect();
        jobs.sort_by_key(|job| (Reverse(self.heights[*job]), *job));
        jobs
    }

    /// Whether each job's value goes into that of `last`, within an iteration.
    pub(super) fn backward_slice(&self, last: usize) -> Vec<bool> {
        let mut in_slice = vec![false; self.jobs.len()];
        in_slice[last] = true;
        for job in (0..=last).rev() {
            if in_slice[job] {
                for &operand in &self.jobs[job].operands {
                    in_slice[operand] = true;
                }
            }
        }
        in_slice
    }

    /// Whether each job lies on a cycle of dependences.
    pub(super) fn recurrences(&self, model: &Model, carried: &[Carried]) -> Vec<bool> {
        let region = &model.graph.regions[self.region];
        let mut edges = DiGraphMap::<usize, ()>::new();
        edges.extend(carried.iter().map(|dependence| (dependence.earlier, dependence.later)));
        for (user, job) in self.jobs.iter().enumerate() {
            edges.extend(job.operands.iter().map(|operand| (*operand, user)));
        }
        for (variable, next) in region.next.iter().enumerate() {
            if let Some(&producer) = self.job_of.get(next) {
                edges.add_edge(producer, variable, ());
            }
        }
        if let Some(again) = region.again
            && let Some(&exit_test) = self.job_of.get(&again)
        {
            edges.extend(self.effects.all().map(|effect| (exit_test, effect)));
        }

        let mut on_cycle = vec![false; self.jobs.len()];
        for component in kosaraju_scc(&edges) {
            if component.len() > 1 {
                for job in component {
                    on_cycle[job] = true;
                }
            }
        }
        on_cycle
    }
}

fn heights(model: &Model, jobs: &[Job]) -> Vec<u64> {
    let cycle = u64::from(model.timing.budget());
    let mut heights = vec![0; jobs.len()];
    for (at, job) in jobs.iter().enumerate().rev() {
        let cost = model.cost_with_least_area(job.node);
        heights[at] += u64::from(cost.input_delay + cost.output_delay) + u64::from(cost.latency) * cycle;
        let height = heights[at];
        for &operand in &job.operands {
            heights[operand] = heights[operand].max(height);
        }
        for &Predecessor { job: earlier, gap } in &job.predecessors {
            heights[earlier] = heights[earlier].max(height + u64::from(gap) * cycle);
        }
    }
    heights
}
