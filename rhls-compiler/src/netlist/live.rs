//! Finds what drives an output or a print, and checks that all of it is connected.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Leaf, Netlist};
use crate::logic::Value;

pub(super) struct Live {
    pub(super) nets: EntitySet<Value>,
    pub(super) rams: Vec<bool>,
    /// How often each net is used.
    pub(super) uses: SecondaryMap<Value, u32>,
}

impl Live {
    pub(super) fn of(netlist: &Netlist) -> Self {
        let mut live =
            Self { nets: EntitySet::new(), rams: vec![false; netlist.rams.len()], uses: SecondaryMap::new() };
        let mut pending = netlist.port_nets.clone();
        pending.extend(netlist.prints.iter().flat_map(|print| print.values.iter().chain([&print.enable])));
        while let Some(net) = pending.pop() {
            live.uses[net] += 1;
            if !live.nets.insert(net) {
                continue;
            }
            pending.extend(&netlist[net].inputs);
            match netlist.other(net) {
                Some(Leaf::Wire | Leaf::Register { .. }) => {
                    assert!(!netlist[net].inputs.is_empty(), "{:?} has no driver", netlist[net].name);
                }
                Some(&(Leaf::Read(ram) | Leaf::LateRead(ram))) if !live.rams[ram] => {
                    live.rams[ram] = true;
                    pending.extend(
                        netlist.rams[ram].writes.iter().flat_map(|write| [write.enables, write.address, write.data]),
                    );
                }
                _ => {}
            }
        }
        live
    }
}
