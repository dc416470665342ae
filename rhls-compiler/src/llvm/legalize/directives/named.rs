//! Finds the loops that `rhls.toml` names.

use indexmap::IndexSet;

use crate::base::Diagnostic;
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, Opcode, Value, debug};
use crate::spec::directive::{Directive, LoopName, did_you_mean};

/// clang names a block after its label. The loop is the first one that control reaches from there.
pub(super) fn find_loop<'a>(
    directive: &Directive,
    function: Value,
    loops: &'a Loops,
    name: &LoopName,
) -> Result<&'a Loop, Diagnostic> {
    let after = |start: Block| {
        let is_invoke = |block: &Block| block.terminator().is(Opcode::LLVMInvoke);
        let straight = |block: &Block| match block.successors()[..] {
            [next] => Some(next),
            [next, _] if is_invoke(block) => Some(next),
            _ => None,
        };
        // A call that may throw ends its block, but is no step of the way.
        let is_step = |block: &Block| !is_invoke(block) || loops.all.iter().any(|target| target.header == *block);
        let mut path = std::iter::successors(Some(start), straight).filter(is_step).take(3);
        path.find_map(|block| loops.all.iter().find(|target| target.header == block))
    };
    match name {
        LoopName::Line(line) => {
            let starts_there = |target: &&Loop| debug::loop_span(target).is_some_and(|span| span.line == *line);
            loops.all.iter().find(starts_there).ok_or_else(|| {
                directive.ignored(&format!("no loop starts on line {line}"), "name the line of the loop's head")
            })
        }
        LoopName::Label(label) => {
            let labelled =
                function.blocks().into_iter().filter_map(|block| Some((block.value().name(), after(block)?)));
            let labelled: Vec<_> = labelled.collect();
            labelled.iter().find(|(name, _)| name == label).map(|(_, target)| *target).ok_or_else(|| {
                let known =
                    labelled.iter().map(|(name, _)| name.clone()).filter(|name| !name.contains('.') && name != "entry");
                unknown(directive, "loop", label, &known.collect::<Vec<_>>())
            })
        }
    }
}

/// The warning for a name of this `kind` that is none of those `known`.
pub(super) fn unknown(directive: &Directive, kind: &str, name: &str, known: &[String]) -> Diagnostic {
    let known: IndexSet<&str> = known.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    directive.ignored(&format!("there is no {kind} `{name}`"), &did_you_mean(name, known))
}
