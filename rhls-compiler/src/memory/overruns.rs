//! Warns of accesses that are sure to leave their object.

use super::accesses::Use;
use crate::Diagnostic;
use crate::analysis::points_to::PointsTo;
use crate::analysis::range::Ranges;
use crate::graph::{Graph, Object, Op};
use crate::logic::{Kind, Pure, Value};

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
    let overruns = |it: &&Use| {
        let (node, last) = (&graph[it.node], i128::from(size) - i128::from(it.size));
        let always = it.offsets.low > last || it.offsets.high < 0;
        let reaches_both_ends = || graph.is_ones(node.inputs[0]) && is_swept(graph, ranges, node.inputs[1], DEEPEST);
        points_to.get(node.inputs[1]).only().is_some() && (always || !it.within(size) && reaches_both_ends())
    };
    let warn = |it: &Use| {
        Diagnostic::warning(format!("this access goes past the {size} bytes of `{}`", object.name))
            .at(graph[it.node].span.clone(), if it.writes { "written here" } else { "read here" })
            .help("correct the index or the declared extent: the hardware has nothing there")
    };
    uses.iter().filter(overruns).map(warn).collect()
}

/// Whether `value` is a linear function of one counter whose first and last values are known.
fn is_swept(graph: &Graph, ranges: &Ranges, value: Value, depth: u32) -> bool {
    let is_constant = |value: Value| ranges.get(value).single().is_some();
    let mut varying = graph[value].inputs.iter().filter(|input| !is_constant(**input));
    match &graph[value].kind {
        Kind::Other(Op::Variable) if graph.is_loop(graph[value].scope) => {
            let region = &graph.regions[graph[value].scope];
            let at = graph.variable_index(graph[value].scope, value).expect("a live variable");
            let test = &graph
                [region.again.map_or(value, |again| graph.operands(again, &Pure::Not).map_or(again, |[test]| test))];
            let (first, next) = (graph[region.sites[0]].inputs[at + 1], region.next[at]);
            let counts =
                graph.operands(next, &Pure::Add).is_some_and(|[from, step]| from == value && is_constant(step));
            let is_only_test = matches!(test.kind, Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt))
                && test.inputs.iter().all(|input| [value, next].contains(input) || is_constant(*input));
            is_constant(first) && counts && is_only_test
        }
        Kind::Pure(Pure::Add | Pure::Mul | Pure::Concat | Pure::Sext | Pure::Extract(0)) | Kind::Other(Op::Offset)
            if depth > 0 =>
        {
            varying.next().is_some_and(|only| is_swept(graph, ranges, *only, depth - 1)) && varying.next().is_none()
        }
        _ => false,
    }
}
