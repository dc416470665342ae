//! Runs the constructors of the kernel's globals at compile time, so that hardware starts with the values of `main`.
//!
//! The constructors become a kernel of their own, which the graph's interpreter runs. One that cannot, because it reads
//! a file or keeps an address, is left as software, and what it writes is then a port.

use indexmap::IndexSet;
use inkwell::context::Context;
use inkwell::module::Module;

use super::{is_mutable, reachable};
use crate::base::Diagnostic;
use crate::ir::interpret::Interpreter;
use crate::llvm::api::{Builder, Layout, Linkage, ModuleExt, Opcode, Ty, Value, debug};
use crate::llvm::legalize::escape::Uses;
use crate::llvm::legalize::pointees::Pointees;
use crate::llvm::legalize::{Variant, hints, legalize};
use crate::llvm::lower;
use crate::llvm::runtime::streams;
use crate::spec::directive::MARKER;
use crate::spec::signature::{Argument, Kernel, Passing, Type};
use crate::spec::{LlvmModule, Options};

const LIST: &str = "llvm.global_ctors";
const ENTRY: &str = "__rhls_construct";
/// Of all loops together. It bounds the time that a constructor which never ends can take.
const MOST_ITERATIONS: u64 = 1 << 22;
const RECURSION_DEPTH: u32 = 64;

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
        let contents = interpret(self.program(&needed, variables)?, &self.kernel(variables))?;
        let mut values = Vec::new();
        for (variable, bytes) in variables.iter().zip(contents) {
            values.push(constant(self.module.layout(), variable.content_type(), &bytes)?);
        }
        for (variable, value) in variables.iter().zip(values) {
            variable.set_initializer(Some(value));
        }
        Some(needed)
    }

    /// A module whose entry calls `constructors`, and copies each of `variables` to an argument.
    fn program(&self, constructors: &[String], variables: &[Value]) -> Option<LlvmModule> {
        let module = self.module.clone();
        for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
        let entry = module.new_function(ENTRY, module.void().function(&vec![module.pointer(); variables.len()], false));
        let builder = Builder::at_end(entry.add_block());
        for symbol in constructors {
            let constructor = module.function(symbol).filter(|function| function.parameters().is_empty())?;
            builder.call(constructor, &[]).copy_abi(constructor);
        }
        for (variable, argument) in variables.iter().zip(entry.parameters()) {
            let bytes = module.int(64).int(module.layout().size(variable.content_type()) as i64);
            builder.copy(argument, module.variable(&variable.name())?, bytes, false);
        }
        builder.ret(None);
        module.run("globaldce");
        Some(LlvmModule { name: ENTRY.to_owned(), bytes: module.bitcode() })
    }

    fn kernel(&self, variables: &[Value]) -> Kernel {
        let argument = |variable: &Value| Argument {
            passing: Passing::Array(self.module.layout().size(variable.content_type())),
            read_only: false,
            ..Argument::range_size(variable.name(), Type::Int { bits: 8, signed: false, size: 1 }, None)
        };
        Kernel {
            name: ENTRY.to_owned(),
            entry: ENTRY.to_owned(),
            symbol: Some(ENTRY.to_owned()),
            arguments: variables.iter().map(argument).collect(),
            result: None,
            span: None,
            directives: Vec::new(),
        }
    }
}

/// What a call of `kernel` leaves in its arguments, if it needs nothing from outside and ends well.
fn interpret(program: LlvmModule, kernel: &Kernel) -> Option<Vec<Vec<u8>>> {
    let context = Context::create();
    let options = Options { recursion_depth: Some(RECURSION_DEPTH), ..Options::default() };
    let prepared = legalize(&context, &[program], kernel, &options, &Variant::default()).ok()?;
    // The interpreter's addresses mean nothing in the hardware.
    let pointees = Pointees::of(&prepared.module);
    let holds_address = |argument: Value| !pointees.loaded(argument, false).is_empty();
    if !prepared.shared.is_empty() || prepared.module.function(ENTRY)?.parameters().into_iter().any(holds_address) {
        return None;
    }
    let graph = lower(&prepared, kernel).ok()?;
    crate::ir::layout::Layout::of(&graph).ok()?;
    let outside = graph.tables.objects.values().take(kernel.arguments.len());
    let arguments = outside.map(|object| vec![0; object.size.unwrap_or(0) as usize]).collect();
    let observed = Interpreter::new(&graph, MOST_ITERATIONS).call(arguments).ok()?;
    (observed.trap == 0).then_some(observed.objects)
}

/// The constant of type `ty` that memory holds as `bytes`. There is none for an address.
fn constant(layout: Layout, ty: Ty, bytes: &[u8]) -> Option<Value> {
    let bytes = &bytes[..layout.size(ty) as usize];
    if bytes.iter().all(|byte| *byte == 0) {
        return Some(ty.zero());
    }
    if ty.int_bits().is_some() || ty.float_bits().is_some() {
        return Some(ty.number(bytes));
    }
    let mut members = Vec::new();
    if let Some((element, length)) = ty.sequence() {
        for index in 0..length {
            members.push(constant(layout, element, &bytes[(index * layout.size(element)) as usize..])?);
        }
    } else {
        for (index, field) in ty.parts().into_iter().enumerate() {
            members.push(constant(layout, field, &bytes[layout.field_offset(ty, index) as usize..])?);
        }
    }
    (!members.is_empty()).then(|| ty.aggregate(&members))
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
