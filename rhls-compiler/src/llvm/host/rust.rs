//! Lets a C test bench call a Rust kernel, by declaring a function of its name.

use inkwell::module::Module;

use super::{Symbols, call_runtime, stub};
use crate::base::Diagnostic;
use crate::llvm::api::{Builder, ModuleExt, Ty, Value};
use crate::spec::signature::{Kernel, Passing, Type};

/// Makes the calls of that declaration go to the co-simulator.
pub(super) fn connect(module: &Module<'_>, kernel: &Kernel, symbols: &Symbols) -> Result<(), Diagnostic> {
    let error = |message: String| Diagnostic::error(message).at(kernel.span.clone(), "defined here");
    let name = &kernel.name;
    define_missing(module);
    // A test bench that rhls has written calls the co-simulator itself.
    if module.function(symbols.hook).is_some() {
        return Ok(());
    }
    let Some(declared) = module.function(name).filter(|function| function.is_declaration()) else {
        return Err(error(format!("no C code calls the Rust kernel `{name}`"))
            .help(format!("declare `{name}` with C's linkage, without defining it, and call it from `main`")));
    };
    if !has_type_of(declared, kernel) {
        return Err(error(format!("C declares `{name}` with other types than Rust does")).help(
            "declare a number with the same size, a reference as a pointer, and a slice as a pointer and a `size_t`; \
             test a kernel that takes or returns any other value from Rust, through its bindings",
        ));
    }
    declared.replace_uses(stub::build(module, declared, kernel, symbols));
    Ok(())
}

fn has_type_of(declared: Value, kernel: &Kernel) -> bool {
    let parts = declared.content_type().parts();
    let (result, parameters) = (parts[0], &parts[1..]);
    kernel.result.as_ref().map_or(result.is_void(), |ty| is_number(result, ty))
        && parameters.len() == kernel.arguments.len()
        && parameters.iter().zip(&kernel.arguments).all(|(&parameter, argument)| match argument.passing {
            Passing::Value => is_number(parameter, &argument.ty),
            _ => parameter.is_pointer(),
        })
}

/// Only numbers are sure to be passed whole; C's ABI splits other values.
fn is_number(declared: Ty, ty: &Type) -> bool {
    match *ty {
        Type::Bool => declared.int_bits() == Some(1),
        Type::Int { size, .. } => declared.int_bits().map(u64::from) == Some(size * 8),
        Type::Float { bits } => declared.float_bits() == Some(bits),
        _ => false,
    }
}

/// The front end leaves out the standard library's panics, and the formatting that only they would run.
pub(super) fn define_missing(module: &Module<'_>) {
    module.functions().into_iter().filter(is_missing_rust).for_each(|function| define_as_abort(module, function));
}

fn is_missing_rust(function: &Value) -> bool {
    function.is_declaration() && crate::llvm::import::extract::is_rust_symbol(&function.name())
}

fn define_as_abort(module: &Module<'_>, function: Value) {
    let builder = Builder::at_end(function.add_block());
    call_runtime(module, &builder, "abort", &[]);
    builder.unreachable();
}
