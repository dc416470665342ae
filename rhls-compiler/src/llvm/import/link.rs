//! Reads modules and joins them into one.

use indexmap::IndexSet;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetMachine};

use super::{annotations, channels, files, foreign};
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::llvm::api::{self, ModuleExt, Slot, Value, debug};
use crate::llvm::import::extract::is_rust_symbol;
use crate::llvm::legalize::shifts;
use crate::llvm::runtime::{complex, ctype, heap, math, tasks};
use crate::spec::LlvmModule;
use crate::spec::directive::MARKER;
use crate::spec::signature::Kernel;

/// Reads and verifies one module.
pub(crate) fn parse<'ctx>(context: &'ctx Context, source: &LlvmModule) -> Result<Module<'ctx>, Diagnostics> {
    let bytes = source.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source.bytes);
    let module = api::parse(context, &source.name, bytes).map_err(|message| unreadable(&source.name, &message))?;
    foreign::make_kernels_callable(&module);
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

/// The sources of a program, before they are linked.
pub(crate) struct Files<'a, 'ctx> {
    files: Vec<File<'a, 'ctx>>,
}

struct File<'a, 'ctx> {
    name: &'a str,
    module: Module<'ctx>,
    /// Whether it is one of the kernel's own.
    is_own: bool,
}

impl<'a, 'ctx> Files<'a, 'ctx> {
    /// `entry` is the symbol of the kernel's entry.
    pub(crate) fn parse(context: &'ctx Context, sources: &'a [LlvmModule], entry: &str) -> Result<Self, Diagnostics> {
        let modules = sources.iter().map(|source| parse(context, source)).collect::<Result<Vec<_>, _>>()?;
        let own = files::own(&modules, entry)?;
        let mut files = Vec::new();
        for ((source, module), is_own) in sources.iter().zip(modules).zip(own) {
            files.push(File { name: &source.name, module, is_own });
        }
        Ok(Self { files })
    }

    pub(crate) fn own(&self) -> impl Iterator<Item = &Module<'ctx>> {
        self.files.iter().filter(|file| file.is_own).map(|file| &file.module)
    }

    pub(crate) fn others(&self) -> impl Iterator<Item = &Module<'ctx>> {
        self.files.iter().filter(|file| !file.is_own).map(|file| &file.module)
    }

    /// An empty module for the target of the files.
    fn start(&self, context: &'ctx Context) -> Result<Module<'ctx>, Diagnostics> {
        let linked = context.create_module("kernel");
        match self.files.iter().find(|file| !foreign::has_foreign_target(&file.module)) {
            Some(native) => copy_target(&linked, &native.module),
            None => target_host(&linked)?,
        }
        if !linked.layout().is_little_endian() {
            return Err(Diagnostic::error("big-endian targets are not supported").into());
        }
        Ok(linked)
    }

    fn join_own(self, context: &'ctx Context) -> Result<Module<'ctx>, Diagnostics> {
        let linked = self.start(context)?;
        append(&linked, self.files.into_iter().filter(|file| file.is_own))?;
        Ok(linked)
    }

    /// The kernel's variables get the symbols that they have without the other files.
    pub(crate) fn join_all(self, context: &'ctx Context) -> Result<Module<'ctx>, Diagnostics> {
        let linked = self.start(context)?;
        let (own, others): (Vec<File>, Vec<File>) = self.files.into_iter().partition(|file| file.is_own);
        append(&linked, own)?;
        // A `static` has to give its name up to a visible symbol.
        let statics = linked.variables().into_iter().filter(|variable| variable.is_local());
        let names: Vec<(Value, String)> = statics.map(|variable| (variable, variable.name())).collect();
        append(&linked, others)?;
        for (variable, name) in names.into_iter().filter(|(variable, name)| variable.name() != *name) {
            let usurper = linked.function(&name).or(linked.variable(&name));
            if let Some(usurper) = usurper.filter(|usurper| !usurper.is_declaration()) {
                usurper.set_name(&format!("{name}.outside"));
                variable.set_name(&name);
            }
        }
        Ok(linked)
    }
}

fn append<'a, 'ctx>(linked: &Module<'ctx>, files: impl IntoIterator<Item = File<'a, 'ctx>>) -> Result<(), Diagnostics> {
    let mut annotated = Vec::new();
    for File { name, module, .. } in files {
        let (ours, theirs) = (linked.layout().pointer_bytes(), module.layout().pointer_bytes());
        if ours != theirs && !foreign::has_foreign_target(&module) && !math::is_libm(&module) {
            let message = format!("`{name}` has {theirs}-byte pointers, but other files have {ours}-byte ones");
            return Err(Diagnostic::error(message).help("compile all files for one target").into());
        }
        foreign::translate(&module);
        tasks::restart_in_each_call(&module);
        copy_target(&module, linked);
        annotated.extend(annotations::to_attributes(&module));
        if let Some(conflict) = conflict(linked, &module) {
            return Err(conflict.into());
        }
        api::link_into(linked, module).map_err(|cause| Diagnostic::error(format!("cannot link `{name}`: {cause}")))?;
    }
    annotations::restore(linked, &annotated);
    Ok(())
}

/// Joins the own files of the kernel whose entry has the symbol `entry`, unoptimised.
pub(crate) fn link_kernel<'ctx>(
    context: &'ctx Context,
    sources: &[LlvmModule],
    entry: &str,
) -> Result<Module<'ctx>, Diagnostics> {
    let module = Files::parse(context, sources, entry)?.join_own(context)?;
    math::use_intrinsics(&module);
    math::redirect(&module);
    complex::redirect(&module);
    ctype::define(&module);
    channels::to_streams(&module);
    settle_open_results(&module)?;
    Ok(module)
}

/// Joins all of `sources` to run as software, beside the hardware of the kernel whose entry has the symbol `entry`.
///
/// Whatever this changes, comparing the two cannot check. So it changes no result that the source defines.
pub(crate) fn link_program<'ctx>(
    context: &'ctx Context,
    sources: &[LlvmModule],
    entry: &str,
) -> Result<Module<'ctx>, Diagnostics> {
    let module = Files::parse(context, sources, entry)?.join_all(context)?;
    math::redirect_keeping_errno(&module);
    if !ctype::is_glibc(&module) {
        ctype::define(&module);
    }
    if let Some(entry) = module.function(entry) {
        tasks::locals::for_software(&module, entry);
        heap::never_fail(&module, entry);
    }
    settle_open_results(&module)?;
    Ok(module)
}

/// Gives hardware and software one result where the languages allow several.
fn settle_open_results(module: &Module<'_>) -> Result<(), Diagnostics> {
    shifts::wrap_amounts(module);
    answer_queries(module);
    match module.fault() {
        Some(fault) => Err(Diagnostic::error(format!("the linked files are not valid: {}", fault.trim())).into()),
        None => Ok(()),
    }
}

/// Answers `__builtin_constant_p` and `__builtin_object_size` as a build without optimisation does.
fn answer_queries(module: &Module<'_>) {
    let is_query =
        |it: &Value| ["llvm.is.constant.", "llvm.objectsize."].iter().any(|name| it.name().starts_with(name));
    let queries = module.functions().into_iter().filter(is_query).flat_map(Value::calls);
    let askers: IndexSet<Value> = queries.map(Value::function).collect();
    // Rust's library asks only to choose between two ways to the same result.
    for function in askers.into_iter().filter(|function| !is_rust_symbol(&function.name())) {
        function.remove_attribute(Slot::Function, "optnone");
        module.run_on(function, "lower-constant-intrinsics");
    }
}

/// A symbol that both define. LLVM would find it too, but name no place.
fn conflict(linked: &Module<'_>, module: &Module<'_>) -> Option<Diagnostic> {
    let is_strong = |global: &Value| files::is_strong(*global);
    module.globals().into_iter().filter(is_strong).find_map(|second| {
        let name = second.name();
        let first = linked.function(&name).or(linked.variable(&name)).filter(is_strong)?;
        let error = Diagnostic::error(format!("`{}` is defined twice", debug::source_name(second)));
        let error = error.at(debug::span(second), "defined here").at(debug::span(first), "and here");
        Some(error.help("rename one, or make one `static`"))
    })
}

/// Links in functions that rhls has written in IR, and gives those of their names that are now defined.
pub(crate) fn add_library<'ctx>(context: &'ctx Context, module: &Module<'ctx>, text: &str) -> Vec<Value> {
    let library = api::parse(context, "library", text.as_bytes()).expect("the library is valid IR");
    let names: Vec<String> = library.definitions().into_iter().map(Value::name).collect();
    copy_target(&library, module);
    api::link_into(module, library).expect("its names are reserved, or give way to the user's");
    names.iter().filter_map(|name| module.function(name)).filter(|function| !function.is_declaration()).collect()
}

fn copy_target(to: &Module<'_>, from: &Module<'_>) {
    to.set_triple(&from.get_triple());
    to.set_data_layout(&TargetData::create(&from.get_data_layout().as_str().to_string_lossy()).get_data_layout());
}

pub(super) fn target_host(module: &Module<'_>) -> Result<(), Diagnostic> {
    let unknown = || Diagnostic::error("LLVM does not know this machine's data layout");
    let triple = TargetMachine::get_default_triple();
    let machine = api::machine(&triple, inkwell::OptimizationLevel::None).ok_or_else(unknown)?;
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    module.set_triple(&triple);
    Ok(())
}

/// Makes a linked module fit to run as software.
pub(crate) fn make_native<'ctx>(context: &'ctx Context, module: &Module<'ctx>) {
    math::order_zeros(module);
    crate::llvm::legalize::blackbox::take_verilog(module);
    channels::to_streams(module);
    channels::keep_threads_apart(module);
    crate::llvm::runtime::streams::for_software(context, module);
    module.calls_of(MARKER).for_each(Value::erase);
}

/// The function of [`Kernel::symbol`]. Linking renames a `static` one whose name another file also uses.
pub(crate) fn kernel_function(module: &Module<'_>, kernel: &Kernel) -> Option<Value> {
    let symbol = kernel.symbol.as_deref()?;
    let is_kernel = |name: &String| name == symbol || name.rsplit_once('.').is_some_and(|(stem, _)| stem == symbol);
    let called = module.function(&kernel.entry)?.instructions().into_iter().filter_map(Value::callee);
    module.function(&called.map(Value::name).find(is_kernel).unwrap_or_else(|| symbol.to_owned()))
}
