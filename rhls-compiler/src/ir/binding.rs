//! Ties `bind_op` directives to operations, by the source line that both share.

use std::collections::HashMap;

use super::{Graph, Op, Stated};
use crate::base::logic::{Pure, Value};
use crate::spec::directive::{Operation, Request};

impl Stated {
    /// Whether this is a `bind_op` about `node`.
    fn binds(&self, graph: &Graph, node: Value) -> bool {
        let (Request::BindOp { operation, .. }, Some(place), Some(span)) =
            (&self.directive.request, &self.place, &graph[node].span)
        else {
            return false;
        };
        let is_named = match (graph.pure(node), graph.other(node)) {
            (Some(Pure::Mul), _) => *operation == Operation::Multiply,
            (Some(Pure::Add | Pure::Sub), _) => operation.is_sum(),
            (_, Some(Op::Operator(operator))) => operator.is_called(*operation),
            _ => false,
        };
        is_named && (&place.file, place.line) == (&span.file, span.line)
    }

    /// The operations that this is a `bind_op` about.
    pub(crate) fn bound<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> + 'a {
        graph.regions.values().flat_map(|region| &region.nodes).copied().filter(|node| self.binds(graph, *node))
    }
}

impl Graph {
    /// The operations that have a `bind_op`. One may have left the region that states it.
    pub(crate) fn bindings(&self) -> HashMap<Value, &Request> {
        let all = self.regions.values().flat_map(|region| &region.facts.directives);
        let mut found = HashMap::new();
        for stated in all.filter(|stated| matches!(stated.directive.request, Request::BindOp { .. })) {
            found.extend(stated.bound(self).map(|node| (node, &stated.directive.request)));
        }
        found
    }
}
