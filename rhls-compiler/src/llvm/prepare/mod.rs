//! Links the modules and reduces them to the subset of LLVM IR that lowering accepts.

mod annotations;
pub mod api;
mod back_edges;
pub(crate) mod blackbox;

pub(crate) mod channels;
mod check;
mod console;

mod counters;
mod ctype;

mod directives;
mod escape;
mod foreign;
mod globals;
mod heap;
mod hints;
mod indirect;
mod inline;

mod kernels;
mod library;
mod limits;
mod link;
mod math;
mod min_max;
mod pipeline;
mod pointees;
mod recursion;
mod registers;
mod shifts;
mod spir;
pub(crate) mod streams;
mod tasks;
mod traps;
mod trip_count;
mod tuning;
mod types;
mod unroll;

use inkwell::context::Context;
use inkwell::module::Module;

use self::directives::Ledger;
pub(crate) use self::directives::{Attached, Place};
pub(crate) use self::globals::reachable;
pub(crate) use self::heap::is_allocation;
pub(crate) use self::link::{kernel_function, link, make_native};
use crate::interface::TrapSite;
use crate::llvm::debug;
use crate::llvm::ir::{Linkage, ModuleExt, Slot, Value};
use crate::signature::{Kernel, Passing, Type};
use crate::{Diagnostic, Diagnostics, LlvmModule, Options};

/// The function `void(i32 site) noreturn` that stands for every panic, failed assertion, `abort` and `exit`.
pub(crate) const TRAP: &str = "__rhls_trap";

/// A module that is ready for lowering.
///
/// It holds the kernel's entry function, whose parameters are as [`Kernel::entry`] describes, and the functions worth
/// sharing between their callers. Control flow is reducible, nothing recurses, and every call is a direct `call` of a
/// defined function, an intrinsic, [`TRAP`] or `printf`. Arithmetic is on scalars. Globals with an initialiser belong to
/// the kernel alone. Each loop has a preheader and one latch, every `alloca` has a constant size and is in its function's
/// first block, and a function's address is a small number.
pub(crate) struct Prepared<'ctx> {
    pub(crate) module: Module<'ctx>,
    /// The globals left as declarations, because software owns them.
    pub(crate) shared: Vec<Shared>,
    /// Site `n` of [`TRAP`] is entry `n - 1`. The argument need not be a constant: LLVM merges calls.
    pub(crate) trap_sites: Vec<TrapSite>,
    pub(crate) directives: Vec<Attached>,
    /// Whether a directive asks for a loop to be unrolled, or pipelined with those inside it unrolled.
    pub(crate) unrolls: bool,
    /// Whether there is a `dataflow` directive.
    pub(crate) is_dataflow: bool,
    /// The user's own modules, if any stands in for a function.
    pub(crate) verilog: String,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// A global that software also uses.
pub(crate) struct Shared {
    pub(crate) symbol: String,
    /// As in the source.
    pub(crate) name: String,
    pub(crate) ty: Type,
}

pub(crate) fn prepare<'ctx>(
    context: &'ctx Context,
    modules: &[LlvmModule],
    kernel: &Kernel,
    options: &Options,
) -> Result<Prepared<'ctx>, Diagnostics> {
    let module = link(context, modules)?;
    let entry = find_entry(&module, kernel)?;
    let top =
        kernel_function(&module, kernel).or_else(|| directives::callee_named(entry, &kernel.name)).unwrap_or(entry);
    let mut warnings = Vec::new();
    let mut ledger = directives::read(&module, kernel, entry, top, &mut warnings);

    let verilog = blackbox::take_verilog(&module);
    for (function, directive) in &ledger.blackboxes {
        blackbox::declare(&module, *function, directive, &verilog)?;
    }
    let verilog = if ledger.blackboxes.is_empty() { String::new() } else { verilog };

    let has_vitis_tasks = tasks::are_used(entry);
    hints::remove_attributes(&module);
    let reached = reachable(vec![entry], &[]);
    let has_streams = streams::for_hardware(&module, |function| reached.contains(&function));
    let has_tasks = channels::for_hardware(&module) || has_streams || ledger.is_dataflow;
    if has_tasks {
        // Loops that run at the same time cannot share a function's hardware.
        module.definitions().into_iter().for_each(|function| inline::Policy::Always.set(function));
    }
    module.run("function(mem2reg)");
    limits::widths(entry)?;
    check::weak_symbols(entry)?;
    ledger.mark_rivals(&module);
    let mut shared = globals::sort(&module, kernel, entry, top);
    describe_arguments(entry, kernel);

    pipeline::legalize(&module);
    debug::locate_loops(&module);
    traps::mark(&module);
    console::rewrite(&module);
    library::define(context, &module);
    library::rewrite(&module);
    pipeline::clean(&module);
    if options.direct_calls_only {
        indirect::forbid(&module)?;
    }
    optimize(&module, entry, kernel, &mut ledger, options)?;
    if options.recursion_depth.is_some_and(|depth| recursion::to_loops(&module, depth, options.optimize)) {
        optimize(&module, entry, kernel, &mut ledger, options)?;
    }
    let widened = options.optimize && unroll::widen_streams(&module);
    if unroll::by_factor(&module, &mut ledger, &mut warnings)? || widened {
        pipeline::simplify(&module, options.optimize);
    }
    let trap_sites = traps::number(&module);
    if has_tasks {
        streams::abort_on_traps(&module);
    }
    if ledger.is_dataflow {
        streams::mark_fresh(&module);
    }
    pipeline::finish(&module, options.optimize);
    assert_eq!(module.fault(), None, "preparing broke the module");

    limits::sizes(&module)?;
    check::run(&module)?;
    if has_vitis_tasks {
        tasks::check(&module, entry)?;
    }
    warnings.extend(check::volatile_access(&module));
    let (unrolls, is_dataflow) = (ledger.unrolls(), ledger.is_dataflow);
    let directives = ledger.collect(&module, entry, &mut warnings);
    shared.retain(|global| module.variable(&global.symbol).is_some_and(Value::is_used));
    let warnings = Diagnostics::distinct(warnings);
    Ok(Prepared { module, shared, trap_sites, directives, unrolls, is_dataflow, verilog, warnings })
}

/// No pass replaces the entry, because it stays visible, so its handle lasts.
fn find_entry(module: &Module<'_>, kernel: &Kernel) -> Result<Value, Diagnostic> {
    let count = kernel.entry_parameters();
    let fits = |entry: &Value| entry.content_type() == module.void().function(&vec![module.pointer(); count], false);
    let entry = module.function(&kernel.entry).filter(|entry| !entry.is_declaration() && fits(entry));
    let entry = entry.ok_or_else(|| {
        let message = format!("no module defines `{}` with {count} pointer parameters", kernel.entry);
        Diagnostic::error(message).at(kernel.span.clone(), "the entry of this kernel")
    })?;
    entry.set_linkage(Linkage::LLVMExternalLinkage);
    Ok(entry)
}

/// Tells LLVM that the arguments do not overlap, and that those passed by value can always be read.
fn describe_arguments(entry: Value, kernel: &Kernel) {
    let arguments = kernel.arguments.iter().map(|argument| (&argument.ty, argument.passing, argument.may_alias));
    let result = kernel.result.iter().map(|ty| (ty, Passing::Value, false));
    for (index, (ty, passing, may_alias)) in arguments.chain(result).enumerate() {
        let slot = Slot::Parameter(index);
        // A linked structure can lead back to where it started.
        if passing == Passing::Value || !may_alias && !ty.may_hold_pointer() {
            entry.add_attribute(slot, "noalias", 0);
        }
        // Rust's iterators use null for `None`, so their loops simplify only if no element can be at that address.
        if matches!(passing, Passing::Reference | Passing::Slice | Passing::Stream) || kernel.is_rust() {
            entry.add_attribute(slot, "nonnull", 0);
        }
        if passing == Passing::Value && ty.size() > 0 {
            entry.add_attribute(slot, "dereferenceable", ty.size());
        }
    }
}

/// Simplifies, unrolls and inlines in turn, because each gives the others more to do.
fn optimize(
    module: &Module<'_>,
    entry: Value,
    kernel: &Kernel,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<(), Diagnostics> {
    inline::run(module, inline::Scope::Certain)?;
    let mut budget = tuning::register_budget(options.device);
    for round in 0.. {
        if options.optimize && kernel.is_rust() {
            pipeline::join_iterators(module);
        }
        pipeline::simplify(module, options.optimize);
        library::rewrite(module);
        let expand = || -> Result<bool, Diagnostic> {
            Ok(unroll::completely(module, options.optimize)? | inline::run(module, inline::Scope::Worthwhile)?)
        };
        if round < tuning::ROUNDS
            && (expand()? || options.optimize && registers::request(module, &mut budget) && expand()?)
        {
            continue;
        }
        // These wait until inlining has shown all that it can.
        let changed = heap::localize(module) | ledger.drop_anchors(module, entry) | indirect::choose_targets(module);
        if !(indirect::number_functions(module, kernel)? || changed) {
            break;
        }
    }
    Ok(())
}
