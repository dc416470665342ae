//! Values that are plain logic, and so can be computed ahead of their place or for another iteration.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Graph, Rebuilder};
use crate::base::logic::{Scope, Value};

impl Graph {
    /// The nodes of `region` that `roots` are computed from, other than logic; none if that takes over `most` gates.
    pub(crate) fn leaves(&self, region: Scope, roots: &[Value], most: usize) -> Option<Vec<Value>> {
        let mut seen: IndexSet<Value> = roots.iter().copied().collect();
        let (mut next, mut gates, mut leaves) = (0, 0, Vec::new());
        while let Some(&value) = seen.get_index(next) {
            next += 1;
            match self.pure(value) {
                _ if self[value].scope != region => {}
                Some(op) => {
                    gates += usize::from(!op.is_wiring());
                    seen.extend(&self[value].inputs);
                }
                None => leaves.push(value),
            }
            if gates > most {
                return None;
            }
        }
        Some(leaves)
    }

    /// As [`Self::leaves`], if all are variables: their positions.
    pub(crate) fn variables_of(&self, region: Scope, roots: &[Value], most: usize) -> Option<Vec<usize>> {
        self.leaves(region, roots, most)?.into_iter().map(|leaf| self.variable_index(region, leaf)).collect()
    }
}

impl Rebuilder<'_> {
    /// The logic of `old` within `region`, built anew from what `known` gives for that region's variables.
    pub(crate) fn recompute(&mut self, old: Value, region: Scope, known: &mut HashMap<Value, Value>) -> Value {
        self.build_logic(old, &|this, value| this.old[value].scope != region, known)
    }

    /// The new value for `old`, which may be logic whose turn has not come yet.
    pub(crate) fn ahead(&mut self, old: Value, known: &mut HashMap<Value, Value>) -> Value {
        self.build_logic(old, &Self::is_defined, known)
    }

    fn build_logic(
        &mut self,
        old: Value,
        is_ready: &dyn Fn(&Self, Value) -> bool,
        known: &mut HashMap<Value, Value>,
    ) -> Value {
        if let Some(value) = known.get(&old).copied().or_else(|| is_ready(self, old).then(|| self.value(old))) {
            return value;
        }
        let graph = self.old;
        let inputs: Vec<Value> =
            graph[old].inputs.iter().map(|input| self.build_logic(*input, is_ready, known)).collect();
        let value = self.copy_with(old, inputs.into());
        known.insert(old, value);
        value
    }
}
