//! Checks the rules that every pass relies on and must keep.

use cranelift_entity::EntitySet;

use super::{Graph, Op};
use crate::base::logic::{Kind, Scope, Value};

impl Graph {
    /// Panics if the graph is malformed, naming `pass` as the culprit.
    pub(crate) fn verify(&self, pass: &str) {
        let mut defined = EntitySet::new();
        let outputs =
            |defined: &_| self.outputs.iter().try_for_each(|output| self.visible(defined, output.1, Scope::TOP));
        if let Err(fault) = self.verify_region(Scope::TOP, &mut defined).and_then(|()| outputs(&defined)) {
            panic!("the graph is malformed after `{pass}`: {fault}");
        }
    }

    /// Whether `value` is in the region `from`, or in one around it.
    pub(super) fn is_visible(&self, value: Value, mut from: Scope) -> bool {
        while from > self[value].scope {
            from = self.regions[from].parent;
        }
        from == self[value].scope
    }

    fn visible(&self, defined: &EntitySet<Value>, value: Value, from: Scope) -> Result<(), String> {
        if defined.contains(value) && self.is_visible(value, from) {
            return Ok(());
        }
        Err(format!("{} is used where it is not defined", self.describe(value)))
    }

    fn verify_region(&self, scope: Scope, defined: &mut EntitySet<Value>) -> Result<(), String> {
        let region = &self.regions[scope];
        region.variables.iter().for_each(|variable| _ = defined.insert(*variable));
        for &node in &region.nodes {
            let inputs = &self[node].inputs;
            for (at, input) in inputs.iter().enumerate() {
                let inside = self.other(node) == Some(&Op::Final) && at == 1;
                self.visible(defined, *input, if inside { self.entered(inputs[0]) } else { scope })?;
            }
            let widths: Vec<u32> = inputs.iter().map(|input| self.width(*input)).collect();
            if !self.accepts(&self[node].kind, self.width(node), &widths) {
                return Err(format!("{} has the wrong widths", self.describe(node)));
            }
            if let Some(body) = self.first_entered(node) {
                self.verify_region(body, defined)?;
            }
            defined.insert(node);
        }
        if !self.has_right_back_edge(scope) {
            return Err(format!("the back edge of {scope} has the wrong widths"));
        }
        region.next.iter().chain(&region.again).try_for_each(|value| self.visible(defined, *value, scope))
    }

    pub(super) fn has_right_back_edge(&self, scope: Scope) -> bool {
        let region = &self.regions[scope];
        let widths = |values: &[Value]| values.iter().map(|value| self.width(*value)).collect::<Vec<_>>();
        region.again.is_none_or(|again| self.width(again) == 1 && widths(&region.next) == widths(&region.variables))
    }

    /// Whether `kind` can give `width` bits from inputs of these widths.
    pub(super) fn accepts(&self, kind: &Kind<Op>, width: u32, inputs: &[u32]) -> bool {
        let pointer = self.tables.pointer_width;
        let op = match kind {
            Kind::Pure(op) => return op.accepts(width, inputs),
            Kind::Other(op) => op,
        };
        let memory = op.memory().map(|memory| &self.tables.memories[memory]);
        match (op, inputs) {
            (Op::Input(_) | Op::Base(_), []) | (Op::Print(_), [1, ..]) | (Op::Module { .. }, _) => true,
            (Op::Loop(body) | Op::Call(body), [1, arguments @ ..]) => {
                self.regions[*body].variables.iter().map(|variable| self.width(*variable)).eq(arguments.iter().copied())
            }
            (Op::Push(channel), &[1, value]) => self.tables.channels[*channel].width == value,
            (Op::Pop(channel), [1]) => self.tables.channels[*channel].width == width,
            (Op::Test(_, question), [1]) => width == question.width(),
            (Op::Clear(_) | Op::Fence, [1]) | (Op::Abort, [1, _]) => true,
            (Op::Fetch(.., channel), &[1, _, strobes]) => {
                memory.is_some_and(|it| (it.strobes, it.width) == (strobes, self.tables.channels[*channel].width))
            }
            (Op::Final, &[0, inner]) => inner == width,
            (Op::Operator(operator), operands) => operator.operand_widths() == operands && operator.width() == width,
            (Op::Offset, &[base, distance]) => [base, distance, width] == [pointer; 3],
            (Op::Block, &[within, strobes]) => [within, width] == [pointer; 2] && strobes.is_power_of_two(),
            (Op::Read(_), &[1, address]) => address == pointer && width.is_multiple_of(8),
            (Op::Write(_), &[1, address, value]) => address == pointer && value.is_multiple_of(8),
            (Op::Copy { .. }, &[1, to, from, length]) => [to, from, length] == [pointer; 3],
            (Op::Fill { .. }, &[1, to, 8, length]) => [to, length] == [pointer; 2],
            (Op::Load(..), &[1, _, strobes]) => memory.is_some_and(|it| (it.strobes, it.width) == (strobes, width)),
            (Op::Store(..), &[1, _, strobes, word]) => {
                memory.is_some_and(|it| (it.strobes, it.width) == (strobes, word))
            }
            (Op::Lookup(table), [_]) => self.tables.memories[*table].width == width,
            _ => false,
        }
    }
}
