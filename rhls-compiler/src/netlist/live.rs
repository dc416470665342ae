//! Finds what drives an output, an instance or a print, and checks that all of it is connected.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Leaf, Netlist, RamId};
use crate::base::logic::{Pure, Value};

pub(crate) struct Live {
    pub(crate) nets: EntitySet<Value>,
    pub(crate) rams: EntitySet<RamId>,
    /// How often each net is used.
    pub(super) uses: SecondaryMap<Value, u32>,
    /// The sums that feed another sum. Unless their carry is kept, synthesis merges them into a carry-save tree, which
    /// has twice the LUTs and forgets which operand comes last.
    pub(super) chained: EntitySet<Value>,
}

/// Whether `net` is a sum wide enough to use a carry chain.
fn is_sum(netlist: &Netlist, net: Value) -> bool {
    matches!(netlist.pure(net), Some(Pure::Add | Pure::Sub)) && netlist.width(net) > 4
}

fn unextended(netlist: &Netlist, net: Value) -> Value {
    match (netlist.pure(net), &netlist[net].inputs[..]) {
        (Some(Pure::Sext), &[narrow]) => narrow,
        (Some(Pure::Concat), &[narrow, zeros]) if netlist.is_zero(zeros) => narrow,
        _ => net,
    }
}

impl Live {
    pub(crate) fn of(netlist: &Netlist) -> Self {
        let printed = netlist.prints.iter().flat_map(|print| print.values.iter().chain([&print.enable]));
        Self::with(netlist, netlist.watched.iter().chain(printed).copied().collect())
    }

    /// Without what only a simulator sees.
    pub(crate) fn in_hardware(netlist: &Netlist) -> Self {
        Self::with(netlist, Vec::new())
    }

    fn with(netlist: &Netlist, mut pending: Vec<Value>) -> Self {
        let mut live = Self {
            nets: EntitySet::new(),
            rams: EntitySet::new(),
            uses: SecondaryMap::new(),
            chained: EntitySet::new(),
        };
        let of_instances = netlist.instances.values().flat_map(|instance| &instance.connections);
        pending.extend(netlist.ports.values().chain(of_instances).map(|connection| connection.net));
        while let Some(net) = pending.pop() {
            live.uses[net] += 1;
            if !live.nets.insert(net) {
                continue;
            }
            pending.extend(&netlist[net].inputs);
            if is_sum(netlist, net) {
                let terms = netlist[net].inputs.iter().map(|input| unextended(netlist, *input));
                terms.filter(|term| is_sum(netlist, *term)).for_each(|term| _ = live.chained.insert(term));
            }
            match netlist.other(net) {
                Some(Leaf::Wire | Leaf::Register { .. }) => {
                    assert!(netlist.has_driver(net), "{:?} has no driver", netlist[net].name);
                }
                Some(&(Leaf::Read(ram) | Leaf::LateRead(ram))) if live.rams.insert(ram) => {
                    pending.extend(
                        netlist.rams[ram].writes.iter().flat_map(|write| [write.enables, write.address, write.data]),
                    );
                }
                _ => {}
            }
        }
        // A comparison is a difference too, but only a sum that nothing else reads would be merged into it.
        for net in live.nets.keys().filter(|net| live.nets.contains(*net) && netlist.pure(*net) == Some(&Pure::Ult)) {
            let sides = netlist[net].inputs.iter().map(|input| unextended(netlist, *input));
            let sums = sides.filter(|side| is_sum(netlist, *side) && live.uses[*side] == 1);
            sums.for_each(|sum| _ = live.chained.insert(sum));
        }
        live
    }
}
