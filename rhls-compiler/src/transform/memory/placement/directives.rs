//! What directives ask of an object's memory and ports.

use super::ram_ports::porting_of;
use crate::base::Diagnostic;
use crate::device::Resources;
use crate::ir::{Banking, Exposure, Memory, MemoryKind, Object, Porting};
use crate::spec::directive::interface::{InterfaceRequest, Mode};
use crate::spec::directive::{Directive, Layout, Request, Split};
use crate::transform::memory::accesses::Use;

const MOST_BANKS: u64 = 256;
/// In bits, once an array is reshaped.
const WIDEST_WORD: u32 = 4096;
/// The `dim` of a directive that means all of them. The outermost is 1.
const ALL_DIMENSIONS: u32 = 0;

fn split(directive: &Directive) -> Option<Split> {
    match directive.request {
        Request::ArrayPartition(split) | Request::ArrayReshape(split) => Some(split),
        _ => None,
    }
}

/// Whether every element is to stand alone.
pub(super) fn is_completely_partitioned(object: &Object) -> bool {
    let is_complete_in = |dimension: u32| {
        let mut splits = object.directives.iter().filter_map(split);
        splits.any(|it| it.layout == Layout::Complete && (it.dimension == dimension || it.dimension == ALL_DIMENSIONS))
    };
    let dimensions = object.strides.len().max(1) as u32;
    (1..=dimensions).all(is_complete_in)
}

pub(super) fn binds_storage(object: &Object) -> bool {
    object.directives.iter().any(|directive| matches!(directive.request, Request::BindStorage { .. }))
}

/// Applies the directives of `object` to its RAM.
pub(super) fn shape(
    object: &Object,
    uses: &[Use],
    resources: Resources,
    memory: &mut Memory,
    warnings: &mut Vec<Diagnostic>,
) {
    for directive in &object.directives {
        let outcome = match &directive.request {
            Request::ArrayPartition(split) => set_banks(object, memory, *split, false),
            Request::ArrayReshape(split) => {
                // A buffer on the control bus keeps its banks apart, which nothing outside can tell.
                let is_buffer = InterfaceRequest::of(&object.directives).slave.is_some();
                set_banks(object, memory, *split, !is_buffer)
            }
            // The caller has chosen that memory, and the directive only describes it.
            Request::BindStorage { .. } if memory.is_outside() => Ok(()),
            Request::BindStorage { kind, .. } if kind.starts_with("rom_") && uses.iter().any(|it| it.writes) => {
                Err(format!("the kernel writes `{}`, so it cannot be a ROM", object.name))
            }
            Request::BindStorage { kind, implementation, latency } => {
                bind(memory, resources, kind, implementation.as_deref(), *latency)
            }
            _ => Ok(()),
        };
        if let Err(cause) = outcome {
            warnings.push(directive.ignored(&cause));
        }
    }
}

fn set_banks(object: &Object, memory: &mut Memory, split: Split, is_reshaped: bool) -> Result<(), String> {
    if memory.banking.is_some() {
        if is_completely_partitioned(object) {
            // The first directive has already split every dimension.
            return Ok(());
        }
        return Err("an array is split along one dimension only".to_owned());
    }
    let Some(banking) = banking(object, memory, split)? else { return Ok(()) };
    if is_reshaped && banking.count * memory.width > WIDEST_WORD {
        return Err(format!("a word of `{}` would have more than {WIDEST_WORD} bits", object.name));
    }
    memory.banking = Some(banking);
    memory.is_reshaped = is_reshaped;
    Ok(())
}

/// The banks that `split` asks for; none if that is only one.
///
/// The rows of `int a[8][16]` have 16 words. So `block factor=2 dim=1` deals out runs of 64 words to two banks, and
/// `cyclic factor=2 dim=1` runs of 16.
fn banking(object: &Object, memory: &Memory, split: Split) -> Result<Option<Banking>, String> {
    let word_bytes = u64::from(memory.width / 8);
    let strides = if object.strides.is_empty() { &[word_bytes][..] } else { &object.strides };
    let splits_all_elements =
        is_completely_partitioned(object) || split.dimension == ALL_DIMENSIONS && split.layout == Layout::Complete;
    let dimension = if splits_all_elements { strides.len() } else { split.dimension.max(1) as usize };
    if dimension > strides.len() {
        return Err(format!("`{}` has no dimension {dimension}", object.name));
    }
    if split.dimension == ALL_DIMENSIONS && strides.len() > 1 && !splits_all_elements {
        return Err("an array is split along one dimension only".to_owned());
    }

    let stride_in_words = |dimension: usize| strides[dimension - 1].div_ceil(word_bytes);
    let element_words = stride_in_words(dimension).max(1);
    let dimension_words =
        if dimension == 1 || splits_all_elements { memory.depth } else { stride_in_words(dimension - 1) };
    let elements = dimension_words.div_ceil(element_words);
    let count = match split.layout {
        Layout::Complete => elements,
        Layout::Cyclic(factor) | Layout::Block(factor) => elements.min(factor.into()),
    };
    let elements_in_run = match split.layout {
        Layout::Complete | Layout::Cyclic(_) => 1,
        Layout::Block(factor) => elements.div_ceil(factor.into()),
    };
    if count > MOST_BANKS {
        return Err(format!("`{}` would be more than {MOST_BANKS} memories", object.name));
    }
    Ok((count > 1).then_some(Banking { run: elements_in_run * element_words, count: count as u32 }))
}

fn bind(
    memory: &mut Memory,
    resources: Resources,
    kind: &str,
    implementation: Option<&str>,
    latency: Option<u32>,
) -> Result<(), String> {
    // rhls builds this RAM itself, so only the number of its ports matters.
    let porting = match porting_of(kind) {
        Ok(Porting::Single) => Porting::Single,
        Ok(_) => Porting::TrueDual,
        Err(advice) => return Err(format!("there is no memory of type `{kind}`; {advice}")),
    };
    let style = match implementation {
        None | Some("auto") => memory.kind,
        Some("bram") => MemoryKind::BlockRam,
        Some("lutram" | "fabric") if !resources.has_lut_ram => return Err("this device has no LUT RAM".to_owned()),
        Some("lutram" | "fabric") => MemoryKind::LutRam,
        Some(other) => return Err(format!("there is no memory made of `{other}`; there are `bram` and `lutram`")),
    };
    if latency.is_some_and(|cycles| cycles > 1) {
        return Err("a read takes one cycle at most".to_owned());
    }
    memory.kind = style;
    memory.porting = porting;
    memory.is_bound = true;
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
    let warn = |directive: &Directive| {
        let message = format!("the `{}` directive is not met: `{}` has {got}", directive.request.name(), object.name);
        Diagnostic::warning(message).at(directive.span.clone(), reason)
    };
    object.directives.iter().filter(|directive| !is_met(directive, exposure)).map(warn).collect()
}

fn is_met(directive: &Directive, exposure: Exposure) -> bool {
    // Whether an adapter can be built is decided later.
    if Mode::of(directive).is_some_and(|mode| mode.needs_adapter()) {
        return true;
    }
    match &directive.request {
        Request::Interface { mode, .. } => matches!(
            (mode.as_deref(), exposure),
            (None | Some("ap_auto" | "ap_ctrl_hs"), _)
                | (Some("ap_none" | "ap_stable" | "ap_ovld"), Exposure::Wires)
                | (Some("ap_memory" | "bram"), Exposure::Ram(_))
                | (Some("ap_bus"), Exposure::Memory(_))
                | (Some("ap_fifo"), Exposure::Stream)
        ),
        Request::ArrayPartition(_) | Request::ArrayReshape(_) => !matches!(exposure, Exposure::Memory(_)),
        Request::BindStorage { .. } => matches!(exposure, Exposure::Ram(_)),
        _ => true,
    }
}
