//! Sorts the estimated area by the functions and lines of the source.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::Span;
use crate::device::Area;
use crate::estimate::AreaByLine;

/// The area of one function of the source, with all its inlined copies and the library code that it calls.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FunctionArea {
    /// None for the adapters, and for what belongs to no line of a function.
    pub name: Option<String>,
    /// The whole of it.
    pub area: Area,
    /// The largest first.
    pub lines: Vec<LineArea>,
}

/// The area of one line of the source.
#[derive(Clone, Debug, Serialize)]
pub struct LineArea {
    /// Where it is.
    pub span: Span,
    /// What it takes.
    pub area: Area,
}

/// `names` has the function of each line.
pub(crate) fn by_function(lines: &AreaByLine, names: &BTreeMap<Span, String>) -> Vec<FunctionArea> {
    let mut by_name = BTreeMap::<Option<&String>, FunctionArea>::new();
    for (span, &area) in lines.iter() {
        let name = span.and_then(|span| names.get(span));
        let function =
            by_name.entry(name).or_insert_with(|| FunctionArea { name: name.cloned(), ..Default::default() });
        function.area += area;
        function.lines.extend(span.map(|span| LineArea { span: span.clone(), area }));
    }
    let mut functions: Vec<FunctionArea> = by_name.into_values().collect();
    functions.sort_by_key(|function| Reverse(function.area.luts));
    for function in &mut functions {
        function.lines.sort_by_key(|line| Reverse(line.area.luts));
    }
    functions
}
