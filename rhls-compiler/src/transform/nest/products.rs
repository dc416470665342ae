//! Replaces the product of a loop's counter and a value from outside it with a sum, which takes no DSP block.
//!
//! ```text
//! for (i = 0; ..; i++) a[i * n];    =>    for (i = 0, p = 0; ..; i++, p += n) a[p];
//! ```

use std::collections::{BTreeMap, HashMap};

use super::location::add_multiple;
use crate::analysis::induction::{self, Counter, split_constant};
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

/// `(counter + addend) * factor`.
struct Product {
    node: Value,
    counter: Counter,
    addend: i128,
    factor: Value,
}

/// None if there is no such product.
pub(crate) fn accumulate(graph: &Graph) -> Option<Graph> {
    let mut products = BTreeMap::<Scope, Vec<Product>>::new();
    for body in graph.live_regions().filter(|region| graph.is_loop(*region)) {
        for product in graph.regions[body].nodes.iter().filter_map(|node| Product::of(graph, *node)) {
            products.entry(body).or_default().push(product);
        }
    }
    (!products.is_empty())
        .then(|| rebuild(graph, &mut Accumulating { products, sums: Vec::new(), values: HashMap::new() }))
}

impl Product {
    fn of(graph: &Graph, node: Value) -> Option<Self> {
        let ([left, right], body) = (graph.operands(node, &Pure::Mul)?, graph[node].scope);
        let (counted, factor) = if graph[left].scope == body { (left, right) } else { (right, left) };
        let (variable, addend) = split_constant(graph, counted);
        let counter = induction::counters(graph, body).find(|counter| counter.variable == variable)?;
        let starts_at_constant = graph.bits(counter.first).is_some() && graph.width(variable) == graph.width(node);
        let is_steady = graph[factor].scope != body && graph.bits(factor).is_none();
        (starts_at_constant && is_steady).then_some(Self { node, counter, addend, factor })
    }
}

struct Accumulating {
    products: BTreeMap<Scope, Vec<Product>>,
    /// For each loop that is being built, the first and next values of its new variables.
    sums: Vec<Vec<(Value, Value)>>,
    /// What takes the place of each product.
    values: HashMap<Value, Value>,
}

impl Rewrite for Accumulating {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let mut sums = Vec::new();
        let mut variables = HashMap::new();
        for &Product { node, counter, addend, factor } in self.products.get(&region).into_iter().flatten() {
            let (first, factor) = (rebuilder.value(counter.first), rebuilder.value(factor));
            let graph = &mut rebuilder.new;
            let variable = *variables.entry((counter.variable, factor)).or_insert_with(|| {
                let variable = graph.variable(rebuilder.old.width(node));
                sums.push((graph.mul(first, factor), add_multiple(graph, variable, counter.step, factor)));
                variable
            });
            self.values.insert(node, add_multiple(graph, variable, addend, factor));
        }
        self.sums.push(sums);
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        self.values.get(&node).copied().unwrap_or_else(|| rebuilder.copy(node))
    }

    fn end(&mut self, _: &mut Rebuilder, _: Scope) -> Vec<(Value, Value)> {
        self.sums.pop().expect("the region has begun")
    }
}
