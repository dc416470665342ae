//! Ties a function's `allocation` and `pipeline` to its operations by their lines, so that both outlast inlining.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Graph;
use crate::base::Span;
use crate::base::logic::Value;
use crate::spec::directive::Directive;

/// A directive that limits the units of some lines of the source.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ration {
    pub(crate) directive: Directive,
    pub(crate) lines: Lines,
}

/// The lines of a function and of all that it calls, without their columns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lines {
    pub(crate) own: BTreeSet<Span>,
    /// Those of the functions that other code calls too. They count only in a region that has some of the others.
    pub(crate) shared: BTreeSet<Span>,
}

impl Ration {
    pub(crate) fn covers(&self, graph: &Graph, node: Value) -> bool {
        let is_on = |node: Value, lines: &BTreeSet<Span>| {
            graph[node].span.as_ref().is_some_and(|span| lines.contains(&span.whole_line()))
        };
        let neighbours = &graph.regions[graph[node].scope].nodes;
        is_on(node, &self.lines.own)
            || is_on(node, &self.lines.shared) && neighbours.iter().any(|other| is_on(*other, &self.lines.own))
    }
}

impl Graph {
    /// Those that `node` is under.
    pub(crate) fn rations(&self, node: Value) -> impl Iterator<Item = &Ration> {
        self.tables.rations.iter().filter(move |ration| ration.covers(self, node))
    }
}
