//! Makes a program call the co-simulator in place of its kernel.
//!
//! This happens before any optimisation, which would inline the calls away. The names that start with `__rhls_cosim_`
//! are those of `cosim.cpp` in `rhls-templates`.

mod instrument;
mod rust;
mod stub;
mod unset;

use inkwell::context::Context;
use inkwell::module::Module;

use super::prepare::{channels, kernel_function, link, make_native, reachable};
use crate::interface::Interface;
use crate::llvm::ir::{Builder, Linkage, ModuleExt, Value};
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, LlvmModule};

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

/// Links `modules` into the bitcode of a program that needs only the simulator and the system's libraries.
pub fn intercept(
    modules: &[LlvmModule],
    kernel: &Kernel,
    interface: &Interface,
    symbols: &Symbols,
) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = link(&context, modules)?;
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
    let functions = || in_kernel.iter().copied().filter(|global| global.is_function() && !channels::is_queue(*global));
    functions().for_each(|function| instrument::report_effects(&module, function));
    if unset::is_needed(kernel, interface) {
        functions().for_each(|function| unset::mark_records(&module, function));
        unset::mark_result(&module, kernel, entry);
    }

    internalize(&module);
    if let Some(malloc) = module.function("malloc").filter(|malloc| malloc.is_declaration()) {
        malloc.set_name("__rhls_cosim_malloc");
    }
    stub::call_with_slots(&module, entry, "__rhls_cosim_native");
    list_variables(&module, interface, &private);
    let model = module.new_variable(symbols.model, module.int(8));
    module.new_variable("__rhls_cosim_model", module.pointer()).set_initializer(Some(model));
    module.run("globaldce");
    assert_eq!(module.fault(), None, "interception broke the module");
    Ok(module.bitcode())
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
    let roots = ["llvm.global_ctors", "llvm.global_dtors"].into_iter().filter_map(|name| module.variable(name));
    let in_software = reachable(roots.chain(module.function("main")).collect(), &[]);
    let is_private = |variable: &Value| {
        let name = variable.name();
        // The front ends' own variables, such as OpenCL's work-item numbers, are set anew in each call.
        let hidden = name.starts_with("__rhls_") || !in_software.contains(variable);
        hidden && interface.globals.iter().all(|shared| shared.symbol != name)
    };
    let writable = |global: &Value| global.is_variable() && !global.is_declaration() && !global.is_read_only();
    in_kernel.filter(writable).filter(is_private).collect()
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

/// Defines the function that tells the co-simulator where the shared variables are, in order, and the private ones.
fn list_variables(module: &Module<'_>, interface: &Interface, private: &[Value]) {
    let function = module.new_function("__rhls_cosim_list_variables", module.void().function(&[], false));
    let builder = Builder::at_end(function.add_block());
    let address = |variable| builder.pointer_cast(variable, module.pointer());
    for shared in &interface.globals {
        let variable = module.variable(&shared.symbol).expect("linking gives the same symbols again");
        call_runtime(module, &builder, "__rhls_cosim_shared", &[address(variable)]);
    }
    for &variable in private {
        let bytes = module.int(64).int(module.layout().size(variable.content_type()) as i64);
        call_runtime(module, &builder, "__rhls_cosim_private", &[address(variable), bytes]);
    }
    builder.ret(None);
}

/// Calls a function that returns nothing, and declares it if need be.
fn call_runtime(module: &Module<'_>, builder: &Builder, name: &str, arguments: &[Value]) {
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    builder.call(module.declared(name, module.void().function(&parameters, false)), arguments);
}
