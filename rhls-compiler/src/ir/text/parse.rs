//! Reads a graph. Nothing is simplified, so what is printed afterwards is what was read, less any dead nodes.

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::line::Line;
use super::{Id, references};
use crate::base::bits::Bits;
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::base::{Diagnostic, Span};
use crate::ir::{Facts, Graph, Op, Question, Tables};

/// Far more than any kernel has, yet no constant of this width takes long to make.
const MOST_BITS: u32 = 1 << 20;

/// `file` names the text in messages.
pub(crate) fn parse(file: &str, text: &str) -> Result<Graph, Diagnostic> {
    let mut parser = Parser::new();
    let mut place = Span { file: file.into(), line: 1, column: 0 };
    let error = |cause: String, place: &Span| {
        Diagnostic::error(cause).at(Some(place.clone()), "").help("`cargo rhls synth --emit graph` shows the form")
    };
    for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        place.line = number;
        parser.line(Line(text)).map_err(|cause| error(cause, &place))?;
    }
    if !parser.has_started || !parser.open.is_empty() {
        return Err(error("the text ends before the kernel's function does".to_owned(), &place));
    }
    Ok(parser.graph.finish())
}

struct Parser<'a> {
    graph: Graph,
    /// Whether the declarations are over.
    has_started: bool,
    /// The regions that the line is in, the outermost first.
    open: Vec<Open<'a>>,
    values: HashMap<&'a str, Value>,
    /// Those that are complete, so that none can call itself.
    functions: HashMap<&'a str, Scope>,
    file: Arc<str>,
}

enum Open<'a> {
    Function {
        name: &'a str,
        scope: Scope,
    },
    /// A loop's node is made after its body.
    Loop {
        site: Node<'a>,
        scope: Scope,
    },
}

/// The line of a node, but for its operation.
struct Node<'a> {
    label: &'a str,
    width: u32,
    inputs: Vec<Value>,
    name: Option<Arc<str>>,
    span: Option<Span>,
}

impl Open<'_> {
    fn scope(&self) -> Scope {
        match self {
            Open::Function { scope, .. } | Open::Loop { scope, .. } => *scope,
        }
    }
}

/// Adds the next row to `table`.
fn declare<K, V>(table: &mut PrimaryMap<K, V>, line: &mut Line<'_>) -> Result<(), String>
where
    K: EntityRef + Id + std::fmt::Display,
    V: serde::de::DeserializeOwned,
{
    if line.id::<K>()? != table.next_key() {
        return Err(format!("the next of these must be `{}`", table.next_key()));
    }
    table.push(line.data()?);
    Ok(())
}

impl<'a> Parser<'a> {
    fn new() -> Self {
        Self {
            graph: Graph::new(Facts::default(), Tables::default()),
            has_started: false,
            open: Vec::new(),
            values: HashMap::new(),
            functions: HashMap::new(),
            file: "".into(),
        }
    }

    fn line(&mut self, mut line: Line<'a>) -> Result<(), String> {
        match (self.has_started, self.open.is_empty()) {
            _ if line.is_over() => {}
            (false, _) => self.declaration(&mut line)?,
            (true, false) => self.statement(&mut line)?,
            (true, true) => return Err("the kernel's function has ended".to_owned()),
        }
        if line.is_over() { Ok(()) } else { Err(line.expected("the end of the line")) }
    }

    fn declaration(&mut self, line: &mut Line<'a>) -> Result<(), String> {
        let tables = &mut self.graph.tables;
        let is_first =
            tables.objects.len() + tables.memories.len() + tables.channels.len() + tables.footprints.len() == 0;
        match line.word("a declaration")? {
            "kernel" if is_first => *tables = line.data()?,
            "kernel" => return Err("the `kernel` line must come before the other declarations".to_owned()),
            "object" => declare(&mut tables.objects, line)?,
            "memory" => declare(&mut tables.memories, line)?,
            "channel" => declare(&mut tables.channels, line)?,
            "footprint" => declare(&mut tables.footprints, line)?,
            "function" => {
                references::of_tables(tables)?;
                let name = line.word("a name")?;
                self.graph.regions[Scope::TOP].facts = self.facts(line)?;
                self.open.push(Open::Function { name, scope: Scope::TOP });
                self.has_started = true;
            }
            other => return Err(format!("`{other}` cannot be declared here")),
        }
        Ok(())
    }

    /// What ends the first line of a region.
    fn facts(&self, line: &mut Line<'a>) -> Result<Facts, String> {
        let facts = line.data()?;
        references::of_facts(&self.graph.tables, &facts)?;
        line.expect("{")?;
        Ok(facts)
    }

    fn statement(&mut self, line: &mut Line<'a>) -> Result<(), String> {
        if line.take("}") {
            return self.close();
        }
        let word = line.word("a node")?;
        if line.take(":") {
            return self.node(word, line);
        }
        let scope = self.graph.scope;
        match word {
            "file" => self.file = line.data()?,
            "function" => {
                let name = line.word("a name")?;
                let facts = self.facts(line)?;
                let scope = self.graph.open(Scope::TOP, facts);
                self.open.push(Open::Function { name, scope });
            }
            "again" if matches!(self.open.last(), Some(Open::Loop { .. })) => {
                self.graph.regions[scope].again = Some(self.operand(line)?);
                if line.take("with") {
                    self.graph.regions[scope].next = self.operands(line)?;
                }
            }
            "output" if scope == Scope::TOP => {
                let output = line.data()?;
                references::of_output(&self.graph.tables, output)?;
                let value = self.operand(line)?;
                self.check_visible(value, scope)?;
                self.graph.outputs.push((output, value));
            }
            _ => return Err(format!("`{word}` has no meaning here")),
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        let closed = self.open.pop().expect("a statement is in a region");
        self.graph.scope = self.open.last().map_or(Scope::TOP, Open::scope);
        match closed {
            Open::Function { name, scope } => {
                self.functions.insert(name, scope);
                Ok(())
            }
            Open::Loop { site, scope } => {
                let region = &self.graph.regions[scope];
                let again = region.again.ok_or("a loop must end with `again`")?;
                if !self.graph.has_right_back_edge(scope) {
                    return Err("`again` needs one bit, and then a next value for each variable".to_owned());
                }
                region.next.iter().chain([&again]).try_for_each(|value| self.check_visible(*value, scope))?;
                self.add(site, Kind::Other(Op::Loop(scope)))
            }
        }
    }

    fn node(&mut self, label: &'a str, line: &mut Line<'a>) -> Result<(), String> {
        let width = line.number()?;
        line.expect("=")?;
        let kind = if line.take("loop") {
            line.expect("(")?;
            line.word("a name")?;
            line.expect(")")?;
            None
        } else {
            Some(self.operation(line)?)
        };

        let has_operands = !["", "named", "at"].contains(&line.peek());
        let inputs = if has_operands { self.operands(line)? } else { Vec::new() };
        let name = if line.take("named") { Some(line.data()?) } else { None };
        let span = if line.take("at") { Some(self.span(line)?) } else { None };
        let node = Node { label, width, inputs, name, span };
        if let Some(kind) = kind {
            return self.add(node, kind);
        }
        let facts = self.facts(line)?;
        let parent = self.graph.scope;
        let scope = self.graph.open(parent, facts);
        self.open.push(Open::Loop { site: node, scope });
        Ok(())
    }

    fn span(&self, line: &mut Line<'a>) -> Result<Span, String> {
        let number = line.number()?;
        line.expect(":")?;
        Ok(Span { file: self.file.clone(), line: number, column: line.number()? })
    }

    fn operation(&self, line: &mut Line<'a>) -> Result<Kind<Op>, String> {
        const WITH_IDS: [&str; 13] = [
            "call", "input", "base", "push", "pop", "empty", "full", "size", "clear", "lookup", "load", "store",
            "fetch",
        ];
        if WITH_IDS.contains(&line.peek()) {
            return self.operation_with_ids(line).map(Kind::Other);
        }
        let name = line.peek();
        // Each enum names its own variants if it does not know one.
        let is_unknown = |cause: &String| cause.starts_with(&format!("Unexpected variant named `{name}`"));
        match line.data() {
            Ok(pure) => Ok(Kind::Pure(pure)),
            Err(cause) if !is_unknown(&cause) => Err(cause),
            Err(_) => match line.data() {
                Err(cause) if is_unknown(&cause) => Err(format!("there is no operation `{name}`")),
                other => other.map(Kind::Other),
            },
        }
    }

    fn operation_with_ids(&self, line: &mut Line<'a>) -> Result<Op, String> {
        let name = line.word("an operation")?;
        line.expect("(")?;
        let footprint = |line: &mut Line<'a>| if line.take(",") { line.id().map(Some) } else { Ok(None) };
        let op = match name {
            "call" => {
                let function = line.word("a function")?;
                Op::Call(*self.functions.get(function).ok_or(format!("`{function}` is not defined before this line"))?)
            }
            "input" => Op::Input(line.id()?),
            "base" if self.graph.tables.pointer_width == 0 => {
                return Err("an address needs a first line such as `kernel (pointer_width: 32)`".to_owned());
            }
            "base" => Op::Base(line.id()?),
            "push" => Op::Push(line.id()?),
            "pop" => Op::Pop(line.id()?),
            "empty" => Op::Test(line.id()?, Question::Empty),
            "full" => Op::Test(line.id()?, Question::Full),
            "size" => Op::Test(line.id()?, Question::Size),
            "clear" => Op::Clear(line.id()?),
            "lookup" => Op::Lookup(line.id()?),
            "load" => Op::Load(line.id()?, footprint(line)?),
            "store" => Op::Store(line.id()?, footprint(line)?),
            _ => {
                let memory = line.id()?;
                line.expect(",")?;
                let channel = line.id()?;
                Op::Fetch(memory, footprint(line)?, channel)
            }
        };
        line.expect(")")?;
        references::of_op(&self.graph.tables, &op)?;
        Ok(op)
    }

    fn operands(&mut self, line: &mut Line<'a>) -> Result<Vec<Value>, String> {
        let mut operands = vec![self.operand(line)?];
        while line.take(",") {
            operands.push(self.operand(line)?);
        }
        Ok(operands)
    }

    fn operand(&mut self, line: &mut Line<'a>) -> Result<Value, String> {
        let word = line.word("an operand")?;
        if !word.starts_with(|letter: char| letter.is_ascii_digit()) {
            return self.values.get(word).copied().ok_or_else(|| format!("`{word}` is not defined before this line"));
        }
        let bits: Bits = word.parse()?;
        check_width(bits.width())?;
        Ok(self.graph.raw(Pure::Const(bits.clone()), bits.width(), &[]))
    }

    fn check_visible(&self, value: Value, from: Scope) -> Result<(), String> {
        if self.graph.is_visible(value, from) {
            return Ok(());
        }
        let label = self.values.iter().find(|(_, known)| **known == value).map_or("", |(label, _)| label);
        Err(format!("`{label}` is inside another region; `final` takes a value out"))
    }

    fn add(&mut self, node: Node<'a>, kind: Kind<Op>) -> Result<(), String> {
        let Node { label, width, inputs, name, span } = node;
        check_width(width)?;
        let scope = self.graph.scope;
        match (&kind, &inputs[..]) {
            (Kind::Other(Op::Final), &[site, inner]) => {
                let body = self.graph.other(site).and_then(Op::region).ok_or("`final` needs a loop or a call")?;
                self.check_visible(site, scope)?;
                self.check_visible(inner, body)?;
            }
            _ => inputs.iter().try_for_each(|input| self.check_visible(*input, scope))?,
        }
        let widths: Vec<u32> = inputs.iter().map(|input| self.graph.width(*input)).collect();
        let is_variable = kind == Kind::Other(Op::Variable) && inputs.is_empty() && scope != Scope::TOP;
        if !is_variable && !self.graph.accepts(&kind, width, &widths) {
            return Err(format!("`{label}` cannot have {width} bits and operands of the widths {widths:?}"));
        }

        let graph = &mut self.graph;
        graph.span = span;
        let value = match kind {
            Kind::Pure(op) => graph.raw(op, width, &inputs),
            Kind::Other(Op::Variable) => graph.variable(width),
            Kind::Other(Op::Final) => {
                let outside = graph[inputs[0]].scope;
                graph.shared_in(outside, Op::Final, width, &inputs)
            }
            Kind::Other(op) if op.is_effect() => graph.unique(op, width, &inputs),
            Kind::Other(op) => graph.shared(op, width, &inputs),
        };
        graph.set_name(value, name);
        match self.values.insert(label, value) {
            None => Ok(()),
            Some(_) => Err(format!("`{label}` is defined twice")),
        }
    }
}

fn check_width(width: u32) -> Result<(), String> {
    if width <= MOST_BITS { Ok(()) } else { Err(format!("{width} bits pass the limit of {MOST_BITS}")) }
}
