//! What directives say of a RAM that the caller provides: its ports, its latency and how it is addressed.
//!
//! Hardware that was built for another RAM would be wrong, so what cannot be followed here is an error.

use crate::base::Diagnostic;
use crate::ir::{Graph, Memory, Object, Origin, Owner, Porting};
use crate::spec::directive::interface::{InterfaceRequest, Mode};
use crate::spec::directive::{Directive, Request, did_you_mean};
use crate::transform::memory::accesses::Use;

/// The most cycles of a read.
const LONGEST_LATENCY: u32 = 1024;

/// Vitis's types of memory. Of those with any number of readers, two ports are used.
const STORAGE_TYPES: &[(&str, Porting)] = &[
    ("ram_1p", Porting::Single),
    ("ram_2p", Porting::SecondWrites),
    ("ram_s2p", Porting::SimpleDual),
    ("ram_t2p", Porting::TrueDual),
    ("ram_1wnr", Porting::FirstWrites),
    ("rom_1p", Porting::Single),
    ("rom_2p", Porting::TrueDual),
    ("rom_np", Porting::TrueDual),
];

/// The ports of a type of memory, or else the advice for one that does not exist.
pub(super) fn porting_of(storage_type: &str) -> Result<Porting, String> {
    match STORAGE_TYPES.iter().find(|(name, _)| *name == storage_type) {
        Some(&(_, porting)) => Ok(porting),
        None => Err(did_you_mean(storage_type, STORAGE_TYPES.iter().map(|(name, _)| *name))),
    }
}

/// Applies the directives of `object` to its RAM. A later one overrides an earlier one.
pub(super) fn describe(graph: &Graph, object: &Object, uses: &[Use], memory: &mut Memory) -> Result<(), Diagnostic> {
    for directive in &object.directives {
        let (storage_type, latency) = match &directive.request {
            Request::BindStorage { kind, latency, .. } => (Some(kind), *latency),
            // The latency of a master is that of its bus.
            Request::Interface { tuning, .. } if Mode::of(directive).is_some_and(|mode| mode.is_master()) => {
                (tuning.storage_type.as_ref(), None)
            }
            Request::Interface { tuning, .. } => (tuning.storage_type.as_ref(), tuning.latency),
            _ => continue,
        };
        if let Some(storage_type) = storage_type {
            memory.porting = porting(graph, object, uses, directive, storage_type)?;
        }
        if latency.is_some_and(|cycles| cycles > LONGEST_LATENCY) {
            return Err(Diagnostic::error(format!("a RAM's latency must be at most {LONGEST_LATENCY} cycles"))
                .at(directive.span.clone(), "stated here")
                .help(format!("give `{}` a memory port with `interface ap_bus`", object.name)));
        }
        if let Some(cycles) = latency {
            memory.latency = cycles.max(1);
        }
    }
    memory.is_byte_addressed = InterfaceRequest::of(&object.directives).mode() == Some("bram");
    if is_buffer(graph, object) {
        // rhls builds this RAM itself. If a call may never end, the control bus needs one of its two ports.
        let has_one_port = memory.porting == Porting::Single || graph.tables.has_endless_loop;
        memory.porting = if has_one_port { Porting::Single } else { Porting::TrueDual };
        memory.latency = 1;
        memory.is_byte_addressed = false;
    }
    Ok(())
}

fn porting(
    graph: &Graph,
    object: &Object,
    uses: &[Use],
    directive: &Directive,
    storage_type: &str,
) -> Result<Porting, Diagnostic> {
    let porting = porting_of(storage_type).map_err(|advice| {
        Diagnostic::error(format!("there is no memory of type `{storage_type}`"))
            .at(directive.span.clone(), format!("stated for `{}` here", object.name))
            .help(advice)
    })?;
    match uses.iter().find(|it| it.writes) {
        Some(write) if storage_type.starts_with("rom_") => {
            Err(Diagnostic::error(format!("the kernel writes `{}`, which is a ROM", object.name))
                .at(graph[write.node].span.clone(), "written here")
                .at(directive.span.clone(), format!("made a `{storage_type}` here"))
                .help("choose a type such as `ram_1p` or `ram_2p`, or do not write the array"))
        }
        // With no write to keep a port free for, reads start at port 0.
        None if porting == Porting::FirstWrites => Ok(Porting::TrueDual),
        _ => Ok(porting),
    }
}

/// Whether `object` is to be a buffer on the control bus, by a directive of its own or one for the whole kernel.
fn is_buffer(graph: &Graph, object: &Object) -> bool {
    let requested = InterfaceRequest::of(&object.directives);
    let is_argument = matches!(object.origin, Origin::Outside { owner: Owner::Argument(_), .. });
    let stated = graph.regions.values().flat_map(|region| &region.facts.directives);
    let mut modes = stated.filter_map(|stated| Mode::of(&stated.directive));
    let kernel_has_slave = modes.any(|mode| mode.is_slave() && mode.directive.variable.is_none());
    requested.slave.is_some() || is_argument && requested.other.is_none() && kernel_has_slave
}
