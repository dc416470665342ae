//! The state machine: one flip-flop a step, and a token that passes from each step to the next that is needed.
//!
//! A token is a signal that is high in the cycle before what it starts. Skipping steps, entering a loop and leaving
//! any number of loops all happen within that cycle.

use std::collections::HashMap;
use std::ops::Range;

use crate::analysis::demand::{Cube, Literal, both, either};
use crate::base::bits::Bits;
use crate::base::logic::{Scope, Value};
use crate::generate::circuit::Circuit;
use crate::generate::interface::Handshake;
use crate::generate::traps::Traps;
use crate::generate::values::Moment;
use crate::generate::{Net, flags};
use crate::schedule::{Control, Pipeline, Step};
use crate::spec::interface::Processes;

/// The tokens at which variables are loaded.
#[derive(Default)]
pub(crate) struct Tokens {
    entries: HashMap<Value, Net>,
    ends: HashMap<Scope, Net>,
    /// A register that is high from the end of a call through the first cycle of the next. None if calls are pipelined.
    pub(crate) idle: Option<Net>,
}

impl Tokens {
    /// The token that starts the loop or call `site`.
    pub(crate) fn entry(&self, site: Value) -> Net {
        self.entries[&site]
    }

    /// High in the last cycle of a list of steps, whether or not it then repeats.
    pub(crate) fn end(&self, region: Scope) -> Net {
        self.ends[&region]
    }
}

/// The tokens that come out of a region's body.
#[derive(Clone, Copy)]
struct Outcome {
    /// Starts the next iteration.
    repeat: Net,
    /// Goes back to the loop or call that entered it.
    exit: Net,
}

pub(crate) fn build(circuit: &mut Circuit, handshake: &Handshake, traps: &Traps) -> Tokens {
    let graph = circuit.graph;
    let mut tokens = Tokens::default();
    if let Some(pipeline) = graph.pipeline(Scope::TOP) {
        build_pipelined_kernel(circuit, handshake, pipeline);
        return tokens;
    }

    let mut outcomes = HashMap::new();
    for region in graph.live_regions() {
        circuit.enter(region);
        let outcome = match &graph.body(region).control {
            Control::Pipeline(pipeline) => build_pipeline(circuit, region, pipeline),
            Control::Steps(steps) => build_steps(circuit, region, steps, &mut tokens),
        };
        outcomes.insert(region, outcome);
    }
    for region in graph.live_regions().filter(|region| *region != Scope::TOP) {
        connect_sites(circuit, region, outcomes[&region], &mut tokens);
    }
    tokens.idle = Some(connect_handshake(circuit, handshake, traps, outcomes[&Scope::TOP].exit));
    tokens
}

fn build_steps(circuit: &mut Circuit, region: Scope, steps: &[Step], tokens: &mut Tokens) -> Outcome {
    let list = StepList { region, steps, required: steps.iter().map(required_by).collect() };
    let first = circuit.states.completes(region, 0);
    let end = list.pass_token(circuit, 1..steps.len(), first, &Cube::default(), tokens);
    tokens.ends.insert(region, end);
    let again = match circuit.graph.regions[region].again {
        Some(again) => circuit.value_at_end(again, region),
        None => circuit.net.flag(false),
    };
    Outcome { repeat: circuit.net.and(end, again), exit: circuit.net.and_not(end, again) }
}

fn build_pipeline(circuit: &mut Circuit, region: Scope, pipeline: &Pipeline) -> Outcome {
    for step in 1..pipeline.depth {
        let previous = circuit.uncancelled(region, step - 1);
        drive_step(circuit, region, step, previous);
    }
    let mut repeat = circuit.uncancelled(region, pipeline.interval - 1);
    if pipeline.exit + 1 == pipeline.interval {
        let again = circuit.value_at(circuit.graph.again(region), Moment::During(region, pipeline.exit));
        repeat = circuit.net.and(repeat, again);
    }
    Outcome { repeat, exit: circuit.is_last_iteration(region, pipeline.depth - 1) }
}

/// Drives the flip-flop of `step`, which `token` sets. A stalled iteration stays in it, unless it is cancelled.
fn drive_step(circuit: &mut Circuit, region: Scope, step: u32, token: Net) {
    let mut stays = circuit.states.is_stalled(&mut circuit.net, region, step);
    if let Some(pipeline) = circuit.graph.pipeline(region)
        && step < pipeline.exit
        && circuit.graph.is_loop(region)
        && !circuit.net.is_zero(stays)
    {
        let is_cancelled = circuit.is_last_iteration(region, pipeline.exit);
        stays = circuit.net.and_not(stays, is_cancelled);
    }
    let next = circuit.net.or(token, stays);
    // The first step is entered from outside the region.
    let enable = if step == 0 { circuit.tasks.run(region) } else { circuit.tasks.run_in(region) };
    circuit.net.drive(circuit.states.valid(region, step), enable, next);
}

/// Leads the token from each loop or call that enters `region` to its first step, and back when it ends.
fn connect_sites(circuit: &mut Circuit, region: Scope, outcome: Outcome, tokens: &mut Tokens) {
    let graph = circuit.graph;
    let sites = &graph.regions[region].sites;
    for &site in sites {
        let caller = graph[site].scope;
        circuit.enter(caller);
        if graph.is_forked(region) {
            let entry = fork_and_join(circuit, site, outcome.exit);
            tokens.entries.insert(site, entry);
            continue;
        }
        let returns =
            if sites.len() > 1 { return_to(circuit, caller, tokens.entry(site), outcome.exit) } else { outcome.exit };
        let state = circuit.starts(site);
        circuit.net.assign(state, returns);
    }

    circuit.enter(region);
    let mut starts: Vec<Net> = sites.iter().map(|site| tokens.entry(*site)).collect();
    starts.push(outcome.repeat);
    let start = circuit.net.any(&starts);
    drive_step(circuit, region, 0, start);
}

/// The token that a shared function hands back to the caller that has given it `entry`.
fn return_to(circuit: &mut Circuit, caller: Scope, entry: Net, exit: Net) -> Net {
    let net = &mut circuit.net;
    let is_calling = flags::declare(net, "calling");
    let stays = net.and_not(is_calling, exit);
    let next = net.or(entry, stays);
    net.drive(is_calling, circuit.tasks.run(caller), next);
    net.and(is_calling, exit)
}

/// Makes the step that joins the task of `site` wait until `exit` has come. Gives the token that starts the task.
///
/// A lasting process starts only once, and is never joined.
fn fork_and_join(circuit: &mut Circuit, site: Value, exit: Net) -> Net {
    let graph = circuit.graph;
    let parent = graph[site].scope;
    let child = graph.entered(site);

    let busy = circuit.tasks.busy(child);
    let starts = circuit.any_commits(&[site]);
    let child_is_idle = circuit.net.not(busy);
    circuit.waits.note_blocked(child, child_is_idle);
    if graph.regions[child].facts.is_lasting() {
        let always = circuit.net.flag(true);
        circuit.net.drive(busy, starts, always);
        return circuit.net.and(starts, child_is_idle);
    }
    let ends = circuit.while_running(child, exit);
    let changes = circuit.net.or(starts, ends);
    circuit.net.drive(busy, changes, starts);

    let joins = circuit.states.completes(parent, graph.finish(site));
    let parent_waits = circuit.tasks.wait_while(&mut circuit.net, parent, joins, busy);
    circuit.waits.note_blocked(graph.task_of(parent), parent_waits);
    starts
}

/// The first step of the kernel runs in the cycle that `ap_start` rises. Gives [`Tokens::idle`].
fn connect_handshake(circuit: &mut Circuit, handshake: &Handshake, traps: &Traps, exit: Net) -> Net {
    circuit.enter(Scope::TOP);
    let run = circuit.tasks.run(Scope::TOP);
    let net = &mut circuit.net;
    let idle = net.reset_register("idle", Bits::ones(1));
    let starts = net.and(idle, handshake.start);
    let stays_idle = net.and_not(idle, handshake.start);
    let next_idle = net.or(stays_idle, exit);
    let mut done = net.and(exit, run);
    if let Some(aborts) = traps.aborts() {
        done = net.or(done, aborts);
    }
    net.drive(idle, run, next_idle);
    net.assign(circuit.states.valid(Scope::TOP, 0), starts);
    let is_unasked = net.and_not(idle, handshake.requested);
    net.assign(handshake.ready, done);
    if let Some(completion) = &circuit.graph.tables.completion {
        super::calls::complete(circuit, completion, handshake, is_unasked);
        return idle;
    }
    net.assign(handshake.idle, is_unasked);
    net.assign(handshake.done, done);
    if circuit.graph.tables.processes >= Some(Processes::Tasks) {
        // Only a new call can add to what the lasting processes have to do.
        circuit.waits.note_blocked(Scope::TOP, stays_idle);
        circuit.waits.note_input(stays_idle);
    }
    idle
}

/// Calls overlap. One may start only a whole number of intervals after each that is still running.
fn build_pipelined_kernel(circuit: &mut Circuit, handshake: &Handshake, pipeline: &Pipeline) {
    let kernel = Scope::TOP;
    circuit.enter(kernel);
    for step in 1..pipeline.depth {
        let previous = circuit.states.completes(kernel, step - 1);
        drive_step(circuit, kernel, step, previous);
    }

    let Circuit { net, states, .. } = circuit;
    let mid_interval = (0..pipeline.depth).filter(|step| !step.is_multiple_of(pipeline.interval));
    let mid_interval: Vec<Net> = mid_interval.map(|step| states.valid(kernel, step)).collect();
    let must_wait = net.any(&mid_interval);
    let is_running = states.any_valid_after(net, kernel, 0);
    let busy = net.or(is_running, handshake.requested);
    let starts = net.and_not(handshake.start, must_wait);
    let idle = net.not(busy);
    let ready = states.advances(net, kernel, pipeline.interval - 1);
    let done = states.advances(net, kernel, pipeline.depth - 1);
    net.assign(states.valid(kernel, 0), starts);
    net.assign(handshake.idle, idle);
    net.assign(handshake.ready, ready);
    net.assign(handshake.done, done);
}

/// What all the reasons for a step have in common.
fn required_by(step: &Step) -> Cube {
    let mut common = step.when[0].clone();
    for reason in &step.when {
        common = either(&common, reason);
    }
    common
}

struct StepList<'a> {
    region: Scope,
    steps: &'a [Step],
    /// For each step, what must hold for it to run.
    required: Vec<Cube>,
}

/// Neighbouring steps that all require some literals, and so share one test of them.
struct Group {
    steps: Range<usize>,
    literals: Vec<Literal>,
}

/// One step or a group, which the token either passes through or skips.
struct Branch {
    is_taken: Net,
    /// The token that comes out if it is taken.
    token: Net,
    /// The step after it.
    next_step: usize,
}

impl StepList<'_> {
    /// Passes `token` through the steps in `range`, given that `known` holds, and gives the token that comes out.
    fn pass_token(
        &self,
        circuit: &mut Circuit,
        range: Range<usize>,
        mut token: Net,
        known: &Cube,
        tokens: &mut Tokens,
    ) -> Net {
        let mut step = range.start;
        while step < range.end {
            let branch = match self.longest_group(step..range.end, known) {
                Some(group) => self.enter_group(circuit, group, token, known, tokens),
                None => self.enter_step(circuit, step, token, known, tokens),
            };
            let skips = circuit.net.and_not(token, branch.is_taken);
            token = circuit.net.or(branch.token, skips);
            step = branch.next_step;
        }
        token
    }

    /// The longest group at the start of `range`. None if the first step requires only what is `known`.
    fn longest_group(&self, range: Range<usize>, known: &Cube) -> Option<Group> {
        let first = range.start;
        let required = &self.required[range];
        let steps_requiring = |literal: &Literal| required.iter().take_while(|cube| cube.contains(literal)).count();

        let mut literals: Vec<Literal> = self.required[first].to_vec();
        literals.retain(|literal| !known.contains(literal));
        let length = literals.iter().map(steps_requiring).max()?;
        literals.retain(|literal| steps_requiring(literal) == length);
        Some(Group { steps: first..first + length, literals })
    }

    fn enter_group(
        &self,
        circuit: &mut Circuit,
        group: Group,
        token: Net,
        known: &Cube,
        tokens: &mut Tokens,
    ) -> Branch {
        let next_step = group.steps.end;
        let is_taken = self.test(circuit, &group.literals, known, group.steps.start);
        let entry = circuit.net.and(token, is_taken);
        let known_inside = both(known, &group.literals);
        Branch { is_taken, token: self.pass_token(circuit, group.steps, entry, &known_inside, tokens), next_step }
    }

    fn enter_step(&self, circuit: &mut Circuit, step: usize, token: Net, known: &Cube, tokens: &mut Tokens) -> Branch {
        let Step { when, site, .. } = &self.steps[step];
        let reasons: Vec<Net> = when.iter().map(|reason| self.test(circuit, reason, known, step)).collect();
        let is_taken = circuit.net.any(&reasons);
        let entry = circuit.net.and(token, is_taken);
        let state = circuit.states.valid(self.region, step as u32);
        if let Some(site) = site {
            tokens.entries.insert(*site, entry);
        } else {
            circuit.net.drive(state, circuit.tasks.run(self.region), entry);
        }
        Branch { is_taken, token: state, next_step: step + 1 }
    }

    /// High if all `literals` hold just before `step`. Those that are `known` need no test.
    fn test(&self, circuit: &mut Circuit, literals: &[Literal], known: &Cube, step: usize) -> Net {
        let mut tests = Vec::new();
        for literal in literals.iter().filter(|literal| !known.contains(literal)) {
            let value = circuit.value_at(literal.value, Moment::Before(self.region, step as u32));
            tests.push(if literal.holds { value } else { circuit.net.not(value) });
        }
        circuit.net.all(&tests)
    }
}
