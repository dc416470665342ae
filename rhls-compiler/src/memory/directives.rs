//! What directives ask of an object's memory and ports.

use crate::Diagnostic;
use crate::device::Resources;
use crate::directive::interface::{Mode, Wish};
use crate::directive::{Directive, Layout, Request, Split};
use crate::graph::{Banking, Exposure, Memory, MemoryKind, Object};

const MOST_BANKS: u64 = 256;
/// In bits, once an array is reshaped.
const WIDEST_WORD: u32 = 4096;

fn split(directive: &Directive) -> Option<Split> {
    match directive.request {
        Request::ArrayPartition(split) | Request::ArrayReshape(split) => Some(split),
        _ => None,
    }
}

/// Whether every element is to stand alone.
pub(super) fn is_scattered(object: &Object) -> bool {
    let splits = || object.directives.iter().filter_map(split).filter(|split| split.layout == Layout::Complete);
    (1..=object.strides.len().max(1) as u32).all(|dimension| splits().any(|it| [0, dimension].contains(&it.dimension)))
}

pub(super) fn binds_storage(object: &Object) -> bool {
    object.directives.iter().any(|directive| matches!(directive.request, Request::BindStorage { .. }))
}

/// Applies the directives of `object` to its RAM.
pub(super) fn shape(object: &Object, resources: Resources, memory: &mut Memory, warnings: &mut Vec<Diagnostic>) {
    for directive in &object.directives {
        let outcome = match (&directive.request, split(directive)) {
            (_, Some(_)) if is_scattered(object) && memory.banking.is_some() => Ok(()),
            (_, Some(_)) if memory.banking.is_some() => Err("an array is split along one dimension only".to_owned()),
            (_, Some(split)) => banking(object, memory, split).and_then(|it| apply(object, directive, it, memory)),
            (Request::BindStorage { kind, implementation, latency }, _) => {
                bind(memory, resources, kind, implementation.as_deref(), *latency)
            }
            _ => Ok(()),
        };
        warnings.extend(outcome.err().map(|cause| directive.ignored(&cause)));
    }
}

fn apply(object: &Object, directive: &Directive, banking: Option<Banking>, memory: &mut Memory) -> Result<(), String> {
    // A buffer on the control bus keeps its banks apart, which nothing outside can tell.
    let is_reshaped =
        matches!(directive.request, Request::ArrayReshape(_)) && Wish::of(&object.directives).slave.is_none();
    if is_reshaped && banking.is_some_and(|banking| banking.count * memory.width > WIDEST_WORD) {
        return Err(format!("a word of `{}` would have more than {WIDEST_WORD} bits", object.name));
    }
    (memory.banking, memory.is_reshaped) = (banking, is_reshaped && banking.is_some());
    Ok(())
}

fn banking(object: &Object, memory: &Memory, split: Split) -> Result<Option<Banking>, String> {
    let word = u64::from(memory.width / 8);
    let strides = if object.strides.is_empty() { &[word][..] } else { &object.strides };
    let is_whole = is_scattered(object) || split.dimension == 0 && split.layout == Layout::Complete;
    let dimension = if is_whole { strides.len() } else { split.dimension.max(1) as usize };
    let Some(stride) = strides.get(dimension - 1).map(|stride| stride.div_ceil(word).max(1)) else {
        return Err(format!("`{}` has no dimension {dimension}", object.name));
    };
    if split.dimension == 0 && strides.len() > 1 && !is_whole {
        return Err("an array is split along one dimension only".to_owned());
    }
    let extent = if dimension == 1 || is_whole { memory.depth } else { strides[dimension - 2].div_ceil(word) };
    let length = extent.div_ceil(stride);
    let (elements, count) = match split.layout {
        Layout::Complete => (1, length),
        Layout::Cyclic(factor) => (1, length.min(factor.into())),
        Layout::Block(factor) => (length.div_ceil(factor.into()), length.min(factor.into())),
    };
    if count > MOST_BANKS {
        return Err(format!("`{}` would be more than {MOST_BANKS} memories", object.name));
    }
    Ok((count > 1).then_some(Banking { run: elements * stride, count: count as u32 }))
}

fn bind(
    memory: &mut Memory,
    resources: Resources,
    kind: &str,
    implementation: Option<&str>,
    latency: Option<u32>,
) -> Result<(), String> {
    let has_one_port = match kind.strip_prefix("ram_").or(kind.strip_prefix("rom_")) {
        Some("1p") => true,
        Some("2p" | "s2p" | "t2p") => false,
        _ => {
            return Err(format!(
                "there is no memory of type `{kind}`; there are `ram_1p`, `ram_2p`, `rom_1p` and `rom_2p`"
            ));
        }
    };
    let style = match implementation {
        None | Some("auto") => memory.kind,
        _ if memory.is_outside() => return Err("the caller provides this memory".to_owned()),
        Some("bram") => MemoryKind::BlockRam,
        Some("lutram" | "fabric") if !resources.has_lut_ram => return Err("this device has no LUT RAM".to_owned()),
        Some("lutram" | "fabric") => MemoryKind::LutRam,
        Some(other) => return Err(format!("there is no memory made of `{other}`; there are `bram` and `lutram`")),
    };
    if latency.is_some_and(|cycles| cycles > 1) {
        return Err("a read takes one cycle at most".to_owned());
    }
    (memory.kind, memory.has_one_port, memory.is_bound) = (style, has_one_port, true);
    Ok(())
}

/// Warnings for what directives ask of one of the caller's objects, but `exposure` does not give.
pub(super) fn unmet(object: &Object, exposure: Exposure, reason: &str) -> Vec<Diagnostic> {
    let got = match exposure {
        Exposure::Wires => "plain wires",
        Exposure::Ram(_) => "a RAM port",
        Exposure::Stream => "a FIFO port",
        Exposure::Memory(_) => "a request/response memory port",
    };
    let is_met = |directive: &&Directive| match (&directive.request, exposure) {
        _ if Mode::of(directive).is_some_and(|mode| mode.needs_adapter()) => true,
        (Request::Interface { mode, .. }, _) => matches!(
            (mode.as_deref(), exposure),
            (None | Some("ap_auto" | "ap_ctrl_hs"), _)
                | (Some("ap_none" | "ap_stable" | "ap_ovld"), Exposure::Wires)
                | (Some("ap_memory" | "bram"), Exposure::Ram(_))
                | (Some("ap_bus"), Exposure::Memory(_))
                | (Some("ap_fifo"), Exposure::Stream)
        ),
        (Request::ArrayPartition(_) | Request::ArrayReshape(_), _) => !matches!(exposure, Exposure::Memory(_)),
        (Request::BindStorage { .. }, _) => matches!(exposure, Exposure::Ram(_)),
        _ => true,
    };
    let warn = |directive: &Directive| {
        let message = format!("the `{}` directive is not met: `{}` has {got}", directive.request.name(), object.name);
        Diagnostic::warning(message).at(directive.span.clone(), reason)
    };
    object.directives.iter().filter(|directive| !is_met(directive)).map(warn).collect()
}
