//! The loops of a function, and the calls between functions.

use indexmap::{IndexMap, IndexSet};
use inkwell::module::Module;
use petgraph::algo::dominators::simple_fast;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};

use crate::llvm::api::{Block, ModuleExt, Node, Value};

/// A natural loop.
#[derive(Clone)]
pub(crate) struct Loop {
    pub(crate) header: Block,
    /// The blocks that branch back to the header.
    pub(crate) latches: Vec<Block>,
    /// Including those of inner loops.
    pub(crate) blocks: IndexSet<Block>,
    pub(crate) is_innermost: bool,
}

/// The natural loops of one function.
pub(crate) struct Loops {
    /// Each before the loops inside it.
    pub(crate) all: Vec<Loop>,
    /// Whether some cycle can be entered at two blocks. Such a cycle is not among `all`.
    pub(crate) irreducible: bool,
}

/// The control-flow graph of `function`, and its reachable blocks in reverse post-order.
pub(crate) fn control_flow(function: Value) -> (DiGraphMap<Block, ()>, IndexSet<Block>) {
    let blocks = function.blocks();
    let edges = blocks.iter().flat_map(|from| from.successors().into_iter().map(move |to| (*from, to)));
    let mut graph = DiGraphMap::from_edges(edges);
    let entry = graph.add_node(blocks[0]);
    let mut order: IndexSet<Block> = DfsPostOrder::new(&graph, entry).iter(&graph).collect();
    order.reverse();
    (graph, order)
}

/// Which blocks of a function lie on every way to which others.
pub(crate) struct Dominators(petgraph::algo::dominators::Dominators<Block>);

impl Dominators {
    pub(crate) fn of(function: Value) -> Self {
        let (graph, order) = control_flow(function);
        Self(simple_fast(&graph, order[0]))
    }

    pub(crate) fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.0.dominators(block).into_iter().flatten().any(|other| other == dominator)
    }

    pub(crate) fn immediate(&self, block: Block) -> Option<Block> {
        self.0.immediate_dominator(block)
    }
}

impl Loops {
    /// The loops of all functions.
    pub(crate) fn in_module(module: &Module<'_>) -> impl Iterator<Item = Loop> + use<> {
        module.definitions().into_iter().flat_map(|function| Self::of(function).all)
    }

    pub(crate) fn of(function: Value) -> Self {
        let (graph, order) = control_flow(function);

        let mut retreating = IndexMap::<Block, Vec<Block>>::new();
        for (position, to) in order.iter().enumerate() {
            for from in graph.neighbors_directed(*to, petgraph::Incoming) {
                if order.get_index_of(&from).is_some_and(|other| other >= position) {
                    retreating.entry(*to).or_default().push(from);
                }
            }
        }
        let mut loops = Self { all: Vec::new(), irreducible: false };
        if retreating.is_empty() {
            return loops;
        }
        let dominators = Dominators(simple_fast(&graph, order[0]));
        for (header, sources) in retreating {
            let dominated = |block: &Block| dominators.dominates(header, *block);
            let (latches, others): (Vec<_>, Vec<_>) = sources.into_iter().partition(dominated);
            loops.irreducible |= !others.is_empty();
            let mut blocks = IndexSet::from([header]);
            let mut pending = latches.clone();
            while let Some(block) = pending.pop() {
                if order.contains(&block) && blocks.insert(block) {
                    pending.extend(graph.neighbors_directed(block, petgraph::Incoming));
                }
            }
            if !latches.is_empty() {
                loops.all.push(Loop { header, latches, blocks, is_innermost: true });
            }
        }
        let headers: IndexSet<Block> = loops.all.iter().map(|inner| inner.header).collect();
        for outer in &mut loops.all {
            outer.is_innermost = !outer.blocks.iter().skip(1).any(|block| headers.contains(block));
        }
        loops
    }

    /// The loops around `block`, from the inside out.
    pub(crate) fn around(&self, block: Block) -> impl Iterator<Item = &Loop> {
        self.all.iter().rev().filter(move |candidate| candidate.blocks.contains(&block))
    }
}

impl Loop {
    pub(crate) fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// Which successor of `block` is outside the loop, if any is.
    pub(crate) fn way_out(&self, block: Block) -> Option<usize> {
        block.successors().iter().position(|next| !self.blocks.contains(next))
    }

    /// The items of its `llvm.loop` node: source locations, and tuples that start with a name.
    pub(crate) fn properties(&self) -> Vec<Node> {
        let id = self.latches.iter().find_map(|latch| latch.terminator().metadata("llvm.loop"));
        id.iter().flat_map(|id| id.operands()).skip(1).flatten().collect()
    }

    /// The values of the properties called `name`; 0 for one that has none.
    pub(crate) fn values(&self, name: &str) -> Vec<i64> {
        let named = self.properties().into_iter().filter(|item| property_name(*item).as_deref() == Some(name));
        named.map(|item| item.operand(1).and_then(Node::integer).unwrap_or(0)).collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        !self.values(name).is_empty()
    }

    pub(crate) fn add(&self, name: &str, value: Option<Value>) {
        let anchor = self.header.value();
        let item: Vec<Node> = [anchor.new_string(name)].into_iter().chain(value.map(Node::constant)).collect();
        self.set_properties(&[self.properties(), vec![anchor.new_tuple(&item)]].concat());
    }

    /// Removes the properties whose names start with `prefix`.
    pub(crate) fn remove(&self, prefix: &str) {
        let mut kept = self.properties();
        kept.retain(|item| !property_name(*item).is_some_and(|name| name.starts_with(prefix)));
        self.set_properties(&kept);
    }

    pub(crate) fn set_properties(&self, items: &[Node]) {
        let id = self.header.value().new_loop_id(items);
        self.latches.iter().for_each(|latch| latch.terminator().set_metadata("llvm.loop", Some(id)));
    }
}

fn property_name(item: Node) -> Option<String> {
    item.operand(0)?.string()
}

/// Which defined functions call which.
pub(crate) struct CallGraph(DiGraphMap<Value, ()>);

impl CallGraph {
    pub(crate) fn of(module: &Module<'_>) -> Self {
        let mut graph = DiGraphMap::new();
        for function in module.definitions() {
            graph.add_node(function);
            Self::calls(function).for_each(|call| _ = graph.add_edge(function, call.called(), ()));
        }
        Self(graph)
    }

    /// The calls in `function` of functions that have a body and the type that the call expects.
    pub(crate) fn calls(function: Value) -> impl Iterator<Item = Value> {
        function.instructions().into_iter().filter(|call| {
            call.callee().is_some_and(|callee| !callee.is_declaration() && callee.content_type() == call.called_type())
        })
    }

    /// The functions, callees first. Those that call each other are in one group.
    pub(crate) fn groups(&self) -> Vec<Vec<Value>> {
        kosaraju_scc(&self.0)
    }

    pub(crate) fn calls_itself(&self, function: Value) -> bool {
        self.0.contains_edge(function, function)
    }

    pub(crate) fn is_cycle(&self, group: &[Value]) -> bool {
        group.len() > 1 || self.calls_itself(group[0])
    }

    pub(crate) fn cycles(&self) -> Vec<Vec<Value>> {
        self.groups().into_iter().filter(|group| self.is_cycle(group)).collect()
    }
}
