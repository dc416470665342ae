//! Writes the Verilog of one module.

use std::collections::HashSet;
use std::fmt::Write;

use cranelift_entity::EntitySet;

use super::clocked::Clocked;
use super::expression::{Expressions, join, range, slice};
use super::live::Live;
use super::origin::Origins;
use super::{Connection, Definition, Instance, Leaf, Netlist, Style, cells, ram, write};
use crate::base::logic::{Scope, Value};
use crate::spec::Device;
use crate::spec::interface::Direction;

/// What the writers of all modules share.
pub(super) struct Design<'a> {
    pub(super) netlist: &'a Netlist,
    pub(super) live: &'a Live,
    pub(super) declared: &'a EntitySet<Value>,
    pub(super) kept_registers: HashSet<Value>,
    pub(super) device: Device,
}

pub(super) struct ModuleWriter<'a> {
    design: &'a Design<'a>,
    module: Scope,
    /// The declared nets that the module drives.
    own: Vec<Value>,
    expressions: Expressions<'a>,
    /// Of all but nets.
    declarations: String,
    statements: String,
}

impl<'a> ModuleWriter<'a> {
    /// Writes the statements. The ports come later, since they depend on what other modules read.
    pub(super) fn new(design: &'a Design<'a>, module: Scope, own: Vec<Value>) -> Self {
        let mut expressions = Expressions::new(design.netlist, design.declared, module);
        for &net in &own {
            expressions.name(net);
        }
        let mut writer =
            Self { design, module, own, expressions, declarations: String::new(), statements: String::new() };
        writer.write_statements();
        writer
    }

    pub(super) fn name(&mut self, net: Value) -> String {
        self.expressions.name(net)
    }

    pub(super) fn read(&mut self, net: Value) -> String {
        self.expressions.operand(net)
    }

    /// The nets that it reads and other modules drive.
    pub(super) fn foreign_reads(&self) -> Vec<Value> {
        self.expressions.read.keys().copied().filter(|net| !self.drives(*net)).collect()
    }

    pub(super) fn own(&self) -> &[Value] {
        &self.own
    }

    fn drives(&self, net: Value) -> bool {
        self.design.netlist[net].scope == self.module
    }

    pub(super) fn declaration(&mut self, direction: Option<&str>, net: Value) -> String {
        let (netlist, drives) = (self.design.netlist, self.drives(net));
        let named = format!("{}{}", range(netlist.width(net)), self.name(net));
        let typed = match netlist.other(net).filter(|_| drives) {
            Some(Leaf::Register { power_up: Some(value), .. }) => format!("reg {named} = {value}"),
            Some(Leaf::Setting(value)) => format!("reg {named} = 1'b{}", u8::from(*value)),
            Some(Leaf::LateRead(ram)) if netlist.rams[*ram].style == Style::RegisteredBlock => format!("wire {named}"),
            Some(Leaf::Register { .. } | Leaf::LateRead(_)) => format!("reg {named}"),
            _ => format!("wire {named}"),
        };
        let attribute = (drives && self.design.kept_registers.contains(&net)).then_some("(* keep *)");
        [attribute, direction, Some(&typed)].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Those of the nets that it drives and of the RAMs that it reads, by their names.
    pub(super) fn origins(&mut self) -> Origins {
        let (netlist, mut origins) = (self.design.netlist, Origins::new());
        for &net in &self.own {
            origins.insert(self.expressions.name(net), netlist.origin(net));
            if let Some(&Leaf::LateRead(ram)) = netlist.other(net)
                && netlist.rams[ram].style == Style::Block
            {
                origins.insert(self.expressions.ram_name(ram), netlist.origin(net));
            }
        }
        origins
    }

    /// Gives the name of the instance.
    pub(super) fn instantiate(&mut self, definition: &str, connections: &str) -> String {
        // Linters object if a net inside has the instance's name. Those all end in a number.
        let instance = self.expressions.names.numbered_with_ending(definition, "_inst");
        let _ = writeln!(self.statements, "  {definition} {instance} (\n      {connections});");
        instance
    }

    fn write_statements(&mut self) {
        let Self { design, module, own, expressions, declarations, statements: text } = self;
        let (netlist, module) = (design.netlist, *module);
        let (mut clocked, mut copies, mut late_reads) = (Clocked::default(), Clocked::default(), String::new());
        for &net in own.iter() {
            let (name, inputs) = (expressions.name(net), &netlist[net].inputs);
            let _ = match netlist.other(net) {
                None if design.live.chained.contains(net) => {
                    let carry = expressions.names.numbered("unused_carry");
                    let _ = writeln!(declarations, "  (* keep *) wire {carry};");
                    writeln!(text, "  assign {{{carry}, {name}}} = {};", expressions.with_carry(net))
                }
                None => writeln!(text, "  assign {name} = {};", expressions.definition(net)),
                Some(Leaf::Input(_) | Leaf::Setting(_)) => Ok(()),
                Some(Leaf::Wire) if netlist.driving_instances.contains_key(&net) => Ok(()),
                Some(Leaf::Wire) => writeln!(text, "  assign {name} = {};", expressions.whole(inputs[0])),
                Some(Leaf::UserModule(module)) => {
                    let mut ports: Vec<String> = inputs.iter().map(|input| expressions.whole(*input)).collect();
                    ports.push(name);
                    let instance = expressions.names.numbered(&format!("{module}_0"));
                    writeln!(text, "  {module} {instance} ({});", join(&ports, ", "))
                }
                Some(Leaf::Read(ram)) => {
                    let (ram, address) = (expressions.ram_name(*ram), expressions.whole(inputs[0]));
                    writeln!(text, "  assign {name} = {ram}[{address}];")
                }
                Some(Leaf::Product(block)) => {
                    let mut ports = vec![expressions.operand(netlist.clock())];
                    ports.extend(inputs.iter().map(|input| expressions.whole(*input)));
                    let (module, instance) = (cells::product_module(netlist), format!("{name}_inst"));
                    let parameters =
                        [block.is_signed, block.has_input_registers].map(|it| format!("1'b{}", u8::from(it)));
                    writeln!(text, "  {module} #({}) {instance} ({}, {name});", parameters.join(", "), ports.join(", "))
                }
                Some(Leaf::LateRead(ram)) if netlist.rams[*ram].style == Style::RegisteredBlock => Ok(()),
                Some(Leaf::LateRead(ram)) => {
                    let (ram, address) = (expressions.ram_name(*ram), expressions.whole(inputs[0]));
                    let enable = expressions.whole(inputs[1]);
                    writeln!(late_reads, "  always @(posedge ap_clk) if ({enable}) {name} <= {ram}[{address}];")
                }
                Some(Leaf::Register { power_up, resets }) => {
                    let block = if netlist.copies.contains(net) { &mut copies } else { &mut clocked };
                    block.add(expressions, &name, inputs, power_up.as_ref().filter(|_| *resets));
                    Ok(())
                }
            };
        }
        if module == Scope::TOP {
            for output in netlist.ports.values().filter(|port| port.direction == Direction::Output) {
                let _ = writeln!(text, "  assign {} = {};", output.port, expressions.whole(output.net));
            }
            for instance in netlist.instances.values() {
                write_instance(text, expressions, instance);
            }
        }

        let before_clocked = text.len();
        clocked.write(text, expressions, "");
        copies.write(text, expressions, "(* keep *) ");
        text.push_str(&late_reads);
        for (id, ram) in &netlist.rams {
            if !design.live.rams.contains(id) || ram.scope != module {
                continue;
            }
            if ram.style == Style::RegisteredBlock {
                cells::block_ram::write(text, expressions, design.live, id, design.device);
            } else {
                let name = expressions.ram_name(id);
                ram::declare(declarations, ram, &name, &mut expressions.names, design.device);
                ram::write_ports(text, expressions, ram, &name);
            }
        }
        let prints: Vec<_> = netlist.prints.iter().filter(|print| print.scope == module).collect();
        if !prints.is_empty() {
            write::prints(text, expressions, &prints);
        }
        if text.len() > before_clocked {
            expressions.operand(netlist.clock());
        }
    }

    /// The text that follows the module's name. `nets` are those that it declares or has as inputs, and so must read.
    pub(super) fn finish(mut self, ports: &[String], nets: &[Value]) -> String {
        let netlist = self.design.netlist;
        let mut text = format!("(\n  {}\n);\n", ports.join(",\n  "));
        let mut unread = Vec::new();
        for &net in nets {
            let is_port =
                matches!(netlist.other(net), Some(Leaf::Input(_))) || self.module != Scope::TOP && !self.drives(net);
            if !is_port {
                let _ = writeln!(text, "  {};", self.declaration(None, net));
            }
            unread.extend(self.unread_parts(net));
        }
        let _ = write!(text, "{}\n{}", self.declarations, self.statements);
        if !unread.is_empty() {
            unread.insert(0, "1'b0".to_owned());
            // Linters take this name to mean that the bits are left over on purpose.
            let _ =
                writeln!(text, "  wire {} = &{{{}}};", self.expressions.names.numbered("unused"), join(&unread, ", "));
        }
        text + "endmodule\n"
    }

    fn unread_parts(&mut self, net: Value) -> Vec<String> {
        let (name, width) = (self.name(net), self.design.netlist.width(net));
        let Some(is_read) = self.expressions.read.get(&net) else { return vec![name] };
        let (mut parts, mut low) = (Vec::new(), 0);
        for run in is_read.chunk_by(|left, right| left == right) {
            if !run[0] {
                parts.push(slice(&name, width, low, run.len() as u32));
            }
            low += run.len() as u32;
        }
        parts
    }
}

fn write_instance(text: &mut String, expressions: &mut Expressions, instance: &Instance) {
    let definition = match &instance.definition {
        Definition::Netlist(inner) => inner.module_name().to_owned(),
        Definition::Adapter(adapter) => {
            let name = format!("{}__{}", expressions.netlist.module_name(), adapter.name());
            let parameters: Vec<String> =
                adapter.parameters().iter().map(|it| format!(".{}({})", it.name, it.value)).collect();
            if parameters.is_empty() { name } else { format!("{name} #({})", parameters.join(", ")) }
        }
    };
    let mut connections = Vec::new();
    for &Connection { ref port, direction, net } in &instance.connections {
        let net = if direction == Direction::Input { expressions.whole(net) } else { expressions.name(net) };
        connections.push(format!(".{port}({net})"));
    }
    let lines: Vec<String> = connections.chunks(3).map(|line| line.join(", ")).collect();
    let _ = writeln!(text, "  {definition} {} (\n      {});", instance.name, lines.join(",\n      "));
}
