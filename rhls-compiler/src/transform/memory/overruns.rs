//! Warns of accesses that are sure to leave their object.

use super::accesses::Use;
use crate::analysis::points_to::PointsTo;
use crate::analysis::range::Ranges;
use crate::base::Diagnostic;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::operands::{self, ByteOperands, LoopVariable};
use crate::ir::{Graph, Object, Op};

/// How many operations an address may be from its counter.
const DEEPEST: u32 = 8;

/// Warnings for the accesses that reach outside the object whenever they run, or in their loop's last iteration.
pub(super) fn warnings(
    graph: &Graph,
    points_to: &PointsTo,
    ranges: &Ranges,
    object: &Object,
    uses: &[Use],
) -> Vec<Diagnostic> {
    let Some(size) = object.size else { return Vec::new() };
    let overruns = |access: &&Use| {
        let ByteOperands { guard, address, .. } = ByteOperands::new(&graph[access.node].inputs);
        let may_address_others = points_to.get(address).only().is_none();
        if may_address_others || access.within(size) {
            return false;
        }
        let last_valid_offset = i128::from(size) - i128::from(access.size);
        let is_always_outside = access.offsets.low > last_valid_offset || access.offsets.high < 0;
        is_always_outside || graph.is_ones(guard) && reaches_ends_of_range(graph, ranges, address, DEEPEST)
    };
    let warn = |it: &Use| {
        Diagnostic::warning(format!("this access goes past the {size} bytes of `{}`", object.name))
            .at(graph[it.node].span.clone(), if it.writes { "written here" } else { "read here" })
            .help("correct the index or the declared extent: the hardware has nothing there")
    };
    uses.iter().filter(overruns).map(warn).collect()
}

/// Whether `value` is a linear function of one counter whose first and last values are known.
fn reaches_ends_of_range(graph: &Graph, ranges: &Ranges, value: Value, depth: u32) -> bool {
    match &graph[value].kind {
        Kind::Other(Op::Variable) => {
            graph.is_loop(graph[value].scope) && counts_between_constants(graph, ranges, value)
        }
        Kind::Pure(Pure::Add | Pure::Mul | Pure::Concat | Pure::Sext | Pure::Extract(0)) | Kind::Other(Op::Offset) => {
            let inputs = graph[value].inputs.iter().copied();
            let varying: Vec<Value> = inputs.filter(|input| ranges.get(*input).single().is_none()).collect();
            match varying[..] {
                [only] if depth > 0 => reaches_ends_of_range(graph, ranges, only, depth - 1),
                _ => false,
            }
        }
        _ => false,
    }
}

/// Whether `variable` is the `i` of `for (i = 0; i < 8; i++)`, for any constants, in a loop with no other exit.
fn counts_between_constants(graph: &Graph, ranges: &Ranges, variable: Value) -> bool {
    let is_constant = |value: Value| ranges.get(value).single().is_some();
    let body = graph[variable].scope;
    let LoopVariable { first, next, .. } =
        operands::loop_variables(graph, body).find(|it| it.variable == variable).expect("a live variable");
    let counts = graph.operands(next, &Pure::Add).is_some_and(|[from, step]| from == variable && is_constant(step));
    let test = &graph[operands::exit_condition(graph, body)];
    let is_only_test = matches!(test.kind, Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt))
        && test.inputs.iter().all(|&side| side == variable || side == next || is_constant(side));
    is_constant(first) && counts && is_only_test
}
