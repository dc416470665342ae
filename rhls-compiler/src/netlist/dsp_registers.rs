//! Steers Yosys clear of a crash while it moves registers into the DSP blocks of an iCE40 UP5K.
//!
//! Versions 0.23 to 0.69 crash on taking in two registers that follow a product. `keep` on the first makes it the last.

use std::collections::HashSet;

use super::{Leaf, Netlist};
use crate::base::logic::{Pure, Value};

/// The registers that hold a product and lead straight to another register.
pub(super) fn to_keep(netlist: &Netlist) -> HashSet<Value> {
    let is_register = |net: &Value| matches!(netlist.other(*net), Some(Leaf::Register { .. }));
    let holds_product = |net: &Value| drivers(netlist, *net).iter().any(|it| netlist.pure(*it) == Some(&Pure::Mul));
    let earlier = netlist.values().filter(is_register).flat_map(|register| drivers(netlist, register));
    earlier.filter(is_register).filter(holds_product).collect()
}

/// What the inputs of `net` are wired to.
fn drivers(netlist: &Netlist, net: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), netlist[net].inputs.to_vec());
    while let Some(input) = pending.pop() {
        if netlist.pure(input).is_some_and(Pure::is_wiring) || netlist.other(input) == Some(&Leaf::Wire) {
            pending.extend(netlist[input].inputs.iter().filter(|inner| seen.insert(**inner)));
        } else {
            found.push(input);
        }
    }
    found
}
