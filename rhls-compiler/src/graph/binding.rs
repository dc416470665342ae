impl Graph {
    /// The operations that have a `bind_op`. One may have left the region that states it.
    pub(crate) fn bindings(&self) -> HashMap<Value, &Request> {
        let all = self.regions.values().flat_map(|region| &region.facts.directives);
        let mut found = HashMap::new();
        for stated in all.filter(|stated| matches!(stated.directive.request, Request::BindOp { .. })) {
            let nodes = self.regions.values().flat_map(|region| &region.nodes).filter(|node| stated.binds(self, **node));
            found.extend(nodes.map(|node| (*node, &stated.directive.request)));
        }
        found
    }
}
