//! Copies the flip-flops that steer very many bits, so that the placer can put each copy among its loads.

use indexmap::IndexMap;

use super::{Leaf, Netlist};
use crate::base::logic::{Kind, Pure, Value};

/// An input that steers all bits of a net: the enable of a register, or a select line of a multiplexer.
#[derive(Clone, Copy)]
struct Load {
    net: Value,
    position: usize,
}

impl Netlist {
    /// Gives each register that steers more than `most_loads` bits a copy for every so many.
    ///
    /// Nets that were made one after another are near each other in the source, so those share a copy.
    pub(crate) fn copy_controls(&mut self, most_loads: u32) {
        let mut loads = IndexMap::<Value, Vec<Load>>::new();
        for net in self.values() {
            for position in self.steering_positions(net) {
                let control = self.behind_wires(self[net].inputs[position]);
                if matches!(self.other(control), Some(Leaf::Register { .. })) {
                    loads.entry(control).or_default().push(Load { net, position });
                }
            }
        }
        for (control, loads) in loads {
            if loads.iter().map(|load| self.width(load.net)).sum::<u32>() <= most_loads {
                continue;
            }
            let (mut copy, mut bits) = (self.copy_of(control), 0);
            for Load { net, position } in loads {
                if bits >= most_loads {
                    (copy, bits) = (self.copy_of(control), 0);
                }
                bits += self.width(net);
                let mut inputs = self[net].inputs.clone();
                inputs[position] = copy;
                self.set_inputs(net, inputs);
            }
        }
    }

    fn steering_positions(&self, net: Value) -> Vec<usize> {
        let inputs = self[net].inputs.len();
        match self[net].kind {
            Kind::Other(Leaf::Register { .. } | Leaf::Product(_)) | Kind::Pure(Pure::Select) if inputs > 0 => vec![0],
            Kind::Pure(Pure::OneHot) => (0..inputs).step_by(2).collect(),
            _ => Vec::new(),
        }
    }

    fn behind_wires(&self, mut net: Value) -> Value {
        while let (Some(Leaf::Wire), &[driver]) = (self.other(net), &self[net].inputs[..]) {
            net = driver;
        }
        net
    }

    fn copy_of(&mut self, register: Value) -> Value {
        let (leaf, inputs) = (self.other(register).expect("a register").clone(), self[register].inputs.clone());
        (self.scope, self.span) = (self[register].scope, self[register].span.clone());
        let copy = self.leaf(leaf, &format!("{}_copy", self[register].name.as_deref().unwrap_or_default()), 1);
        self.set_inputs(copy, inputs);
        self.copies.insert(copy);
        copy
    }
}
