//! The state machine: one flip-flop a step, and a token that passes from each step to the next that is needed.
//!
//! A token is a signal that is high in the cycle before what it starts. Skipping steps, entering a loop and leaving
//! any number of loops all happen within that cycle.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::ports::Handshake;
use super::views::Moment;
use super::{Generator, Net};
use crate::analysis::demand::{Cube, Literal, both, either};
use crate::bits::Bits;
use crate::logic::{Scope, Value};
use crate::schedule::{Control, Pipeline, Step};

#[derive(Default)]
pub(super) struct Tokens {
    /// For each loop or call.
    pub(super) enters: HashMap<Value, Net>,
    /// For each list of steps: high in its last cycle, whether or not it then repeats.
    pub(super) ends: HashMap<Scope, Net>,
}

/// What all the reasons for a step have in common.
fn required(step: &Step) -> Cube {
    step.when.iter().fold(step.when[0].clone(), |common, cube| either(&common, cube))
}

impl Generator<'_> {
    pub(super) fn declare_states(&mut self) {
        let graph = self.graph;
        for region in graph.live_regions() {
            let facts = &graph.regions[region].facts;
            self.modules[region] = match region {
                Scope::TOP => Scope::TOP,
                _ if graph.is_loop(region) => self.modules[graph.regions[region].parent],
                _ => self.net.module(&facts.name),
            };
            self.enter(region);
            let name = match &facts.span {
                Some(span) if graph.is_loop(region) => format!("loop{}", span.line),
                _ => facts.name.clone(),
            };
            let body = self.schedule.body(region);
            for step in 0..body.len() {
                let is_site = matches!(&body.control, Control::Steps(steps) if steps[step as usize].site.is_some());
                let name = format!("{name}_step{step}");
                let state = if is_site || (region, step) == (Scope::TOP, 0) {
                    self.net.wire(&name, 1)
                } else {
                    self.flag_register(&name)
                };
                self.states[region].push(state);
            }
            self.declare_stalls(region, &name);
        }
    }

    /// High while a step runs, unless its iteration is being cancelled.
    pub(super) fn uncancelled(&mut self, region: Scope, step: u32) -> Net {
        let state = self.states[region][step as usize];
        match &self.schedule.body(region).control {
            Control::Pipeline(pipeline)
                if step < pipeline.exit && (pipeline.exit - step).is_multiple_of(pipeline.interval) =>
            {
                let stops = self.is_last(region, pipeline.exit);
                self.net.and_not(state, stops)
            }
            _ => state,
        }
    }

    /// High while the last iteration of a pipeline is in `step`.
    pub(super) fn is_last(&mut self, region: Scope, step: u32) -> Net {
        let again = self.view(self.graph.regions[region].again.expect("a loop"), Moment::During(region, step));
        self.net.and_not(self.states[region][step as usize], again)
    }

    pub(super) fn build_control(&mut self, handshake: &Handshake) -> Tokens {
        let (graph, mut tokens) = (self.graph, Tokens::default());
        // The token that starts each region again, and the one that it hands back.
        let mut repeats: SecondaryMap<Scope, Option<Net>> = SecondaryMap::new();
        let mut exits = HashMap::new();
        for region in graph.live_regions() {
            self.enter(region);
            let (repeat, exit) = match &self.schedule.body(region).control {
                Control::Pipeline(pipeline) if region == Scope::TOP => {
                    self.overlap_calls(handshake, pipeline);
                    return tokens;
                }
                Control::Pipeline(pipeline) => self.advance(region, pipeline),
                Control::Steps(steps) => {
                    let common: Vec<Cube> = steps.iter().map(required).collect();
                    let walk = Walk { region, steps, common: &common };
                    let end =
                        self.pass_through(&walk, 1..steps.len(), self.states[region][0], &Cube::default(), &mut tokens);
                    tokens.ends.insert(region, end);
                    let again = match graph.regions[region].again {
                        Some(again) => self.view(again, self.end_of(region)),
                        None => self.net.flag(false),
                    };
                    (self.net.and(end, again), self.net.and_not(end, again))
                }
            };
            repeats[region] = Some(repeat);
            exits.insert(region, exit);
        }
        for region in graph.live_regions().filter(|region| *region != Scope::TOP) {
            let sites = &graph.regions[region].sites;
            for &site in sites {
                self.enter(graph[site].scope);
                if self.schedule.tasks.contains(region) {
                    tokens.enters.insert(site, self.fork(site, exits[&region]));
                    continue;
                }
                let left =
                    if sites.len() > 1 { self.return_to(tokens.enters[&site], exits[&region]) } else { exits[&region] };
                let state = self.starts(site);
                self.net.assign(state, left);
            }
            self.enter(region);
            let starts: Vec<Net> = sites.iter().map(|site| tokens.enters[site]).chain(repeats[region]).collect();
            let start = self.net.any(&starts);
            self.hand_to(region, 0, start);
        }
        self.enter(Scope::TOP);
        self.connect_handshake(handshake, exits[&Scope::TOP]);
        tokens
    }

    /// The first step of the kernel runs in the cycle that `ap_start` rises.
    fn connect_handshake(&mut self, handshake: &Handshake, exit: Net) {
        let idle = self.net.reset_register("idle", Bits::ones(1));
        let (first, waits) = (self.net.and(idle, handshake.start), self.net.and_not(idle, handshake.start));
        let (next, done) = (self.net.or(waits, exit), self.running(exit));
        let done = self.abort.as_ref().map_or(done, |abort| self.net.or(done, abort.ends));
        self.net.drive(idle, self.run, next);
        self.net.assign(self.states[Scope::TOP][0], first);
        self.net.assign(handshake.idle, waits);
        self.net.assign(handshake.done, done);
        self.net.assign(handshake.ready, done);
    }

    /// A call may start only a whole number of intervals after each that is still running.
    fn overlap_calls(&mut self, handshake: &Handshake, pipeline: &Pipeline) {
        let (states, interval) = (self.states[Scope::TOP].clone(), pipeline.interval as usize);
        let tokens: Vec<Net> = (0..pipeline.depth).map(|step| self.token(Scope::TOP, step)).collect();
        (1..pipeline.depth).for_each(|step| self.hand_to(Scope::TOP, step, states[step as usize - 1]));
        let off_beat: Vec<Net> = tokens.iter().enumerate().filter(|it| it.0 % interval != 0).map(|it| *it.1).collect();
        let (must_wait, busy) = (self.net.any(&off_beat), self.net.any(&tokens));
        let (starts, idle) = (self.net.and_not(handshake.start, must_wait), self.net.not(busy));
        let (ready, done) = (self.running(states[interval - 1]), self.running(states[states.len() - 1]));
        self.net.assign(tokens[0], starts);
        self.net.assign(handshake.idle, idle);
        self.net.assign(handshake.ready, ready);
        self.net.assign(handshake.done, done);
    }

    /// The token that a shared function hands back to one of its callers.
    fn return_to(&mut self, enter: Net, exit: Net) -> Net {
        let waiting = self.flag_register("calling");
        let stays = self.net.and_not(waiting, exit);
        let next = self.net.or(enter, stays);
        self.net.drive(waiting, self.run, next);
        self.net.and(waiting, exit)
    }

    /// Moves a pipeline's iterations on. Gives the token that starts another, and the one that leaves the loop.
    fn advance(&mut self, region: Scope, pipeline: &Pipeline) -> (Net, Net) {
        for step in 1..pipeline.depth {
            let previous = self.uncancelled(region, step - 1);
            self.hand_to(region, step, previous);
        }
        let mut repeat = self.uncancelled(region, pipeline.interval - 1);
        if pipeline.exit + 1 == pipeline.interval {
            let again =
                self.view(self.graph.regions[region].again.expect("a loop"), Moment::During(region, pipeline.exit));
            repeat = self.net.and(repeat, again);
        }
        (repeat, self.is_last(region, pipeline.depth - 1))
    }

    /// Passes `token` through the steps in `range`, given that `known` holds, and gives the token that comes out.
    ///
    /// Neighbours that need the same condition share one test of it.
    fn pass_through(
        &mut self,
        walk: &Walk,
        range: std::ops::Range<usize>,
        mut token: Net,
        known: &Cube,
        tokens: &mut Tokens,
    ) -> Net {
        let mut at = range.start;
        while at < range.end {
            let moment = Moment::Before(walk.region, at as u32);
            let run_of =
                |literal: &Literal| walk.common[at..range.end].iter().take_while(|cube| cube.contains(literal)).count();
            let open: Vec<(Literal, usize)> =
                walk.common[at].iter().filter(|it| !known.contains(it)).map(|it| (*it, run_of(it))).collect();
            let (needed, came_out, length) = if let Some(length) = open.iter().map(|it| it.1).max() {
                let tested: Vec<Literal> = open.iter().filter(|it| it.1 == length).map(|it| it.0).collect();
                let needed = self.holds(&tested, known, moment);
                let inside = self.net.and(token, needed);
                (needed, self.pass_through(walk, at..at + length, inside, &both(known, &tested), tokens), length)
            } else {
                let reasons: Vec<Net> =
                    walk.steps[at].when.iter().map(|cube| self.holds(cube, known, moment)).collect();
                let (needed, state) = (self.net.any(&reasons), self.states[walk.region][at]);
                let enter = self.net.and(token, needed);
                match walk.steps[at].site {
                    Some(site) => _ = tokens.enters.insert(site, enter),
                    None => self.net.drive(state, self.run, enter),
                }
                (needed, state, 1)
            };
            let skips = self.net.and_not(token, needed);
            (token, at) = (self.net.or(came_out, skips), at + length);
        }
        token
    }

    fn holds(&mut self, cube: &[Literal], known: &Cube, moment: Moment) -> Net {
        let test = |literal: &Literal| {
            let net = self.view(literal.value, moment);
            if literal.holds { net } else { self.net.not(net) }
        };
        let tests: Vec<Net> = cube.iter().filter(|literal| !known.contains(literal)).map(test).collect();
        self.net.all(&tests)
    }
}

struct Walk<'a> {
    region: Scope,
    steps: &'a [Step],
    /// What each step requires.
    common: &'a [Cube],
}
