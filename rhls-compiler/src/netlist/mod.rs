//! Registers, memories, wires and instances, with every width checked. Only [`verilog`] turns them into text.
//!
//! A netlist is a module, and the whole design is the netlist of the top one. Each net's span is its origin in the source.

pub(crate) mod adapter;
pub(crate) mod cells;
mod clocked;
mod copies;
mod dsp_registers;
mod expression;
mod flip_flops;
mod instance;
pub(crate) mod live;
mod module;
pub(crate) mod names;
pub(crate) mod order;
pub(crate) mod origin;
mod ram;
mod text;
pub(crate) mod verilog;
mod write;

use std::collections::{BTreeMap, HashMap};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};

use crate::base::bits::Bits;
use crate::base::logic::{Extension, Logic, Scope, Value};
use crate::device::timing::BlockProduct;
use crate::ir::Piece;
use crate::spec::interface::{Direction, Port};
pub(crate) use instance::{Definition, Instance, InstanceId};
use names::Names;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PortId(u32);
entity_impl!(PortId, "p");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RamId(u32);
entity_impl!(RamId, "ram");

/// The nets that are not combinational logic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Leaf {
    Input(PortId),
    /// Driven by [`Netlist::assign`], which gives it its one input, or by an output of an [`Instance`].
    Wire,
    /// A constant, unless a test bench sets it.
    Setting(bool),
    /// Driven by [`Netlist::drive`], which gives it the inputs of [`Netlist::register_inputs`].
    Register {
        power_up: Option<Bits>,
        resets: bool,
    },
    /// The word of a RAM at an address, within the cycle.
    Read(RamId),
    /// Likewise in the cycle after an enable, which is its second input; after two, from a [`Style::RegisteredBlock`].
    LateRead(RamId),
    /// The output of a DSP block. The inputs are the enable of its registers, and the factors.
    Product(BlockProduct),
    /// The last port of an instance of the user's own module. The inputs are its other ports.
    UserModule(Arc<str>),
}

impl Extension for Leaf {
    const HOISTS: bool = false;
}

/// What synthesis is to make a RAM of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Block,
    /// Blocks with their output registers.
    RegisteredBlock,
    Lut,
    Logic,
}

pub(crate) struct Ram {
    pub(crate) name: String,
    pub(crate) scope: Scope,
    pub(crate) style: Style,
    pub(crate) width: u32,
    pub(crate) depth: u64,
    pub(crate) contents: Option<Arc<[Bits]>>,
    pub(crate) writes: Vec<RamWrite>,
}

pub(crate) struct RamWrite {
    /// One bit for each equal part of the word.
    pub(crate) enables: Value,
    pub(crate) address: Value,
    pub(crate) data: Value,
    /// The read that is made through the same port.
    pub(crate) word: Option<Value>,
}

/// Text that a simulator prints in a cycle when `enable` is high.
pub(crate) struct Print {
    scope: Scope,
    enable: Value,
    pieces: Vec<Piece>,
    values: Vec<Value>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Text,
    /// The simulation then stops.
    Stop,
    /// A line for rhls's own simulator, which defines `RHLS_PROBES`.
    Probe,
}

pub(crate) struct Module {
    pub(crate) name: String,
    /// Whether it computes one operator. Its inputs are then not named after the source, so that equal units have one text.
    is_unit: bool,
}

/// A port of a module or of an instance, and the net on it.
pub(crate) struct Connection {
    pub(crate) port: String,
    pub(crate) direction: Direction,
    pub(crate) net: Value,
}

/// A module. Its scopes are printed as modules inside it, and the nets that cross from one to another as their ports.
pub(crate) struct Netlist {
    logic: Logic<Leaf>,
    pub(crate) modules: PrimaryMap<Scope, Module>,
    pub(crate) ports: PrimaryMap<PortId, Connection>,
    clock: Value,
    /// High during a reset.
    reset: Value,
    pub(crate) rams: PrimaryMap<RamId, Ram>,
    pub(crate) instances: PrimaryMap<InstanceId, Instance>,
    /// Of each wire that is the output of one.
    driving_instances: HashMap<Value, InstanceId>,
    exactly_named: EntitySet<Value>,
    /// The registers that synthesis must not merge with their equals.
    copies: EntitySet<Value>,
    /// The nets that a test bench reaches by name.
    watched: Vec<Value>,
    pub(crate) prints: Vec<Print>,
    /// While it is set, the registers that are driven and have a reset also take their first value when this is high.
    pub(crate) restart: Option<Value>,
    /// Has given out the names of the top module and its ports.
    names: Names,
}

impl Deref for Netlist {
    type Target = Logic<Leaf>;

    fn deref(&self) -> &Logic<Leaf> {
        &self.logic
    }
}

impl DerefMut for Netlist {
    fn deref_mut(&mut self) -> &mut Logic<Leaf> {
        &mut self.logic
    }
}

impl Netlist {
    pub(crate) fn new(name: &str) -> Self {
        Self::with_reset(name, "ap_rst")
    }

    /// A module whose reset is active low.
    pub(crate) fn with_low_reset(name: &str) -> Self {
        let mut netlist = Self::with_reset(name, "ap_rst_n");
        netlist.reset = netlist.logic.not(netlist.reset);
        netlist
    }

    fn with_reset(name: &str, reset: &str) -> Self {
        let mut names = Names::default();
        let modules = PrimaryMap::from_iter([Module { name: names.exact(name), is_unit: false }]);
        let mut netlist = Self {
            logic: Logic::default(),
            modules,
            ports: PrimaryMap::new(),
            clock: Value::reserved_value(),
            reset: Value::reserved_value(),
            rams: PrimaryMap::new(),
            instances: PrimaryMap::new(),
            driving_instances: HashMap::new(),
            exactly_named: EntitySet::new(),
            copies: EntitySet::new(),
            watched: Vec::new(),
            prints: Vec::new(),
            restart: None,
            names,
        };
        netlist.clock = netlist.stated_input("ap_clk", 1);
        netlist.reset = netlist.stated_input(reset, 1);
        netlist
    }

    pub(crate) fn clock(&self) -> Value {
        self.clock
    }

    pub(crate) fn reset(&self) -> Value {
        self.reset
    }

    pub(crate) fn module_name(&self) -> &str {
        &self.modules[Scope::TOP].name
    }

    pub(crate) fn ports(&self) -> Vec<Port> {
        self.describe(self.ports.values().as_slice())
    }

    fn describe(&self, connections: &[Connection]) -> Vec<Port> {
        let port = |it: &Connection| Port { name: it.port.clone(), direction: it.direction, width: self.width(it.net) };
        connections.iter().map(port).collect()
    }

    /// Adds a module, whose name begins with the top module's so that two kernels can share a design.
    pub(crate) fn module(&mut self, name: &str) -> Scope {
        let name = self.names.exact(&format!("{}_{name}", self.module_name()));
        self.modules.push(Module { name, is_unit: false })
    }

    /// Adds the module of a unit or a process. It does not name its inputs after what drives them, so equal ones are one.
    pub(crate) fn unit(&mut self, name: &str) -> Scope {
        let module = self.module(name);
        self.modules[module].is_unit = true;
        module
    }

    /// Adds an input port, and gives its net and the name that it got.
    pub(crate) fn input(&mut self, name: &str, width: u32) -> (Value, String) {
        let name = self.names.exact(name);
        (self.stated_input(&name, width), name)
    }

    /// Adds an output port, and gives the name that it got.
    pub(crate) fn output(&mut self, name: &str, net: Value) -> String {
        let name = self.names.exact(name);
        self.stated_output(&name, net);
        name
    }

    /// Adds an input port of just this name, which a standard prescribes.
    pub(crate) fn stated_input(&mut self, name: &str, width: u32) -> Value {
        let net = self.logic.shared_in(Scope::TOP, Leaf::Input(self.ports.next_key()), width, &[]);
        self.add_port(name, Direction::Input, net);
        net
    }

    pub(crate) fn stated_output(&mut self, name: &str, net: Value) {
        self.add_port(name, Direction::Output, net);
    }

    fn add_port(&mut self, name: &str, direction: Direction, net: Value) {
        self.names.reserve(name);
        self.ports.push(Connection { port: name.to_owned(), direction, net });
    }

    fn leaf(&mut self, leaf: Leaf, name: &str, width: u32) -> Value {
        if width == 0 {
            return self.int(0, 0);
        }
        let net = self.unique(leaf, width, &[]);
        self.name(net, name);
        net
    }

    /// A net that can be used before what drives it has been built.
    pub(crate) fn wire(&mut self, name: &str, width: u32) -> Value {
        self.leaf(Leaf::Wire, name, width)
    }

    pub(crate) fn assign(&mut self, wire: Value, value: Value) {
        self.connect(wire, &[value]);
    }

    /// A register whose value at power-up does not matter.
    pub(crate) fn register(&mut self, name: &str, width: u32) -> Value {
        self.leaf(Leaf::Register { power_up: None, resets: false }, name, width)
    }

    /// A register that has `value` at power-up and after a reset.
    pub(crate) fn reset_register(&mut self, name: &str, value: Bits) -> Value {
        self.leaf(Leaf::Register { power_up: Some(value.clone()), resets: true }, name, value.width())
    }

    /// A register that has `value` at power-up, and that a reset leaves alone.
    pub(crate) fn lasting_register(&mut self, name: &str, value: Bits) -> Value {
        self.leaf(Leaf::Register { power_up: Some(value.clone()), resets: false }, name, value.width())
    }

    pub(crate) fn drive(&mut self, register: Value, mut enable: Value, mut next: Value) {
        assert_eq!(self.width(enable), 1);
        if let (Some(restart), Some(Leaf::Register { power_up: Some(first), resets: true })) =
            (self.restart, self.other(register).cloned())
        {
            let first = self.constant(first);
            (enable, next) = (self.or(enable, restart), self.select(restart, first, next));
        }
        let inputs = self.register_inputs(register, enable, next);
        self.connect(register, &inputs);
    }

    fn connect(&mut self, leaf: Value, inputs: &[Value]) {
        assert_eq!(self.width(leaf), self.width(inputs[inputs.len() - 1]), "driver of {:?}", self[leaf].name);
        assert!(!self.has_driver(leaf), "{:?} has two drivers", self[leaf].name);
        if self.width(leaf) > 0 {
            self.set_inputs(leaf, inputs.into());
        }
    }

    fn has_driver(&self, leaf: Value) -> bool {
        !self[leaf].inputs.is_empty() || self.driving_instances.contains_key(&leaf)
    }

    /// `value`, as it was in the last cycle with `enable` high.
    pub(crate) fn delayed(&mut self, name: &str, enable: Value, value: Value) -> Value {
        if self.bits(value).is_some() {
            return value;
        }
        let register = self.register(name, self.width(value));
        self.drive(register, enable, value);
        register
    }

    /// The word of a RAM at `address`: at once, or in the cycle after `enable`.
    pub(crate) fn read(&mut self, ram: RamId, address: Value, enable: Option<Value>) -> Value {
        let (Ram { scope, width, .. }, name) = (&self.rams[ram], format!("{}_q", self.rams[ram].name));
        let net = match enable {
            Some(enable) => self.logic.shared_in(*scope, Leaf::LateRead(ram), *width, &[address, enable]),
            None => self.logic.shared_in(*scope, Leaf::Read(ram), *width, &[address]),
        };
        self.name(net, name);
        net
    }

    /// The result of the user's own `module`. One with registers has a clock and an `enable` before its operands.
    pub(crate) fn user_module(
        &mut self,
        module: &Arc<str>,
        enable: Option<Value>,
        operands: &[Value],
        width: u32,
    ) -> Value {
        let control = enable.into_iter().flat_map(|enable| [self.clock(), enable]);
        let inputs: Vec<Value> = control.chain(operands.iter().copied()).collect();
        let net = self.unique(Leaf::UserModule(module.clone()), width, &inputs);
        self.name(net, format!("{module}_result"));
        net
    }

    /// Makes a simulator print `pieces` in each cycle when `enable` is high.
    pub(crate) fn print(&mut self, purpose: Purpose, enable: Value, pieces: &[Piece], values: &[Value]) {
        self.prints.push(Print { scope: self.scope, enable, pieces: pieces.into(), values: values.into(), purpose });
    }

    /// The live nets of each module, in order.
    fn by_module(&self, live: &live::Live) -> BTreeMap<Scope, Vec<Value>> {
        let mut nets: BTreeMap<Scope, Vec<Value>> = BTreeMap::from([(Scope::TOP, Vec::new())]);
        self.values()
            .filter(|net| live.nets.contains(*net))
            .for_each(|net| nets.entry(self[net].scope).or_default().push(net));
        nets
    }
}
