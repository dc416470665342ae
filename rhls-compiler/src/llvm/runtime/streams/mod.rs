//! The stream functions of `<rhls.h>` and of `rhls::Stream`, as calls that lowering knows.
//!
//! In software they are ordinary functions, and pass their elements by address. Here they take and give integers, so
//! that the elements can live in registers.

mod ends;
mod iteration;
mod routes;

use std::collections::{HashMap, HashSet};

use inkwell::context::Context;
use inkwell::module::Module;

pub(crate) use self::ends::{drop_ends_that_never_come, keep_other_ends};
pub(crate) use self::iteration::wait_for_ports;
pub(crate) use self::routes::follow_routes;
use crate::llvm::api::{Block, Builder, Effects, ModuleExt, Opcode, Ty, Value};
use crate::llvm::import::link;
use crate::llvm::legalize::{TRAP, inline};

/// Part of the name of each function that software calls.
const SOURCE: &str = "__rhls_stream_";
/// The size of a stream in software, which `struct __rhls_queue` in `<rhls.h>` sets.
pub(crate) const QUEUE_WORDS: usize = 5;
/// The start of the name of each function that lowering takes.
const PREFIX: &str = "__rhls_use.";

/// What a call of one of them does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    /// `ptr ()`: storage for a stream that no variable holds.
    New,
    /// `void (ptr stream, iN slots)`: makes it empty.
    Open,
    /// `void (ptr stream, iN slots)`: states its slots, and leaves its values.
    Depth,
    /// `void (ptr stream, iN value)`
    Write,
    /// `iN (ptr stream)`
    Read,
    /// `iN (ptr stream)`
    Empty,
    /// `i1 (ptr port)`: whether an iterator has had the last value, which on a port it never has.
    Ended,
    /// `iN (ptr stream)`
    Full,
    /// `iN (ptr stream, iN bytes)`: how many values of that size it has.
    Length,
    /// `void (i1 condition, i32 site)`
    Abort,
    /// `void (ptr variable)`: what it held before does not matter.
    Fresh,
    /// Software's write of a channel that has an end. Here it is a `Write`.
    Send,
    /// `i1 (ptr stream, i1 is_end)`: gives `is_end`, which a `Read` has just taken. Lowering sees none.
    Receive,
    /// `void (ptr stream, iN mark)`: the `Write` of the end. Lowering sees none.
    Close,
    /// `void (ptr stream, ptr others, iN stride, iN count, iN slots, ptr state)`: it stands for those. Lowering sees none.
    Route,
    /// `void (ptr stream)`: several tasks may have an end of it.
    Balance,
}

impl Use {
    const ALL: [Self; 16] = [
        Self::New,
        Self::Open,
        Self::Depth,
        Self::Write,
        Self::Read,
        Self::Empty,
        Self::Ended,
        Self::Full,
        Self::Length,
        Self::Abort,
        Self::Fresh,
        Self::Send,
        Self::Receive,
        Self::Close,
        Self::Route,
        Self::Balance,
    ];

    fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn of(call: Value) -> Option<Self> {
        Self::of_function(call.callee()?)
    }

    fn of_function(function: Value) -> Option<Self> {
        let name = function.name();
        let word = name.strip_prefix(PREFIX)?.split('.').next()?;
        Self::ALL.into_iter().find(|it| it.word() == word)
    }

    /// Whether its first argument is a stream.
    pub(crate) fn takes_stream(self) -> bool {
        !matches!(self, Self::New | Self::Abort | Self::Fresh)
    }

    /// Builds a call of the function that software has for this, which must be one with no result.
    pub(crate) fn call_source(self, module: &Module<'_>, builder: &Builder, arguments: &[Value]) {
        let types: Vec<Ty> = arguments.iter().map(|argument| argument.ty()).collect();
        let name = format!("{SOURCE}{}", self.word());
        builder.call(module.declared(&name, module.void().function(&types, false)), arguments);
    }

    fn build(self, module: &Module<'_>, builder: &Builder, result: Ty, arguments: &[Value]) -> Value {
        let types: Vec<Ty> = arguments.iter().map(|argument| argument.ty()).collect();
        let name = format!("{PREFIX}{}.{}", self.word(), types.get(1).unwrap_or(&result).print());
        let function = module.declared(&name, result.function(&types, false));
        keep_in_order(function);
        if self == Self::Read {
            // Otherwise a loop that starts with a read is rotated to end with the next, which then follows its writes.
            function.add_flags(&["convergent"]);
        }
        builder.call(function, arguments)
    }
}

fn calls_of(module: &Module<'_>, what: Use) -> Vec<Value> {
    let is_it = |function: &Value| Use::of_function(*function) == Some(what);
    module.functions().into_iter().filter(is_it).flat_map(Value::calls).collect()
}

pub(crate) fn has_reads(module: &Module<'_>) -> bool {
    !calls_of(module, Use::Read).is_empty()
}

/// Lets LLVM move anything past the calls of `function` but other such calls.
pub(crate) fn keep_in_order(function: Value) {
    function.set_effects(Effects::HiddenState);
    // Merged calls would choose their stream at run time.
    function.add_flags(&["nounwind", "nomerge"]);
}

/// Whether `function` writes only a stream's own storage, which the hardware has inside it.
pub(crate) fn is_queue(function: Value) -> bool {
    function.name().contains(SOURCE)
}

/// The integer that stands for an element of the size that `call` states. One of no size is a bit.
fn element(module: &Module<'_>, call: Value) -> Option<Ty> {
    let bytes = u32::try_from(call.arguments().get(2)?.unsigned()?).ok()?;
    Some(module.int(bytes.checked_mul(8)?.max(1)))
}

fn rewrite(module: &Module<'_>, call: Value, what: Use) -> Option<()> {
    let (builder, arguments) = (Builder::before(call), call.arguments());
    match what {
        Use::Write | Use::Send => {
            let ty = element(module, call)?;
            let value = if ty.int_bits() == Some(1) { ty.zero() } else { builder.load(ty, arguments[1]) };
            if what == Use::Send {
                ends::send(module, &builder, arguments[0], value);
            } else {
                what.build(module, &builder, module.void(), &[arguments[0], value]);
            }
            call.erase();
        }
        Use::Receive => {
            let ends::Received { value, is_end } =
                ends::receive(module, &builder, arguments[0], element(module, call)?);
            if value.ty().int_bits() != Some(1) {
                builder.store(value, arguments[1]);
            }
            call.replace(is_end);
        }
        Use::Close => {
            ends::close(module, &builder, arguments[0], element(module, call)?);
            call.erase();
        }
        Use::Read => {
            let value = what.build(module, &builder, element(module, call)?, &arguments[..1]);
            if value.ty().int_bits() != Some(1) {
                builder.store(value, arguments[1]);
            }
            call.erase();
        }
        Use::Open | Use::Depth | Use::Route | Use::Balance => {
            what.build(module, &builder, module.void(), &arguments);
            call.erase();
        }
        _ => call.replace(what.build(module, &builder, call.ty(), &arguments)),
    }
    Some(())
}

/// Says whether the kernel may have a stream of its own, between two of its parts.
pub(crate) fn for_hardware(module: &Module<'_>, reached: impl Fn(Value) -> bool) -> bool {
    let (mut users, mut has_own) = (Vec::new(), false);
    for function in module.functions() {
        let name = function.name();
        let Some(what) = Use::ALL.into_iter().find(|it| name.contains(&format!("{SOURCE}{}", it.word()))) else {
            continue;
        };
        for call in function.calls().into_iter().filter(|call| reached(call.function())) {
            has_own |= matches!(what, Use::Open | Use::Depth);
            users.push(call.function());
            // A call that is left is refused, for what its function does.
            rewrite(module, call, what);
        }
    }
    // Only its caller knows which stream a function is given.
    let mut seen = HashSet::new();
    while let Some(function) = users.pop() {
        if seen.insert(function) {
            inline::Policy::Always.set(function);
            users.extend(function.calls().into_iter().map(Value::function));
        }
    }
    has_own
}

/// Defines the functions that are only declared, as in Rust. A read of an empty stream then first calls `__rhls_starved`.
pub(crate) fn for_software<'ctx>(context: &'ctx Context, module: &Module<'ctx>) {
    if module.functions().into_iter().any(|function| function.is_declaration() && function.name().starts_with(SOURCE)) {
        link::add_library(context, module, include_str!("streams.ll"));
    }
    for function in module.definitions().into_iter().filter(|it| it.name().contains(&format!("{SOURCE}starved"))) {
        let hook = module.declared("__rhls_starved", module.void().function(&[], false));
        Builder::before(function.instructions()[0]).call(hook, &[]);
    }
}

/// Marks each local variable whose life starts in just one place, which tells a buffer of one iteration.
pub(crate) fn mark_fresh(module: &Module<'_>) {
    let markers = module.functions().into_iter().filter(|function| function.name().starts_with("llvm.lifetime.start"));
    let starts: Vec<(Value, Value)> =
        markers.flat_map(Value::calls).filter_map(|it| Some((it, it.arguments().pop()?))).collect();
    let mut counts = HashMap::<Value, u32>::new();
    starts.iter().for_each(|(_, variable)| *counts.entry(*variable).or_default() += 1);
    for (start, variable) in starts.into_iter().filter(|(_, variable)| counts[variable] == 1) {
        Use::Fresh.build(module, &Builder::before(start), module.void(), &[variable]);
    }
}

/// Turns all traps into effects. A process has no other way out than its end.
pub(crate) fn abort_on_other_traps(module: &Module<'_>) {
    for trap in module.calls_of(TRAP).collect::<Vec<_>>() {
        Use::Abort.build(module, &Builder::before(trap), module.void(), &[module.int(1).int(1), trap.operand(0)]);
        trap.erase();
    }
}

/// Turns branches to traps into effects. What follows a loop then need not wait to learn whether that has trapped.
pub(crate) fn abort_on_traps(module: &Module<'_>) {
    let site_of = |block: Block| match block.instructions()[..] {
        [call, _] if call.callee().is_some_and(|callee| callee.name() == TRAP) => Some(call.operand(0)),
        _ => None,
    };
    for block in module.definitions().into_iter().flat_map(Value::blocks) {
        let (Some(condition), end) = (block.condition(), block.terminator()) else { continue };
        let Some((way, site)) =
            block.successors().into_iter().enumerate().find_map(|(at, to)| Some((at, site_of(to)?)))
        else {
            continue;
        };
        let (builder, flag) = (Builder::before(end), module.int(1).int(way as i64));
        let traps = builder.binary(Opcode::LLVMXor, condition, flag);
        Use::Abort.build(module, &builder, module.void(), &[traps, site]);
        end.set_operand(0, flag);
    }
    module.run("function(simplifycfg<no-speculate-blocks>)");
}
