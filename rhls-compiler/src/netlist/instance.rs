//! The instances of other modules in a netlist, and the nets that a test bench reaches inside it.

use cranelift_entity::entity_impl;

use super::adapter::AdapterModule;
use super::{Connection, Leaf, Netlist};
use crate::base::Span;
use crate::base::logic::Value;
use crate::spec::interface::Direction;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct InstanceId(u32);
entity_impl!(InstanceId, "i");

pub(crate) enum Definition {
    Netlist(Box<Netlist>),
    Adapter(AdapterModule),
}

pub(crate) struct Instance {
    /// It is printed as it is, so it must have a double underscore, which no other name has.
    pub(crate) name: String,
    pub(crate) definition: Definition,
    /// The net of an output is a wire that nothing else drives.
    pub(crate) connections: Vec<Connection>,
    /// The argument or the kernel that it serves.
    pub(crate) origin: Option<Span>,
}

impl Instance {
    pub(crate) fn new(name: String, definition: Definition) -> Self {
        Self { name, definition, connections: Vec::new(), origin: None }
    }

    pub(crate) fn connect(mut self, direction: Direction, port: &str, net: Value) -> Self {
        self.connections.push(Connection { port: port.to_owned(), direction, net });
        self
    }

    pub(crate) fn input(self, port: &str, net: Value) -> Self {
        self.connect(Direction::Input, port, net)
    }

    pub(crate) fn output(self, port: &str, wire: Value) -> Self {
        self.connect(Direction::Output, port, wire)
    }

    /// The nets on its ports of one direction.
    pub(crate) fn nets(&self, direction: Direction) -> impl Iterator<Item = Value> {
        self.connections.iter().filter(move |it| it.direction == direction).map(|it| it.net)
    }

    /// The net on `port`.
    pub(crate) fn net(&self, port: &str) -> Value {
        self.connections.iter().find(|it| it.port == port).expect("every port is connected").net
    }
}

impl Netlist {
    /// Adds `instance`, with the current origin unless it has one.
    pub(crate) fn add_instance(&mut self, mut instance: Instance) {
        if let Definition::Netlist(inner) = &instance.definition {
            assert_eq!(self.describe(&instance.connections), inner.ports(), "the ports of {}", instance.name);
        }
        let id = self.instances.next_key();
        for wire in instance.nets(Direction::Output) {
            assert_eq!(self.other(wire), Some(&Leaf::Wire), "an output of {}", instance.name);
            assert!(!self.has_driver(wire), "{:?} has two drivers", self[wire].name);
            self.driving_instances.insert(wire, id);
        }
        instance.origin = instance.origin.or(self.span.clone());
        self.instances.push(instance);
    }

    /// A wire that is printed with just this name. It must have a double underscore, which no other name has.
    pub(crate) fn named_wire(&mut self, name: &str, width: u32) -> Value {
        self.named_leaf(Leaf::Wire, name, width)
    }

    /// A flag that is `value` unless a test bench sets it by its `name`. Synthesis makes a constant of it.
    pub(crate) fn setting(&mut self, name: &str, value: bool) -> Value {
        let setting = self.named_leaf(Leaf::Setting(value), name, 1);
        self.watch(setting);
        setting
    }

    /// Keeps a net that a test bench reaches by its name, even if nothing here reads it.
    pub(crate) fn watch(&mut self, net: Value) {
        self.watched.push(net);
    }

    fn named_leaf(&mut self, leaf: Leaf, name: &str, width: u32) -> Value {
        assert!(name.contains("__"), "`{name}` could be given out again");
        let net = self.leaf(leaf, name, width);
        self.exactly_named.insert(net);
        net
    }
}
