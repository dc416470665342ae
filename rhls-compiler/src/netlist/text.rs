//! The netlist as text.

use std::fmt::Write;

use super::Netlist;
use super::live::Live;
use crate::base::logic::{Kind, Pure};

impl Netlist {
    pub(crate) fn text(&self) -> String {
        let (mut text, live) = (String::new(), Live::of(self));
        for (port, net) in self.ports.iter().zip(&self.port_nets) {
            let _ = writeln!(text, "{:?} {} = {net}", port.direction, port.name);
        }
        for (number, ram) in self.rams.iter().enumerate().filter(|(number, _)| live.rams[*number]) {
            let _ = writeln!(text, "ram {number} {}: {} x {}", ram.name, ram.depth, ram.width);
            for write in &ram.writes {
                let _ = writeln!(text, "  write {} at {} if {}", write.data, write.address, write.enables);
            }
        }
        for (module, nets) in self.by_module(&live) {
            let _ = writeln!(text, "module {}", self.modules[module].name);
            for net in nets {
                let _ = match &self[net].kind {
                    Kind::Pure(Pure::Const(bits)) => write!(text, "  {net} = {bits}"),
                    Kind::Pure(op) => write!(text, "  {net}: {} = {op:?}", self.width(net)),
                    Kind::Other(leaf) => write!(text, "  {net}: {} = {leaf:?}", self.width(net)),
                };
                self[net].inputs.iter().for_each(|input| _ = write!(text, " {input}"));
                let _ =
                    writeln!(text, "{}", self[net].name.as_ref().map(|name| format!("  ; {name}")).unwrap_or_default());
            }
        }
        text
    }
}
