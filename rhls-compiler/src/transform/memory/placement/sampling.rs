//! Decides when the kernel looks at a value on wires, and when it shows its own.

use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::{Graph, Object, Op, Origin};
use crate::spec::directive::interface::InterfaceRequest;
use crate::spec::signature::Passing;
use crate::transform::memory::accesses::Use;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sampling {
    /// The input counts as the call starts, and the output is given as it ends.
    OncePerCall,
    /// The kernel works on a copy of the input, and gives the output at each write.
    EachWrite,
    /// Each read samples the input, and each write gives the output.
    EachAccess,
    /// Each access is one transfer of a handshake.
    Handshake,
}

pub(super) fn choose(graph: &Graph, object: &Object, uses: &[Use]) -> Result<Sampling, Diagnostic> {
    let Origin::Outside { ty, passing, .. } = &object.origin else { unreachable!("only the caller's objects") };
    if *passing == Passing::Value || uses.is_empty() {
        return Ok(Sampling::OncePerCall);
    }
    let is_volatile = uses.iter().any(|it| it.volatile);
    let is_written = uses.iter().any(|it| it.writes);
    let has_fence = graph.tables.has_fence;
    // A write cannot wait for the end of the call if that may never come.
    let is_endless_output = graph.tables.has_endless_loop && is_written;

    let requested = InterfaceRequest::of(&object.directives);
    let handshake = match requested.other {
        Some(mode) if mode.is_handshake() && requested.slave.is_none() => mode,
        _ if is_volatile || has_fence => return Ok(Sampling::EachAccess),
        _ if is_endless_output => return Ok(Sampling::EachWrite),
        _ => return Ok(Sampling::OncePerCall),
    };

    let is_one_way = !is_written || uses.iter().all(|it| it.writes);
    let is_whole = uses.iter().all(|it| it.size * 8 >= ty.port_width() && it.offsets.single() == Some(0));
    let each_write_must_show = is_endless_output || has_fence && is_written;
    if is_one_way && is_whole && (is_volatile || each_write_must_show) {
        return Ok(Sampling::Handshake);
    }
    if !each_write_must_show && (!is_volatile || is_lone_update(graph, uses)) {
        return Ok(Sampling::OncePerCall);
    }
    let (cause, help) = if is_one_way {
        ("uses a part of", "copy the whole value to or from a local variable")
    } else {
        ("both reads and writes", "use one argument for each direction, or remove the directive")
    };
    let message = format!("each access of `{}` is one handshake, but the kernel {cause} it", object.name);
    let error = Diagnostic::error(message).at(graph[uses[0].node].span.clone(), "accessed here");
    Err(error.at(handshake.directive.span.clone(), format!("asks for `{}`", handshake.kind)).help(help))
}

/// Whether `uses` are one read and then one write, which no other volatile access has to keep its order with.
fn is_lone_update(graph: &Graph, uses: &[Use]) -> bool {
    let [read, write] = uses else { return false };
    let happens_once = |access: &Use| graph[access.node].scope == Scope::TOP;
    let is_volatile = |op: &Op| matches!(op, Op::Read(access) | Op::Write(access) if access.volatile);
    let mut volatiles = graph.operations().filter(|(_, op)| is_volatile(op));
    let is_alone = volatiles.all(|(node, _)| node == read.node || node == write.node);
    !read.writes && write.writes && happens_once(read) && happens_once(write) && is_alone
}
