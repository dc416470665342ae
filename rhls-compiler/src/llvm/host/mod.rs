//! Makes a program call the co-simulator in place of its kernel.
//!
//! This happens before any optimisation, which would inline the calls away. The names that start with `__rhls_cosim_`
//! are those of `cosim.cpp` in `rhls-templates`.

mod alone;
mod instrument;
mod object;
mod rust;
mod stub;
mod unset;

use inkwell::context::Context;
use inkwell::module::Module;

pub use self::alone::{alone, has_statics};
use super::legalize::{is_allocation, kernel_function, link_program, make_native, reachable};
use super::runtime::streams;
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{Builder, Linkage, ModuleExt, Opcode, Value};
use crate::spec::LlvmModule;
use crate::spec::interface::{Interface, SharedGlobal};
use crate::spec::signature::Kernel;

/// The functions that the co-simulator defines for the program, and its names for them.
const SERVICES: [(&str, &str); 3] = [
    ("rhls_change_at", "__rhls_cosim_change_at"),
    ("rhls_reset", "__rhls_cosim_reset"),
    ("malloc", "__rhls_cosim_malloc"),
];

/// The names that other parts of the build have chosen.
#[derive(Clone, Copy, Debug)]
pub struct Symbols<'a> {
    /// A function of the kernel's type that passes its arguments to `hook`. If the modules lack it, the kernel's
    /// parameters must be its arguments, one for one, as they are for LLVM IR input.
    pub stub: &'a str,
    /// The undefined function `void(void **)`, whose array holds the parameters of [`Kernel::entry`].
    pub hook: &'a str,
    /// The simulator of the kernel.
    pub model: &'a str,
}

/// Links `modules` into the object code of a program that needs only the simulator and the system's libraries.
pub fn intercept(
    modules: &[LlvmModule],
    kernel: &Kernel,
    interface: &Interface,
    symbols: &Symbols,
) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = link_program(&context, modules, &kernel.entry)?;
    make_native(&context, &module);
    module.strip_debug_info();

    let no_main = || Diagnostic::error("the sources define no `main`").help("add a file whose `main` calls the kernel");
    module.function("main").filter(|main| !main.is_declaration()).ok_or_else(no_main)?;
    let uncallable = || {
        Diagnostic::error(format!("C code cannot call `{}`", kernel.name))
            .at(kernel.span.clone(), "defined here")
            .help("test it from Rust, through the bindings that `rhls-build` generates")
    };
    let entry = module.function(&kernel.entry).ok_or_else(uncallable)?;
    if kernel.is_rust() {
        rust::connect(&module, kernel, symbols)?;
    } else {
        let native = kernel_function(&module, kernel).ok_or_else(uncallable)?;
        let stub = module.function(symbols.stub).unwrap_or_else(|| stub::build(&module, native, kernel, symbols));
        redirect(native, stub, entry);
    }
    module.function(symbols.hook).ok_or_else(uncallable)?.set_name("__rhls_cosim_call");

    let in_kernel = reachable(vec![entry], &[]);
    let private = private_variables(&module, in_kernel.iter().copied(), interface);
    let functions: Vec<Value> = in_kernel.iter().copied().filter(|global| global.is_function()).collect();
    let has_volatile = functions.iter().flat_map(|function| function.instructions()).any(instrument::is_volatile);
    for &function in functions.iter().filter(|function| !streams::is_queue(**function)) {
        instrument::report_effects(&module, function);
    }
    unset::track(&module, &functions);

    internalize(&module);
    connect_services(&module);
    stub::call_with_slots(&module, entry, "__rhls_cosim_native");
    let shared = interface.globals.iter().map(|global| shared_variable(&module, global, kernel));
    let shared = shared.collect::<Result<Vec<_>, _>>()?;
    list_variables(&module, &shared, in_kernel.iter().copied().filter(|global| has_storage(*global)), &private);
    let model = module.new_variable(symbols.model, module.int(8));
    module.new_variable("__rhls_cosim_model", module.pointer()).set_initializer(Some(model));
    let flag = module.int(8).int(has_volatile.into());
    module.new_variable("__rhls_cosim_has_volatile", flag.ty()).set_initializer(Some(flag));
    module.run("globaldce");
    assert_eq!(module.fault(), None, "interception broke the module");
    object::unoptimized(&module)
}

/// The software's variable for a port of the hardware. Only `__SYNTHESIS__` can have hidden or changed it.
fn shared_variable(module: &Module<'_>, global: &SharedGlobal, kernel: &Kernel) -> Result<Value, Diagnostic> {
    let is_large_enough =
        |it: &Value| it.is_declaration() || module.layout().size(it.content_type()) >= global.ty.size();
    module.variable(&global.symbol).filter(is_large_enough).ok_or_else(|| {
        Diagnostic::error(format!("software has no `{}` like the one that the hardware shares with it", global.symbol))
            .at(kernel.span.clone(), "this kernel uses it")
            .help("define it alike with and without `__SYNTHESIS__`")
    })
}

/// Points the program's calls of [`SERVICES`] at the co-simulator.
fn connect_services(module: &Module<'_>) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let symbol = function.name();
        // A test bench in C++ may have declared it itself.
        let names = |name: &str| symbol == name || symbol.starts_with(&format!("_Z{}{name}", name.len()));
        if let Some((_, service)) = SERVICES.iter().find(|(name, _)| names(name)) {
            function.replace_uses(module.declared(service, function.content_type()));
        }
    }
}

/// Gives `stub` the place of `native` everywhere but in `entry`. The co-simulator lets recursive calls through.
fn redirect(native: Value, stub: Value, entry: Value) {
    let kept: Vec<Value> = native.calls().into_iter().filter(|call| call.function() == entry).collect();
    native.replace_uses(stub);
    kept.into_iter().for_each(|call| call.set_called(native));
    if native.name() == "main" {
        native.set_name("__rhls_native_main");
        stub.set_name("main");
        stub.set_linkage(Linkage::LLVMExternalLinkage);
    }
}

/// The variables of which the hardware has its own copy, so that the native kernel's writes have no counterpart.
///
/// The compiler's word is not taken for it: what software can see must end up right, even if it was given no port.
fn private_variables(module: &Module<'_>, in_kernel: impl Iterator<Item = Value>, interface: &Interface) -> Vec<Value> {
    let roots = module.variable("llvm.global_dtors").into_iter();
    let in_software = reachable(roots.chain(module.function("main")).collect(), &[]);
    let is_private = |variable: &Value| {
        let name = variable.name();
        // The front ends' own variables, such as OpenCL's work-item numbers, are set anew in each call.
        let hidden = name.starts_with("__rhls_") || !in_software.contains(variable) || variable.is_read_only();
        hidden && interface.globals.iter().all(|shared| shared.symbol != name)
    };
    in_kernel.filter(|global| has_storage(*global)).filter(is_private).collect()
}

fn has_storage(global: Value) -> bool {
    global.is_variable() && !global.is_declaration() && !global.is_metadata()
}

/// Leaves `main` the only symbol, so that a variable named `read` or `time` cannot stand in for the system's function.
/// It also keeps the `inline` definitions that an unoptimised build would expect to find elsewhere.
fn internalize(module: &Module<'_>) {
    // A copy of a library's variable, such as a vtable, must not replace the original.
    let is_own = |variable: &Value| variable.linkage() != Linkage::LLVMAvailableExternallyLinkage;
    let variables = module.variables().into_iter().filter(is_own);
    for global in module.functions().into_iter().chain(variables).chain(module.aliases()) {
        let name = global.name();
        if !global.is_declaration() && name != "main" && !name.starts_with("llvm.") {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
}

/// Defines the function that tells the co-simulator where the kernel's variables are, and which are shared or private.
fn list_variables(module: &Module<'_>, shared: &[Value], all: impl Iterator<Item = Value>, private: &[Value]) {
    let function = module.new_function("__rhls_cosim_list_variables", module.void().function(&[], false));
    let builder = Builder::at_end(function.add_block());
    let address = |variable| builder.pointer_cast(variable, module.pointer());
    for &variable in shared {
        call_runtime(module, &builder, "__rhls_cosim_shared", &[address(variable)]);
    }
    let bytes = |variable: Value| module.int(64).int(module.layout().size(variable.content_type()) as i64);
    for variable in all {
        call_runtime(module, &builder, "__rhls_cosim_variable", &[address(variable), bytes(variable)]);
    }
    for &variable in private {
        let is_constant = module.int(32).int(i64::from(variable.is_read_only()));
        call_runtime(module, &builder, "__rhls_cosim_private", &[address(variable), bytes(variable), is_constant]);
    }
    builder.ret(None);
}

/// The size of the block that `call` allocates, if it does.
fn block_bytes(module: &Module<'_>, builder: &Builder, call: Value) -> Option<Value> {
    if !is_allocation(&call.callee()?.name()) || call.ty() != module.pointer() {
        return None;
    }
    let word = module.int(64);
    let mut bytes = word.int(1);
    for factor in call.arguments() {
        bytes = builder.binary(Opcode::LLVMMul, bytes, builder.resize(factor, word, false));
    }
    Some(bytes)
}

/// Calls a function that returns nothing, and declares it if need be.
fn call_runtime(module: &Module<'_>, builder: &Builder, name: &str, arguments: &[Value]) {
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    builder.call(module.declared(name, module.void().function(&parameters, false)), arguments);
}
