//! Builds the netlist of a scheduled graph: a datapath, and the state machine that steers it.
//!
//! [`build`] lists the phases. Most hardware is made in two of them: one declares its wires and notes who uses them,
//! and a later one drives them, once all users are known.
//!
//! Nets are printed in the order in which they are made, so reordering two statements here may change the Verilog.

pub(crate) mod adapters;
mod channels;
mod circuit;
mod control;
mod datapath;
mod fences;
mod flags;
mod interface;
mod memory;
mod probes;
mod ring;
mod scheduled;
mod traps;
mod units;
mod values;

pub(crate) use self::probes::{Event, Probe};
use crate::base::logic::{Scope, Value};
use crate::estimate::area;
use crate::estimate::timing::longest_stall;
use crate::ir::{Graph, Op};
use crate::netlist::Netlist;
use crate::plan::thresholds;
use crate::schedule::Schedule;
use crate::spec::Device;
use crate::spec::interface::Interface;
use channels::Channels;
use circuit::Circuit;
use control::{States, Tasks, Waits, hazards, machine, polling};
use interface::{Handshake, Inputs};
use memory::{Buses, Memories, Sweep};
use scheduled::ScheduledGraph;
use traps::Traps;
use units::Units;
use values::sharing::RegisterBinding;
use values::{Values, variables};

/// A value of the netlist, as opposed to one of the graph.
type Net = Value;

/// A module, and what its ports mean.
pub(crate) struct Module {
    pub(crate) netlist: Netlist,
    pub(crate) interface: Interface,
}

/// How a full channel stops the task that fills it.
#[derive(Clone, Copy, PartialEq)]
enum Stalls {
    /// In the same cycle.
    Direct,
    /// Through registers, with queues for what comes meanwhile.
    Registered,
}

/// Builds the circuit with direct stalls. If that misses the clock, it keeps one with registered stalls if that is faster.
pub(crate) fn run(graph: &Graph, schedule: &Schedule, name: &str, probes: &[Probe], device: Device) -> Module {
    let timing = &schedule.timing;
    let with = |stalls| {
        let mut module = smallest(&ScheduledGraph::new(graph, schedule, stalls), name, probes, device);
        module.netlist.copy_controls(timing.most_loads());
        module
    };
    let direct = with(Stalls::Direct);
    if !graph.operations().any(|(_, op)| matches!(op, Op::Push(_))) {
        return direct;
    }
    let delay = |module: &Module| longest_stall(&module.netlist, timing, device);
    let directly = delay(&direct);
    if directly <= timing.budget() {
        return direct;
    }
    let registered = with(Stalls::Registered);
    if delay(&registered) + timing.lut / 2 < directly { registered } else { direct }
}

/// Builds the circuit with a register for each value, then with shared registers, and keeps the better.
fn smallest(graph: &ScheduledGraph, name: &str, probes: &[Probe], device: Device) -> Module {
    let unshared = build(graph, name, probes, RegisterBinding::default());
    let binding = unshared.circuit.values.bind_registers();
    if !binding.is_empty() {
        let shared = build(graph, name, probes, binding);
        if thresholds::sharing_pays(area(&unshared.circuit.net, device), area(&shared.circuit.net, device)) {
            return Module { netlist: shared.circuit.net, interface: shared.interface };
        }
    }
    Module { netlist: unshared.circuit.net, interface: unshared.interface }
}

struct Built<'a> {
    circuit: Circuit<'a>,
    interface: Interface,
}

fn build<'a>(graph: &'a ScheduledGraph<'a>, name: &str, probes: &[Probe], binding: RegisterBinding) -> Built<'a> {
    // The signals that everything else refers to.
    let mut net = Netlist::new(name);
    net.span = graph.regions[Scope::TOP].facts.span.clone();
    // Made first, so that it has the same number in every `--emit netlist`.
    net.flag(true);
    let mut handshake = Handshake::add(&mut net);
    let sweep = Sweep::build(&mut net, graph, &mut handshake);
    let inputs = Inputs::add(&mut net, graph);
    let mut traps = Traps::declare(&mut net, graph);
    let tasks = Tasks::declare(&mut net, graph, traps.can_abort());
    let states = States::declare(&mut net, graph, &tasks);
    let values = Values::new(graph, inputs, binding);
    let mut circuit = Circuit { graph, net, states, tasks, values, waits: Waits::default() };

    // The operations and their order.
    let mut units = Units::default();
    let mut memories = Memories::default();
    let mut channels = Channels::default();
    datapath::build(&mut circuit, &mut units, &mut memories, &mut channels);
    let tokens = machine::build(&mut circuit, &handshake, &traps);
    variables::drive(&mut circuit, &tokens);

    // The hardware that operations share, and the checks on it. Most of it adds reasons for a task to wait.
    units.build(&mut circuit);
    memories.build(&mut circuit, sweep.as_ref());
    channels.build(&mut circuit, handshake.done);
    hazards::build_stalls(&mut circuit);
    let buses = Buses::build(&mut circuit, &memories, &channels, &mut traps);
    traps::overlap::check(&mut circuit, &buses, &mut traps, handshake.done);
    traps.build(&mut circuit);

    // All reasons to wait are known now.
    polling::note_idle_processes(&mut circuit);
    circuit.tasks.drive(&mut circuit.net);
    circuit.waits.report_deadlock(&mut circuit.net, &circuit.tasks, graph.tables.processes.is_some());

    let mut interface = interface::build(&mut circuit, &memories, buses, channels, &traps, handshake.done);
    interface.reset_cycles = sweep.map_or(0, |sweep| sweep.cycles());

    // Any earlier phase may have asked for a value, and so for a bypass or a shared register.
    circuit.values.drive_bypasses(&mut circuit.net, &circuit.states);
    probes::build_counters(&mut circuit, probes);
    circuit.values.drive_shared_registers(&mut circuit.net);
    Built { circuit, interface }
}
