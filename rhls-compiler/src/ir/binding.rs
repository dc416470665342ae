//! Ties `bind_op` directives to operations, by the source line that both share.

use std::collections::HashMap;

use super::{Graph, Op, Stated};
use crate::base::logic::{Pure, Value};
use crate::spec::directive::Request;

impl Stated {
    /// Whether this is a `bind_op` about `node`.
    pub(crate) fn binds(&self, graph: &Graph, node: Value) -> bool {
        let (Request::BindOp { operation, .. }, Some(place), Some(span)) =
            (&self.directive.request, &self.place, &graph[node].span)
        else {
            return false;
        };
        let is_named = match (graph.pure(node), graph.other(node)) {
            (Some(Pure::Mul), _) => operation == "mul",
            (Some(Pure::Add | Pure::Sub), _) => operation == "add" || operation == "sub",
            (_, Some(Op::Operator(operator))) => operator.is_called(operation),
            _ => false,
        };
        is_named && (&place.file, place.line) == (&span.file, span.line)
    }
}

impl Graph {
    /// The operations that have a `bind_op`. One may have left the region that states it.
    pub(crate) fn bindings(&self) -> HashMap<Value, &Request> {
        let all = self.regions.values().flat_map(|region| &region.facts.directives);
        let mut found = HashMap::new();
        for stated in all.filter(|stated| matches!(stated.directive.request, Request::BindOp { .. })) {
            let nodes =
                self.regions.values().flat_map(|region| &region.nodes).filter(|node| stated.binds(self, **node));
            found.extend(nodes.map(|node| (*node, &stated.directive.request)));
        }
        found
    }
}
