//! When a call starts under `ap_ctrl_none`, if it takes arguments from the control bus.
//!
//! A call keeps the registers as they were when it began. One that began at once and then waited for its stream would
//! miss all that software writes meanwhile, so it begins only when the value that it reads first is there.

use super::top::Top;
use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::operands;
use crate::ir::{ChannelKind, Graph, ObjectId, Op};
use crate::plan::ports::{Member, Plan, Treatment};
use crate::spec::interface::{Hardware, Interface, Processes};
use crate::spec::shell::{Adapter, Protocol};

/// The first thing that a region does, as seen from outside.
enum Opening {
    Nothing,
    /// It waits for a value of this argument, whatever happens.
    Read(ObjectId),
    Other,
}

fn opening(graph: &Graph, region: Scope) -> Opening {
    for &node in &graph.regions[region].nodes {
        let Some(op) = graph.other(node).filter(|op| op.is_effect()) else { continue };
        let first = match op {
            Op::Pop(channel) if let ChannelKind::Input(object) = graph.tables.channels[*channel].kind => {
                Opening::Read(object)
            }
            Op::Loop(body) | Op::Call(body) => opening(graph, *body),
            Op::Clear(_) | Op::Print(_) => Opening::Nothing,
            Op::Load(memory, _) if !graph.tables.memories[*memory].is_volatile => Opening::Nothing,
            Op::Store(memory, _) if !graph.tables.memories[*memory].is_outside() => Opening::Nothing,
            _ => Opening::Other,
        };
        match first {
            Opening::Nothing => {}
            Opening::Read(_) if graph.is_ones(operands::guard(graph, node)) => return first,
            Opening::Read(_) | Opening::Other => return Opening::Other,
        }
    }
    Opening::Nothing
}

/// Whether the kernel reads `member` from a register that a call keeps.
fn is_kept(plan: &Plan<'_>, member: &Member<'_>, hardware: &Hardware) -> bool {
    let is_in_register = matches!(member.treatment, Treatment::Pointer { in_register: true })
        || matches!(hardware, Hardware::Adapter(Adapter::Registers { input: Some(_), live: false, .. }));
    is_in_register && plan.graph.operations().any(|(_, op)| *op == Op::Input(member.id))
}

/// Makes each call wait for the stream that it reads first, if there is reason to. Gives the stream's name.
pub(super) fn await_stream(
    plan: &Plan<'_>,
    top: &mut Top<'_>,
    outer: &Interface,
) -> Result<Option<String>, Diagnostic> {
    // Stages get the registers anew in each call, and no call waits for them.
    if plan.protocol != Protocol::Free || plan.graph.tables.processes == Some(Processes::Stages) {
        return Ok(None);
    }
    let mut members = plan.members.iter().zip(outer.connections());
    let Some((kept, _)) = members.find(|(member, connection)| is_kept(plan, member, &connection.hardware)) else {
        return Ok(None);
    };
    if let Opening::Read(stream) = opening(plan.graph, Scope::TOP) {
        let core = top.core;
        for (member, connection) in plan.members.iter().zip(core.connections()) {
            if let Hardware::Stream { port: Some(port) } = &connection.hardware
                && member.id == stream
            {
                // A test bench may clear this, to see what the core waits for.
                let awaits = top.net.setting("call__awaits", true);
                let has_value = top.inner(&port.possible);
                let lacks_value = top.net.and_not(awaits, has_value);
                top.supplied.push(top.net.not(lacks_value));
                return Ok(Some(connection.name.clone()));
            }
        }
    }
    if !plan.graph.tables.never_returns && plan.graph.tables.processes != Some(Processes::Tasks) {
        return Ok(None);
    }
    let name = &kept.object.name;
    let directive = kept.request.slave.or(kept.request.other).and_then(|mode| mode.directive.span.clone());
    Err(Diagnostic::error(format!(
        "software could never set `{name}`, since the kernel starts at reset and never returns"
    ))
    .at(directive.or(kept.object.span.clone()), "the kernel takes this register once, as it starts")
    .help(format!(
        "read `{name}` through a volatile pointer, or start the kernel on the control bus in place of `ap_ctrl_none`"
    )))
}
