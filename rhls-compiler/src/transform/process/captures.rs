//! Gives each lasting process variables for the values that it takes from the kernel, whose own are gone after the call.
//!
//! ```text
//! k = input; task { loop { push(pop * k) } }    =>    k = input; task (own = k) { loop { push(pop * own) } }
//! ```

use crate::analysis::overlap::Reach;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

/// None if no process needs any.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let lasting: Vec<Scope> = graph.live_regions().filter(|region| graph.regions[*region].facts.is_lasting()).collect();
    let reach = (!lasting.is_empty()).then(|| Reach::of(graph))?;
    let has_captures = lasting.iter().any(|region| !reach.captures[*region].is_empty());
    has_captures.then(|| rebuild(graph, &mut Capturing { reach, captured: Vec::new() }))
}

struct Captured {
    old: Value,
    outside: Value,
    inside: Value,
}

struct Capturing {
    reach: Reach,
    /// By the process that is being built.
    captured: Vec<Captured>,
}

impl Rewrite for Capturing {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if !rebuilder.old.regions[region].facts.is_lasting() {
            return;
        }
        for &old in &self.reach.captures[region] {
            let (outside, inside) = (rebuilder.value(old), rebuilder.new.variable(rebuilder.old.width(old)));
            rebuilder.define(old, inside);
            self.captured.push(Captured { old, outside, inside });
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        if !rebuilder.old.regions[region].facts.is_lasting() {
            return Vec::new();
        }
        let mut variables = Vec::new();
        for Captured { old, outside, inside } in self.captured.drain(..) {
            rebuilder.define(old, outside);
            variables.push((outside, inside));
        }
        variables
    }
}
