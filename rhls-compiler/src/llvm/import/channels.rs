//! The channel functions that a program declares for itself, in jlm's spelling, as calls of two of our own.
//!
//! A request reads memory at once and puts the word in its channel. That is its meaning in software, and in hardware
//! the loop that makes it is a pipeline as deep as the memory's latency.

use inkwell::context::Context;
use inkwell::module::Module;

use super::link;
use crate::llvm::api::{Builder, Effects, Linkage, ModuleExt, Opcode, Ty, Value};
use crate::llvm::runtime::streams;

/// `void (i32 channel, T value)`, with a suffix for each `T`. Even channels are decoupled reads, odd ones streams.
pub(crate) const PUSH: &str = "__rhls_push.";
/// `T (i32 channel, i32 slots)`.
const POP: &str = "__rhls_pop.";
/// The channels of each family are numbered below this.
pub(crate) const CHANNELS: u64 = 256;

/// The functions of `channels.ll`.
const QUEUE_FUNCTIONS: [&str; 2] = ["__rhls_put", "__rhls_get"];

/// The two sets of channels, by the lowest bit of their numbers.
#[derive(Clone, Copy)]
enum Family {
    Read = 0,
    Stream = 1,
}

/// Whether `function` writes only a channel's own storage, which the hardware has inside it.
pub(crate) fn is_queue(function: Value) -> bool {
    let name = function.name();
    QUEUE_FUNCTIONS.contains(&name.as_str()) || name.contains(streams::SOURCE)
}

fn is_push_or_pop(function: Value) -> bool {
    let name = function.name();
    name.starts_with(PUSH) || name.starts_with(POP)
}

pub(crate) fn is_call(instruction: Value) -> bool {
    instruction.callee().is_some_and(is_push_or_pop)
}

/// The calls of the undefined functions whose name has `word`.
fn calls(module: &Module<'_>, word: &str) -> Vec<Value> {
    let declared = module.functions().into_iter().filter(|it| it.is_declaration() && it.name().contains(word));
    let is_well_formed =
        |call: &Value| matches!(call.arguments()[..], [channel, _] if channel.ty().int_bits().is_some());
    declared.flat_map(Value::calls).filter(is_well_formed).collect()
}

/// The type that a request reads: that of its channel's responses, or else of the function with the same suffix.
fn requested_type(request: Value, responses: &[Value]) -> Option<Ty> {
    let channel = request.operand(0).unsigned();
    let suffix = |call: Value, word: &str| call.called().name().split_once(word).map(|parts| parts.1.to_owned());
    let same_channel = responses.iter().find(|it| channel.is_some() && it.operand(0).unsigned() == channel);
    let same_suffix = || responses.iter().find(|it| suffix(**it, "response") == suffix(request, "request"));
    // With no response at all, the type matters little: the channel is refused for having no partner.
    same_channel
        .or_else(same_suffix)
        .map(|response| response.ty())
        .or(responses.is_empty().then(|| request.operand(0).ty()))
}

/// A call of the push or pop function `name`, on the channel of `call`.
fn build(module: &Module<'_>, call: Value, family: Family, name: &str, result: Ty, second: Value) -> Value {
    let (builder, int) = (Builder::before(call), module.int(32));
    let doubled = builder.binary(Opcode::LLVMMul, builder.resize(call.operand(0), int, false), int.int(2));
    let arguments = [builder.binary(Opcode::LLVMAdd, doubled, int.int(family as i64)), second];
    builder.call(module.declared(name, result.function(&arguments.map(Value::ty), false)), &arguments)
}

fn replace_by_push(module: &Module<'_>, call: Value, family: Family, value: Value) {
    build(module, call, family, &format!("{PUSH}{}", value.ty().print()), module.void(), value);
    call.erase();
}

fn replace_by_pop(module: &Module<'_>, call: Value, family: Family) {
    let slots = Builder::before(call).resize(call.operand(1), module.int(32), false);
    call.replace(build(module, call, family, &format!("{POP}{}", call.ty().print()), call.ty(), slots));
}

fn rewrite(module: &Module<'_>) -> Vec<Value> {
    let pops = |word: &str| {
        calls(module, word)
            .into_iter()
            .filter(|it| !it.ty().is_void() && it.operand(1).ty().int_bits().is_some())
            .collect()
    };
    let pushes = |word: &str| calls(module, word).into_iter().filter(|call| !call.is_used());
    let (responses, dequeues): (Vec<Value>, Vec<Value>) = (pops("decouple_res"), pops("hls_stream_deq"));
    for request in pushes("decouple_req").filter(|call| call.operand(1).ty().is_pointer()) {
        if let Some(ty) = requested_type(request, &responses) {
            replace_by_push(module, request, Family::Read, Builder::before(request).load(ty, request.operand(1)));
        }
    }
    pushes("hls_stream_enq").for_each(|call| replace_by_push(module, call, Family::Stream, call.operand(1)));
    responses.into_iter().for_each(|call| replace_by_pop(module, call, Family::Read));
    dequeues.into_iter().for_each(|call| replace_by_pop(module, call, Family::Stream));
    module.functions().into_iter().filter(|function| is_push_or_pop(*function)).collect()
}

/// Lets LLVM move anything past the calls of `function` but other such calls.
pub(crate) fn keep_in_order(function: Value) {
    function.set_effects(Effects::HiddenState);
    // Merged calls would choose their channel at run time.
    function.add_flags(&["nounwind", "nomerge"]);
}

/// Says whether there is any channel.
pub(crate) fn for_hardware(module: &Module<'_>) -> bool {
    let functions = rewrite(module);
    functions.iter().copied().for_each(keep_in_order);
    !functions.is_empty()
}

/// Defines the functions over queues that grow without bound.
pub(crate) fn for_software<'ctx>(context: &'ctx Context, module: &Module<'ctx>) {
    let functions = rewrite(module);
    if functions.is_empty() {
        return;
    }
    let text = include_str!("channels.ll").replace("QUEUES", &(2 * CHANNELS).to_string());
    let queues = link::add_library(context, module, &text);
    let [put, get] = QUEUE_FUNCTIONS.map(|name| module.function(name).expect("just linked"));
    for function in functions {
        let (parameters, builder) = (function.parameters(), Builder::at_end(function.add_block()));
        let is_push = function.name().starts_with(PUSH);
        let ty = if is_push { parameters[1].ty() } else { function.calls()[0].ty() };
        let place = builder.alloca(ty);
        let arguments = [parameters[0], place, module.int(64).int(module.layout().size(ty) as i64)];
        if is_push {
            builder.store(parameters[1], place);
        }
        builder.call(if is_push { put } else { get }, &arguments);
        builder.ret((!is_push).then(|| builder.load(ty, place)));
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    queues.into_iter().for_each(|function| function.set_linkage(Linkage::LLVMInternalLinkage));
}
