//! Writes the assignments of a module's registers, gathered under their conditions.

use std::fmt::Write;

use indexmap::IndexMap;

use super::expression::Expressions;
use crate::base::bits::Bits;
use crate::base::logic::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    has_reset: bool,
    /// Whether it overrides another assignment, and so must come after it.
    overrides: bool,
    condition: Value,
}

#[derive(Default)]
pub(super) struct Clocked {
    groups: IndexMap<Group, Vec<String>>,
    resets: String,
}

impl Clocked {
    /// `inputs` are pairs of a condition and a value, of which the second overrides the first.
    pub(super) fn add(&mut self, expressions: &mut Expressions, name: &str, inputs: &[Value], reset: Option<&Bits>) {
        for (overrides, pair) in [false, true].into_iter().zip(inputs.chunks(2)) {
            let group = Group { has_reset: reset.is_some(), overrides, condition: pair[0] };
            self.groups.entry(group).or_default().push(format!("{name} <= {};", expressions.whole(pair[1])));
        }
        reset.iter().for_each(|value| _ = writeln!(self.resets, "      {name} <= {value};"));
    }

    /// One block for the registers that have a reset, and one for the others.
    pub(super) fn write(mut self, text: &mut String, expressions: &mut Expressions, attribute: &str) {
        let netlist = expressions.netlist;
        self.groups.sort_by_key(|group, _| group.overrides);
        for has_reset in [true, false] {
            let mut groups = self.groups.iter().filter(|(group, _)| group.has_reset == has_reset).peekable();
            if groups.peek().is_none() {
                continue;
            }
            let _ = writeln!(text, "\n  {attribute}always @(posedge ap_clk) begin");
            for (&Group { condition, .. }, assignments) in groups {
                let _ = match &assignments[..] {
                    _ if netlist.is_ones(condition) => writeln!(text, "    {}", assignments.join("\n    ")),
                    [only] => writeln!(text, "    if ({}) {only}", expressions.whole(condition)),
                    _ => {
                        let (condition, body) = (expressions.whole(condition), assignments.join("\n      "));
                        writeln!(text, "    if ({condition}) begin\n      {body}\n    end")
                    }
                };
            }
            if has_reset {
                let _ =
                    writeln!(text, "    if ({}) begin\n{}    end", expressions.operand(netlist.reset()), self.resets);
            }
            text.push_str("  end\n");
        }
    }
}
