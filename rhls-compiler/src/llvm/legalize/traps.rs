//! Turns every way of stopping early into a call of [`TRAP`].
//!
//! It takes two steps. Before optimisation each such call becomes a call of [`STOP`], which keeps only the arguments
//! that say what happened and where, so that formatting and unwinding code dies. Those arguments are often constant
//! only after inlining, and are read then.

use indexmap::IndexSet;
use inkwell::module::Module;

use super::TRAP;
use crate::base::Span;
use crate::llvm::api::{Builder, Layout, ModuleExt, Opcode, Slot, Ty, Value, constant, debug};
use crate::spec::interface::TrapSite;

/// `void(ptr cause, ptr text, ptr length, ptr location)`. The cause is a constant C string; the rest may be null.
///
/// The length is the number that [`Text`] describes, as an address.
const STOP: &str = "__rhls_stop";

/// Where a function that stops finds more to say.
#[derive(Clone, Copy)]
enum Text {
    None,
    /// A C string in this argument.
    CString(usize),
    /// A `&str` in the first two arguments.
    Str,
    /// Rust's `fmt::Arguments` in the first two arguments.
    Format,
}

/// By symbol.
const C_STOPS: &[(&str, &str, Text)] = &[
    ("__assert_fail", "assertion failed: ", Text::CString(0)),
    ("__assert_rtn", "assertion failed: ", Text::CString(3)),
    ("__assert_func", "assertion failed: ", Text::CString(3)),
    ("_ZSt21__glibcxx_assert_failPKciS0_S0_", "assertion failed: ", Text::CString(3)),
    ("abort", "abort was called", Text::None),
    ("exit", "exit was called", Text::None),
    ("_exit", "exit was called", Text::None),
    ("_Exit", "exit was called", Text::None),
    ("quick_exit", "exit was called", Text::None),
    ("llvm.trap", "trap instruction", Text::None),
    ("llvm.debugtrap", "trap instruction", Text::None),
    ("llvm.ubsantrap", "undefined behaviour", Text::None),
    ("_ZSt9terminatev", "std::terminate was called", Text::None),
    ("__cxa_pure_virtual", "a pure virtual function was called", Text::None),
    ("__cxa_allocate_exception", "an exception was thrown", Text::None),
    ("__cxa_throw", "an exception was thrown", Text::None),
    ("__cxa_rethrow", "an exception was thrown", Text::None),
    ("__cxa_throw_bad_array_new_length", "an exception was thrown", Text::None),
];

/// By a part of the mangled name, which starts with its length. The first match counts.
const RUST_STOPS: &[(&str, &str, Text)] = &[
    ("18panic_bounds_check", "index out of bounds", Text::None),
    ("9panic_fmt", "", Text::Format),
    ("18panic_nounwind_fmt", "", Text::Format),
    ("9panicking5panic", "", Text::Str),
    ("14panic_nounwind", "", Text::Str),
    ("6option13unwrap_failed", "called `Option::unwrap()` on a `None` value", Text::None),
    ("6result13unwrap_failed", "", Text::Str),
    ("13expect_failed", "", Text::Str),
    ("13assert_failed", "assertion on `left` and `right` failed", Text::None),
    ("slice_index_fail", "slice range out of bounds", Text::None),
    ("slice_error_fail", "string range out of bounds", Text::None),
    ("len_mismatch_fail", "source and destination slices differ in length", Text::None),
    ("const_div_by_zero", "attempt to divide by zero", Text::None),
    ("const_rem_by_zero", "attempt to calculate the remainder with a divisor of zero", Text::None),
    ("const_add_overflow", "attempt to add with overflow", Text::None),
    ("const_sub_overflow", "attempt to subtract with overflow", Text::None),
    ("const_mul_overflow", "attempt to multiply with overflow", Text::None),
    ("const_div_overflow", "attempt to divide with overflow", Text::None),
    ("const_rem_overflow", "attempt to calculate the remainder with overflow", Text::None),
    ("const_neg_overflow", "attempt to negate with overflow", Text::None),
    ("const_shl_overflow", "attempt to shift left with overflow", Text::None),
    ("const_shr_overflow", "attempt to shift right with overflow", Text::None),
    ("panic_already_", "`RefCell` already borrowed", Text::None),
    ("7process4exit", "exit was called", Text::None),
    ("7process5abort", "abort was called", Text::None),
];

/// Whether a symbol, in either of Rust's manglings, is an item of `core`, `alloc` or `std`.
pub(crate) fn is_rust_std(symbol: &str) -> bool {
    let path =
        symbol.strip_prefix("_ZN").or_else(|| Some(symbol.strip_prefix("_R")?.split_once("Cs")?.1.split_once('_')?.1));
    path.is_some_and(|path| ["4core", "5alloc", "3std"].iter().any(|name| path.starts_with(name)))
}

/// Whether a call of `function` is a trap.
pub(super) fn stops(function: Value) -> bool {
    classify(function).is_some()
}

fn classify(function: Value) -> Option<(&'static str, Text)> {
    let name = function.name();
    if let Some((_, cause, text)) = C_STOPS.iter().find(|(symbol, ..)| *symbol == name) {
        return function.is_declaration().then_some((cause, *text));
    }
    if name.starts_with("_ZSt") && name.contains("__throw_") {
        return Some(if name.contains("PKc") {
            ("exception: ", Text::CString(0))
        } else {
            ("an exception was thrown", Text::None)
        });
    }
    let mut calls = function.calls().into_iter();
    let diverges = function.has_attribute(Slot::Function, "noreturn")
        || calls.any(|call| call.has_attribute(Slot::Function, "noreturn"));
    (is_rust_std(&name) && diverges).then(|| {
        let known = RUST_STOPS.iter().find(|(part, ..)| name.contains(part));
        known.map_or(("panicked", Text::None), |(_, cause, text)| (*cause, *text))
    })
}

/// Whether a call of `function` starts to unwind in software, and so could be caught there.
pub(super) fn unwinds(function: Value) -> bool {
    let name = function.name();
    let Some((cause, _)) = classify(function) else { return false };
    if is_rust_std(&name) {
        return !name.contains("7process") && !name.contains("nounwind");
    }
    cause.contains("exception") && name != "__cxa_allocate_exception"
}

/// Finds or adds a function that does not return.
fn declare(module: &Module<'_>, name: &str, parameters: &[Ty]) -> Value {
    let function = module.declared(name, module.void().function(parameters, false));
    function.add_flags(&["noreturn", "nounwind", "cold"]);
    function
}

/// Stops the kernel at the builder's place.
pub(super) fn build_stop(module: &Module<'_>, builder: &Builder, cause: &str, details: [Option<Value>; 3]) {
    let pointer = module.pointer();
    let stop = declare(module, STOP, &[pointer; 4]);
    // Merged calls would have no constant arguments.
    stop.add_attribute(Slot::Function, "nomerge", 0);
    let details = details.map(|detail| detail.map_or(pointer.zero(), |detail| builder.pointer_cast(detail, pointer)));
    builder.call(stop, &[&[builder.string(cause)], &details[..]].concat());
}

/// The first step. Calls must not be `invoke`s.
pub(crate) fn mark(module: &Module<'_>) {
    use Opcode::{LLVMAdd, LLVMIntToPtr};
    for function in module.functions() {
        let Some((cause, text)) = classify(function) else { continue };
        let is_rust = is_rust_std(&function.name());
        for call in function.calls() {
            let (builder, arguments) = (Builder::before(call), call.arguments());
            let pointer = |index: usize| arguments.get(index).copied().filter(|value| value.ty().is_pointer());
            let (text, length) = match text {
                Text::None => (None, None),
                Text::CString(index) => (pointer(index), None),
                // The second word of `Arguments` is twice the length plus one for plain text, else an even address.
                Text::Str => {
                    let length = arguments.get(1).filter(|length| length.ty().int_bits().is_some()).map(|length| {
                        let odd =
                            builder.binary(LLVMAdd, builder.binary(LLVMAdd, *length, *length), length.ty().int(1));
                        builder.cast(LLVMIntToPtr, odd, module.pointer())
                    });
                    (pointer(0), length)
                }
                Text::Format => {
                    let is_template = pointer(1).is_some_and(|second| !is_plain_text(second));
                    let even = module.pointer().address(module.int(64).int(TEMPLATE as i64));
                    (pointer(0), if is_template { Some(even) } else { pointer(1) })
                }
            };
            let last = arguments.len().checked_sub(1).and_then(pointer);
            let location = last.filter(|last| is_rust && !last.base().is(Opcode::LLVMAlloca));
            build_stop(module, &builder, cause, [text, length, location]);
            call.erase();
        }
    }
}

/// Whether the second word of an `Arguments` is a length. `Arguments::from_str` makes one, and may not be inlined yet.
fn is_plain_text(second: Value) -> bool {
    use Opcode::{LLVMExtractValue, LLVMIntToPtr};
    let maker = second.is(LLVMExtractValue).then(|| second.operand(0).callee()).flatten();
    second.is(LLVMIntToPtr) || maker.is_some_and(|maker| maker.name().contains("from_str"))
}

/// The length that marks a text as a template of `format_args!`.
const TEMPLATE: u64 = 2;

/// Whether a call stops with a message or place that only the function's callers know.
pub(crate) fn needs_inlining(call: Value) -> bool {
    call.called().name() == STOP && call.arguments().into_iter().any(Value::is_parameter)
}

/// The second step. Site `n` is entry `n - 1` of the result.
pub(crate) fn number(module: &Module<'_>) -> Vec<TrapSite> {
    let Some(stop) = module.function(STOP) else { return Vec::new() };
    let mut sites = IndexSet::new();
    for call in module.instructions().into_iter().filter(|call| call.callee() == Some(stop)) {
        let (index, _) = sites.insert_full(site(module.layout(), call));
        let trap = declare(module, TRAP, &[module.int(32)]);
        Builder::before(call).call(trap, &[module.int(32).int(index as i64 + 1)]);
        call.erase();
    }
    sites.into_iter().collect()
}

fn site(layout: Layout, call: Value) -> TrapSite {
    let [cause, text, length, location] = call.arguments()[..] else { unreachable!("`{STOP}` takes four arguments") };
    let text = match constant::integer(length) {
        _ if length.is_null() => constant::c_string(layout, text),
        Some(TEMPLATE) => constant::bytes(layout, text).and_then(|template| outline(&template)),
        length => length.and_then(|odd| Some(constant::bytes(layout, text)?.get(..odd as usize / 2)?.to_vec())),
    };
    let message =
        constant::text(layout, cause).unwrap_or_default() + &String::from_utf8_lossy(&text.unwrap_or_default());
    let message = if message.is_empty() { "panicked" } else { message.trim_end_matches(": ") }.to_owned();
    let stated = rust_location(layout, location).filter(|span| !debug::is_library(&span.file));
    TrapSite { message, span: stated.or_else(|| debug::blame(call)) }
}

/// Reads a `core::panic::Location`: a `&str`, a line and a column.
fn rust_location(layout: Layout, location: Value) -> Option<Span> {
    let file = constant::text(layout, constant::pointer_at(layout, location)?)?;
    let bytes = constant::bytes(layout, location)?;
    let (numbers, _) = bytes.get(2 * layout.pointer_bytes() as usize..)?.as_chunks::<4>();
    let [line, column] = *numbers else { return None };
    Some(Span { file: file.into(), line: u32::from_le_bytes(line), column: u32::from_le_bytes(column) })
}

/// The text of a compiled `format_args!` template, with `{}` for each argument.
///
/// A piece is a length and text, or a placeholder: a byte from 0xC0 whose low bits say which options follow.
fn outline(mut template: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        let (&lead, rest) = template.split_first()?;
        let (piece, rest) = match lead {
            0 => return Some(text),
            1..0x80 => rest.split_at_checked(lead.into())?,
            0x80 => {
                let (length, rest) = rest.split_first_chunk()?;
                rest.split_at_checked(u16::from_le_bytes(*length).into())?
            }
            _ => {
                let options = 4 * (lead & 1) as usize + 2 * (lead & 0b1110).count_ones() as usize;
                (&b"{}"[..], rest.get(options..)?)
            }
        };
        text.extend(piece);
        template = rest;
    }
}
