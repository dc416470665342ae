//! Collects the text of the top module.
//!
//! Its own nets have a double underscore in their names, which no port has.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{Display, Write};

use crate::base::Diagnostic;
use crate::spec::interface::{Direction, Hardware, Interface, Port, RamPort};
use crate::spec::signature::Type;

macro_rules! adapters {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("verilog/", $name, ".v")))),*] };
}

/// Each defines the module `rhls__NAME`.
const ADAPTERS: &[(&str, &str)] = adapters!(
    "access" "arbiter" "axi_master" "axi_port" "axi_reader" "axi_slave" "axi_volatile_port" "axi_writer" "buffer"
    "buffer_bank" "call" "control" "fifo" "give" "history" "input_register" "output_register" "sink" "slice" "source"
    "take" "wishbone_master" "wishbone_port" "wishbone_slave"
);
const PREFIX: &str = "rhls__";
/// Yosys fails on this where the device has no such RAM.
const LUT_RAM: &str = "(* ram_style = \"distributed\" *) ";

/// An instance of an adapter, until it is added.
pub(super) struct Instance {
    adapter: &'static str,
    parameters: Vec<String>,
    connections: Vec<String>,
}

impl Instance {
    pub(crate) fn new(adapter: &'static str) -> Self {
        Self { adapter, parameters: Vec::new(), connections: Vec::new() }
    }

    pub(super) fn set(mut self, parameter: &str, value: impl Display) -> Self {
        self.parameters.push(format!(".{parameter}({value})"));
        self
    }

    pub(super) fn flag(self, parameter: &str, value: bool) -> Self {
        self.set(parameter, format!("1'b{}", u8::from(value)))
    }

    pub(super) fn wire(mut self, port: &str, net: impl Display) -> Self {
        self.connections.push(format!(".{port}({net})"));
        self
    }

    /// Connects each of `ports`, which spaces separate, to the net of that name with `prefix` in front.
    pub(super) fn wires(mut self, prefix: &str, ports: &str) -> Self {
        for port in ports.split(' ') {
            self = self.wire(port, format!("{prefix}{port}"));
        }
        self
    }

    pub(super) fn clocked(self) -> Self {
        self.wire("clk", "ap_clk").wire("rst", "top__reset")
    }
}

pub(super) struct Top<'a> {
    pub(crate) module: String,
    pub(crate) core: &'a Interface,
    /// What must all be high for a call to start.
    pub(super) supplied: Vec<String>,
    /// What must all be high for it to end.
    pub(super) drained: Vec<String>,
    pub(super) bus_errors: Vec<String>,
    pub(super) order_errors: Vec<String>,
    ports: Vec<Port>,
    declarations: String,
    statements: String,
    scopes: HashSet<String>,
}

/// The net on a port of the core.
pub(super) fn inner(port: &str) -> String {
    format!("core__{port}")
}

pub(super) fn zeros(width: u32) -> String {
    format!("{width}'d0")
}

pub(super) fn all(terms: &[String]) -> String {
    if terms.is_empty() { "1'b1".to_owned() } else { terms.join(" & ") }
}

pub(super) fn any(terms: &[String]) -> String {
    if terms.is_empty() { "1'b0".to_owned() } else { terms.join(" | ") }
}

pub(super) fn is_signed(ty: &Type) -> bool {
    matches!(ty.innermost(), Type::Int { signed: true, .. })
}

/// The net `net` of `from` bits as `to` bits.
pub(super) fn resize(net: &str, from: u32, to: u32, signed: bool) -> String {
    if to == from {
        return net.to_owned();
    }
    if to < from {
        return format!("{net}[{}:0]", to - 1);
    }
    let added = to - from;
    let high_bits = if signed { repeat(added, &format!("{net}[{}]", from - 1)) } else { zeros(added) };
    concat(&[high_bits, net.to_owned()])
}

/// `{count{net}}`
pub(super) fn repeat(count: u32, net: &str) -> String {
    format!("{{{count}{{{net}}}}}")
}

/// `{a, b}`, with the highest part first.
pub(super) fn concat(parts: &[String]) -> String {
    format!("{{{}}}", parts.join(", "))
}

/// The text of the top module and of the adapters that it needs.
pub(super) struct ModuleText {
    pub(super) verilog: String,
    pub(super) ports: Vec<Port>,
}

impl<'a> Top<'a> {
    pub(crate) fn new(module: String, core: &'a Interface) -> Self {
        let mut top = Self {
            module,
            core,
            supplied: Vec::new(),
            drained: Vec::new(),
            bus_errors: Vec::new(),
            order_errors: Vec::new(),
            ports: Vec::new(),
            declarations: String::new(),
            statements: String::new(),
            scopes: HashSet::new(),
        };
        for port in &core.ports {
            top.net(&inner(&port.name), port.width);
        }
        top
    }

    pub(super) fn clock_and_reset(&mut self, is_low: bool) {
        self.pass("ap_clk");
        let reset = self.input(if is_low { "ap_rst_n" } else { "ap_rst" }, 1);
        self.net("top__reset", 1);
        self.assign("top__reset", format!("{}{reset}", if is_low { "!" } else { "" }));
    }

    fn core_port(&self, name: &str) -> &'a Port {
        self.core.ports.iter().find(|port| port.name == name).expect("the core has the ports that it lists")
    }

    /// The width of a port of the core.
    pub(crate) fn width(&self, port: &str) -> u32 {
        self.core_port(port).width
    }

    pub(crate) fn port(&mut self, name: &str, direction: Direction, width: u32) -> String {
        self.ports.push(Port { name: name.to_owned(), direction, width });
        name.to_owned()
    }

    pub(crate) fn input(&mut self, name: &str, width: u32) -> String {
        self.port(name, Direction::Input, width)
    }

    pub(crate) fn output(&mut self, name: &str, width: u32, value: impl Display) -> String {
        self.assign(name, value);
        self.port(name, Direction::Output, width)
    }

    /// Adds an output that takes part in a handshake. It is low from the moment that the reset is asserted, so nothing
    /// passes that the reset would then lose.
    pub(super) fn quiet_output(&mut self, name: &str, value: &str) {
        self.output(name, 1, format!("{value} && !top__reset"));
    }

    /// Drives `net` from a new input. If there is none it is high, unless a test bench lowers it.
    pub(super) fn follow(&mut self, net: &str, input: Option<&str>) {
        let value = if let Some(input) = input {
            self.input(input, 1)
        } else {
            self.line(&format!("reg {net}_anyway = 1'b1"));
            format!("{net}_anyway")
        };
        self.assign(net, value);
    }

    /// Adds the ports of a bus and connects them to `instance`. Spaces separate the names of signals.
    pub(super) fn bus_ports(
        &mut self,
        mut instance: Instance,
        prefix: &str,
        signals: &[(Direction, u32, &str)],
    ) -> Instance {
        for &(direction, width, names) in signals {
            for name in names.split(' ') {
                let port = format!("{prefix}_{name}");
                let starts_transfer = name.ends_with("VALID") || ["cyc", "stb", "ack"].contains(&name);
                let net = if direction == Direction::Output && starts_transfer {
                    let net = self.net(&format!("bus__{port}"), 1);
                    self.quiet_output(&port, &net);
                    net
                } else {
                    self.port(&port, direction, width)
                };
                instance = instance.wire(name, net);
            }
        }
        instance
    }

    pub(super) fn line(&mut self, declaration: &str) {
        let _ = writeln!(self.declarations, "  {declaration};");
    }

    pub(super) fn net(&mut self, name: &str, width: u32) -> String {
        self.line(&format!("wire [{}:0] {name}", width - 1));
        name.to_owned()
    }

    /// Declares a net of one bit for each of `names`, which spaces separate, with `prefix` in front.
    pub(super) fn flags(&mut self, prefix: &str, names: &str) {
        let names: Vec<String> = names.split(' ').map(|name| format!("{prefix}{name}")).collect();
        self.line(&format!("wire {}", names.join(", ")));
    }

    /// A prefix for the nets of one adapter.
    pub(crate) fn scope(&mut self, name: &str) -> String {
        // A bundle's name may itself end in a number.
        let mut numbered = (self.scopes.len() + 1..).map(|number| format!("{name}{number}__"));
        numbered.find(|scope| self.scopes.insert(scope.clone())).expect("numbers do not run out")
    }

    pub(super) fn assign(&mut self, net: &str, value: impl Display) {
        let _ = writeln!(self.statements, "  assign {net} = {value};");
    }

    pub(super) fn always(&mut self, statement: &str) {
        let _ = writeln!(self.statements, "  always @(posedge ap_clk) {statement};");
    }

    /// Makes a port of the core one of the top module.
    pub(crate) fn pass(&mut self, name: &str) -> String {
        let port = self.core_port(name);
        match port.direction {
            Direction::Input => self.assign(&inner(name), name),
            Direction::Output => self.assign(name, inner(name)),
        }
        self.port(name, port.direction, port.width)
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
                    self.assign(&inner(pending), zeros(1));
                }
                vec![&port.data, &port.possible, &port.strobe]
            }
            Hardware::Adapter(_) => unreachable!("the core has no adapters"),
        };
        for name in names {
            self.pass(name);
        }
    }

    /// Adds an instance, which is named after the prefix of its nets.
    pub(super) fn add(&mut self, scope: &str, Instance { adapter, parameters, connections }: Instance) {
        let parameters = if parameters.is_empty() { String::new() } else { format!("#({}) ", parameters.join(", ")) };
        self.instantiate(&format!("{}__{adapter} {parameters}{scope}{adapter}_0", self.module), &connections);
    }

    fn instantiate(&mut self, head: &str, connections: &[String]) {
        let lines: Vec<String> = connections.chunks(3).map(|line| line.join(", ")).collect();
        let _ = writeln!(self.statements, "  {head} (\n      {});", lines.join(",\n      "));
    }

    pub(super) fn finish(mut self, has_lut_ram: bool) -> Result<ModuleText, Diagnostic> {
        self.check_names()?;
        let core = self.core;
        let connections: Vec<String> =
            core.ports.iter().map(|port| format!(".{}({})", port.name, inner(&port.name))).collect();
        self.instantiate(&format!("{} top__core", core.module), &connections);

        let ports: Vec<String> = self.ports.iter().map(declare_port).collect();
        let Self { module, declarations, statements, .. } = &self;
        let mut adapters = self.needed_adapters();
        if !has_lut_ram {
            adapters = adapters.replace(LUT_RAM, "");
        }
        // An adapter has no use for some of its signals, depending on its parameters; and Vitis names a port `interrupt`.
        let verilog = format!(
            "\n`default_nettype none\n/* verilator lint_save */\n/* verilator lint_off UNUSED */\n\
             /* verilator lint_off SYMRSVDWORD */\n\nmodule {module} (\n  {}\n);\n{declarations}\n{statements}endmodule\n\
             {adapters}\n/* verilator lint_restore */\n`default_nettype wire\n",
            ports.join(",\n  ")
        );
        Ok(ModuleText { verilog, ports: self.ports })
    }

    fn check_names(&self) -> Result<(), Diagnostic> {
        let mut seen = HashSet::from([&self.module]);
        for port in &self.ports {
            if !seen.insert(&port.name) {
                return Err(Diagnostic::error(format!("the module would have the name `{}` twice", port.name))
                    .help("rename the argument or the bundle"));
            }
        }
        Ok(())
    }

    /// The adapters that the module instantiates, and those that they do, renamed after the module.
    fn needed_adapters(&self) -> String {
        let prefix = format!("{}__", self.module);
        let mut needed = BTreeMap::new();
        let mut pending = vec![self.statements.clone()];
        while let Some(text) = pending.pop() {
            for (name, source) in ADAPTERS {
                let is_instantiated = text.contains(&format!("  {prefix}{name} "));
                if is_instantiated && !needed.contains_key(name) {
                    let renamed = source.replace(PREFIX, &prefix);
                    needed.insert(name, renamed.clone());
                    pending.push(renamed);
                }
            }
        }
        needed.into_values().map(|text| format!("\n{text}")).collect()
    }
}

fn declare_port(port: &Port) -> String {
    let direction = if port.direction == Direction::Input { "input" } else { "output" };
    let range = if port.width > 1 { format!("[{}:0] ", port.width - 1) } else { String::new() };
    format!("{direction} wire {range}{}", port.name)
}
