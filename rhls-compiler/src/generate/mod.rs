//! Builds the netlist of a scheduled graph: a datapath, and the state machine that steers it.

mod aborts;
mod bus;
mod channels;
mod control;
mod deadlock;
mod memories;
mod ports;
mod probes;
mod queues;
mod sharing;
mod stalls;
mod streams;
mod tasks;
mod units;
mod variables;
mod views;

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;

use crate::Options;
use crate::bits::Bits;
use crate::graph::{Graph, MemoryId, MemoryKind, ObjectId, Op};
use crate::insight::Probe;
use crate::interface::Interface;
use crate::logic::{Kind, Scope, Value};
use crate::netlist::{Netlist, Purpose};
use crate::schedule::{Control, Resource, Schedule};
use crate::signature::Kernel;
use views::Moment;

/// A value of the netlist, as opposed to one of the graph.
type Net = Value;

/// A port or unit, while its users are being collected.
struct Shared {
    users: Vec<Value>,
    /// The wire that will carry its result.
    result: Net,
}

struct Generator<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    options: &'a Options,
    net: Netlist,
    /// That of the task that is being built.
    run: Net,
    tasks: IndexMap<Scope, tasks::Task>,
    /// The task that each region is part of, by its outermost region.
    task_of: SecondaryMap<Scope, Scope>,
    channels: channels::Channels,
    /// For each pipeline in which an iteration can wait while earlier ones go on.
    elastic: IndexMap<Scope, stalls::Elastic>,
    abort: Option<aborts::Abort>,
    waits: deadlock::Waits,
    /// The module that each region is part of.
    modules: SecondaryMap<Scope, Scope>,
    /// For each step of each region: high in the cycle that ends it, if its task runs; for a loop or call, in its last cycle.
    states: SecondaryMap<Scope, Vec<Net>>,
    /// Each scheduled node's result in the step that finishes it, and each variable's register.
    wires: HashMap<Value, Net>,
    views: HashMap<(Value, Moment), Net>,
    /// The registers that keep a value, by how many it has passed through.
    kept: HashMap<(Value, u32), Net>,
    notes: sharing::Notes,
    seats: sharing::Seats,
    /// The shared registers and their enables, by seat and source.
    seated: IndexMap<(usize, Net), (Net, Vec<Net>)>,
    /// The wire of each variable's next value, where the next iteration uses that at once.
    bypasses: IndexMap<Value, Net>,
    /// By the task that has them. RAMs are the kernel's, and only one task uses each at a time.
    shared: IndexMap<(Resource, Scope), Shared>,
    registers: IndexMap<MemoryId, Shared>,
    rams: HashMap<MemoryId, usize>,
    inputs: HashMap<ObjectId, (Net, String)>,
}

pub(crate) fn run(
    graph: &Graph,
    schedule: &Schedule,
    kernel: &Kernel,
    options: &Options,
    probes: &[Probe],
) -> (Netlist, Interface) {
    let build = |seats: sharing::Seats| {
        let mut generator = Generator::new(graph, schedule, &kernel.name, options, seats);
        let interface = generator.build(probes);
        (generator, interface)
    };
    let mut apart = build(sharing::Seats::new());
    let seats = apart.0.share_registers();
    let mut shared = (!seats.is_empty()).then(|| build(seats));
    let (generator, interface) =
        shared.take_if(|shared| sharing::pays(apart.0.net.area(), shared.0.net.area())).unwrap_or(apart);
    (generator.net, interface)
}

impl<'a> Generator<'a> {
    fn new(graph: &'a Graph, schedule: &'a Schedule, name: &str, options: &'a Options, seats: sharing::Seats) -> Self {
        let mut net = Netlist::new(name);
        let run = net.flag(true);
        Self {
            graph,
            schedule,
            options,
            net,
            run,
            tasks: IndexMap::new(),
            task_of: SecondaryMap::new(),
            channels: channels::Channels::default(),
            elastic: IndexMap::new(),
            abort: None,
            waits: deadlock::Waits::default(),
            modules: SecondaryMap::new(),
            states: SecondaryMap::new(),
            wires: HashMap::new(),
            views: HashMap::new(),
            kept: HashMap::new(),
            notes: sharing::Notes::default(),
            seats,
            seated: IndexMap::new(),
            bypasses: IndexMap::new(),
            shared: IndexMap::new(),
            registers: IndexMap::new(),
            rams: HashMap::new(),
            inputs: HashMap::new(),
        }
    }

    fn build(&mut self, probes: &[Probe]) -> Interface {
        let handshake = ports::Handshake::add(&mut self.net);
        self.add_inputs();
        self.declare_abort();
        self.declare_tasks();
        self.declare_states();
        self.build_datapath();
        let tokens = self.build_control(&handshake);
        self.drive_variables(&tokens);
        self.build_units();
        self.build_memories();
        self.build_channels(&handshake);
        self.build_stalls();
        let interface = self.build_interface(&handshake);
        self.build_probes(probes);
        self.drive_shared_registers();
        interface
    }

    /// Makes new nets part of the module and the task of `region`.
    fn enter(&mut self, region: Scope) {
        (self.net.scope, self.run) = (self.modules[region], self.run_of(region));
    }

    fn name_of(&self, node: Value) -> String {
        let memory =
            self.graph.other(node).and_then(Op::memory).map(|memory| self.graph.tables.memories[memory].name.as_str());
        self.graph[node].name.as_deref().or(memory).unwrap_or("t").to_owned()
    }

    /// `signal`, in a cycle that counts.
    fn running(&mut self, signal: Net) -> Net {
        self.net.and(signal, self.run)
    }

    fn flag_register(&mut self, name: &str) -> Net {
        self.net.reset_register(name, Bits::zero(1))
    }

    /// An input of `node`, in the step that starts it.
    fn operand(&mut self, node: Value, at: usize) -> Net {
        let (graph, start) = (self.graph, self.schedule.slot(self.graph, node).start);
        self.view(graph[node].inputs[at], Moment::During(graph[node].scope, start))
    }

    fn operands(&mut self, node: Value) -> Vec<Net> {
        (0..self.graph[node].inputs.len()).map(|at| self.operand(node, at)).collect()
    }

    /// High in the step that starts `node`.
    fn starts(&self, node: Value) -> Net {
        self.present(self.graph[node].scope, self.schedule.slot(self.graph, node).start)
    }

    /// High when the effect `node` happens.
    fn happens(&mut self, node: Value) -> Net {
        let active = self.uncancelled(self.graph[node].scope, self.schedule.slot(self.graph, node).start);
        let guard = self.operand(node, 0);
        let (guarded, in_range) = (self.net.and(active, guard), self.stays_in_range(node));
        self.net.and(guarded, in_range)
    }

    /// A load of an iteration that is yet to be confirmed may have any index.
    fn stays_in_range(&mut self, node: Value) -> Net {
        let (graph, start) = (self.graph, self.schedule.slot(self.graph, node).start);
        match (&self.schedule.body(graph[node].scope).control, graph.other(node).and_then(Op::memory)) {
            (Control::Pipeline(pipeline), Some(memory)) if start + pipeline.interval < pipeline.exit => {
                let (index, memory) = (self.operand(node, memories::INDEX), &graph.tables.memories[memory]);
                let width = self.net.width(index).max(memory.address_width()) + 1;
                let (index, depth) = (self.net.resize(index, width), self.net.int(width, memory.depth));
                self.net.ult(index, depth)
            }
            _ => self.net.flag(true),
        }
    }

    fn build_datapath(&mut self) {
        let graph = self.graph;
        let regions = graph.live_regions().map(|region| &graph.regions[region]);
        let mut nodes: Vec<Value> =
            regions.flat_map(|region| region.variables.iter().chain(&region.nodes)).copied().collect();
        // Operands come first in this order, so views never recurse far.
        nodes.sort_unstable();
        let mut prints = Vec::new();
        for node in nodes.into_iter().filter(|node| !self.schedule.floating.contains(*node)) {
            self.enter(graph[node].scope);
            let wire = match &graph[node].kind {
                Kind::Pure(op) => {
                    let operands = self.operands(node);
                    self.net.apply(op, graph.width(node), &operands)
                }
                Kind::Other(Op::Variable) => {
                    let name = self.name_of(node);
                    self.net.register(&name, graph.width(node))
                }
                Kind::Other(Op::Lookup(table)) => self.look_up(node, *table),
                Kind::Other(Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..)) => {
                    self.access(node, *memory)
                }
                Kind::Other(Op::Operator(operator)) => self.operate(node, *operator),
                Kind::Other(Op::Module { name, latency }) => {
                    let (operands, enable) = (self.operands(node), (*latency > 0).then_some(self.run));
                    self.net.instance(name, enable, &operands, graph.width(node))
                }
                Kind::Other(Op::Print(pieces)) => {
                    prints.push((node, pieces.clone()));
                    continue;
                }
                Kind::Other(Op::Pop(channel)) => self.head(*channel),
                Kind::Other(Op::Test(_)) => self.net.wire("blocked", 1),
                Kind::Other(Op::Loop(_) | Op::Call(_) | Op::Push(_) | Op::Clear(_) | Op::Abort) => continue,
                Kind::Other(op) => unreachable!("{op:?} floats, or was lowered"),
            };
            graph[node].name.iter().for_each(|name| self.net.name(wire, name.clone()));
            self.wires.insert(node, wire);
        }
        for (node, pieces) in prints {
            self.enter(graph[node].scope);
            let (happens, values) = (self.happens(node), self.operands(node).split_off(1));
            let enable = self.running(happens);
            self.net.print(Purpose::Text, enable, &pieces, &values);
        }
    }

    /// Adds `node` to the users of `resource`, and gives the wire of the result.
    fn use_resource(&mut self, resource: Resource, node: Value, name: &str, width: u32) -> Net {
        let is_ram =
            matches!(resource, Resource::Port(id, _) if self.graph.tables.memories[id].kind != MemoryKind::Bus);
        let (net, task) = (&mut self.net, if is_ram { Scope::TOP } else { self.task_of[self.graph[node].scope] });
        let shared = self
            .shared
            .entry((resource, task))
            .or_insert_with(|| Shared { users: Vec::new(), result: net.wire(name, width) });
        shared.users.push(node);
        shared.result
    }

    /// Input `at` of whichever of `users` is starting, as `width` bits.
    fn steered(&mut self, users: &[Value], at: usize, width: u32) -> Net {
        let mut starting: HashMap<Net, u32> = HashMap::new();
        users.iter().for_each(|user| *starting.entry(self.starts(*user)).or_default() += 1);
        let arm = |user: &Value| {
            let (state, operand) = (self.starts(*user), self.operand(*user, at));
            let guard = if starting[&state] > 1 { self.operand(*user, 0) } else { self.net.flag(true) };
            (self.net.and(state, guard), self.net.resize(operand, width))
        };
        let arms: Vec<(Net, Net)> = users.iter().map(arm).collect();
        self.net.one_hot(width, &arms)
    }

    /// High when any of the effects `users` happens.
    fn any_happens(&mut self, users: &[Value]) -> Net {
        let each: Vec<Net> = users.iter().map(|user| self.happens(*user)).collect();
        self.net.any(&each)
    }
}
