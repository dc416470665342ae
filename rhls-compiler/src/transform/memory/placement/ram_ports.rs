//! What directives say of a RAM that the caller provides: its ports, its latency and how it is addressed.
//!
//! Hardware that was built for another RAM would be wrong, so what cannot be followed here is an error.

use crate::base::Diagnostic;
use crate::ir::{Graph, Memory, Object, Origin, Owner, Porting};
use crate::spec::directive::interface::{InterfaceRequest, Mode};
use crate::spec::directive::{Directive, InterfaceMode, Key, Ledger, Request, StorageType, UnknownStorage};
use crate::transform::memory::accesses::Use;

/// The most cycles of a read.
const LONGEST_LATENCY: u32 = 1024;

/// The ports of a type of memory. Of those with any number of readers, two ports are used.
pub(super) fn porting_of(storage_type: StorageType) -> Porting {
    match storage_type {
        StorageType::SinglePortRam | StorageType::SinglePortRom => Porting::Single,
        StorageType::DualPortRam => Porting::SecondWrites,
        StorageType::SimpleDualPortRam => Porting::SimpleDual,
        StorageType::MultiReadRam => Porting::FirstWrites,
        StorageType::TrueDualPortRam | StorageType::DualPortRom | StorageType::MultiPortRom => Porting::TrueDual,
    }
}

/// Applies the directives of `object` to its RAM. A later one overrides an earlier one.
pub(super) fn describe(
    graph: &Graph,
    object: &Object,
    uses: &[Use],
    memory: &mut Memory,
    ledger: &mut Ledger,
) -> Result<(), Diagnostic> {
    let is_buffer = is_buffer(graph, object);
    memory.porting = object.porting.unwrap_or(memory.porting);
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
        ledger.met_options(directive, &[Key::StorageType]);
        if !is_buffer {
            ledger.met_options(directive, &[Key::Implementation]);
        }
        if latency.is_some_and(|cycles| cycles == 1 || cycles > 1 && !is_buffer) {
            ledger.met_options(directive, &[Key::Latency]);
        }
    }
    memory.is_byte_addressed = InterfaceRequest::of(&object.directives).mode() == Some(InterfaceMode::ByteRam);
    if is_buffer {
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
    stated: &Result<StorageType, UnknownStorage>,
) -> Result<Porting, Diagnostic> {
    let storage_type = *stated.as_ref().map_err(|unknown| {
        Diagnostic::error(unknown.to_string())
            .at(directive.span.clone(), format!("stated for `{}` here", object.name))
            .help(unknown.advice())
    })?;
    let porting = porting_of(storage_type);
    match uses.iter().find(|it| it.writes) {
        Some(write) if storage_type.is_rom() => {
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
