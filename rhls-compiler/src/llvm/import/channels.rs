//! Turns the channel functions that a program declares for itself, in jlm's spelling, into those of streams.
//!
//! Each family of channels is a static array of streams. A request reads memory at once, as `rhls_request` does.
//!
//! ```text
//! hls_stream_enq(3, x);              write(&stream[3], x);
//! y = hls_stream_deq(3, 16);    =>   depth(&stream[3], 16); y = read(&stream[3]);
//! decouple_request(0, p);            write(&channel[0], *p);
//! ```

use inkwell::module::Module;

use crate::llvm::api::{Builder, Linkage, ModuleExt, Ty, Value};
use crate::llvm::runtime::streams::{QUEUE_WORDS, Use};

/// The streams of `decouple_req` and `decouple_res`.
const READS: &str = "__rhls_channel";
/// Those of `hls_stream_enq` and `hls_stream_deq`.
const STREAMS: &str = "__rhls_stream";
/// The length of each of those arrays.
const CHANNELS: u64 = 256;

pub(super) fn to_streams(module: &Module<'_>) {
    let responses = readers(module, "decouple_res");
    for request in writers(module, "decouple_req") {
        let address = request.operand(1);
        if address.ty().is_pointer()
            && let Some(ty) = requested_type(request, &responses)
        {
            replace_by_write(module, request, READS, Builder::before(request).load(ty, address));
        }
    }
    for response in responses {
        replace_by_read(module, response, READS);
    }
    for enqueue in writers(module, "hls_stream_enq") {
        replace_by_write(module, enqueue, STREAMS, enqueue.operand(1));
    }
    for dequeue in readers(module, "hls_stream_deq") {
        replace_by_read(module, dequeue, STREAMS);
    }
}

/// Gives each thread of a native program channels of its own, since tests run side by side.
pub(super) fn keep_threads_apart(module: &Module<'_>) {
    for streams in [READS, STREAMS].into_iter().filter_map(|family| module.variable(family)) {
        streams.set_thread_local();
    }
}

/// The calls, with a channel and one more argument, of the undefined functions whose name has `word`.
fn calls(module: &Module<'_>, word: &str) -> impl Iterator<Item = Value> {
    let declared = module.functions().into_iter().filter(move |it| it.is_declaration() && it.name().contains(word));
    let is_well_formed =
        |call: &Value| matches!(call.arguments()[..], [channel, _] if channel.ty().int_bits().is_some());
    declared.flat_map(Value::calls).filter(is_well_formed)
}

fn writers(module: &Module<'_>, word: &str) -> Vec<Value> {
    calls(module, word).filter(|call| !call.is_used()).collect()
}

fn readers(module: &Module<'_>, word: &str) -> Vec<Value> {
    calls(module, word).filter(|call| !call.ty().is_void() && call.operand(1).ty().int_bits().is_some()).collect()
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

fn replace_by_write(module: &Module<'_>, call: Value, family: &str, value: Value) {
    let builder = Builder::before(call);
    let element = Element::new(module, call, value.ty());
    let is_integer = value.ty().int_bits().is_some();
    builder.store(if is_integer { builder.resize(value, element.ty, false) } else { value }, element.address);
    Use::Write.call_source(module, &builder, &[stream(module, call, family), element.address, element.size]);
    call.erase();
}

fn replace_by_read(module: &Module<'_>, call: Value, family: &str) {
    let builder = Builder::before(call);
    let element = Element::new(module, call, call.ty());
    let stream = stream(module, call, family);
    let slots = builder.resize(call.operand(1), size_type(module), false);
    Use::Depth.call_source(module, &builder, &[stream, slots]);
    Use::Read.call_source(module, &builder, &[stream, element.address, element.size]);
    call.replace(builder.load_padded(call.ty(), element.address));
}

/// A local variable for a value on its way to or from a stream.
struct Element {
    /// An integer is widened to fill it.
    ty: Ty,
    address: Value,
    size: Value,
}

impl Element {
    fn new(module: &Module<'_>, call: Value, ty: Ty) -> Self {
        let bytes = module.layout().size(ty);
        let ty = if ty.int_bits().is_some() { module.int(8 * bytes as u32) } else { ty };
        Self { ty, address: call.function().add_local(ty), size: size_type(module).int(bytes as i64) }
    }
}

/// The address of the stream that `call` names in `family`.
fn stream(module: &Module<'_>, call: Value, family: &str) -> Value {
    let queue = module.structure(&[size_type(module); QUEUE_WORDS]);
    let streams = module.variable(family).unwrap_or_else(|| {
        let streams = module.new_variable(family, queue.array(CHANNELS));
        streams.set_initializer(Some(queue.array(CHANNELS).zero()));
        streams.set_linkage(Linkage::LLVMInternalLinkage);
        streams
    });
    let builder = Builder::before(call);
    builder.element(queue, streams, builder.resize(call.operand(0), size_type(module), false))
}

fn size_type(module: &Module<'_>) -> Ty {
    module.int(8 * module.layout().pointer_bytes())
}
