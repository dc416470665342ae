//! The graph as text, for `--emit graph`.

use std::fmt::{self, Write};

use super::{Graph, Op};
use crate::logic::{Kind, Pure, Scope, Value};

impl Graph {
    fn operand(&self, value: Value) -> String {
        self.bits(value).map_or_else(|| value.to_string(), ToString::to_string)
    }

    /// One line for a node.
    pub(crate) fn describe(&self, value: Value) -> String {
        let node = &self[value];
        let op = match &node.kind {
            Kind::Pure(op) => format!("{op:?}"),
            Kind::Other(Op::Load(memory, _)) => format!("Load({})", self.tables.memories[*memory].name),
            Kind::Other(Op::Store(memory, _)) => format!("Store({})", self.tables.memories[*memory].name),
            Kind::Other(Op::Fetch(memory, _, channel)) => {
                format!("Fetch({}, {channel})", self.tables.memories[*memory].name)
            }
            Kind::Other(Op::Input(object)) => format!("Input({})", self.tables.objects[*object].name),
            Kind::Other(Op::Print(_)) => "Print".to_owned(),
            Kind::Other(op) => format!("{op:?}"),
        };
        let inputs: Vec<String> = node.inputs.iter().map(|input| self.operand(*input)).collect();
        let mut line = format!("{value}: {} = {op} {}", node.width, inputs.join(", "));
        if let Some(span) = &node.span {
            let _ = write!(line, "  ; {} line {}", node.name.as_deref().unwrap_or(""), span.line);
        }
        line
    }

    fn write_region(&self, f: &mut fmt::Formatter<'_>, scope: Scope, indent: usize) -> fmt::Result {
        let region = &self.regions[scope];
        for &node in region.variables.iter().chain(&region.nodes) {
            if !matches!(self.pure(node), Some(Pure::Const(_))) {
                writeln!(f, "{:indent$}{}", "", self.describe(node))?;
            }
            if let Some(Op::Loop(body)) = self.other(node) {
                self.write_region(f, *body, indent + 2)?;
            }
        }
        if let Some(again) = region.again {
            let next: Vec<String> = region.next.iter().map(|next| self.operand(*next)).collect();
            writeln!(f, "{:indent$}again if {} with {}", "", self.operand(again), next.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for scope in self.live_regions().filter(|scope| !self.is_loop(*scope)).rev() {
            writeln!(f, "function {scope} {}", self.regions[scope].facts.name)?;
            self.write_region(f, scope, 2)?;
        }
        self.outputs.iter().try_for_each(|(output, value)| writeln!(f, "  output {output:?} {}", self.operand(*value)))
    }
}
