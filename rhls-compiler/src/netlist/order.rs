//! Orders the nets so that each comes after those that its bits are made of.
//!
//! A register comes after its data where it can, since that shows which of its bits are constants or copies. In a
//! circle of nets it cannot, and one register of the circle goes first.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::live::Live;
use super::{Leaf, Netlist};
use crate::base::logic::Value;

pub(crate) struct Step {
    pub(crate) net: Value,
    /// Whether it comes before what drives it, to open a circle.
    pub(crate) is_early: bool,
}

fn prerequisites(netlist: &Netlist, net: Value) -> &[Value] {
    match netlist.other(net) {
        None | Some(Leaf::Wire | Leaf::Read(_)) => &netlist[net].inputs,
        Some(Leaf::Register { .. }) => &netlist[net].inputs[1..2],
        Some(Leaf::Input(_) | Leaf::Setting(_) | Leaf::LateRead(_) | Leaf::Product(_) | Leaf::UserModule(_)) => &[],
    }
}

pub(crate) fn of(netlist: &Netlist, live: &Live) -> Vec<Step> {
    let nets = || netlist.values().filter(|net| live.nets.contains(*net));
    let mut missing = SecondaryMap::<Value, usize>::new();
    let mut readers = SecondaryMap::<Value, Vec<Value>>::new();
    for net in nets() {
        missing[net] = prerequisites(netlist, net).len();
        for &prerequisite in prerequisites(netlist, net) {
            readers[prerequisite].push(net);
        }
    }
    let mut ready: Vec<Value> = nets().filter(|net| missing[*net] == 0).collect();
    // A circle without a register leads through different bits of a wire.
    let registers = nets().filter(|net| matches!(netlist.other(*net), Some(Leaf::Register { .. })));
    let mut openers = registers.chain(nets().filter(|net| netlist.other(*net) == Some(&Leaf::Wire)));

    let (mut steps, mut placed) = (Vec::new(), EntitySet::new());
    while let Some(net) = ready.pop().or_else(|| openers.next()) {
        if !placed.insert(net) {
            continue;
        }
        steps.push(Step { net, is_early: missing[net] > 0 });
        for &reader in &readers[net] {
            missing[reader] -= 1;
            if missing[reader] == 0 {
                ready.push(reader);
            }
        }
    }
    steps
}
