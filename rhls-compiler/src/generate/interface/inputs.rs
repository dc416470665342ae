//! The input ports that the graph reads as values: that of an object on wires, or the address of one in memory.

use std::collections::HashMap;

use crate::generate::Net;
use crate::ir::{Exposure, Graph, ObjectId, Op, Origin, Output, Owner};
use crate::netlist::Netlist;
use crate::spec::signature::Passing;

pub(crate) struct Inputs {
    ports: HashMap<ObjectId, InputPort>,
}

struct InputPort {
    net: Net,
    name: String,
}

impl Inputs {
    pub(crate) fn add(net: &mut Netlist, graph: &Graph) -> Self {
        let mut read = Vec::new();
        for (_, op) in graph.operations() {
            if let Op::Input(object) = op {
                read.push(*object);
            }
        }
        let mut ports = HashMap::new();
        for (id, object) in &graph.tables.objects {
            let Origin::Outside { ty, passing, owner, .. } = &object.origin else { continue };
            let has_value = *owner != Owner::Result && (*passing == Passing::Value || read.contains(&id));
            let width = match object.exposure {
                Some(Exposure::Memory(_)) => graph.tables.pointer_width,
                Some(Exposure::Wires) if has_value => ty.port_width() as u32,
                _ => 0,
            };
            if width == 0 {
                continue;
            }
            let is_written = graph.outputs.iter().any(|(output, _)| *output == Output::Value(id));
            let suffix = if is_written { "_i" } else { "" };
            let (port, name) = net.input(&format!("{}{suffix}", object.name), width);
            ports.insert(id, InputPort { net: port, name });
        }
        Self { ports }
    }

    pub(crate) fn net(&self, object: ObjectId) -> Net {
        self.ports[&object].net
    }

    /// The name of the input of `object`, if it has one.
    pub(super) fn name(&self, object: ObjectId) -> Option<String> {
        self.ports.get(&object).map(|port| port.name.clone())
    }
}
