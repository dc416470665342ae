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
    /// Those of the function and of all that it calls, without their columns.
    pub(crate) lines: BTreeSet<Span>,
}

impl Ration {
    pub(crate) fn covers(&self, graph: &Graph, node: Value) -> bool {
        graph[node].span.as_ref().is_some_and(|span| self.lines.contains(&span.whole_line()))
    }
}

impl Graph {
    /// Those that `node` is under.
    pub(crate) fn rations(&self, node: Value) -> impl Iterator<Item = &Ration> {
        self.tables.rations.iter().filter(move |ration| ration.covers(self, node))
    }
}
