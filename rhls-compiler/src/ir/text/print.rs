//! Writes a graph.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use ron::ser::PrettyConfig;
use serde::Serialize;

use super::notation;
use crate::base::logic::{Kind, Scope, Value};
use crate::ir::{FootprintId, Graph, Op, Question};

/// Numbers for the live nodes and regions, in the order of the text. So equal graphs give equal text.
pub(crate) struct Names<'a> {
    graph: &'a Graph,
    values: HashMap<Value, usize>,
    regions: HashMap<Scope, usize>,
}

impl<'a> Names<'a> {
    pub(crate) fn of(graph: &'a Graph) -> Self {
        let mut names = Self { graph, values: HashMap::new(), regions: HashMap::new() };
        names.number(Scope::TOP);
        names
    }

    fn number(&mut self, scope: Scope) {
        let graph = self.graph;
        self.regions.insert(scope, self.regions.len());
        for node in written_nodes(graph, scope) {
            let body = graph.first_entered(node);
            // A function stands before its first call, and a loop's body after the loop's node.
            if let Some(function) = body.filter(|body| !graph.is_loop(*body)) {
                self.number(function);
            }
            self.values.insert(node, self.values.len());
            if let Some(body) = body.filter(|body| graph.is_loop(*body)) {
                self.number(body);
            }
        }
    }

    /// The name of a node, or the constant that it is. Only a malformed graph has nodes without a number.
    pub(crate) fn value(&self, value: Value) -> String {
        match (self.graph.bits(value), self.values.get(&value)) {
            (Some(bits), _) => bits.to_string(),
            (None, Some(number)) => format!("v{number}"),
            (None, None) => format!("dead_{value}"),
        }
    }

    pub(crate) fn region(&self, scope: Scope) -> String {
        self.regions.get(&scope).map_or_else(|| format!("dead_{scope}"), |number| format!("r{number}"))
    }

    /// Each of `values`, after a space.
    fn operands(&self, values: &[Value]) -> String {
        values.iter().map(|value| format!(" {}", self.value(*value))).collect::<Vec<_>>().join(",")
    }

    /// The line of a node.
    pub(crate) fn node(&self, value: Value) -> String {
        let node = &self.graph[value];
        let operation = match &node.kind {
            Kind::Pure(op) => one_line(op),
            Kind::Other(op) => self.operation(op),
        };
        let mut line = format!("{}: {} = {operation}{}", self.value(value), node.width, self.operands(&node.inputs));
        if let Some(name) = &node.name {
            line += &format!(" named {}", one_line(name));
        }
        if let Some(span) = &node.span {
            line += &format!(" at {}:{}", span.line, span.column);
        }
        line
    }

    fn operation(&self, op: &Op) -> String {
        let further = |footprint: &Option<FootprintId>| footprint.map(|id| format!(", {id}")).unwrap_or_default();
        match op {
            Op::Loop(body) => format!("loop({})", self.region(*body)),
            Op::Call(function) => format!("call({})", self.region(*function)),
            Op::Input(object) => format!("input({object})"),
            Op::Base(object) => format!("base({object})"),
            Op::Push(channel) => format!("push({channel})"),
            Op::Pop(channel) => format!("pop({channel})"),
            Op::Test(channel, Question::Empty) => format!("empty({channel})"),
            Op::Test(channel, Question::Full) => format!("full({channel})"),
            Op::Test(channel, Question::Size) => format!("size({channel})"),
            Op::Clear(channel) => format!("clear({channel})"),
            Op::Lookup(table) => format!("lookup({table})"),
            Op::Load(memory, footprint) => format!("load({memory}{})", further(footprint)),
            Op::Store(memory, footprint) => format!("store({memory}{})", further(footprint)),
            Op::Fetch(memory, footprint, channel) => format!("fetch({memory}, {channel}{})", further(footprint)),
            _ => one_line(op),
        }
    }
}

/// Constants are written where they are used.
fn written_nodes(graph: &Graph, scope: Scope) -> impl Iterator<Item = Value> {
    let region = &graph.regions[scope];
    region.variables.iter().chain(&region.nodes).copied().filter(|node| graph.bits(*node).is_none())
}

/// With each part of `value` down to `depth` on a line of its own.
fn in_lines(value: &impl Serialize, depth: usize) -> String {
    notation().to_string_pretty(value, PrettyConfig::new().depth_limit(depth).new_line("\n")).expect("it is plain data")
}

fn one_line(value: &impl Serialize) -> String {
    in_lines(value, 0)
}

/// The fields of a struct that differ from their default.
fn record<T: Serialize + Default>(value: &T) -> String {
    let (all, defaults) = (in_lines(value, 1), in_lines(&T::default(), 1));
    let mut fields = Vec::new();
    for (field, default) in all.lines().zip(defaults.lines()) {
        if field != default {
            fields.push(field.trim_start().trim_end_matches(','));
        }
    }
    format!("({})", fields.join(", "))
}

struct Printer<'a, 'f> {
    names: Names<'a>,
    out: &'a mut fmt::Formatter<'f>,
    /// The source file that the lines of nodes are in.
    file: Option<Arc<str>>,
}

impl Printer<'_, '_> {
    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{text}", "", 2 * depth)
    }

    fn function(&mut self, scope: Scope, depth: usize) -> fmt::Result {
        let graph = self.names.graph;
        let header = format!("function {} {} {{", self.names.region(scope), record(&graph.regions[scope].facts));
        self.line(depth, &header)?;
        self.body(scope, depth + 1)?;
        for (output, value) in graph.outputs.iter().filter(|_| scope == Scope::TOP) {
            self.line(depth + 1, &format!("output {} {}", one_line(output), self.names.value(*value)))?;
        }
        self.line(depth, "}")
    }

    fn body(&mut self, scope: Scope, depth: usize) -> fmt::Result {
        let graph = self.names.graph;
        for node in written_nodes(graph, scope) {
            match graph.first_entered(node) {
                Some(body) if graph.is_loop(body) => self.loop_(node, body, depth)?,
                Some(function) => {
                    self.function(function, depth)?;
                    self.node(node, depth, "")?;
                }
                None => self.node(node, depth, "")?,
            }
        }
        Ok(())
    }

    fn loop_(&mut self, site: Value, body: Scope, depth: usize) -> fmt::Result {
        let region = &self.names.graph.regions[body];
        self.node(site, depth, &format!(" {} {{", record(&region.facts)))?;
        self.body(body, depth + 1)?;
        let again = self.names.value(region.again.expect("it is a loop"));
        let with = if region.next.is_empty() { "" } else { " with" };
        self.line(depth + 1, &format!("again {again}{with}{}", self.names.operands(&region.next)))?;
        self.line(depth, "}")
    }

    fn node(&mut self, node: Value, depth: usize, ending: &str) -> fmt::Result {
        if let Some(span) = &self.names.graph[node].span
            && self.file.as_ref() != Some(&span.file)
        {
            self.line(depth, &format!("file {}", one_line(&span.file)))?;
            self.file = Some(span.file.clone());
        }
        self.line(depth, &(self.names.node(node) + ending))
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = &self.tables;
        writeln!(out, "kernel {}", record(tables))?;
        for (id, object) in &tables.objects {
            writeln!(out, "object {id} {}", record(object))?;
        }
        for (id, memory) in &tables.memories {
            writeln!(out, "memory {id} {}", record(memory))?;
        }
        for (id, channel) in &tables.channels {
            writeln!(out, "channel {id} {}", one_line(channel))?;
        }
        for (id, footprint) in &tables.footprints {
            writeln!(out, "footprint {id} {}", one_line(footprint))?;
        }
        Printer { names: Names::of(self), out, file: None }.function(Scope::TOP, 0)
    }
}

impl Graph {
    /// The line of one node, for the message of a broken invariant. It walks the whole graph.
    pub(crate) fn describe(&self, value: Value) -> String {
        Names::of(self).node(value)
    }
}
