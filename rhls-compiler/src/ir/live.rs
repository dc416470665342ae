//! Finds the nodes that something observes, and lists them by region.
//!
//! Marking from the roots, unlike counting uses, also removes loop variables that feed only themselves, and memories
//! that are only written.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Graph, MemoryId, Op};
use crate::base::logic::{Scope, Value};

impl Graph {
    /// Completes a graph that has been built: drops what is dead, and fills in each region's nodes and sites.
    pub(crate) fn finish(mut self) -> Self {
        let live = self.live_nodes();
        for value in self.values().filter(|value| live.contains(*value)) {
            let (scope, op) = (self[value].scope, self.other(value).cloned());
            if op != Some(Op::Variable) {
                self.regions[scope].nodes.push(value);
            }
            if let Some(region) = op.as_ref().and_then(Op::region) {
                self.regions[region].sites.push(value);
            }
        }
        for scope in self.regions.keys() {
            let region = &mut self.regions[scope];
            let kept: Vec<usize> =
                (0..region.variables.len()).filter(|at| live.contains(region.variables[*at])).collect();
            region.variables = kept.iter().map(|at| region.variables[*at]).collect();
            region.next = kept.iter().filter_map(|at| region.next.get(*at).copied()).collect();
            for site in region.sites.clone() {
                let inputs = &self[site].inputs;
                let inputs = [inputs[0]].into_iter().chain(kept.iter().map(|at| inputs[at + 1])).collect();
                self.set_inputs(site, inputs);
            }
        }
        self
    }

    fn live_nodes(&self) -> EntitySet<Value> {
        let mut pending: Vec<Value> = self.outputs.iter().map(|output| output.1).collect();
        let mut sites = SecondaryMap::<Scope, Vec<Value>>::new();
        let mut stores = SecondaryMap::<MemoryId, Vec<Value>>::new();
        for value in self.values() {
            let Some(op) = self.other(value) else { continue };
            if let Some(region) = op.region() {
                sites[region].push(value);
            }
            match op {
                Op::Store(memory, _) if !self.tables.memories[*memory].is_outside() => stores[*memory].push(value),
                Op::Store(..) | Op::Write(_) | Op::Copy { .. } | Op::Fill { .. } | Op::Print(_) => pending.push(value),
                Op::Push(_) | Op::Pop(_) | Op::Fetch(..) | Op::Clear(_) | Op::Abort | Op::Fence => pending.push(value),
                Op::Read(access) if access.volatile => pending.push(value),
                Op::Load(..) if self.is_volatile(value) => pending.push(value),
                // Whether a loop ends can be observed.
                Op::Loop(region) if self.regions[*region].facts.trip_count.is_none() => pending.push(value),
                _ => {}
            }
        }
        let mut position = SecondaryMap::<Value, usize>::new();
        for region in self.regions.values() {
            region.variables.iter().enumerate().for_each(|(at, variable)| position[*variable] = at);
        }

        let (mut live, mut entered) = (EntitySet::new(), EntitySet::new());
        while let Some(value) = pending.pop() {
            if !live.insert(value) {
                continue;
            }
            let (node, region) = (&self[value], &self.regions[self[value].scope]);
            if entered.insert(node.scope) {
                pending.extend(sites[node.scope].iter().chain(&region.again));
            }
            match self.other(value) {
                Some(Op::Variable) => {
                    pending.extend(sites[node.scope].iter().map(|site| self[*site].inputs[position[value] + 1]));
                    pending.extend(region.next.get(position[value]));
                }
                Some(Op::Loop(body) | Op::Call(body)) => {
                    pending.extend([node.inputs[0]].into_iter().chain(self.regions[*body].again));
                }
                Some(Op::Load(memory, _)) => {
                    pending.append(&mut stores[self.tables.memories[*memory].writer.unwrap_or(*memory)]);
                    pending.extend(&node.inputs);
                }
                _ => pending.extend(&node.inputs),
            }
        }
        live
    }
}
