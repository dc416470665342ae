//! The signals that say which step of each region is running. [`machine`](super::machine) drives them.

use indexmap::IndexMap;

use super::Tasks;
use super::stalls::Section;
use crate::base::logic::Scope;
use crate::generate::scheduled::ScheduledGraph;
use crate::generate::{Net, flags};
use crate::netlist::Netlist;
use crate::schedule::{Control, Pipeline};

pub(crate) struct States {
    regions: IndexMap<Scope, RegionStates>,
}

struct RegionStates {
    module: Scope,
    /// The enable of its task.
    run: Net,
    steps: Vec<StepSignals>,
    /// Empty, unless it is a pipeline in which an iteration can wait while earlier ones go on.
    sections: Vec<Section>,
}

/// The three differ only in a pipeline that has sections.
#[derive(Clone, Copy)]
struct StepSignals {
    valid: Net,
    issues: Net,
    completes: Net,
}

impl States {
    /// Also adds a module for each shared function and each process.
    pub(crate) fn declare(net: &mut Netlist, graph: &ScheduledGraph, tasks: &Tasks) -> Self {
        let mut states = Self { regions: IndexMap::new() };
        for region in graph.live_regions() {
            let module = if region == Scope::TOP {
                Scope::TOP
            } else if graph.regions[region].facts.is_process() {
                let line = graph.regions[region].facts.span.as_ref().map(|span| span.line.to_string());
                net.unit(&format!("process{}", line.unwrap_or_default()))
            } else if graph.is_loop(region) {
                states.module(graph.regions[region].parent)
            } else {
                net.module(&graph.regions[region].facts.name)
            };
            net.scope = module;
            net.span = graph.regions[region].facts.span.clone();
            let name = region_name(graph, region);
            let mut steps = declare_steps(net, graph, region, &name);
            let sections = match graph.pipeline(region) {
                Some(pipeline) if !pipeline.cuts.is_empty() => declare_sections(net, pipeline, &name, &mut steps),
                _ => Vec::new(),
            };
            states.regions.insert(region, RegionStates { module, run: tasks.run_in(region), steps, sections });
        }
        states
    }

    /// The module that `region` is part of.
    pub(crate) fn module(&self, region: Scope) -> Scope {
        self.regions[&region].module
    }

    fn step(&self, region: Scope, step: u32) -> StepSignals {
        self.regions[&region].steps[step as usize]
    }

    /// High while control, or an iteration, is in `step`. For a loop or a call, high only in its last cycle.
    pub(crate) fn valid(&self, region: Scope, step: u32) -> Net {
        self.step(region, step).valid
    }

    /// As [`Self::valid`], but only in the cycles in which the step may use its ports and units.
    pub(crate) fn issues(&self, region: Scope, step: u32) -> Net {
        self.step(region, step).issues
    }

    /// High in the cycle that ends `step`, provided that its task runs.
    pub(crate) fn completes(&self, region: Scope, step: u32) -> Net {
        self.step(region, step).completes
    }

    /// High when `step` completes and its task does run.
    pub(crate) fn advances(&self, net: &mut Netlist, region: Scope, step: u32) -> Net {
        net.and(self.completes(region, step), self.regions[&region].run)
    }

    /// High when the kernel's last step completes.
    pub(crate) fn kernel_returns(&self) -> Net {
        self.regions[&Scope::TOP].steps.last().expect("a region has a step").completes
    }

    /// High while there is an iteration in any step after `step`.
    pub(crate) fn any_valid_after(&self, net: &mut Netlist, region: Scope, step: u32) -> Net {
        let later = &self.regions[&region].steps[step as usize + 1..];
        let each: Vec<Net> = later.iter().map(|step| step.valid).collect();
        net.any(&each)
    }

    /// Whether an iteration of `region` can wait while earlier ones go on.
    pub(crate) fn can_stall(&self, region: Scope) -> bool {
        !self.regions[&region].sections.is_empty()
    }

    pub(crate) fn any_can_stall(&self) -> bool {
        self.regions.keys().any(|region| self.can_stall(*region))
    }

    pub(crate) fn is_cut(&self, region: Scope, step: u32) -> bool {
        self.regions[&region].sections.iter().any(|section| section.cut() == step)
    }

    /// High while an iteration stays in `step`, although its task runs.
    pub(crate) fn is_stalled(&self, net: &mut Netlist, region: Scope, step: u32) -> Net {
        let is_frozen = self.is_frozen(net, region, step);
        if net.is_zero(is_frozen) { is_frozen } else { net.and(self.valid(region, step), is_frozen) }
    }

    /// High while `step` would keep an iteration, whether or not it has one.
    pub(crate) fn is_frozen(&self, net: &mut Netlist, region: Scope, step: u32) -> Net {
        let section = self.regions[&region].sections.iter().find(|section| step <= section.cut());
        section.map_or_else(|| net.flag(false), Section::frozen)
    }

    /// High unless the registers that lead to `step` must keep what they have.
    pub(crate) fn may_enter(&self, net: &mut Netlist, region: Scope, step: u32) -> Net {
        let is_frozen = self.is_frozen(net, region, step);
        net.and_not(self.regions[&region].run, is_frozen)
    }

    /// Makes the iteration at `cut` wait while `condition` is high.
    pub(crate) fn stall_while(&mut self, region: Scope, cut: u32, condition: Net) {
        let sections = &mut self.regions[&region].sections;
        let section = sections.iter_mut().find(|section| section.cut() == cut).expect("a stall is at a cut");
        section.freeze_while(condition);
    }

    /// Drives the sections of `region`, once all their reasons to wait are known.
    pub(super) fn drive_stalls(&self, net: &mut Netlist, region: Scope, interval: u32) {
        let RegionStates { sections, run, .. } = &self.regions[&region];
        let mut next_is_frozen = net.flag(false);
        for section in sections.iter().rev() {
            next_is_frozen = section.drive(net, next_is_frozen, *run, interval);
        }
    }
}

fn region_name(graph: &ScheduledGraph, region: Scope) -> String {
    let facts = &graph.regions[region].facts;
    match &facts.span {
        // Instances of one function start on different lines, and are to be one module.
        _ if facts.is_process() => "start".to_owned(),
        Some(_) if graph.regions[graph.regions[region].parent].facts.is_lasting() => "round".to_owned(),
        Some(span) if graph.is_loop(region) => format!("loop{}", span.line),
        _ => facts.name.clone(),
    }
}

fn declare_steps(net: &mut Netlist, graph: &ScheduledGraph, region: Scope, name: &str) -> Vec<StepSignals> {
    let body = graph.body(region);
    let mut signals = Vec::new();
    for step in 0..body.len() {
        let is_site = matches!(&body.control, Control::Steps(steps) if steps[step as usize].site.is_some());
        let starts_kernel = region == Scope::TOP && step == 0;
        let name = format!("{name}_step{step}");
        // Neither has a flip-flop: one ends with the region that it enters, and the other follows `ap_start`.
        let valid = if is_site || starts_kernel { net.wire(&name, 1) } else { flags::declare(net, &name) };
        signals.push(StepSignals { valid, issues: valid, completes: valid });
    }
    signals
}

/// Declares a section for each cut, and makes the signals of its `steps` depend on it.
fn declare_sections(net: &mut Netlist, pipeline: &Pipeline, name: &str, steps: &mut [StepSignals]) -> Vec<Section> {
    let mut sections = Vec::new();
    // High while this section or a later one is part of an interval behind the schedule.
    let mut is_out_of_phase = net.flag(false);
    for (position, &cut) in pipeline.cuts.iter().enumerate().rev() {
        let section = Section::declare(net, name, cut, pipeline.interval);
        let lags = section.lags(net);
        is_out_of_phase = net.or(is_out_of_phase, lags);
        let first = if position == 0 { 0 } else { pipeline.cuts[position - 1] + 1 };
        for step in first..=cut {
            let signals = &mut steps[step as usize];
            signals.issues = net.and_not(signals.valid, is_out_of_phase);
            signals.completes = net.and_not(signals.valid, section.frozen());
        }
        sections.push(section);
    }
    sections.reverse();
    sections
}
