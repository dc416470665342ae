//! Collects the text of the top module.
//!
//! Its own nets have a double underscore in their names, which no port has.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{Display, Write};

use crate::Diagnostic;
use crate::interface::{Direction, Hardware, Interface, Port};
use crate::signature::Type;

macro_rules! adapters {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("verilog/", $name, ".v")))),*] };
}

/// Each defines the module `rhls__NAME`.
const ADAPTERS: &[(&str, &str)] = adapters!(
    "access" "arbiter" "axi_master" "axi_port" "axi_reader" "axi_slave" "axi_writer" "buffer" "call" "control" "fifo"
    "give" "history" "input_register" "offer" "output_register" "sink" "slice" "source" "take" "wishbone_master"
    "wishbone_port" "wishbone_slave"
);
const PREFIX: &str = "rhls__";

/// An instance of an adapter, until it is added.
pub(super) struct Instance {
    adapter: &'static str,
    parameters: Vec<String>,
    connections: Vec<String>,
}

impl Instance {
    pub(super) fn new(adapter: &'static str) -> Self {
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
    pub(super) fn wires(self, prefix: &str, ports: &str) -> Self {
        ports.split(' ').fold(self, |instance, port| instance.wire(port, format!("{prefix}{port}")))
    }

    pub(super) fn clocked(self) -> Self {
        self.wire("clk", "ap_clk").wire("rst", "top__reset")
    }
}

pub(super) struct Top<'a> {
    pub(super) module: String,
    pub(super) core: &'a Interface,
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

/// All of `terms`, or any of them.
pub(super) fn reduce(operator: char, terms: &[String]) -> String {
    if terms.is_empty() { format!("1'b{}", u8::from(operator == '&')) } else { terms.join(&format!(" {operator} ")) }
}

pub(super) fn is_signed(ty: &Type) -> bool {
    matches!(ty.innermost(), Type::Int { signed: true, .. })
}

/// The net `net` of `from` bits as `to` bits.
pub(super) fn resize(net: &str, from: u32, to: u32, signed: bool) -> String {
    match to.saturating_sub(from) {
        _ if to == from => net.to_owned(),
        0 => format!("{net}[{}:0]", to - 1),
        more if signed => format!("{{{{{more}{{{net}[{}]}}}}, {net}}}", from - 1),
        more => format!("{{{}, {net}}}", zeros(more)),
    }
}

impl<'a> Top<'a> {
    pub(super) fn new(module: String, core: &'a Interface) -> Self {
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
        core.ports.iter().for_each(|port| _ = top.net(&inner(&port.name), port.width));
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
    pub(super) fn width(&self, port: &str) -> u32 {
        self.core_port(port).width
    }

    pub(super) fn port(&mut self, name: &str, direction: Direction, width: u32) -> String {
        self.ports.push(Port { name: name.to_owned(), direction, width });
        name.to_owned()
    }

    pub(super) fn input(&mut self, name: &str, width: u32) -> String {
        self.port(name, Direction::Input, width)
    }

    pub(super) fn output(&mut self, name: &str, width: u32, value: impl Display) -> String {
        self.assign(name, value);
        self.port(name, Direction::Output, width)
    }

    /// Adds the ports of a bus and connects them to `instance`. Spaces separate the names of signals.
    pub(super) fn bus_ports(
        &mut self,
        instance: Instance,
        prefix: &str,
        signals: &[(Direction, u32, &str)],
    ) -> Instance {
        let each =
            signals.iter().flat_map(|(direction, width, names)| names.split(' ').map(|it| (it, *direction, *width)));
        each.fold(instance, |instance, (name, direction, width)| {
            instance.wire(name, self.port(&format!("{prefix}_{name}"), direction, width))
        })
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
    pub(super) fn scope(&mut self, name: &str) -> String {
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
    pub(super) fn pass(&mut self, name: &str) -> String {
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
            Hardware::Wires { input, output, output_valid } => {
                [input, output, output_valid].into_iter().flatten().collect()
            }
            Hardware::Ram { ports, .. } => ports
                .iter()
                .flat_map(|it| {
                    [&it.address, &it.enable]
                        .into_iter()
                        .chain([&it.write_enable, &it.write_data, &it.read_data].into_iter().flatten())
                })
                .collect(),
            Hardware::Memory { address, .. } => vec![address],
            Hardware::Stream { port } => port.iter().flat_map(|it| [&it.data, &it.possible, &it.strobe]).collect(),
            Hardware::Adapter(_) => unreachable!("the core has no adapters"),
        };
        names.into_iter().for_each(|name| _ = self.pass(name));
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

    /// The text of the module and of the adapters that it needs, and its ports.
    pub(super) fn finish(mut self) -> Result<(String, Vec<Port>), Diagnostic> {
        let mut seen = HashSet::from([&self.module]);
        if let Some(port) = self.ports.iter().find(|port| !seen.insert(&port.name)) {
            return Err(Diagnostic::error(format!("the module would have the name `{}` twice", port.name))
                .help("rename the argument or the bundle"));
        }
        let connections = self.core.ports.iter().map(|port| format!(".{}({})", port.name, inner(&port.name)));
        self.instantiate(&format!("{} top__core", self.core.module), &connections.collect::<Vec<_>>());
        let declare = |port: &Port| {
            let range = if port.width > 1 { format!("[{}:0] ", port.width - 1) } else { String::new() };
            format!("{} wire {range}{}", if port.direction == Direction::Input { "input" } else { "output" }, port.name)
        };
        let ports: Vec<String> = self.ports.iter().map(declare).collect();
        let Self { module, declarations, statements, .. } = &self;

        let (prefix, mut needed) = (format!("{module}__"), BTreeMap::new());
        let mut pending = vec![statements.clone()];
        while let Some(text) = pending.pop() {
            for (name, adapter) in ADAPTERS.iter().filter(|(name, _)| text.contains(&format!("  {prefix}{name} "))) {
                let adapter = adapter.replace(PREFIX, &prefix);
                pending.extend(needed.insert(name, adapter.clone()).is_none().then_some(adapter));
            }
        }
        let adapters: String = needed.into_values().map(|text| format!("\n{text}")).collect();
        // An adapter has no use for some of its signals, depending on its parameters; and Vitis names a port `interrupt`.
        let text = format!(
            "\n`default_nettype none\n/* verilator lint_save */\n/* verilator lint_off UNUSED */\n\
             /* verilator lint_off SYMRSVDWORD */\n\nmodule {module} (\n  {}\n);\n{declarations}\n{statements}endmodule\n\
             {adapters}\n/* verilator lint_restore */\n`default_nettype wire\n",
            ports.join(",\n  ")
        );
        Ok((text, self.ports))
    }
}
