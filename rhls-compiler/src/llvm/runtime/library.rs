//! The parts of the C library, and of the C++ and Rust run times, that have a meaning in hardware.

use inkwell::context::Context;
use inkwell::module::Module;

use super::math;
use crate::llvm::api::{Builder, Effects, Linkage, ModuleExt, Opcode, Value, constant};
use crate::llvm::import::link;
use crate::llvm::legalize::traps;

/// What Rust's standard library does by system calls. The functions lose their bodies, so that the user is told of the
/// first call.
pub(crate) enum RustService {
    Print,
    Heap,
}

impl RustService {
    pub(crate) fn of(symbol: &str) -> Option<Self> {
        let has_any = |parts: &[&str]| parts.iter().any(|part| symbol.contains(part));
        if traps::is_rust_std(symbol) && has_any(&["5stdio6__print", "5stdio7__eprint"]) {
            return Some(Self::Print);
        }
        has_any(&["___rust_alloc", "___rust_realloc", "___rust_dealloc"]).then_some(Self::Heap)
    }
}

/// Supplies the library functions that are written in IR, and cuts off those that cannot be hardware.
pub(crate) fn define<'ctx>(context: &'ctx Context, module: &Module<'ctx>) {
    for function in module.definitions().into_iter().filter(|function| RustService::of(&function.name()).is_some()) {
        module.drop_body(function);
    }
    // Type information points into the C++ run time, but only `dynamic_cast` and `catch` would follow it.
    for table in module.variables().into_iter().filter(|variable| variable.name().starts_with("_ZTVN10__cxxabiv1")) {
        table.replace_uses(table.ty().zero());
    }
    let size = format!("i{}", module.layout().pointer_bytes() * 8);
    let power = |ty, suffix| include_str!("powi.ll").replace("FLOAT", ty).replace("SUFFIX", suffix);
    let text = include_str!("libc.ll").replace("SIZE", &size) + &power("float", "f32") + &power("double", "f64");

    for suffix in ["f32", "f64"] {
        if let Some(intrinsic) = module.function(&format!("llvm.powi.{suffix}.i32")) {
            intrinsic.replace_uses(module.new_function(&format!("__rhls_powi_{suffix}"), intrinsic.content_type()));
        }
    }
    for function in link::add_library(context, module, &text) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
}

/// Rewrites the calls that have a simpler equivalent. Inlining may uncover more, so it runs more than once.
pub(crate) fn rewrite(module: &Module<'_>) {
    math::use_intrinsics(module);
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let name = function.name();
        for call in function.calls() {
            let _ = rewrite_output(module, &name, call).or_else(|| rewrite_other(module, &name, call));
        }
    }
    if let Some(printf) = module.function("printf").filter(|printf| printf.is_declaration()) {
        describe_printf(printf);
    }
}

/// Tells LLVM that `printf` changes no variable, and that two calls must not share one format operand.
fn describe_printf(printf: Value) {
    printf.set_effects(Effects::Output);
    printf.add_flags(&["nomerge", "nounwind", "willreturn", "nofree", "nosync"]);
}

/// `printf`, unless the program has declared it with another type.
pub(crate) fn printf(module: &Module<'_>) -> Option<Value> {
    let ty = module.int(32).function(&[module.pointer()], true);
    Some(module.declared("printf", ty)).filter(|printf| printf.content_type() == ty)
}

fn is_console(stream: Value) -> bool {
    const STREAMS: [&str; 4] = ["stdout", "stderr", "__stdoutp", "__stderrp"];
    stream.is(Opcode::LLVMLoad) && stream.operand(0).is_variable() && STREAMS.contains(&&*stream.operand(0).name())
}

fn rewrite_output(module: &Module<'_>, name: &str, call: Value) -> Option<()> {
    let (builder, int) = (Builder::before(call), module.int(32));
    let print = |arguments: &[Value]| Some(builder.call(printf(module).filter(|_| call.ty() == int)?, arguments));
    let character = |value: Value| {
        print(&[builder.string("%c"), Some(value).filter(|value| value.ty() == int)?])?;
        Some(builder.binary(Opcode::LLVMAnd, value, int.int(0xff)))
    };
    let result = match (name, &call.arguments()[..]) {
        ("puts", [text]) => print(&[builder.string("%s\n"), *text])?,
        ("putchar", [value]) => character(*value)?,
        ("fputs", [text, stream]) if is_console(*stream) => print(&[builder.string("%s"), *text])?,
        ("fputc" | "putc", [value, stream]) if is_console(*stream) => character(*value)?,
        ("fprintf", [stream, rest @ ..]) if is_console(*stream) && rest.first()?.ty().is_pointer() => print(rest)?,
        ("__printf_chk", [_, rest @ ..]) if rest.first()?.ty().is_pointer() => print(rest)?,
        ("fflush", [stream]) if call.ty() == int && (is_console(*stream) || stream.is_null()) => int.zero(),
        _ => return None,
    };
    call.replace(result);
    Some(())
}

fn rewrite_other(module: &Module<'_>, name: &str, call: Value) -> Option<()> {
    let (builder, arguments) = (Builder::before(call), call.arguments());
    let is_int = |value: &Value| value.ty().int_bits().is_some();
    let is_address = |value: &Value| value.ty().is_pointer();
    let result = match (name, &arguments[..]) {
        ("memcpy" | "memmove", [to, from, length]) if is_address(to) && is_address(from) && is_int(length) => {
            builder.copy(*to, *from, *length, name == "memmove");
            *to
        }
        ("memset", [to, byte, length]) if is_address(to) && is_int(byte) && is_int(length) => {
            builder.memset(*to, builder.resize(*byte, module.int(8), false), *length);
            *to
        }
        ("abs" | "labs" | "llabs" | "imaxabs", [value]) if is_int(value) && value.ty() == call.ty() => {
            builder.intrinsic("llvm.abs", &[*value, module.int(1).zero()])
        }
        // Hardware never exits, so no destructor runs.
        ("__cxa_atexit" | "__cxa_thread_atexit", _) if call.ty().is_sized() => call.ty().zero(),
        (_, [value, ..]) if is_identity(name) => *value,
        (_, []) if name.contains("__rust_no_alloc_shim_is_unstable") => call,
        _ => return None,
    };
    if result.ty() == call.ty() && result != call {
        call.replace(result)
    } else {
        call.erase()
    }
    Some(())
}

fn is_identity(name: &str) -> bool {
    let intrinsics = ["ptr.annotation", "annotation", "launder.", "strip.", "arithmetic.fence"];
    name.strip_prefix("llvm.").is_some_and(|name| intrinsics.iter().any(|start| name.starts_with(start)))
}

/// Whether a call prints with a format, or to a stream, that only the function's callers may know.
pub(crate) fn needs_inlining(call: Value) -> bool {
    match &*call.called().name() {
        "printf" => call.arguments().iter().any(|argument| argument.is_parameter() && argument.ty().is_pointer()),
        "fprintf" | "fputs" | "fputc" | "putc" | "fflush" => true,
        _ => false,
    }
}

/// Whether a call of `printf` has a constant format.
pub(crate) fn has_constant_format(module: &Module<'_>, call: Value) -> bool {
    call.arguments().first().is_some_and(|format| constant::c_string(module.layout(), *format).is_some())
}
