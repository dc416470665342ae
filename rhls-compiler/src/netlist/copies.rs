//! Copies the flip-flops that enable very many others, so that the placer can put each copy among its loads.

use indexmap::IndexMap;

use super::{Leaf, Netlist};
use crate::base::logic::Value;

impl Netlist {
    /// Gives each register that is an enable a copy for every `most_loads` flip-flops beyond the first such.
    ///
    /// Registers that were made one after another are near each other in the source, so those share a copy.
    pub(crate) fn copy_enables(&mut self, most_loads: u32) {
        let mut loads = IndexMap::<Value, Vec<Value>>::new();
        for net in
            self.values().filter(|net| matches!(self.other(*net), Some(Leaf::Register { .. } | Leaf::Product(_))))
        {
            let Some(enable) = self[net].inputs.first().map(|enable| self.behind_wires(*enable)) else { continue };
            if matches!(self.other(enable), Some(Leaf::Register { .. })) {
                loads.entry(enable).or_default().push(net);
            }
        }
        for (enable, registers) in loads {
            if registers.iter().map(|register| self.width(*register)).sum::<u32>() <= most_loads {
                continue;
            }
            let (mut copy, mut load) = (self.copy_of(enable), 0);
            for register in registers {
                if load >= most_loads {
                    (copy, load) = (self.copy_of(enable), 0);
                }
                load += self.width(register);
                let mut inputs = self[register].inputs.clone();
                inputs[0] = copy;
                self.set_inputs(register, inputs);
            }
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
