//! Counts the LUTs that cover a network of gates.
//!
//! A cut of a gate is a set of earlier gates that determine it, and a LUT computes the gate from a cut that is small
//! enough. Each gate keeps the cut of the least area flow: one for its own LUT, and for each leaf that leaf's flow,
//! divided among all that read it. With four inputs to a LUT, `(a & b) | (c & d)` has the cuts `{a & b, c & d}` of
//! flow 3 and `{a, b, c, d}` of flow 1.

use std::collections::HashSet;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::gates::{Bit, GateId, Gates};

#[derive(Clone, Default)]
struct Cut {
    leaves: SmallVec<[GateId; 8]>,
    /// Zero for a source, which takes no LUT.
    flow: f32,
}

/// The gate at the output of each of the LUTs that compute all of `roots`.
pub(super) fn luts(gates: &Gates, roots: &HashSet<Bit>, lut_inputs: usize) -> Vec<GateId> {
    let readers = count_readers(gates, roots);
    let mut cuts: SecondaryMap<GateId, Cut> = SecondaryMap::new();
    for (id, gate) in &gates.all {
        if readers[id] > 0 && !gate.inputs().is_empty() {
            cuts[id] = best_cut(gate.inputs(), &cuts, &readers, lut_inputs);
        }
    }

    let mut needed = EntitySet::new();
    needed.extend(roots.iter().map(|root| root.gate));
    let mut luts = Vec::new();
    for id in gates.all.keys().rev() {
        if needed.contains(id) && !cuts[id].leaves.is_empty() {
            luts.push(id);
            needed.extend(cuts[id].leaves.iter().copied());
        }
    }
    // A LUT gives either polarity, but not both.
    let needs_inverter = |root: &&Bit| {
        root.is_inverted && !root.is_constant() && (cuts[root.gate].leaves.is_empty() || roots.contains(&!**root))
    };
    luts.extend(roots.iter().filter(needs_inverter).map(|root| root.gate));
    luts
}

fn count_readers(gates: &Gates, roots: &HashSet<Bit>) -> SecondaryMap<GateId, u32> {
    let mut readers = SecondaryMap::new();
    for root in roots {
        readers[root.gate] += 1;
    }
    for (id, gate) in gates.all.iter().rev() {
        if readers[id] > 0 {
            for input in gate.inputs() {
                readers[input.gate] += 1;
            }
        }
    }
    readers
}

/// Tries each way to take some of `inputs` into the gate's own LUT.
fn best_cut(
    inputs: &[Bit],
    cuts: &SecondaryMap<GateId, Cut>,
    readers: &SecondaryMap<GateId, u32>,
    lut_inputs: usize,
) -> Cut {
    let mut best = Cut { leaves: SmallVec::new(), flow: f32::INFINITY };
    'ways: for taken_in in 0..1 << inputs.len() {
        let mut cut = Cut { leaves: SmallVec::new(), flow: 1.0 };
        for (at, input) in inputs.iter().enumerate() {
            let leaves = if taken_in >> at & 1 == 1 { &cuts[input.gate].leaves[..] } else { &[input.gate] };
            if leaves.is_empty() {
                continue 'ways;
            }
            for &leaf in leaves {
                if !cut.leaves.contains(&leaf) {
                    cut.leaves.push(leaf);
                    cut.flow += cuts[leaf].flow / readers[leaf] as f32;
                }
            }
        }
        if cut.leaves.len() <= lut_inputs && (cut.flow, cut.leaves.len()) < (best.flow, best.leaves.len()) {
            best = cut;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::logic::Value;

    fn sources<const N: usize>(gates: &mut Gates) -> [Bit; N] {
        std::array::from_fn(|position| gates.source(Value::from_u32(0), position as u32))
    }

    fn count_luts(gates: &Gates, roots: &HashSet<Bit>, lut_inputs: usize) -> usize {
        luts(gates, roots, lut_inputs).len()
    }

    #[test]
    fn a_lut_holds_as_many_gates_as_its_inputs_allow() {
        let mut gates = Gates::new();
        let inputs: [Bit; 16] = sources(&mut gates);
        let any = HashSet::from([gates.any(inputs.into())]);
        assert_eq!(count_luts(&gates, &any, 4), 5);

        let choice = HashSet::from([gates.choose(&inputs[..2], inputs[2..6].into())]);
        assert_eq!(count_luts(&gates, &choice, 6), 1);
    }

    #[test]
    fn an_inverter_is_free_only_inside_a_lut() {
        let mut gates = Gates::new();
        let [left, right] = sources(&mut gates);
        let both = gates.and(!left, right);
        assert_eq!(count_luts(&gates, &HashSet::from([left, !both]), 4), 1);
        assert_eq!(count_luts(&gates, &HashSet::from([!left, both, !both]), 4), 3);
    }
}
