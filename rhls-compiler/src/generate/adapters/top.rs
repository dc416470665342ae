//! Collects the netlist of the top module: its ports, the core, and the adapters between them.
//!
//! Its own nets have a double underscore in their names, which no port has.

use std::collections::{HashMap, HashSet};

use super::call::CallNets;
use crate::base::Diagnostic;
use crate::generate::Net;
use crate::netlist::adapter::AdapterModule;
use crate::netlist::{Definition, Instance, Netlist};
use crate::spec::interface::{Direction, Hardware, Interface, RamPort};
use crate::spec::signature::Type;

pub(super) struct Top<'a> {
    pub(super) net: Netlist,
    pub(super) core: &'a Interface,
    pub(super) call: CallNets,
    /// What must all be high for a call to start.
    pub(super) supplied: Vec<Net>,
    /// What must all be high for it to end.
    pub(super) drained: Vec<Net>,
    pub(super) bus_errors: Vec<Net>,
    pub(super) order_errors: Vec<Net>,
    /// The wire on each port of the core.
    core_wires: HashMap<&'a str, Net>,
    scopes: HashSet<String>,
}

/// Signals of a bus that have one direction and one width. Spaces separate their names.
pub(super) struct Signals(pub(super) Direction, pub(super) u32, pub(super) &'static str);

pub(super) fn is_signed(ty: &Type) -> bool {
    matches!(ty.innermost(), Type::Int { signed: true, .. })
}

/// An instance of `adapter`, which is named after the prefix of its nets.
pub(super) fn instance(scope: &str, adapter: AdapterModule) -> Instance {
    Instance::new(format!("{scope}{}_0", adapter.name()), Definition::Adapter(adapter))
}

impl<'a> Top<'a> {
    /// `net` has no port yet but the clock and the reset.
    pub(super) fn new(mut net: Netlist, core: &'a Interface) -> Self {
        let mut core_wires = HashMap::new();
        for port in &core.ports {
            core_wires.insert(port.name.as_str(), net.named_wire(&format!("core__{}", port.name), port.width));
        }
        net.assign(core_wires["ap_clk"], net.clock());
        Self {
            call: CallNets::declare(&mut net),
            net,
            core,
            supplied: Vec::new(),
            drained: Vec::new(),
            bus_errors: Vec::new(),
            order_errors: Vec::new(),
            core_wires,
            scopes: HashSet::new(),
        }
    }

    /// The wire on a port of the core.
    pub(super) fn inner(&self, port: &str) -> Net {
        self.core_wires[port]
    }

    /// The width of a port of the core.
    pub(super) fn width(&self, port: &str) -> u32 {
        self.net.width(self.inner(port))
    }

    /// Drives an input of the core.
    pub(super) fn feed(&mut self, port: &str, value: Net) {
        self.net.assign(self.inner(port), value);
    }

    pub(super) fn zeros(&mut self, width: u32) -> Net {
        self.net.int(width, 0)
    }

    /// A prefix for the nets of one adapter.
    pub(super) fn scope(&mut self, name: &str) -> String {
        // A bundle's name may itself end in a number.
        let mut numbered = (self.scopes.len() + 1..).map(|number| format!("{name}{number}__"));
        numbered.find(|scope| self.scopes.insert(scope.clone())).expect("numbers do not run out")
    }

    pub(super) fn wire(&mut self, scope: &str, name: &str, width: u32) -> Net {
        self.net.named_wire(&format!("{scope}{name}"), width)
    }

    /// An [`instance`] with the clock and the reset connected.
    pub(super) fn clocked(&self, scope: &str, adapter: AdapterModule) -> Instance {
        instance(scope, adapter).input("clk", self.net.clock()).input("rst", self.net.reset())
    }

    /// Adds an output that takes part in a handshake. It is low from the moment that the reset is asserted, so nothing
    /// passes that the reset would then lose.
    pub(super) fn quiet_output(&mut self, name: &str, value: Net) {
        let reset = self.net.reset();
        let quiet = self.net.and_not(value, reset);
        self.net.stated_output(name, quiet);
    }

    /// A new input. If there is none, the flag `name` of `scope` is high unless a test bench lowers it.
    pub(super) fn input_or_high(&mut self, input: Option<&str>, scope: &str, name: &str) -> Net {
        match input {
            Some(input) => self.net.stated_input(input, 1),
            None => self.net.setting(&format!("{scope}{name}_anyway"), true),
        }
    }

    /// Adds the ports of a bus and connects them to `instance`.
    pub(super) fn bus_ports(&mut self, mut instance: Instance, prefix: &str, signals: &[Signals]) -> Instance {
        for &Signals(direction, width, names) in signals {
            for name in names.split(' ') {
                let port = format!("{prefix}_{name}");
                if direction == Direction::Input {
                    instance = instance.input(name, self.net.stated_input(&port, width));
                    continue;
                }
                let wire = self.wire("bus__", &port, width);
                let starts_transfer = name.ends_with("VALID") || ["cyc", "stb", "ack"].contains(&name);
                if starts_transfer {
                    self.quiet_output(&port, wire);
                } else {
                    self.net.stated_output(&port, wire);
                }
                instance = instance.output(name, wire);
            }
        }
        instance
    }

    /// Makes a port of the core one of the top module.
    pub(super) fn pass(&mut self, name: &str) {
        let port = self.core.ports.iter().find(|port| port.name == name).expect("the core has the ports that it lists");
        match port.direction {
            Direction::Input => {
                let input = self.net.stated_input(name, port.width);
                self.feed(name, input);
            }
            Direction::Output => self.net.stated_output(name, self.inner(name)),
        }
    }

    /// Likewise for every port that a part of the core's interface names.
    pub(super) fn pass_all(&mut self, hardware: &Hardware) {
        let names: Vec<&String> = match hardware {
            Hardware::Wires { input, output, output_valid, input_read, .. } => {
                [input, input_read, output, output_valid].into_iter().flatten().collect()
            }
            Hardware::Ram { ports, .. } => ports.iter().flat_map(RamPort::names).collect(),
            Hardware::Memory { address, .. } => vec![address],
            Hardware::Stream { port: None } => Vec::new(),
            Hardware::Stream { port: Some(port) } => {
                if let Some(pending) = &port.pending {
                    let never = self.zeros(1);
                    self.feed(pending, never);
                }
                vec![&port.data, &port.possible, &port.strobe]
            }
            Hardware::Adapter(_) => unreachable!("the core has no adapters"),
        };
        for name in names {
            self.pass(name);
        }
    }

    /// Adds the instance of `core`.
    pub(super) fn finish(mut self, core: Netlist) -> Result<Netlist, Diagnostic> {
        self.check_names()?;
        let mut instance = Instance::new("top__core".to_owned(), Definition::Netlist(Box::new(core)));
        for port in &self.core.ports {
            instance = instance.connect(port.direction, &port.name, self.inner(&port.name));
        }
        self.net.add_instance(instance);
        Ok(self.net)
    }

    fn check_names(&self) -> Result<(), Diagnostic> {
        let mut seen = HashSet::from([self.net.module_name()]);
        for name in self.net.ports.values().map(|connection| &connection.port) {
            if !seen.insert(name) {
                return Err(Diagnostic::error(format!("the module would have the name `{name}` twice"))
                    .help("rename the argument or the bundle"));
            }
        }
        Ok(())
    }
}
