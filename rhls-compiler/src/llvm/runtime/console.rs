//! Turns `std::cout << text << number << std::endl` into calls of `printf`, in the stream's default format.
//!
//! Any other use of the stream stays, and is refused as a call that has no definition.

use inkwell::module::Module;

use super::library;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Value};

const STREAMS: [&str; 2] = ["_ZSt4cout", "_ZSt4cerr"];
/// How the symbols of libstdc++'s `operator<<` start, as a member and as a free function.
const OPERATORS: [&str; 2] = ["_ZNSolsE", "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"];

/// Whether `instruction` writes a stream's own state, as `precision` and `setf` do.
pub(crate) fn touches_format(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMStore)
        && instruction
            .accessed()
            .map(Value::base)
            .is_some_and(|base| base.is_variable() && STREAMS.contains(&&*base.name()))
}

/// It must run before the operators are inlined.
pub(crate) fn rewrite(module: &Module<'_>) {
    let streams: Vec<Value> = STREAMS.iter().filter_map(|name| module.variable(name)).collect();
    if streams.is_empty() {
        return;
    }
    // In order, since each call's result is the stream of the next.
    for call in module.instructions().into_iter().filter(|call| call.is_call()) {
        if let [stream, value] = call.arguments()[..]
            && streams.contains(&stream)
            && print(module, call, value).is_some()
        {
            call.replace(stream);
        }
    }
}

fn print(module: &Module<'_>, call: Value, value: Value) -> Option<()> {
    let (symbol, builder, int) = (call.called().name(), Builder::before(call), module.int(32));
    let printf = library::printf(module)?;
    let operand = OPERATORS.iter().find_map(|start| symbol.strip_prefix(start))?;
    let (format, value) = match operand {
        "PKc" => ("%s", Some(value)),
        "c" | "a" | "h" => ("%c", Some(builder.resize(value, int, false))),
        "s" | "i" | "l" | "x" => ("%lld", Some(builder.resize(value, module.int(64), true))),
        "b" | "t" | "j" | "m" | "y" => ("%llu", Some(builder.resize(value, module.int(64), false))),
        "f" => ("%g", Some(builder.cast(Opcode::LLVMFPExt, value, module.double()))),
        "d" => ("%g", Some(value)),
        "PFRSoS_E" if value.name().starts_with("_ZSt4endl") => ("\n", None),
        "PFRSoS_E" if value.name().starts_with("_ZSt5flush") => return Some(()),
        _ => return None,
    };
    builder.call(printf, &[builder.string(format)].into_iter().chain(value).collect::<Vec<_>>());
    Some(())
}
