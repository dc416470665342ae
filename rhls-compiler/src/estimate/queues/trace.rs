//! Lists the pushes and pops of each task in one call, with the cycles that they have if nothing waits.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{End, Event, Link, Side, Task, Traffic};
use crate::analysis::effects::Effects;
use crate::analysis::rehearsal::{self, Known, Observer, Script};
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Graph, Op, TYPICAL_TRIPS, operands};
use crate::schedule::Schedule;

impl Traffic {
    /// It follows about as many `iterations` in all, and no more of one loop than `iterations_of_one`.
    pub(crate) fn of(graph: &Graph, schedule: &Schedule, iterations: u64, iterations_of_one: u64) -> Self {
        let effects = Effects::of(graph);
        let has_channels = |region: &Scope| effects[*region].channels().next().is_some();
        let regions: Vec<Scope> = graph.usual_regions().filter(has_channels).collect();
        let mut watched = Vec::new();
        let mut steps = SecondaryMap::<Scope, Option<Steps>>::new();
        for &region in &regions {
            for &node in &graph.regions[region].nodes {
                let Some(op) = graph.other(node) else { continue };
                let is_usual = |body: Scope| !graph.regions[body].facts.is_fallback;
                if op.channel().is_some() {
                    let step = schedule.slot(graph, node).start;
                    let Steps { first, last } = steps[region].get_or_insert(Steps { first: step, last: step });
                    (*first, *last) = (step.min(*first), step.max(*last));
                }
                if op.channel().is_some() || op.region().is_some_and(is_usual) {
                    watched.push(node);
                }
            }
        }

        let channels = graph.tables.channels.len();
        let traffic = Traffic { tasks: vec![Task::default()], links: vec![Link::default(); channels], channels };
        let frames = vec![Frame::new(Scope::TOP, 0, 0)];
        let mut tracer = Tracer {
            graph,
            schedule,
            effects: &effects,
            traffic,
            steps,
            started: SecondaryMap::new(),
            top_bits: SecondaryMap::new(),
            frames,
        };
        let iterations = iterations_of_one.min(iterations / regions.len().max(1) as u64);
        rehearsal::run(graph, &Script { effects: &watched, values: &[], focus: Scope::TOP, iterations }, &mut tracer);
        tracer.end_iteration(Scope::TOP);
        tracer.traffic.tasks[0].last_cycle = tracer.frame().cycle;
        if graph.live_regions().any(|region| graph.regions[region].facts.is_lasting()) {
            // What such a process has put in a queue may be for a later call.
            for channel in 0..channels {
                tracer.end(channel, Side::Pop).is_in_doubt = true;
            }
        }
        tracer.traffic
    }
}

/// Of a region's uses of channels.
#[derive(Clone, Copy)]
struct Steps {
    first: u32,
    last: u32,
}

/// A loop that runs beside the code after it.
#[derive(Clone, Copy)]
struct Started {
    task: usize,
    /// The links that tell it to start, and that tell of its end.
    start: usize,
    end: usize,
}

/// A region that is being run.
struct Frame {
    region: Scope,
    task: usize,
    /// The step that it has come to, and the cycle of that.
    step: u32,
    cycle: u64,
    /// The loops that it has started and is yet to wait for.
    running: Vec<Value>,
}

impl Frame {
    fn new(region: Scope, task: usize, cycle: u64) -> Self {
        Self { region, task, step: 0, cycle, running: Vec::new() }
    }

    fn move_to(&mut self, step: u32) {
        self.cycle += u64::from(step.saturating_sub(self.step));
        self.step = self.step.max(step);
    }
}

struct Tracer<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    effects: &'a SecondaryMap<Scope, Effects>,
    traffic: Traffic,
    steps: SecondaryMap<Scope, Option<Steps>>,
    started: SecondaryMap<Scope, Option<Started>>,
    /// Of each word that has been pushed.
    top_bits: SecondaryMap<ChannelId, Vec<Option<bool>>>,
    /// The innermost is the last.
    frames: Vec<Frame>,
}

impl Tracer<'_> {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the kernel's own frame stays")
    }

    fn end(&mut self, link: usize, side: Side) -> &mut End {
        let link = &mut self.traffic.links[link];
        if side == Side::Push { &mut link.pushes } else { &mut link.pops }
    }

    /// Adds an event to the current task, so many steps from now.
    fn record(&mut self, link: usize, side: Side, later: u32) {
        let end = self.end(link, side);
        if end.is_in_doubt {
            return;
        }
        let number = end.events;
        end.events += 1;
        let &mut Frame { task, cycle, .. } = self.frame();
        let event = Event { side, link: link as u32, number, cycle: cycle + u64::from(later) };
        self.traffic.tasks[task].events.push(event);
    }

    /// Goes on to `step` of a list of steps, and waits for the tasks that must have ended by then.
    fn advance(&mut self, step: u32) {
        let (graph, schedule) = (self.graph, self.schedule);
        let is_due = |site: &mut Value| schedule.slot(graph, *site).finish <= step;
        let due: Vec<Value> = self.frame().running.extract_if(.., is_due).collect();
        for site in due {
            self.frame().move_to(schedule.slot(graph, site).finish);
            let started = self.started[graph.entered(site)].expect("it is running");
            self.record(started.end, Side::Pop, 0);
        }
        self.frame().move_to(step);
    }

    /// Goes on to a use of a channel, and gives how many steps from now it counts.
    ///
    /// A queue has spare slots for the skew between the steps of a pipeline. So that this is not counted twice, all of
    /// an iteration's pops are taken to come first, and all its pushes last.
    fn approach(&mut self, node: Value, side: Side) -> u32 {
        let region = self.graph[node].scope;
        if self.schedule.body(region).pipeline().is_none() {
            self.advance(self.schedule.slot(self.graph, node).start);
            return 0;
        }
        let Steps { first, last } = self.steps[region].expect("the region uses a channel");
        if side == Side::Pop { first } else { last }
    }

    /// The values that `channel` holds in program order, if that is known.
    fn held(&self, channel: ChannelId) -> Option<u32> {
        let Link { pushes, pops } = self.traffic.links[channel.index()];
        pushes.events.checked_sub(pops.events).filter(|_| !pushes.is_in_doubt && !pops.is_in_doubt)
    }

    /// That of the word which the next pop of `channel` takes, if it is known.
    fn next_top_bit(&self, channel: ChannelId) -> Option<bool> {
        let Link { pushes, pops } = self.traffic.links[channel.index()];
        let is_traced = !pops.is_in_doubt && pops.events < pushes.events;
        is_traced.then(|| self.top_bits[channel][pops.events as usize])?
    }

    fn add_task(&mut self) -> Started {
        let Traffic { tasks, links, .. } = &mut self.traffic;
        let started = Started { task: tasks.len(), start: links.len(), end: links.len() + 1 };
        tasks.push(Task::default());
        links.extend([Link::default(); 2]);
        started
    }
}

/// That of the word which `fill` puts in its channel, if it is always the same.
fn top_bit(graph: &Graph, fill: Value) -> Option<bool> {
    let word = matches!(graph.other(fill), Some(Op::Push(_))).then(|| operands::data(graph, fill))?;
    match graph.bits(word) {
        Some(bits) => (bits.width() > 0).then(|| bits.is_negative()),
        None => (graph.unsigned_width(word) < graph.width(word)).then_some(false),
    }
}

impl Observer for Tracer<'_> {
    fn effect(&mut self, known: &mut Known, effect: Value, is_certain: bool) -> Option<u128> {
        let op = self.graph.other(effect)?;
        if let Some(body) = op.region() {
            self.enter(effect);
            // No longer time makes a difference, and this one cannot overflow.
            let cycles = self.schedule.expected_cycles(self.graph, body, TYPICAL_TRIPS as f64, 0.0) as u32;
            self.frame().cycle += u64::from(cycles);
            self.leave(effect);
            return None;
        }
        let channel = op.channel().filter(|channel| self.graph.tables.channels[*channel].port().is_none())?;
        let side = if op.fills().is_some() { Side::Push } else { Side::Pop };
        let count = match op {
            Op::Test(..) if self.graph.is_poll(effect) => return None,
            Op::Test(..) => return self.held(channel).map(|held| (held == 0).into()),
            Op::Clear(_) => self.held(channel),
            _ => Some(1),
        };
        let later = self.approach(effect, side);
        match op {
            Op::Pop(_) => known.set_top_bit(effect, self.next_top_bit(channel)),
            _ if side == Side::Push => self.top_bits[channel].push(top_bit(self.graph, effect).filter(|_| is_certain)),
            _ => {}
        }
        match count.filter(|_| is_certain) {
            Some(count) => (0..count).for_each(|_| self.record(channel.index(), side, later)),
            None => self.end(channel.index(), side).is_in_doubt = true,
        }
        None
    }

    /// A loop that has both ends of all its queues is a network of its own, as one over frames is.
    fn supposes_entry(&self, body: Scope) -> bool {
        let Effects { pushes, pops, .. } = &self.effects[body];
        pushes.symmetric_difference(pops).all(|channel| self.graph.tables.channels[*channel].port().is_some())
    }

    fn enter(&mut self, site: Value) {
        let body = self.graph.entered(site);
        self.advance(self.schedule.slot(self.graph, site).start);
        if !self.schedule.tasks.contains(body) {
            let &mut Frame { task, cycle, .. } = self.frame();
            return self.frames.push(Frame::new(body, task, cycle));
        }
        let started = self.started[body].unwrap_or_else(|| self.add_task());
        self.started[body] = Some(started);
        self.record(started.start, Side::Push, 0);
        if !self.graph.regions[body].facts.is_lasting() {
            self.frame().running.push(site);
        }
        self.frames.push(Frame::new(body, started.task, self.traffic.tasks[started.task].last_cycle));
        self.record(started.start, Side::Pop, 0);
    }

    fn end_iteration(&mut self, body: Scope) {
        let body = self.schedule.body(body);
        match body.pipeline() {
            Some(pipeline) => self.frame().cycle += u64::from(pipeline.interval),
            None => self.advance(body.len()),
        }
        self.frame().step = 0;
    }

    fn leave(&mut self, _site: Value) {
        let region = self.frame().region;
        if let Some(pipeline) = self.schedule.body(region).pipeline() {
            self.frame().cycle += u64::from(pipeline.depth.saturating_sub(pipeline.interval));
        }
        let (started, cycle) = (self.started[region], self.frame().cycle);
        if let Some(Started { task, end, .. }) = started {
            self.record(end, Side::Push, 0);
            self.traffic.tasks[task].last_cycle = cycle;
        }
        self.frames.pop();
        if started.is_none() {
            // The loop's own step has taken no cycle besides.
            let outer = self.frame();
            (outer.step, outer.cycle) = (outer.step + 1, cycle);
        }
    }
}
