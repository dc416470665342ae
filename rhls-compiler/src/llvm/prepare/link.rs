//! Reads modules and joins them into one.

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetData, TargetMachine, TargetTriple};

use super::{annotations, ctype, foreign, math, pipeline, shifts};
use crate::directive::MARKER;
use crate::llvm::debug;
use crate::llvm::ir::{self, ModuleExt, Value};
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, LlvmModule, Span};

/// Reads and verifies one module.
pub(super) fn parse<'ctx>(context: &'ctx Context, source: &LlvmModule) -> Result<Module<'ctx>, Diagnostics> {
    pipeline::configure_llvm();
    let bytes = source.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source.bytes);
    let module = ir::parse(context, &source.name, bytes).map_err(|message| unreadable(&source.name, &message))?;
    // Debug information that is broken, or in a format before LLVM 3.7, is no reason to refuse the code.
    let outdated = module.get_debug_metadata_version() != inkwell::debug_info::debug_metadata_version();
    if outdated || module.fault().is_some() {
        module.strip_debug_info();
        if let Some(fault) = module.fault() {
            return Err(Diagnostic::error(format!("`{}` is not valid LLVM IR: {}", source.name, fault.trim())).into());
        }
    }
    Ok(module)
}

/// LLVM writes `NAME:LINE:COLUMN: error: CAUSE` for text and `NAME: error: CAUSE` for bitcode.
fn unreadable(name: &str, message: &str) -> Diagnostic {
    let first = message.lines().next().unwrap_or_default();
    let (place, cause) = first.strip_prefix(name).and_then(|rest| rest.split_once(": error: ")).unwrap_or(("", first));
    let numbers: Vec<u32> = place.split(':').filter_map(|number| number.parse().ok()).collect();
    let span = if let [line, column] = numbers[..] { Some(Span { file: name.into(), line, column }) } else { None };
    let (major, ..) = inkwell::support::get_llvm_version();
    Diagnostic::error(format!("cannot read `{name}` as LLVM IR: {cause}"))
        .at(span, "")
        .help(format!("rhls reads text from LLVM 3.7 to {major}, and bitcode from LLVM 3.0 to {major}"))
}

/// Joins `sources`, unoptimised. Equal sources give equal symbols.
pub(crate) fn link<'ctx>(context: &'ctx Context, sources: &[LlvmModule]) -> Result<Module<'ctx>, Diagnostics> {
    let modules = sources.iter().map(|source| parse(context, source)).collect::<Result<Vec<_>, _>>()?;
    let linked = context.create_module("kernel");
    match modules.iter().find(|module| !foreign::has_foreign_target(module)) {
        Some(native) => copy_target(&linked, native),
        None => target_host(&linked)?,
    }
    if !linked.layout().is_little_endian() {
        return Err(Diagnostic::error("big-endian targets are not supported").into());
    }
    let mut annotated = Vec::new();
    for (source, module) in sources.iter().zip(modules) {
        let (ours, theirs) = (linked.layout().pointer_bytes(), module.layout().pointer_bytes());
        if ours != theirs && !foreign::has_foreign_target(&module) && !math::is_libm(&module) {
            let message =
                format!("`{}` has {theirs}-byte pointers, but other files have {ours}-byte ones", source.name);
            return Err(Diagnostic::error(message).help("compile all files for one target").into());
        }
        foreign::translate(&module);
        copy_target(&module, &linked);
        annotated.extend(annotations::to_attributes(&module));
        if let Some(conflict) = conflict(&linked, &module) {
            return Err(conflict.into());
        }
        ir::link_into(&linked, module)
            .map_err(|cause| Diagnostic::error(format!("cannot link `{}`: {cause}", source.name)))?;
    }
    annotations::restore(&linked, &annotated);
    math::redirect(&linked);
    ctype::define(&linked);
    shifts::wrap_amounts(&linked);
    match linked.fault() {
        Some(fault) => Err(Diagnostic::error(format!("the linked files are not valid: {}", fault.trim())).into()),
        None => Ok(linked),
    }
}

/// A symbol that both define. LLVM would find it too, but name no place.
fn conflict(linked: &Module<'_>, module: &Module<'_>) -> Option<Diagnostic> {
    let is_strong = |global: &Value| !global.is_declaration() && global.linkage() == ir::Linkage::LLVMExternalLinkage;
    module.globals().into_iter().filter(is_strong).find_map(|second| {
        let name = second.name();
        let first = linked.function(&name).or(linked.variable(&name)).filter(is_strong)?;
        let error = Diagnostic::error(format!("`{}` is defined twice", debug::source_name(second)));
        let error = error.at(debug::span(second), "defined here").at(debug::span(first), "and here");
        Some(error.help("rename one, or make one `static`"))
    })
}

/// Links in functions that rhls has written in IR, and gives those of their names that are now defined.
pub(super) fn add_library<'ctx>(context: &'ctx Context, module: &Module<'ctx>, text: &str) -> Vec<Value> {
    let library = ir::parse(context, "library", text.as_bytes()).expect("the library is valid IR");
    let names: Vec<String> = library.definitions().into_iter().map(Value::name).collect();
    copy_target(&library, module);
    ir::link_into(module, library).expect("its names are reserved, or give way to the user's");
    names.iter().filter_map(|name| module.function(name)).filter(|function| !function.is_declaration()).collect()
}

fn copy_target(to: &Module<'_>, from: &Module<'_>) {
    to.set_triple(&from.get_triple());
    to.set_data_layout(&TargetData::create(&from.get_data_layout().as_str().to_string_lossy()).get_data_layout());
}

pub(super) fn target_host(module: &Module<'_>) -> Result<(), Diagnostic> {
    let unknown = || Diagnostic::error("LLVM does not know this machine's data layout");
    Target::initialize_native(&InitializationConfig::default()).map_err(|_| unknown())?;
    let triple: TargetTriple = TargetMachine::get_default_triple();
    let target = Target::from_triple(&triple).map_err(|_| unknown())?;
    let level = inkwell::OptimizationLevel::None;
    let machine = target.create_target_machine(&triple, "", "", level, RelocMode::PIC, CodeModel::Default);
    module.set_data_layout(&machine.ok_or_else(unknown)?.get_target_data().get_data_layout());
    module.set_triple(&triple);
    Ok(())
}

/// Makes a linked module fit to run as software.
pub(crate) fn make_native<'ctx>(context: &'ctx Context, module: &Module<'ctx>) {
    math::order_zeros(module);
    super::blackbox::take_verilog(module);
    super::channels::for_software(context, module);
    super::streams::for_software(context, module);
    module.calls_of(MARKER).for_each(Value::erase);
}

/// The function of [`Kernel::symbol`]. Linking renames a `static` one whose name another file also uses.
pub(crate) fn kernel_function(module: &Module<'_>, kernel: &Kernel) -> Option<Value> {
    let symbol = kernel.symbol.as_deref()?;
    let is_kernel = |name: &String| name == symbol || name.rsplit_once('.').is_some_and(|(stem, _)| stem == symbol);
    let called = module.function(&kernel.entry)?.instructions().into_iter().filter_map(Value::callee);
    module.function(&called.map(Value::name).find(is_kernel).unwrap_or_else(|| symbol.to_owned()))
}
