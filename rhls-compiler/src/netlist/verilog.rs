//! Prints a netlist as Verilog-2005.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use cranelift_entity::SecondaryMap;

use super::clocked::Clocked;
use super::expression::{Expressions, join, range, slice};
use super::live::Live;
use super::names::Names;
use super::{Leaf, Netlist, dsp_registers, ram, write};
use crate::Device;
use crate::interface::{Direction, Port};
use crate::logic::{Pure, Scope, Value};

/// How many one-bit gates are written into one expression.
const MOST_GATES: u32 = 6;

/// The text of a module between its declarations and its end, and the nets that it reads.
struct Statements<'a> {
    declarations: String,
    text: String,
    expressions: Expressions<'a>,
}

struct Printer<'a> {
    netlist: &'a Netlist,
    live: &'a Live,
    nets: &'a BTreeMap<Scope, Vec<Value>>,
    net_names: &'a SecondaryMap<Value, Option<String>>,
    ram_names: Vec<String>,
    names: Names,
    kept_registers: HashSet<Value>,
}

pub(crate) fn print(netlist: &Netlist, device: Device) -> String {
    let (live, mut names) = (Live::of(netlist), netlist.names.clone());
    let (mut nets, net_names) = (netlist.by_module(&live), name_nets(netlist, &live, &mut names));
    nets.values_mut().for_each(|nets| nets.retain(|net| net_names[*net].is_some()));
    netlist.prints.iter().for_each(|print| _ = nets.entry(print.scope).or_default());
    let ram_names = netlist.rams.iter().map(|ram| names.numbered(&ram.name)).collect();
    let kept_registers = if device == Device::Ice40Up5k { dsp_registers::to_keep(netlist) } else { HashSet::new() };
    let mut printer =
        Printer { netlist, live: &live, nets: &nets, net_names: &net_names, ram_names, names, kept_registers };
    let mut modules: BTreeMap<Scope, Statements> =
        nets.keys().map(|module| (*module, printer.statements(*module))).collect();
    let reads = modules.iter().flat_map(|(module, it)| it.expressions.read.keys().map(move |net| (*module, *net)));
    let crossing: BTreeSet<Value> =
        reads.filter(|(module, net)| netlist[*net].scope != *module).map(|(_, net)| net).collect();

    let (mut top, mut others) = (modules.remove(&Scope::TOP).expect("the top module"), String::new());
    for (module, statements) in modules {
        let inputs: Vec<Value> =
            statements.expressions.read.keys().copied().filter(|net| netlist[*net].scope != module).collect();
        let outputs: Vec<Value> = nets[&module].iter().copied().filter(|net| crossing.contains(net)).collect();
        let connections: Vec<String> = inputs
            .iter()
            .map(|net| top.expressions.operand(*net))
            .chain(outputs.iter().map(|net| printer.name(*net).to_owned()))
            .collect();
        let connections: Vec<String> = connections.iter().map(|name| format!(".{name}({name})")).collect();
        let (name, instance) = (&netlist.modules[module], printer.names.numbered(&netlist.modules[module]));
        if !connections.is_empty() {
            let _ = writeln!(top.text, "  {name} {instance} (\n      {});", join(&connections, ", "));
            let ports = inputs.iter().map(|net| ("input", net)).chain(outputs.iter().map(|net| ("output", net)));
            let ports = ports.map(|(direction, net)| printer.declaration(Some(direction), *net, direction == "output"));
            let ports: Vec<String> = ports.collect();
            let own: Vec<Value> =
                nets[&module].iter().copied().filter(|net| !crossing.contains(net)).chain(inputs).collect();
            others += &printer.module(module, &ports, &own, statements);
        }
    }
    let port = |port: &Port| {
        format!(
            "{} wire {}{}",
            if port.direction == Direction::Input { "input" } else { "output" },
            range(port.width),
            port.name
        )
    };
    let own: Vec<Value> = nets[&Scope::TOP]
        .iter()
        .chain(crossing.iter().filter(|net| netlist[**net].scope != Scope::TOP))
        .copied()
        .collect();
    let top = printer.module(Scope::TOP, &netlist.ports.iter().map(port).collect::<Vec<_>>(), &own, top);
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "// Written by rhls {version}.\n`default_nettype none\n/* verilator lint_off DECLFILENAME */\n{top}{others}\n`default_nettype wire\n"
    )
}

/// Names the nets that get a declaration: all but wiring, and gates that are used once.
fn name_nets(netlist: &Netlist, live: &Live, names: &mut Names) -> SecondaryMap<Value, Option<String>> {
    let (mut given, mut gates) = (SecondaryMap::new(), SecondaryMap::<Value, u32>::new());
    for net in netlist.values().filter(|net| live.nets.contains(*net)) {
        let node = &netlist[net];
        let inner: u32 = node.inputs.iter().map(|input| gates[*input]).sum();
        let is_gate = node.width == 1 && matches!(netlist.pure(net), Some(Pure::And | Pure::Or)) && node.name.is_none();
        match (netlist.pure(net), netlist.other(net)) {
            (Some(op), _) if op.is_wiring() || *op == Pure::Not => gates[net] = inner,
            _ if is_gate && live.uses[net] == 1 && inner < MOST_GATES => gates[net] = inner + 1,
            (_, Some(Leaf::Input(port))) => given[net] = Some(netlist.ports[*port].name.clone()),
            (op, _) => {
                let after_operation = || op.map(|op| format!("{op:?}").to_lowercase()).unwrap_or_default();
                given[net] = Some(names.numbered(&node.name.as_deref().map_or_else(after_operation, str::to_owned)));
            }
        }
    }
    given
}

impl<'a> Printer<'a> {
    fn name(&self, net: Value) -> &'a str {
        self.net_names[net].as_deref().expect("a declared net")
    }

    /// As in the module that drives the net, if `drives`; else as in any other.
    fn declaration(&self, direction: Option<&str>, net: Value, drives: bool) -> String {
        let named = format!("{}{}", range(self.netlist.width(net)), self.name(net));
        let typed = match self.netlist.other(net).filter(|_| drives) {
            Some(Leaf::Register { power_up: Some(value), .. }) => format!("reg {named} = {value}"),
            Some(Leaf::Register { .. } | Leaf::LateRead(_)) => format!("reg {named}"),
            _ => format!("wire {named}"),
        };
        let attribute = (drives && self.kept_registers.contains(&net)).then_some("(* keep *)");
        [attribute, direction, Some(&typed)].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn statements(&mut self, module: Scope) -> Statements<'a> {
        let (netlist, mut declarations, mut text) = (self.netlist, String::new(), String::new());
        let mut expressions = Expressions::new(netlist, self.net_names);
        let (mut clocked, mut late_reads) = (Clocked::default(), String::new());
        for &net in &self.nets[&module] {
            let (name, inputs) = (self.name(net), &netlist[net].inputs);
            let _ = match netlist.other(net) {
                None if self.live.chained.contains(net) => {
                    let carry = self.names.numbered("unused_carry");
                    let _ = writeln!(declarations, "  (* keep *) wire {carry};");
                    writeln!(text, "  assign {{{carry}, {name}}} = {};", expressions.with_carry(net))
                }
                None => writeln!(text, "  assign {name} = {};", expressions.definition(net)),
                Some(Leaf::Input(_)) => Ok(()),
                Some(Leaf::Wire) => writeln!(text, "  assign {name} = {};", expressions.whole(inputs[0])),
                Some(Leaf::Instance(module)) => {
                    let ports: Vec<String> =
                        inputs.iter().map(|input| expressions.whole(*input)).chain([name.into()]).collect();
                    writeln!(
                        text,
                        "  {module} {} ({});",
                        self.names.numbered(&format!("{module}_0")),
                        join(&ports, ", ")
                    )
                }
                Some(Leaf::Read(ram)) => {
                    writeln!(text, "  assign {name} = {}[{}];", self.ram_names[*ram], expressions.whole(inputs[0]))
                }
                Some(Leaf::LateRead(ram)) => {
                    let (address, enable) = (expressions.whole(inputs[0]), expressions.whole(inputs[1]));
                    writeln!(
                        late_reads,
                        "  always @(posedge ap_clk) if ({enable}) {name} <= {}[{address}];",
                        self.ram_names[*ram]
                    )
                }
                Some(Leaf::Register { power_up, resets }) => {
                    clocked.add(&mut expressions, name, inputs, power_up.as_ref().filter(|_| *resets));
                    Ok(())
                }
            };
        }
        let outputs = netlist
            .ports
            .iter()
            .zip(&netlist.port_nets)
            .filter(|it| module == Scope::TOP && it.0.direction == Direction::Output);
        outputs.for_each(|(port, net)| _ = writeln!(text, "  assign {} = {};", port.name, expressions.whole(*net)));

        let logic = text.len();
        clocked.write(&mut text, &mut expressions);
        text += &late_reads;
        for (number, ram) in
            netlist.rams.iter().enumerate().filter(|(number, ram)| self.live.rams[*number] && ram.scope == module)
        {
            ram::declare(&mut declarations, ram, &self.ram_names[number], &self.names.numbered("word"));
            ram::write_ports(&mut text, &mut expressions, ram, &self.ram_names[number]);
        }
        let prints: Vec<_> = netlist.prints.iter().filter(|print| print.scope == module).collect();
        if !prints.is_empty() {
            write::prints(&mut text, &mut expressions, &prints);
        }
        if text.len() > logic {
            expressions.operand(netlist.clock());
        }
        Statements { declarations, text, expressions }
    }

    /// `nets` are those that the module must declare or have as inputs, and so must read.
    fn module(&mut self, module: Scope, ports: &[String], nets: &[Value], statements: Statements) -> String {
        let (netlist, mut unread) = (self.netlist, vec!["1'b0".to_owned()]);
        let mut text = format!("\nmodule {} (\n  {}\n);\n", netlist.modules[module], ports.join(",\n  "));
        for &net in nets {
            let (drives, width) = (netlist[net].scope == module, netlist.width(net));
            if (drives || module == Scope::TOP) && !matches!(netlist.other(net), Some(Leaf::Input(_))) {
                let _ = writeln!(text, "  {};", self.declaration(None, net, drives));
            }
            let (none, mut low) = (vec![false; width as usize], 0);
            for run in statements.expressions.read.get(&net).unwrap_or(&none).chunk_by(|left, right| left == right) {
                if !run[0] {
                    unread.push(slice(self.name(net), width, low, run.len() as u32));
                }
                low += run.len() as u32;
            }
        }
        let _ = write!(text, "{}\n{}", statements.declarations, statements.text);
        if unread.len() > 1 {
            // Linters take this name to mean that the bits are left over on purpose.
            let _ = writeln!(text, "  wire {} = &{{{}}};", self.names.numbered("unused"), join(&unread, ", "));
        }
        text + "endmodule\n"
    }
}
