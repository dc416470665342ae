//! Runs a pass by building a new graph from the old one, so that every change is simplified as it is made.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::{Graph, Op, operands};
use crate::base::bits::Bits;
use crate::base::logic::{Inputs, Kind, Pure, Scope, Value};
use crate::spec::directive::Request;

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

    /// The new node for a call that the pass builds by itself. The function is built only for the other calls.
    fn replace_call(&mut self, _rebuilder: &mut Rebuilder, _site: Value) -> Option<Value> {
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

/// One more copy of the nodes of an old loop or function.
pub(crate) struct Splice<'a> {
    pub(crate) region: Scope,
    /// Its effects happen only if this new value holds.
    pub(crate) guard: Value,
    /// The new value of each of the region's variables.
    pub(crate) arguments: &'a [Value],
    /// The old values whose copies are asked for.
    pub(crate) wanted: &'a [Value],
}

/// The [`Op::Final`] nodes of each loop and call.
pub(crate) struct Finals(SecondaryMap<Value, Vec<Value>>);

impl Finals {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut by_site = SecondaryMap::<Value, Vec<Value>>::new();
        for (node, _) in graph.operations().filter(|(_, op)| **op == Op::Final) {
            by_site[operands::site_of_final(graph, node)].push(node);
        }
        Self(by_site)
    }

    pub(crate) fn after(&self, site: Value) -> &[Value] {
        &self.0[site]
    }

    /// The value that each of them takes out of the region.
    pub(crate) fn inside(&self, graph: &Graph, site: Value) -> Vec<Value> {
        self.after(site).iter().map(|node| operands::inner_of_final(graph, *node)).collect()
    }
}

pub(crate) struct Rebuilder<'a> {
    pub(crate) old: &'a Graph,
    pub(crate) new: Graph,
    values: SecondaryMap<Value, Option<Value>>,
    /// The new region of each function, and the shape of each parameter.
    functions: SecondaryMap<Scope, Option<(Scope, Vec<Shape>)>>,
    /// For an effect of a [`Splice`], the guard that stands in for the copy of its own.
    guards: HashMap<Value, Value>,
    /// The new values that have been given for nodes which are yet to come.
    replaced_finals: HashMap<Value, Value>,
    /// What [`Self::conjoin`] has made of each pair.
    conjunctions: HashMap<[Value; 2], Value>,
}

pub(crate) fn rebuild(old: &Graph, pass: &mut impl Rewrite) -> Graph {
    let new = Graph::new(old.regions[Scope::TOP].facts.clone(), old.tables.clone());
    append(new, old, pass).finish()
}

/// Builds the body of `old` in the current region of `new`, which is yet to be finished, and adds its outputs.
pub(crate) fn append(new: Graph, old: &Graph, pass: &mut impl Rewrite) -> Graph {
    let mut rebuilder = Rebuilder::new(old, new);
    rebuilder.body(pass, Scope::TOP);
    let outputs: Vec<_> = old.outputs.iter().map(|&(output, value)| (output, rebuilder.value(value))).collect();
    rebuilder.new.outputs.extend(outputs);
    rebuilder.new
}

impl<'a> Rebuilder<'a> {
    pub(crate) fn new(old: &'a Graph, new: Graph) -> Self {
        Self {
            old,
            new,
            values: SecondaryMap::new(),
            functions: SecondaryMap::new(),
            guards: HashMap::new(),
            replaced_finals: HashMap::new(),
            conjunctions: HashMap::new(),
        }
    }

    /// The new value for an old one.
    pub(crate) fn value(&self, old: Value) -> Value {
        self.values[old].expect("values are defined before they are used")
    }

    pub(crate) fn is_defined(&self, old: Value) -> bool {
        self.values[old].is_some()
    }

    pub(crate) fn inputs(&self, old: Value) -> Inputs {
        let mut inputs: Inputs = self.old[old].inputs.iter().map(|input| self.value(*input)).collect();
        if let Some(guard) = self.guards.get(&old) {
            inputs[0] = *guard;
        }
        inputs
    }

    /// The new guard of an old effect.
    pub(crate) fn guard(&self, effect: Value) -> Value {
        self.guards.get(&effect).copied().unwrap_or_else(|| self.value(operands::guard(self.old, effect)))
    }

    /// The new value for an old one that may come later, if at most `depth` levels of logic stand in the way.
    pub(crate) fn hoisted(&mut self, old: Value, depth: u32) -> Option<Value> {
        let graph = self.old;
        self.values[old].or_else(|| {
            let (op, depth) = (graph.pure(old)?, depth.checked_sub(1)?);
            let inputs: Option<Inputs> = graph[old].inputs.iter().map(|input| self.hoisted(*input, depth)).collect();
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

    /// Builds `splice` in the current region, and gives the new values that it asks for.
    pub(crate) fn splice(&mut self, pass: &mut impl Rewrite, splice: Splice) -> Vec<Value> {
        let region = &self.old.regions[splice.region];
        // Other calls of a function still take their results from its shared copy.
        let shared: Vec<_> = region.variables.iter().chain(&region.nodes).map(|it| (*it, self.values[*it])).collect();
        for (&variable, &argument) in region.variables.iter().zip(splice.arguments) {
            self.define(variable, argument);
        }
        for &node in &region.nodes {
            if self.old.other(node).is_some_and(Op::is_effect) {
                let guard = self.conjoin(splice.guard, self.guard(node));
                self.guards.insert(node, guard);
            }
            self.node(pass, node);
            self.guards.remove(&node);
        }
        let copies = splice.wanted.iter().map(|wanted| self.value(*wanted)).collect();
        for (old, new) in shared {
            self.values[old] = new;
        }
        copies
    }

    /// One more copy of the old loop `site`, which runs if `guard` holds. Gives its node.
    pub(crate) fn copy_loop(&mut self, pass: &mut impl Rewrite, site: Value, guard: Value) -> Value {
        self.guards.insert(site, guard);
        let copy = self.run_loop(pass, site, self.old.entered(site));
        self.guards.remove(&site);
        copy
    }

    /// `outer && inner` as one chain of terms with `outer` first, which is the form in which guards are compared.
    pub(crate) fn conjoin(&mut self, outer: Value, inner: Value) -> Value {
        if self.new.is_ones(outer) {
            return inner;
        }
        // Walk back to the longest start of the chain that has been seen, or else to its first term.
        let mut rest = Vec::new();
        let mut start = inner;
        while !self.conjunctions.contains_key(&[outer, start])
            && let Some([earlier, last]) = self.new.operands(start, &Pure::And)
        {
            rest.push((start, last));
            start = earlier;
        }
        let mut all = self.conjunctions.get(&[outer, start]).copied().unwrap_or_else(|| self.new.and(outer, start));
        for (chain, term) in rest.into_iter().rev() {
            all = self.new.and(all, term);
            self.conjunctions.insert([outer, chain], all);
        }
        all
    }

    /// Gives the new values of the `finals` of a loop or call that has been replaced, and returns what stands for that.
    ///
    /// That is a zero, as for one that never happens, so these values are looked up before that is asked.
    pub(crate) fn replace_finals(&mut self, finals: &[Value], new: &[Value]) -> Value {
        self.replaced_finals.extend(finals.iter().copied().zip(new.iter().copied()));
        self.new.int(0, 0)
    }

    /// Gives the current region the `bind_op` directives of an old `region` whose operations it takes over.
    pub(crate) fn adopt_bindings(&mut self, region: Scope) {
        let stated = self.old.regions[region].facts.directives.iter();
        let bindings = stated.filter(|stated| matches!(stated.directive.request, Request::BindOp { .. }));
        let scope = self.new.scope;
        self.new.regions[scope].facts.directives.extend(bindings.cloned());
    }

    fn body(&mut self, pass: &mut impl Rewrite, region: Scope) -> Vec<(Value, Value)> {
        pass.begin(self, region);
        for &node in &self.old.regions[region].nodes {
            self.node(pass, node);
        }
        pass.end(self, region)
    }

    /// Builds and defines the old `node` in the current region, with all the loop or function that it enters.
    pub(crate) fn node(&mut self, pass: &mut impl Rewrite, node: Value) {
        let old = self.old;
        pass.before(self, node);
        if let Some(new) = self.replaced_finals.remove(&node) {
            return self.define(node, new);
        }
        if self.never_happens(node) {
            self.values[node] = Some(self.new.int(old.width(node), 0));
            return;
        }
        self.new.span.clone_from(&old[node].span);
        let new = match old.other(node) {
            Some(Op::Loop(body)) => pass.replace_loop(self, node).unwrap_or_else(|| self.run_loop(pass, node, *body)),
            Some(Op::Call(function)) => {
                pass.replace_call(self, node).unwrap_or_else(|| self.run_call(pass, node, *function))
            }
            _ => pass.node(self, node),
        };
        self.define(node, new);
    }

    /// An effect whose guard is false, or the result of one. A removed loop or call has become a constant too.
    fn never_happens(&self, node: Value) -> bool {
        match self.old.other(node) {
            Some(Op::Final) => self.new.is_zero(self.value(operands::site_of_final(self.old, node))),
            Some(op) if op.is_effect() => self.new.is_zero(self.guard(node)),
            _ => false,
        }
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
        self.new.regions[scope].source = function;
        let shapes = region.variables.iter().map(|parameter| self.variable(pass, *parameter)).collect();
        self.functions[function] = Some((scope, shapes));
        self.body(pass, function);
        self.new.scope = caller;
    }

    fn run_call(&mut self, pass: &mut impl Rewrite, site: Value, function: Scope) -> Value {
        self.function(pass, function);
        self.new.span.clone_from(&self.old[site].span);
        pass.node(self, site)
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
