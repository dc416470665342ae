//! The netlist as text.

use std::fmt::Write;

use super::live::Live;
use super::{Connection, Definition, Leaf, Netlist};
use crate::base::Span;
use crate::base::logic::{Kind, Pure, Value};
use crate::spec::interface::Direction;

impl Netlist {
    /// The module, and then those that it instantiates.
    pub(crate) fn text(&self) -> String {
        let live = Live::of(self);
        let mut text = format!("netlist {}\n", self.module_name());
        write_connections(&mut text, self.ports.values().as_slice());
        for (id, ram) in self.rams.iter().filter(|(id, _)| live.rams.contains(*id)) {
            let _ = writeln!(text, "{id} {}: {} x {}", ram.name, ram.depth, ram.width);
            for write in &ram.writes {
                let _ = writeln!(text, "  write {} at {} if {}", write.data, write.address, write.enables);
            }
        }
        for (module, nets) in self.by_module(&live) {
            let _ = writeln!(text, "module {}", self.modules[module].name);
            for net in nets {
                let _ = writeln!(text, "  {}", self.net_text(net));
            }
        }

        let mut inner_texts = String::new();
        for (id, instance) in &self.instances {
            let definition = match &instance.definition {
                Definition::Netlist(inner) => {
                    inner_texts += &format!("\n{}", inner.text());
                    inner.module_name()
                }
                Definition::Adapter(adapter) => adapter.name(),
            };
            let _ = writeln!(text, "instance {id} {} of {definition}{}", instance.name, origin(&instance.origin));
            write_connections(&mut text, &instance.connections);
        }
        text + &inner_texts
    }

    fn net_text(&self, net: Value) -> String {
        let node = &self[net];
        let operation = match &node.kind {
            Kind::Pure(Pure::Const(bits)) => return format!("{net} = {bits}"),
            Kind::Pure(op) => format!("{op:?}"),
            Kind::Other(Leaf::Input(port)) => format!("Input {}", self.ports[*port].port),
            Kind::Other(Leaf::Read(ram)) => format!("Read {ram}"),
            Kind::Other(Leaf::LateRead(ram)) => format!("LateRead {ram}"),
            Kind::Other(_) if let Some(instance) = self.driving_instances.get(&net) => format!("Output {instance}"),
            Kind::Other(leaf) => format!("{leaf:?}"),
        };
        let inputs: String = node.inputs.iter().map(|input| format!(" {input}")).collect();
        let name = node.name.as_ref().map(|name| format!(" named {name:?}")).unwrap_or_default();
        format!("{net}: {} = {operation}{inputs}{name}{}", node.width, origin(&node.span))
    }
}

fn write_connections(text: &mut String, connections: &[Connection]) {
    for Connection { port, direction, net } in connections {
        let direction = if *direction == Direction::Input { "input" } else { "output" };
        let _ = writeln!(text, "  {direction} {port} = {net}");
    }
}

fn origin(span: &Option<Span>) -> String {
    span.as_ref().map(|span| format!(" at {span}")).unwrap_or_default()
}
