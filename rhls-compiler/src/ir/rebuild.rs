//! Runs a pass by building a new graph from the old one, so that every change is simplified as it is made.

use cranelift_entity::SecondaryMap;

use super::{Graph, Op};
use crate::base::bits::Bits;
use crate::base::logic::{Inputs, Kind, Scope, Value};

/// The bits of a value that are worth keeping, and how to get the others back.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    /// The bits below this are zero.
    pub(crate) low: u32,
    /// The bits from this one up follow `fill`.
    pub(crate) high: u32,
    pub(crate) fill: Fill,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fill {
    Sign,
    /// They are those of this number.
    Like(u128),
}

impl Shape {
    pub(crate) fn whole(width: u32) -> Self {
        Self { low: 0, high: width, fill: Fill::Like(0) }
    }

    pub(crate) fn width(&self) -> u32 {
        self.high - self.low
    }

    pub(crate) fn pack(&self, graph: &mut Graph, value: Value) -> Value {
        graph.extract(value, self.low, self.width())
    }

    pub(crate) fn unpack(&self, graph: &mut Graph, packed: Value, width: u32) -> Value {
        let low = graph.scaled(packed, self.low);
        match self.fill {
            Fill::Sign => graph.extend(true, low, width),
            Fill::Like(number) => {
                let high = graph.constant(Bits::new(width, number).extract(self.high, width - self.high));
                graph.concat(&[low, high])
            }
        }
    }
}

/// What a pass does differently from copying. Regions are named by their ids in the old graph.
pub(crate) trait Rewrite {
    /// The new value for a node other than a loop or a variable.
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        rebuilder.copy(node)
    }

    /// The part of a variable to keep.
    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        Shape::whole(old.width(variable))
    }

    /// The new node for a loop that the pass builds by itself.
    fn replace_loop(&mut self, _rebuilder: &mut Rebuilder, _site: Value) -> Option<Value> {
        None
    }

    /// Called before each node, loops included.
    fn before(&mut self, _rebuilder: &mut Rebuilder, _node: Value) {}

    /// Called outside a loop, before it.
    fn before_loop(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) {}

    /// Called inside any region, before its nodes.
    fn begin(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) {}

    /// Called inside any region, after its nodes. Gives the first and next values of the variables that `begin` added.
    fn end(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        Vec::new()
    }

    /// Called outside a loop, after it, with its new node.
    fn after_loop(&mut self, _rebuilder: &mut Rebuilder, _region: Scope, _site: Value) {}
}

/// The pass that only simplifies.
impl Rewrite for () {}

pub(crate) struct Rebuilder<'a> {
    pub(crate) old: &'a Graph,
    pub(crate) new: Graph,
    values: SecondaryMap<Value, Option<Value>>,
    /// The new region of each function, and the shape of each parameter.
    functions: SecondaryMap<Scope, Option<(Scope, Vec<Shape>)>>,
}

pub(crate) fn rebuild(old: &Graph, pass: &mut impl Rewrite) -> Graph {
    let new = Graph::new(old.regions[Scope::TOP].facts.clone(), old.tables.clone());
    append(new, old, pass).finish()
}

/// Builds the body of `old` in the current region of `new`, which is yet to be finished, and adds its outputs.
pub(crate) fn append(new: Graph, old: &Graph, pass: &mut impl Rewrite) -> Graph {
    let mut rebuilder = Rebuilder { old, new, values: SecondaryMap::new(), functions: SecondaryMap::new() };
    rebuilder.body(pass, Scope::TOP);
    let outputs: Vec<_> = old.outputs.iter().map(|&(output, value)| (output, rebuilder.value(value))).collect();
    rebuilder.new.outputs.extend(outputs);
    rebuilder.new
}

impl Rebuilder<'_> {
    /// The new value for an old one.
    pub(crate) fn value(&self, old: Value) -> Value {
        self.values[old].expect("values are defined before they are used")
    }

    pub(crate) fn is_defined(&self, old: Value) -> bool {
        self.values[old].is_some()
    }

    pub(crate) fn inputs(&self, old: Value) -> Inputs {
        self.old[old].inputs.iter().map(|input| self.value(*input)).collect()
    }

    /// The new value for an old one that may come later, if at most `depth` levels of logic stand in the way.
    pub(crate) fn early(&mut self, old: Value, depth: u32) -> Option<Value> {
        let graph = self.old;
        self.values[old].or_else(|| {
            let (op, depth) = (graph.pure(old)?, depth.checked_sub(1)?);
            let inputs: Option<Inputs> = graph[old].inputs.iter().map(|input| self.early(*input, depth)).collect();
            Some(self.new.apply(op, graph.width(old), &inputs?))
        })
    }

    /// The same operation on the new inputs.
    pub(crate) fn copy(&mut self, old: Value) -> Value {
        self.copy_with(old, self.inputs(old))
    }

    pub(crate) fn copy_with(&mut self, old: Value, mut inputs: Inputs) -> Value {
        let width = self.old.width(old);
        match &self.old[old].kind {
            Kind::Pure(op) => self.new.apply(op, width, &inputs),
            Kind::Other(Op::Final) => self.new.final_value(inputs[0], inputs[1]),
            Kind::Other(Op::Operator(operator)) => self.new.operator(*operator, &inputs),
            Kind::Other(Op::Lookup(table)) => self.new.lookup(*table, inputs[0]),
            Kind::Other(Op::Offset) => self.new.offset(inputs[0], inputs[1]),
            Kind::Other(Op::Call(function)) => {
                let (function, shapes) = self.functions[*function].as_ref().expect("built before its first call");
                for (argument, shape) in inputs[1..].iter_mut().zip(shapes) {
                    *argument = shape.pack(&mut self.new, *argument);
                }
                self.new.unique(Op::Call(*function), 0, &inputs)
            }
            Kind::Other(op) if op.is_effect() => self.new.unique(op.clone(), width, &inputs),
            Kind::Other(op) => self.new.shared(op.clone(), width, &inputs),
        }
    }

    pub(crate) fn define(&mut self, old: Value, new: Value) {
        debug_assert_eq!(self.old.width(old), self.new.width(new), "the width of {old}");
        if let Some(name) = &self.old[old].name {
            self.new.name(new, name.clone());
        }
        self.values[old] = Some(new);
    }

    fn body(&mut self, pass: &mut impl Rewrite, region: Scope) -> Vec<(Value, Value)> {
        let old = self.old;
        pass.begin(self, region);
        for &node in &old.regions[region].nodes {
            pass.before(self, node);
            if self.never_happens(node) {
                self.values[node] = Some(self.new.int(old.width(node), 0));
                continue;
            }
            if let Some(&Op::Call(function)) = old.other(node) {
                self.function(pass, function);
            }
            self.new.span.clone_from(&old[node].span);
            let new = match old.other(node) {
                Some(Op::Loop(body)) => {
                    pass.replace_loop(self, node).unwrap_or_else(|| self.run_loop(pass, node, *body))
                }
                _ => pass.node(self, node),
            };
            self.define(node, new);
        }
        pass.end(self, region)
    }

    /// An effect whose guard is false, or the result of one. A removed loop or call has become a constant too.
    fn never_happens(&self, node: Value) -> bool {
        let depends_on_first = self.old.other(node).is_some_and(|op| op.is_effect() || *op == Op::Final);
        depends_on_first && self.new.is_zero(self.value(self.old[node].inputs[0]))
    }

    fn variable(&mut self, pass: &mut impl Rewrite, old: Value) -> Shape {
        let shape = pass.shape(self.old, old);
        self.new.span.clone_from(&self.old[old].span);
        let packed = self.new.variable(shape.width());
        let packed = self.new.extract(packed, 0, shape.width());
        let new = shape.unpack(&mut self.new, packed, self.old.width(old));
        self.define(old, new);
        shape
    }

    fn function(&mut self, pass: &mut impl Rewrite, function: Scope) {
        if self.functions[function].is_some() {
            return;
        }
        let (caller, region) = (self.new.scope, &self.old.regions[function]);
        let scope = self.new.open(Scope::TOP, region.facts.clone());
        let shapes = region.variables.iter().map(|parameter| self.variable(pass, *parameter)).collect();
        self.functions[function] = Some((scope, shapes));
        self.body(pass, function);
        self.new.scope = caller;
    }

    fn run_loop(&mut self, pass: &mut impl Rewrite, site: Value, body: Scope) -> Value {
        let (region, inputs) = (&self.old.regions[body], self.inputs(site));
        pass.before_loop(self, body);
        let parent = self.new.scope;
        let scope = self.new.open(parent, region.facts.clone());
        self.new.regions[scope].source = body;
        let mut kept = Vec::new();
        for ((&variable, &next), &first) in region.variables.iter().zip(&region.next).zip(&inputs[1..]) {
            if next == variable || self.values[next] == Some(first) && self.old[next].scope != body {
                self.define(variable, first);
            } else {
                kept.push((self.variable(pass, variable), first, next));
            }
        }
        let added = self.body(pass, body);
        let mut variables = Vec::new();
        for (shape, first, next) in kept {
            let next = self.value(next);
            variables.push((shape.pack(&mut self.new, first), shape.pack(&mut self.new, next)));
        }
        variables.extend(added);
        let again = self.value(region.again.expect("a loop"));
        let site = self.new.close_loop(inputs[0], &variables, again);
        pass.after_loop(self, body, site);
        site
    }
}
