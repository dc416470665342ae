//! Kernels that come as LLVM IR, with no source to state their signature.

mod pointees;
mod signature;

use inkwell::context::Context;
use inkwell::module::Module;

use self::pointees::typed_pointees;
use self::signature::signature;
use super::{annotations, foreign, link, spir};
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{Builder, ModuleExt, Slot, Value, debug};
use crate::spec::LlvmModule;
use crate::spec::signature::{Argument, Kernel, Type};

/// Finds the kernels that `source` defines, and returns it with an entry function for each.
///
/// The kernels are the functions named in `tops`. If there are no names, they are those with the annotation
/// `rhls-kernel`, a call of `_ssdm_op_SpecTopModule` or the `spir_kernel` convention. The names of all functions are
/// added to `names`.
pub fn add_entries(
    source: &LlvmModule,
    tops: &[String],
    names: &mut Vec<String>,
) -> Result<(LlvmModule, Vec<Kernel>), Diagnostics> {
    let context = Context::create();
    let module = link::parse(&context, source)?;
    // The copy is only read: it is in SSA form, and has the layout that linking will give it.
    let study = module.clone();
    annotations::to_attributes(&study);
    if foreign::has_foreign_target(&study) {
        link::target_host(&study)?;
    }
    study.definitions().into_iter().for_each(|function| function.remove_attribute(Slot::Function, "optnone"));
    study.run("function(mem2reg)");

    let mut kernels = Vec::new();
    for function in study.definitions() {
        let (symbol, name) = (function.name(), debug::source_name(function));
        names.push(name.clone());
        let Some(name) = (match tops {
            [] => is_marked(function).then_some(name),
            _ => tops.iter().find(|top| **top == symbol || **top == name && study.function(top).is_none()).cloned(),
        }) else {
            continue;
        };
        let pointees = typed_pointees(&context, source, &symbol);
        let mut kernel = signature(study.layout(), function, name, &pointees)?;
        let mut target = module.function(&symbol).ok_or_else(|| Diagnostic::error("a kernel must have a name"))?;
        if target.is_spir_kernel() {
            // LLVM lets nothing call such a function.
            target.set_convention(foreign::C_CONVENTION);
        }
        if let dimensions @ 1.. = spir::dimensions(&study, function)
            && function.is_spir_kernel()
        {
            target = spir::run_over_range(&module, target, dimensions);
            let (ty, span) = (Type::Int { bits: 64, signed: false, size: 8 }, &kernel.span);
            let size = |dimension| Argument::range_size(format!("global_size_{dimension}"), ty.clone(), span.clone());
            kernel.arguments.extend((0..dimensions).map(size));
        }
        add_entry(&module, target, &kernel);
        kernels.push(kernel);
    }
    Ok((LlvmModule { name: source.name.clone(), bytes: module.bitcode() }, kernels))
}

fn is_marked(function: Value) -> bool {
    ["rhls-kernel", "fpga.top.func"].iter().any(|key| function.tag(Slot::Function, key).is_some())
        || function.is_spir_kernel()
        || function
            .instructions()
            .into_iter()
            .filter_map(Value::callee)
            .any(|callee| callee.name() == foreign::SPEC_TOP)
}

/// Builds the function that [`Kernel::entry`] describes.
fn add_entry(module: &Module<'_>, function: Value, kernel: &Kernel) {
    let count = kernel.entry_parameters();
    let entry = module.new_function(&kernel.entry, module.void().function(&vec![module.pointer(); count], false));
    let (builder, slots) = (Builder::at_end(entry.add_block()), entry.parameters());
    let mut parameters = function.parameters();
    let mut passed = Vec::new();
    if parameters.len() > kernel.arguments.len() {
        passed.push(builder.pointer_cast(slots[count - 1], parameters.remove(0).ty()));
    }
    for (parameter, slot) in parameters.into_iter().zip(&slots) {
        let ty = parameter.ty();
        passed.push(if ty.is_pointer() { builder.pointer_cast(*slot, ty) } else { builder.load_padded(ty, *slot) });
    }
    let call = builder.call(function, &passed);
    call.copy_abi(function);
    if let Some(ty) = kernel.result.as_ref().filter(|_| !call.ty().is_void()) {
        let signed = matches!(ty, Type::Int { signed: true, .. });
        let stored =
            call.ty().int_bits().map_or(call, |_| builder.resize(call, module.int(ty.size() as u32 * 8), signed));
        builder.store(stored, slots[count - 1]);
    }
    builder.ret(None);
}
