//! Functions that the user's own Verilog modules stand in for.

use std::hash::{DefaultHasher, Hash, Hasher};

use inkwell::module::Module;

use crate::base::Diagnostic;
use crate::llvm::api::{Effects, ModuleExt, Ty, Value, debug};
use crate::spec::LlvmModule;
use crate::spec::directive::{Directive, Request};

/// The variable into which linking joins the text of all Verilog files.
const TEXT: &str = "__rhls_verilog";
/// The start of the name of a function that is a module. Its latency and its name follow, with dots between.
const PREFIX: &str = "__rhls_module.";
/// Each cycle of it is a step of the schedule.
const MOST_LATENCY: u32 = 1024;

/// An LLVM module that brings the Verilog file `name` to the compiler.
pub fn verilog_module(name: &str, text: &str) -> LlvmModule {
    // Two kernels that have the same file may share a design.
    let mut hasher = DefaultHasher::new();
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.hash(&mut hasher);
    let guard = format!("RHLS_FILE_{:016X}", hasher.finish());
    let text = format!("\n`ifndef {guard}\n`define {guard}\n{text}\n`endif\n");
    let escaped: String = text.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let bytes = format!("@{TEXT} = appending constant [{} x i8] c\"{escaped}\"\n", text.len()).into_bytes();
    LlvmModule { name: name.to_owned(), bytes }
}

pub(crate) fn has_verilog(module: &Module<'_>) -> bool {
    module.variable(TEXT).is_some()
}

/// Removes the Verilog from a linked module, and gives it.
pub(crate) fn take_verilog(module: &Module<'_>) -> String {
    let Some(variable) = module.variable(TEXT) else { return String::new() };
    let bytes = variable.initializer().and_then(Value::raw_data).unwrap_or_default();
    variable.delete();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The name and the latency of the module that `call` is an instance of.
pub(crate) fn instance(call: Value) -> Option<(String, u32)> {
    let name = call.callee()?.name();
    let mut parts = name.strip_prefix(PREFIX)?.split('.');
    let latency = parts.next()?.parse().ok()?;
    Some((parts.next()?.to_owned(), latency))
}

fn defines(verilog: &str, name: &str) -> bool {
    let words: Vec<&str> =
        verilog.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    words.windows(2).any(|pair| pair == ["module", name])
}

/// Makes the calls of `function` instances of the module that `directive` names.
pub(crate) fn declare(
    module: &Module<'_>,
    function: Value,
    directive: &Directive,
    verilog: &str,
) -> Result<(), Diagnostic> {
    let Request::Blackbox { module: name, latency } = &directive.request else { unreachable!("another directive") };
    let refuse = |cause: String, help: &str| Err(Diagnostic::error(cause).at(directive.span.clone(), "").help(help));
    let is_number = |ty: &Ty| ty.int_bits().or(ty.float_bits()).is_some();
    if !function.content_type().parts().iter().all(is_number) {
        let cause = format!("a module cannot stand in for `{}`", debug::source_name(function));
        return refuse(cause, "take only numbers, and return one");
    } else if !defines(verilog, name) {
        return refuse(format!("no Verilog file defines the module `{name}`"), "give its `.v` file with the sources");
    } else if *latency > MOST_LATENCY {
        return refuse(
            format!("the latency is above the limit of {MOST_LATENCY} cycles"),
            "state the module's latency",
        );
    }
    let declared = module.new_function(&format!("{PREFIX}{latency}.{name}"), function.content_type());
    declared.copy_abi(function);
    declared.set_effects(Effects::None);
    declared.add_flags(&["nounwind", "willreturn"]);
    function.replace_uses(declared);
    Ok(())
}
