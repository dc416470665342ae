//! The condition under which a step runs, as a short sum of products.
//!
//! It may be weakened to stay short: a step that runs in vain costs only a cycle.

use crate::analysis::demand::{Cube, either, implies};

/// A step with more reasons to run than this keeps only what they have in common.
const MOST_CUBES: usize = 6;

/// Makes the sum of `reasons` hold whenever `cube` does.
pub(super) fn add_reason(reasons: &mut Vec<Cube>, cube: Cube) {
    if reasons.iter().any(|reason| implies(&cube, reason)) {
        return;
    }
    reasons.retain(|reason| !implies(reason, &cube));
    if let Some(adjacent) = reasons.iter().find(|reason| are_adjacent(reason, &cube)) {
        // `a & b` and `a & !b` make `a`.
        let merged = either(adjacent, &cube);
        add_reason(reasons, merged);
    } else if reasons.len() >= MOST_CUBES {
        // `a & b & c` and `a & b & d` are weakened to `a & b`. The longest common part loses least.
        let common_parts = reasons.iter().map(|reason| either(reason, &cube));
        let longest = common_parts.max_by_key(|common| common.len()).expect("there are reasons");
        add_reason(reasons, longest);
    } else {
        reasons.push(cube);
    }
}

/// Whether two cubes differ only in the sign of one literal.
fn are_adjacent(first: &Cube, second: &Cube) -> bool {
    if first.len() != second.len() {
        return false;
    }
    let mut differences = first.iter().zip(second.iter()).filter(|(left, right)| left != right);
    let Some((left, right)) = differences.next() else { return false };
    left.value == right.value && differences.next().is_none()
}
