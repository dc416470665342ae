//! Turns `std::cout << text << number << std::endl` into calls of `printf`, in the stream's default format.
//!
//! Text is for simulation only. A kernel that uses any other part of C++'s output streams prints nothing through them, as
//! in Vitis, since a format that one statement sets holds for all later ones.

use inkwell::module::Module;

use super::library;
use crate::base::Diagnostic;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Value, debug};

const STREAMS: [&str; 2] = ["_ZSt4cout", "_ZSt4cerr"];
/// How the symbols of libstdc++'s `operator<<` start, as a member and as a free function.
const OPERATORS: [&str; 2] = ["_ZNSolsE", "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"];
/// How those of the members of `ostream`, `ios` and `ios_base` start.
const MEMBERS: [&str; 3] = ["_ZNSo", "_ZNSt9basic_iosIc", "_ZNSt8ios_base"];

/// How to print one value.
enum Piece {
    Nothing,
    Newline,
    Text,
    Character,
    Signed,
    Unsigned,
    Float,
    Double,
    /// An `ap_int` or an `ap_uint`, by its address. Its storage is already extended.
    Stored {
        bits: u32,
        is_signed: bool,
    },
}

fn is_of_library(function: Value) -> bool {
    function.is_declaration() || debug::span(function).is_none_or(|span| debug::is_library(&span.file))
}

/// Whether `call` only writes to the stream that is its first argument, or sets the format of that.
fn is_output(call: Value) -> bool {
    let Some(callee) = call.callee().filter(|callee| is_of_library(*callee)) else { return false };
    let name = callee.name();
    let is_insertion = debug::source_name(callee).starts_with("operator<<") || name.starts_with("_ZStls");
    if is_insertion && name.contains("basic_ostream") || name.starts_with("_ZNSolsE") {
        return true;
    }
    MEMBERS.iter().any(|start| name.starts_with(start)) && !call.is_used()
}

/// The stream at the start of the chain of `<<` that `call` is in.
fn stream_of(call: Value) -> Value {
    let stream = call.operand(0);
    if stream.is_call() && is_output(stream) { stream_of(stream) } else { stream }
}

/// It must run before the operators are inlined. Gives a warning if it has left the output out.
pub(crate) fn rewrite(module: &Module<'_>) -> Option<Diagnostic> {
    let streams: Vec<Value> = STREAMS.iter().filter_map(|name| module.variable(name)).collect();
    if streams.is_empty() {
        return None;
    }
    let own = module
        .definitions()
        .into_iter()
        .filter(|function| !debug::span(*function).is_some_and(|it| debug::is_library(&it.file)));
    let is_of_console = |call: Value| streams.contains(&stream_of(call));
    // A file or a string is no part of the simulation, so code that writes one stays, to be refused.
    let is_other = |base: Value| base.is(Opcode::LLVMAlloca) || base.is_variable() && !streams.contains(&base);
    let may_be_of_console = |call: &Value| !is_other(stream_of(*call).base());
    let calls: Vec<Value> =
        own.flat_map(Value::instructions).filter(|call| is_output(*call)).filter(may_be_of_console).collect();
    let unknown = calls
        .iter()
        .find(|call| piece(**call).is_none() || !is_of_console(**call) || library::printf(module).is_none());
    let warning = unknown.map(|call| {
        Diagnostic::warning(
            "the hardware prints nothing to `std::cout`, since it knows only text and numbers in the default format",
        )
        .at(debug::blame(*call), "this needs more")
        .help("print with `printf`, if co-simulation is to compare the text")
    });
    for call in calls {
        if warning.is_none() {
            print(module, call);
        }
        if call.is_used() { call.replace(call.operand(0)) } else { call.erase() }
    }
    warning
}

fn piece(call: Value) -> Option<Piece> {
    let symbol = call.called().name();
    let [_stream, value] = call.arguments()[..] else { return None };
    if let Some(integer) = stored_integer(&symbol) {
        return Some(integer);
    }
    Some(match OPERATORS.iter().find_map(|start| symbol.strip_prefix(start))? {
        "PKc" => Piece::Text,
        "c" | "a" | "h" => Piece::Character,
        "s" | "i" | "l" | "x" => Piece::Signed,
        "b" | "t" | "j" | "m" | "y" => Piece::Unsigned,
        "f" => Piece::Float,
        "d" => Piece::Double,
        "PFRSoS_E" if value.name().starts_with("_ZSt4endl") => Piece::Newline,
        "PFRSoS_E" if value.name().starts_with("_ZSt5flush") => Piece::Nothing,
        _ => return None,
    })
}

/// What the `operator<<` of rhls's headers with this `symbol` prints, if that is an integer of up to 64 bits.
fn stored_integer(symbol: &str) -> Option<Piece> {
    let arguments = symbol.strip_prefix("_ZN6__rhlslsISt11char_traitsIcE")?;
    // A newer clang adds the concept.
    let arguments = arguments.trim_start_matches("TkNS_4OursE");
    let (signed, unsigned) = (arguments.split_once("6ap_intILi"), arguments.split_once("7ap_uintILi"));
    let (before, rest) = signed.or(unsigned)?;
    let width: u32 = rest.split_once('E')?.0.parse().ok()?;
    let bits = width.next_power_of_two().max(8);
    (before.is_empty() && bits <= 64).then_some(Piece::Stored { bits, is_signed: signed.is_some() })
}

fn print(module: &Module<'_>, call: Value) {
    let (builder, value) = (Builder::before(call), call.operand(1));
    let (format, value) = match piece(call).expect("all have been looked at") {
        Piece::Nothing => return,
        Piece::Newline => ("\n", None),
        Piece::Text => ("%s", Some(value)),
        Piece::Character => ("%c", Some(builder.resize(value, module.int(32), false))),
        Piece::Signed => ("%lld", Some(builder.resize(value, module.int(64), true))),
        Piece::Unsigned => ("%llu", Some(builder.resize(value, module.int(64), false))),
        Piece::Float => ("%g", Some(builder.cast(Opcode::LLVMFPExt, value, module.double()))),
        Piece::Double => ("%g", Some(value)),
        Piece::Stored { bits, is_signed } => {
            let number = builder.resize(builder.load(module.int(bits), value), module.int(64), is_signed);
            (if is_signed { "%lld" } else { "%llu" }, Some(number))
        }
    };
    let printf = library::printf(module).expect("it has been looked for");
    builder.call(printf, &[builder.string(format)].into_iter().chain(value).collect::<Vec<_>>());
}

/// Whether `instruction` writes a stream's own state, as a `precision` or a `setf` does whose result is used.
pub(crate) fn touches_format(instruction: Value) -> bool {
    let is_console = |base: Value| base.is_variable() && STREAMS.contains(&&*base.name());
    instruction.is(Opcode::LLVMStore) && instruction.accessed().map(Value::base).is_some_and(is_console)
}
