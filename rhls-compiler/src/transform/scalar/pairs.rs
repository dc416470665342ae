//! Builds two narrow products that have a factor in common on one DSP block.
//!
//! ```text
//! y = x * a[i];    =>    both = ((b[i] << 16) + a[i]) * x;
//! z = x * b[i];          y = low(both); z = high(both);
//! ```
//!
//! Both are built in the place of the first, so the other factor of the second may have to be computed early.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::products::is_shared_by_directive;
use crate::analysis::demand::Demand;
use crate::analysis::effects::Effects;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::{Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};
use crate::operator::pair::{Factor, Pair, products_in_block};

/// The most nodes that are moved up for one pair.
const MOST_MOVED: usize = 64;

/// None if no two products can share a block.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let (demand, effects, bindings) = (Demand::of(graph), Effects::of(graph), graph.bindings());
    let is_free = |node: Value| {
        graph.pure(node) == Some(&Pure::Mul) && !bindings.contains_key(&node) && !is_shared_by_directive(graph, node)
    };
    let mut partners = HashMap::new();
    for region in graph.live_regions() {
        let products = graph.regions[region].nodes.iter().filter(|node| is_free(**node));
        let by_factor = by_shared_factor(graph, products.copied());
        let finder = Finder { graph, region, demand: &demand, written: &effects[region].writes };
        finder.add_pairs(by_factor, &mut partners);
    }
    (!partners.is_empty()).then(|| rebuild(graph, &mut Pairing { partners, early: HashMap::new() }))
}

/// A factor without the bits that only extend it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Operand {
    /// Its low bits are the factor.
    value: Value,
    factor: Factor,
}

impl Operand {
    fn of(graph: &Graph, extended: Value) -> Self {
        let signed = graph.signed_width(extended) < graph.unsigned_width(extended);
        let width = if signed { graph.signed_width(extended) } else { graph.unsigned_width(extended) };
        // Products of different widths extend one factor in different ways.
        let lowest_part = match graph.pure(extended) {
            Some(Pure::Sext | Pure::Concat) => graph[extended].inputs[0],
            _ => extended,
        };
        let value = if graph.width(lowest_part) >= width { lowest_part } else { extended };
        Self { value, factor: Factor { width, signed } }
    }
}

/// A product, seen from one of its factors.
#[derive(Clone, Copy)]
struct Product {
    node: Value,
    own: Operand,
}

/// The products among `nodes` that each value is a factor of, in order.
fn by_shared_factor(graph: &Graph, nodes: impl Iterator<Item = Value>) -> BTreeMap<Operand, Vec<Product>> {
    let mut all = BTreeMap::<Operand, Vec<Product>>::new();
    for node in nodes {
        // A constant factor may need no block, and a single bit needs none.
        let needs_block = |factor: &Value| graph.bits(*factor).is_none() && graph.unsigned_width(*factor) > 1;
        let Some(factors) = graph.operands(node, &Pure::Mul).filter(|it| it.iter().all(needs_block)) else { continue };
        let [left, right] = factors.map(|factor| Operand::of(graph, factor));
        if products_in_block(graph.tables.resources, left.factor, right.factor) == 0 {
            continue;
        }
        all.entry(left).or_default().push(Product { node, own: right });
        if left != right {
            all.entry(right).or_default().push(Product { node, own: left });
        }
    }
    all
}

/// The second product of a pair.
struct Partner {
    node: Value,
    pair: Pair,
    /// The shared, the low and the high factor.
    operands: [Operand; 3],
    /// What its factor is computed from after the first product, in order.
    moved: BTreeSet<Value>,
}

struct Finder<'a> {
    graph: &'a Graph,
    region: Scope,
    demand: &'a Demand,
    written: &'a BTreeSet<MemoryId>,
}

impl Finder<'_> {
    /// Joins each product with the latest before it that is still single, where the two suit each other.
    fn add_pairs(&self, by_factor: BTreeMap<Operand, Vec<Product>>, partners: &mut HashMap<Value, Partner>) {
        let mut taken = BTreeSet::new();
        // In a grid of products, taking the rows with an even number first leaves none over.
        let mut groups: Vec<_> = by_factor.into_iter().collect();
        groups.sort_by_key(|(_, products)| products.len() % 2);
        for (shared, mut products) in groups {
            products.retain(|product| !taken.contains(&product.node));
            let mut single: Option<Product> = None;
            for second in products {
                match single.and_then(|first| Some((first, self.partner(shared, first, second)?))) {
                    Some((first, partner)) => {
                        taken.extend([first.node, second.node]);
                        partners.insert(first.node, partner);
                        single = None;
                    }
                    None => single = Some(second),
                }
            }
        }
    }

    fn partner(&self, shared: Operand, first: Product, second: Product) -> Option<Partner> {
        let pair = Pair { shared: shared.factor, low: first.own.factor, high: second.own.factor };
        // The factor of a product that is not needed may be unknown to a simulator, and would spoil the other.
        let go_together = self.demand.get(first.node) == self.demand.get(second.node);
        if !(go_together && pair.fits(self.graph.tables.resources)) {
            return None;
        }
        let moved = self.moved_before(first.node, second.own.value)?;
        Some(Partner { node: second.node, pair, operands: [shared, first.own, second.own], moved })
    }

    /// The nodes that must move for `value` to be ready at `place`. None if they cannot.
    fn moved_before(&self, place: Value, value: Value) -> Option<BTreeSet<Value>> {
        let graph = self.graph;
        let nodes = &graph.regions[self.region].nodes;
        let mut moved = BTreeSet::new();
        let mut pending = vec![value];
        while let Some(node) = pending.pop() {
            if node < place || !moved.insert(node) {
                continue;
            }
            let can_move = match (graph.pure(node), graph.other(node)) {
                // This rules out `place` itself too.
                (Some(op), _) => *op != Pure::Mul,
                (_, Some(&Op::Load(memory, _))) => {
                    let mut between =
                        nodes[nodes.partition_point(|it| *it < place)..].iter().take_while(|it| **it < node);
                    let is_barrier = |it: &Value| {
                        matches!(graph.other(*it), Some(Op::Fence | Op::Abort | Op::Loop(_) | Op::Call(_) | Op::Pop(_)))
                    };
                    !self.written.contains(&memory) && !graph.is_volatile(node) && !between.any(is_barrier)
                }
                _ => false,
            };
            if !can_move || moved.len() > MOST_MOVED {
                return None;
            }
            pending.extend(&graph[node].inputs);
        }
        Some(moved)
    }
}

struct Pairing {
    /// By the first product of each pair.
    partners: HashMap<Value, Partner>,
    /// The new values of the nodes that have been built ahead of their place.
    early: HashMap<Value, Value>,
}

impl Rewrite for Pairing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if let Some(&built) = self.early.get(&node) {
            return built;
        }
        let Some(partner) = self.partners.get(&node) else { return rebuilder.copy(node) };
        let old = rebuilder.old;
        for &moved in &partner.moved {
            if !rebuilder.is_defined(moved) {
                rebuilder.new.span.clone_from(&old[moved].span);
                let built = rebuilder.copy(moved);
                rebuilder.define(moved, built);
                self.early.insert(moved, built);
            }
        }
        rebuilder.new.span.clone_from(&old[node].span);
        let factors = partner.operands.map(|operand| {
            let extended = rebuilder.value(operand.value);
            rebuilder.new.resize(extended, operand.factor.width)
        });
        let graph = &mut rebuilder.new;
        let [low, high] = partner.pair.build(graph, factors, old.width(node).max(old.width(partner.node)));
        self.early.insert(partner.node, graph.resize(high, old.width(partner.node)));
        graph.resize(low, old.width(node))
    }
}
