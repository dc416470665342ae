//! What a net is in the source's terms.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Leaf, Netlist};
use crate::base::Span;
use crate::base::logic::{Kind, Pure, Value};

/// What a net of the Verilog stands for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Origin {
    /// The variable or the port that it carries, or else the operation that computes it.
    pub name: String,
    /// Where that is in the source.
    #[serde(flatten)]
    pub span: Option<Span>,
}

/// By the names of the instances that lead to each net, and its own, with dots between them. All nets of an adapter have
/// one origin, under the name of its instance.
pub type Origins = BTreeMap<String, Origin>;

impl Netlist {
    pub(crate) fn origin(&self, net: Value) -> Origin {
        let node = &self[net];
        let name = match (&node.kind, node.name.as_deref().map(without_endings)) {
            (Kind::Other(Leaf::Input(port)), _) => {
                return Origin { name: format!("the port `{}`", self.ports[*port].port), span: None };
            }
            (Kind::Other(Leaf::Read(ram) | Leaf::LateRead(ram)), _) => format!("the memory `{}`", self.rams[*ram].name),
            (Kind::Other(Leaf::Product(_)), _) => "a DSP block".to_owned(),
            (Kind::Other(_), Some(name)) if let Some(own) = own_signal(name) => own.to_owned(),
            (Kind::Other(Leaf::Register { resets: true, .. }), Some(name)) if let Some(queue) = queue_of(name) => {
                format!("the queue of `{queue}`")
            }
            (_, Some(name)) => format!("`{name}`"),
            (Kind::Pure(op), None) => operation(op).to_owned(),
            (Kind::Other(_), None) => "a register".to_owned(),
        };
        Origin { name, span: node.span.clone() }
    }
}

/// LLVM numbers the copies of a variable, and a register has `_r` after the name of its value.
fn without_endings(name: &str) -> &str {
    let name = name.strip_suffix("_r").unwrap_or(name);
    name.split('.').next().unwrap_or(name)
}

/// What the generator's own signal of this `name` is, if it is one.
fn own_signal(name: &str) -> Option<&'static str> {
    let name = name.strip_suffix("_copy").unwrap_or(name);
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    match stem {
        "t" | "shared" | "stage" => Some("a register"),
        "run" | "flows" | "supplied" | "unhindered" => Some("the stall signal"),
        _ if stem != name && stem.ends_with("_frozen") => Some("the stall signal"),
        _ if stem != name && stem.ends_with("_step") => Some("the state machine"),
        _ => None,
    }
}

/// The stream or the port that a pointer or a flag of this `name` belongs to, if it is one.
fn queue_of(name: &str) -> Option<&str> {
    const ROLES: [&str; 9] = ["_count", "_end", "_has_any", "_head", "_is_full", "_moved", "_oldest", "_seen", "_tail"];
    let queue = ROLES.iter().find_map(|role| name.strip_suffix(role))?;
    Some(["_answers", "_owners"].iter().find_map(|kind| queue.strip_suffix(kind)).unwrap_or(queue))
}

fn operation(op: &Pure) -> &'static str {
    match op {
        Pure::Add => "a sum",
        Pure::Sub => "a difference",
        Pure::Mul => "a product",
        Pure::Eq | Pure::Ult | Pure::Slt => "a comparison",
        Pure::Shl | Pure::Lshr | Pure::Ashr => "a shift",
        Pure::Select | Pure::OneHot => "a multiplexer",
        _ => "logic",
    }
}
