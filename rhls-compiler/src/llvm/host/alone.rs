//! Makes a kernel's native version without a test bench, for the program that the Rust bindings run.

use inkwell::context::Context;

use super::{internalize, object, rust, shared_variable, unset};
use crate::base::Diagnostics;
use crate::llvm::api::{Linkage, ModuleExt, Value};
use crate::llvm::legalize::{link_program, make_native, reachable};
use crate::spec::LlvmModule;
use crate::spec::interface::Interface;
use crate::spec::signature::Kernel;

/// Object code that exports only the kernel's entry function, as `rhls_native_entry`, and shared global `N`, as
/// `rhls_native_globalN`. A global that is only declared gets zeros. It needs `unset.h` of `rhls-templates`.
pub fn alone(modules: &[LlvmModule], kernel: &Kernel, interface: &Interface) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = link_program(&context, modules, &kernel.entry)?;
    make_native(&context, &module);
    module.strip_debug_info();
    rust::define_missing(&module);
    module.forget_used();
    module.variable("llvm.global_dtors").into_iter().for_each(Value::delete);
    internalize(&module);
    if let Some(main) = module.function("main").filter(|main| !main.is_declaration()) {
        main.set_linkage(Linkage::LLVMInternalLinkage);
    }

    let export = |global: Value, name: &str| {
        global.set_linkage(Linkage::LLVMExternalLinkage);
        global.set_name(name);
    };
    let entry = module.function(&kernel.entry).expect("the compiler found the entry");
    export(entry, "rhls_native_entry");
    for (index, shared) in interface.globals.iter().enumerate() {
        let variable = shared_variable(&module, shared, kernel)?;
        if variable.is_declaration() && variable.content_type().is_sized() {
            variable.set_initializer(Some(variable.content_type().zero()));
        }
        export(variable, &format!("rhls_native_global{index}"));
    }
    module.run("globaldce");
    let functions: Vec<Value> = reachable(vec![entry], &[]).into_iter().filter(|global| global.is_function()).collect();
    unset::track(&module, &functions);
    object::optimized(&module)
}

/// Whether `kernel` uses a variable that lasts from call to call.
pub fn has_statics(modules: &[LlvmModule], kernel: &Kernel) -> Result<bool, Diagnostics> {
    let context = Context::create();
    let module = link_program(&context, modules, &kernel.entry)?;
    let is_writable = |global: &Value| global.is_variable() && !global.is_declaration() && !global.is_read_only();
    Ok(reachable(module.function(&kernel.entry).into_iter().collect(), &[]).iter().any(is_writable))
}
