//! What directives ask of an object's memory and ports.

use super::Home;
use super::ram_ports::porting_of;
use crate::base::Diagnostic;
use crate::device::Resources;
use crate::ir::{Banking, Exposure, Memory, MemoryKind, Object, Origin, Porting};
use crate::spec::directive::interface::InterfaceRequest;
use crate::spec::directive::{
    ALL_DIMENSIONS, Directive, InterfaceMode, Key, Layout, Ledger, MemoryStyle, Packing, Request, Split, StorageType,
    partition_completely,
};
use crate::spec::signature::Passing;
use crate::transform::memory::accesses::Use;

const MOST_BANKS: u64 = 256;
/// In bits, once an array is reshaped.
const WIDEST_WORD: u32 = 4096;
const ASK_FOR_RAM: &str = "remove it, or ask for a RAM with `interface ap_memory` and a `depth`";
const SMALLER_FACTOR: &str = "write `cyclic` or `block` with a smaller `factor`";

/// Why a directive cannot be followed, and what to do about it.
struct Refusal {
    cause: String,
    remedy: String,
}

fn refuse<T>(cause: impl Into<String>, remedy: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { cause: cause.into(), remedy: remedy.into() })
}

/// Whether every element is to stand alone.
pub(super) fn is_completely_partitioned(object: &Object) -> bool {
    partition_completely(&object.directives, object.strides.len() as u32)
}

pub(super) fn binds_storage(object: &Object) -> bool {
    object.directives.iter().any(|directive| matches!(directive.request, Request::BindStorage { .. }))
}

/// Applies the directives of `object` to its RAM.
pub(super) fn shape(object: &Object, uses: &[Use], resources: Resources, memory: &mut Memory, ledger: &mut Ledger) {
    for directive in &object.directives {
        let outcome = match &directive.request {
            Request::ArrayPartition(split) => set_banks(object, memory, *split, false),
            Request::ArrayReshape(split) => {
                // A buffer on the control bus keeps its banks apart, which nothing outside can tell.
                let is_buffer = InterfaceRequest::of(&object.directives).slave.is_some();
                set_banks(object, memory, *split, !is_buffer)
            }
            Request::Aggregate(_) | Request::Disaggregate => {
                let is_buffer = InterfaceRequest::of(&object.directives).slave.is_some();
                let is_one_word = directive.request != Request::Disaggregate && memory.is_outside() && !is_buffer;
                set_fields(object, memory, is_one_word)
            }
            // The caller has chosen that memory, and the directive only describes it.
            Request::BindStorage { .. } if memory.is_outside() => Ok(()),
            Request::BindStorage { kind: Err(unknown), .. } => refuse(unknown.to_string(), unknown.advice()),
            Request::BindStorage { kind: Ok(kind), .. } if kind.is_rom() && uses.iter().any(|it| it.writes) => refuse(
                format!("the kernel writes `{}`, so it cannot be a ROM", object.name),
                "choose `ram_1p` or `ram_2p`",
            ),
            Request::BindStorage { kind: Ok(kind), implementation, latency } => {
                let outcome = bind(memory, resources, *kind, *implementation, *latency);
                ledger.met_options(directive, &[Key::Implementation]);
                // Only a LUT RAM can be read within the cycle.
                if *latency != Some(0) || memory.kind == MemoryKind::LutRam {
                    ledger.met_options(directive, &[Key::Latency]);
                }
                outcome
            }
            _ => continue,
        };
        ledger.settle(directive, outcome.map_err(|refusal| directive.ignored(&refusal.cause, &refusal.remedy)));
    }
}

fn set_banks(object: &Object, memory: &mut Memory, split: Split, is_reshaped: bool) -> Result<(), Refusal> {
    if memory.banking.is_some() {
        // Each function that is passed the array may state the same.
        let is_repeated = is_reshaped == memory.is_reshaped && banking(object, memory, split)? == memory.banking;
        if is_repeated || is_completely_partitioned(object) {
            return Ok(());
        }
        return refuse("an array is split along one dimension only", "choose one `dim`, or write `complete dim=0`");
    }
    let Some(banking) = banking(object, memory, split)? else { return Ok(()) };
    if is_reshaped && banking.count * memory.width > WIDEST_WORD {
        return refuse(format!("a word of `{}` would have more than {WIDEST_WORD} bits", object.name), SMALLER_FACTOR);
    }
    memory.banking = Some(banking);
    memory.is_reshaped = is_reshaped;
    Ok(())
}

/// Lets all words of a struct be accessed in one cycle: as one wide word, or in a bank each.
fn set_fields(object: &Object, memory: &mut Memory, is_one_word: bool) -> Result<(), Refusal> {
    let words = object.strides.last().map_or(0, |bytes| bytes / u64::from(memory.width / 8));
    let is_partitioned = |it: &Directive| matches!(it.request, Request::ArrayPartition(_) | Request::ArrayReshape(_));
    if words <= 1 {
        return Ok(());
    }
    if object.directives.iter().any(is_partitioned) {
        return refuse("an array is split along one dimension only", "remove it, or the other directive");
    }
    if words > MOST_BANKS || words * u64::from(memory.width) > WIDEST_WORD.into() {
        return refuse(format!("an element of `{}` has too many words", object.name), "make its members arrays");
    }
    (memory.banking, memory.is_reshaped) = (Some(Banking { run: 1, count: words as u32 }), is_one_word);
    Ok(())
}

/// The banks that `split` asks for; none if that is only one.
///
/// The rows of `int a[8][16]` have 16 words. So `block factor=2 dim=1` deals out runs of 64 words to two banks, and
/// `cyclic factor=2 dim=1` runs of 16.
fn banking(object: &Object, memory: &Memory, split: Split) -> Result<Option<Banking>, Refusal> {
    let word_bytes = u64::from(memory.width / 8);
    let strides = if object.strides.is_empty() { &[word_bytes][..] } else { &object.strides };
    let splits_all_elements =
        is_completely_partitioned(object) || split.dimension == ALL_DIMENSIONS && split.layout == Layout::Complete;
    let dimension = if splits_all_elements { strides.len() } else { split.dimension.max(1) as usize };
    if dimension > strides.len() {
        return refuse(
            format!("`{}` has no dimension {dimension}", object.name),
            "count `dim` from 1, and from the outside",
        );
    }
    if split.dimension == ALL_DIMENSIONS && strides.len() > 1 && !splits_all_elements {
        return refuse("an array is split along one dimension only", "choose one `dim`, or write `complete dim=0`");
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
        return refuse(format!("`{}` would be more than {MOST_BANKS} memories", object.name), SMALLER_FACTOR);
    }
    Ok((count > 1).then_some(Banking { run: elements_in_run * element_words, count: count as u32 }))
}

fn bind(
    memory: &mut Memory,
    resources: Resources,
    kind: StorageType,
    implementation: Option<MemoryStyle>,
    latency: Option<u32>,
) -> Result<(), Refusal> {
    // rhls builds this RAM itself, so only the number of its ports matters.
    let porting = if porting_of(kind) == Porting::Single { Porting::Single } else { Porting::TrueDual };
    let style = match implementation {
        None => memory.kind,
        Some(MemoryStyle::BlockRam) => MemoryKind::BlockRam,
        Some(MemoryStyle::LutRam) if resources.has_lut_ram() => MemoryKind::LutRam,
        Some(MemoryStyle::LutRam) => return refuse("this device has no LUT RAM", "write `impl=bram`"),
    };
    if latency.is_some_and(|cycles| cycles > 1) {
        return refuse("a read takes one cycle at most", "leave `latency` out");
    }
    memory.kind = style;
    memory.porting = porting;
    memory.is_bound = true;
    Ok(())
}

/// Settles what depends on the kind of `home` that `object` has got. The planner of the ports settles the adapters.
pub(super) fn settle(object: &Object, home: Option<&Home>, ledger: &mut Ledger) {
    let name = &object.name;
    for directive in &object.directives {
        let outcome = match (&directive.request, object.exposure) {
            (Request::ArrayPartition(_) | Request::ArrayReshape(_), Some(exposure @ Exposure::Memory(_))) => {
                Err(has_other_ports(directive, object, exposure).help(ASK_FOR_RAM))
            }
            // Registers and wires are as partitioned as can be.
            (Request::ArrayPartition(_) | Request::ArrayReshape(_), _) => Ok(()),
            (Request::Aggregate(_) | Request::Disaggregate, None) => Ok(()),
            (Request::Aggregate(Some(_)), Some(Exposure::Stream)) if has_adapter(object) => Ok(()),
            (Request::Aggregate(Some(packing)), Some(_)) if has_padding(object, *packing) => {
                let cause = format!("the ports of `{name}` have the layout that it has in memory");
                Err(directive.ignored(&cause, "pass it in a stream under `axis` or `ap_hs`"))
            }
            (Request::Aggregate(_), Some(Exposure::Wires | Exposure::Stream | Exposure::Ram(_))) => Ok(()),
            (Request::Disaggregate, Some(Exposure::Ram(_))) => Ok(()),
            (Request::Aggregate(_) | Request::Disaggregate, Some(exposure)) => {
                Err(has_other_ports(directive, object, exposure).help("remove it, or pass each member by itself"))
            }
            (Request::BindStorage { .. }, Some(Exposure::Ram(_))) => Ok(()),
            (Request::BindStorage { .. }, Some(exposure)) => {
                Err(has_other_ports(directive, object, exposure).help(ASK_FOR_RAM))
            }
            (Request::BindStorage { .. }, None) => match home {
                Some(Home::Memory(_)) => Ok(()),
                Some(_) => {
                    Err(directive.ignored(&format!("`{name}` is in registers"), "remove it, or the `array_partition`"))
                }
                None => Err(directive.ignored(&format!("`{name}` is not used as an array"), "remove it")),
            },
            (Request::Interface { .. }, None) => {
                Err(directive.ignored(&format!("`{name}` is inside the module"), "name an argument or a global"))
            }
            (Request::Interface { depth, .. }, Some(exposure)) => {
                if depth.is_some_and(|depth| can_have_extent(object, depth)) {
                    ledger.met_options(directive, &[Key::Depth]);
                }
                let chosen = InterfaceRequest::of(&object.directives).other;
                match chosen.filter(|mode| mode.directive == directive && !mode.needs_adapter()) {
                    Some(mode) => plain_mode(directive, mode.kind, object, exposure),
                    None => continue,
                }
            }
            _ => continue,
        };
        ledger.settle(directive, outcome);
    }
}

fn has_adapter(stream: &Object) -> bool {
    InterfaceRequest::of(&stream.directives).other.is_some_and(|it| it.is_handshake() && it.kind != InterfaceMode::Fifo)
}

fn has_padding(object: &Object, packing: Packing) -> bool {
    let Origin::Outside { ty, .. } = &object.origin else { return false };
    let element = ty.innermost();
    element.leaves().iter().map(|leaf| u64::from(packing.width(leaf.bits))).sum::<u64>() != element.port_width()
}

/// Whether `depth` states the extent of a pointer, or repeats that of an array, in rows or in elements.
fn can_have_extent(object: &Object, depth: u32) -> bool {
    let Origin::Outside { ty, passing, .. } = &object.origin else { return false };
    let is_size = |element_bytes: u64| object.size == Some(element_bytes.saturating_mul(depth.into()));
    match passing {
        Passing::Pointer => true,
        Passing::Array(_) | Passing::Reference => is_size(ty.size()) || is_size(ty.innermost().size()),
        Passing::Value | Passing::Slice | Passing::Stream => false,
    }
}

/// The outcome of a `mode` that needs no adapter.
fn plain_mode(
    directive: &Directive,
    mode: InterfaceMode,
    object: &Object,
    exposure: Exposure,
) -> Result<(), Diagnostic> {
    use InterfaceMode::*;
    let remedy = match (mode, exposure) {
        (Wires | Stable | OutputValid, Exposure::Wires)
        | (Ram | ByteRam, Exposure::Ram(_))
        | (MemoryPort, Exposure::Memory(_)) => return Ok(()),
        (ControlHandshake | ControlChain | ControlNone, _) => "this mode is for the kernel: write `port=return`",
        (Ram | ByteRam, _) => "pass an array, or a pointer with a `depth`",
        (MemoryPort, _) => "pass a pointer or an array",
        _ => "pass one small value",
    };
    Err(has_other_ports(directive, object, exposure).help(remedy))
}

fn has_other_ports(directive: &Directive, object: &Object, exposure: Exposure) -> Diagnostic {
    let got = match exposure {
        Exposure::Wires => "plain wires",
        Exposure::Ram(_) => "a RAM port",
        Exposure::Stream => "a FIFO port",
        Exposure::Memory(_) => "a request/response memory port",
    };
    let message = format!("the `{}` directive is not met: `{}` has {got}", directive.request.name(), object.name);
    Diagnostic::warning(message).at(directive.span.clone(), &object.reason)
}
