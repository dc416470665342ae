//! Runs the constructors of the kernel's globals at compile time, so that hardware starts with the values of `main`.
//!
//! One that cannot run then, because it reads a file or keeps an address, is left as software. What it writes is a port.

use indexmap::IndexSet;
use inkwell::module::Module;

use super::{is_mutable, reachable};
use crate::base::Diagnostic;
use crate::llvm::api::{Builder, Linkage, ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::escape::Uses;
use crate::llvm::legalize::{evaluate, hints};
use crate::llvm::runtime::streams;
use crate::spec::directive::MARKER;

const LIST: &str = "llvm.global_ctors";

/// The functions that run before `main`, in order: for C++, one for each variable.
fn listed(module: &Module<'_>) -> Vec<Value> {
    let list = module.variable(LIST).and_then(Value::initializer);
    let mut entries: Vec<Vec<Value>> = list.into_iter().flat_map(Value::operands).map(Value::operands).collect();
    entries.retain(|entry| entry.len() >= 2 && entry[1].is_function());
    entries.sort_by_key(|entry| entry[0].unsigned());

    let mut functions = Vec::new();
    for entry in entries {
        let (function, body) = (entry[1], entry[1].instructions());
        let is_plain_call = |it: &Value| it.callee().is_some() && it.arguments().is_empty();
        if function.name().starts_with("_GLOBAL__") && body.iter().all(|it| is_plain_call(it) || it.is(Opcode::LLVMRet))
        {
            functions.extend(body.into_iter().filter_map(Value::callee));
        } else {
            functions.push(function);
        }
    }
    functions
}

fn variables_of(function: Value) -> IndexSet<Value> {
    reachable(vec![function], &[]).into_iter().filter(|global| is_mutable(*global)).collect()
}

/// The constructors that mention a variable among `globals`.
pub(crate) fn touching(module: &Module<'_>, globals: &IndexSet<Value>) -> Vec<Value> {
    let mut found = listed(module);
    found.retain(|constructor| !variables_of(*constructor).is_disjoint(globals));
    found
}

/// Removes the list of constructors.
pub(super) fn forget(module: &Module<'_>) {
    module.variable(LIST).into_iter().for_each(Value::delete);
}

/// Gives the variables of the kernel their values. The other constructors become functions that software can call.
///
/// The result is the variables whose constructors are among those.
pub(crate) fn run(module: &Module<'_>, entry: Value) -> Vec<Value> {
    let all = listed(module);
    if all.is_empty() {
        forget(module);
        return Vec::new();
    }
    let in_kernel = reachable(vec![entry], &[]);
    let (mut done, mut failed) = (IndexSet::new(), Vec::new());
    if !touching(module, &in_kernel).is_empty() {
        let constructors = Constructors::of(module);
        let mut wanted: Vec<Value> = in_kernel.into_iter().filter(|global| is_mutable(*global)).collect();
        wanted.retain(|variable| constructors.all.iter().any(|it| it.written.contains(&variable.name())));
        if let Some(ran) = constructors.initialize(&wanted) {
            done.extend(ran);
        } else {
            // One that fails must not take the others with it.
            for variable in wanted {
                match constructors.initialize(&[variable]) {
                    Some(ran) => done.extend(ran),
                    None => failed.push(variable),
                }
            }
        }
    }
    forget(module);
    for constructor in all.into_iter().filter(|function| !function.is_declaration()) {
        let is_done = done.contains(&constructor.name());
        constructor.set_linkage(if is_done { Linkage::LLVMInternalLinkage } else { Linkage::LLVMExternalLinkage });
    }
    module.run("globaldce");
    failed
}

/// The warning for a variable that [`run`] could not give its value.
pub(crate) fn left_to_software(variable: Value) -> Diagnostic {
    let name = debug::source_name(variable);
    Diagnostic::warning(format!("`{name}` is a port, because its constructor cannot run at compile time"))
        .at(debug::span(variable), "software must supply its value")
        .help(format!("make it `constexpr`, or state the port with `#pragma HLS interface port={name}` in the kernel"))
}

/// A constructor, by symbols, which copies of the module have in common.
struct Constructor {
    symbol: String,
    used: IndexSet<String>,
    written: IndexSet<String>,
}

struct Constructors<'ctx> {
    /// A copy of the module, with only the constructors and what they use.
    module: Module<'ctx>,
    all: Vec<Constructor>,
}

impl<'ctx> Constructors<'ctx> {
    fn of(original: &Module<'ctx>) -> Self {
        let module = original.clone();
        let functions = listed(&module);
        for list in module.variables().into_iter().filter(|variable| variable.name().starts_with("llvm.")) {
            list.delete();
        }
        for global in [module.globals(), module.aliases()].concat().into_iter().filter(|it| !it.is_declaration()) {
            let is_kept = functions.contains(&global) || is_mutable(global);
            global.set_linkage(if is_kept { Linkage::LLVMExternalLinkage } else { Linkage::LLVMInternalLinkage });
        }
        module.calls_of(MARKER).for_each(Value::erase);
        // Here a stream is only the bytes that state its depth.
        for function in module.definitions().into_iter().filter(|it| streams::is_queue(*it)) {
            function.set_name("queue");
        }
        hints::remove_attributes(&module);
        module.run("globaldce,function(sroa<modify-cfg>)");

        let mut all = Vec::new();
        for function in functions {
            let reached = reachable(vec![function], &[]);
            let is_written = |variable: &&Value| {
                let uses = Uses::of(**variable);
                uses.escapes || uses.writers.iter().any(|writer| reached.contains(&writer.function()))
            };
            let used = variables_of(function);
            all.push(Constructor {
                symbol: function.name(),
                written: used.iter().filter(is_written).map(|variable| variable.name()).collect(),
                used: used.iter().map(|variable| variable.name()).collect(),
            });
        }
        Self { module, all }
    }

    /// The constructors whose work ends up in `variables`, in order.
    fn needed_for(&self, variables: &[Value]) -> Vec<String> {
        let mut wanted: IndexSet<String> = variables.iter().map(|variable| variable.name()).collect();
        let mut needed = Vec::new();
        for constructor in self.all.iter().rev() {
            if !constructor.written.is_disjoint(&wanted) {
                wanted.extend(constructor.used.iter().cloned());
                needed.push(constructor.symbol.clone());
            }
        }
        needed.reverse();
        needed
    }

    /// Sets the initialisers of `variables`, which are of the original module. Gives the constructors that it took.
    fn initialize(&self, variables: &[Value]) -> Option<Vec<String>> {
        let needed = self.needed_for(variables);
        if needed.is_empty() {
            return Some(needed);
        }
        let copy = self.module.clone();
        let constructor = |symbol: &String| copy.function(symbol).filter(|function| function.parameters().is_empty());
        let functions: Vec<Value> = needed.iter().map(constructor).collect::<Option<_>>()?;
        let outputs: Vec<Value> = variables.iter().map(|it| copy.variable(&it.name())).collect::<Option<_>>()?;
        let contents = evaluate::contents_after(&copy, &functions, &outputs, true)?;
        let mut values = Vec::new();
        for (variable, bytes) in variables.iter().zip(contents) {
            values.push(evaluate::constant(self.module.layout(), variable.content_type(), &bytes)?);
        }
        for (variable, value) in variables.iter().zip(values) {
            variable.set_initializer(Some(value));
        }
        Some(needed)
    }
}

/// Replaces the locks around the initialisation of a function's static. Hardware has one thread.
pub(crate) fn unlock_guards(module: &Module<'_>) {
    // The flag has just been tested.
    for call in module.calls_of("__cxa_guard_acquire").filter(|call| call.is(Opcode::LLVMCall)) {
        call.replace(call.ty().int(1));
    }
    for call in module.calls_of("__cxa_guard_release").filter(|call| call.is(Opcode::LLVMCall)) {
        Builder::before(call).store(module.int(8).int(1), call.operand(0));
        call.erase();
    }
    module.calls_of("__cxa_guard_abort").filter(|call| call.is(Opcode::LLVMCall)).for_each(Value::erase);
}
