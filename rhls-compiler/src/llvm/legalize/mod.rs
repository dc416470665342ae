//! Links the modules and reduces them to the subset of LLVM IR that lowering accepts.

mod aliasing;
mod back_edges;
pub(crate) mod blackbox;

mod check;

mod counters;

mod directives;
pub(crate) mod escape;
mod evaluate;
mod exceptions;
pub(crate) mod globals;
mod hints;
pub(crate) mod indirect;
pub(crate) mod inline;

mod lifetimes;
mod limits;
pub(crate) mod min_max;
mod never_null;
mod odd_widths;
mod ordering;
pub(crate) mod pipeline;
mod pointees;
mod recursion;
mod registers;
pub(crate) mod shifts;
pub(crate) mod stream_names;
mod tables;
pub(crate) mod traps;
mod trip_count;
mod tuning;
mod twins;
pub(crate) mod unroll;
mod unwinding;

use std::collections::BTreeSet;

use inkwell::context::Context;
use inkwell::module::Module;

use self::directives::Directives;
pub(crate) use self::directives::{Attached, Place};
pub(crate) use self::escape::Uses;
pub(crate) use self::globals::{is_entry, is_mutable, reachable};
pub(crate) use self::ordering::FENCE;
use self::ordering::Watched;
pub(crate) use self::tuning::Copying;
use super::import::link;
pub(crate) use super::import::link::{kernel_function, link_program, make_native, parse};
pub(crate) use super::runtime::heap::is_allocation;
use super::runtime::{console, heap, library, processes, streams, tasks};
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::ir::{Aliasing, Ration};
use crate::llvm::api::{Linkage, ModuleExt, Value, debug};
use crate::spec::interface::TrapSite;
use crate::spec::signature::{Kernel, Type};
use crate::spec::{LlvmModule, Options};

/// The function `void(i32 site) noreturn` that stands for every panic, failed assertion, `abort` and `exit`.
pub(crate) const TRAP: &str = "__rhls_trap";

/// A module that is ready for lowering.
///
/// It holds the kernel's entry function, whose parameters are as [`Kernel::entry`] describes, and the functions worth
/// sharing between their callers. Control flow is reducible, nothing recurses, and every call is a direct `call` of a
/// defined function, an intrinsic, [`TRAP`], [`FENCE`] or `printf`. Arithmetic is on scalars. Globals with an initialiser belong to
/// the kernel alone. Each loop has a preheader and one latch, every `alloca` has a constant size and is in its function's
/// first block, and a function's address is a small number.
pub(crate) struct Prepared<'ctx> {
    pub(crate) module: Module<'ctx>,
    /// The globals left as declarations, because software owns them.
    pub(crate) shared: Vec<Shared>,
    /// Of each argument.
    pub(crate) aliasing: Vec<Aliasing>,
    /// Whether the source takes the address of a function. Each compilation gives those its own numbers.
    pub(crate) has_function_pointers: bool,
    /// Site `n` of [`TRAP`] is entry `n - 1`. The argument need not be a constant: LLVM merges calls.
    pub(crate) trap_sites: Vec<TrapSite>,
    pub(crate) directives: Vec<Attached>,
    pub(crate) rations: Vec<Ration>,
    pub(crate) ledger: crate::spec::directive::Ledger,
    /// Where the accesses are that a directive has had copied, by unrolling or by pipelining a loop around them.
    pub(crate) unrolled: BTreeSet<Option<Span>>,
    /// Whether there is a `dataflow` directive.
    pub(crate) is_dataflow: bool,
    /// Whether there is a loop after which the kernel cannot return.
    pub(crate) has_endless_loop: bool,
    /// Whether what the source writes to `std::cout` is left out.
    pub(crate) omits_text: bool,
    /// The user's own modules, if any stands in for a function.
    pub(crate) verilog: String,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// How one compilation of a kernel differs from the plain one, which takes all arguments to be apart.
#[derive(Clone, Default)]
pub(crate) struct Variant {
    /// The positions of the arguments that may overlap others.
    pub(crate) may_overlap: BTreeSet<usize>,
    /// Whether its statics must be fit to share with another variant.
    pub(crate) shares_statics: bool,
    /// Whether to leave out the directives that unroll loops.
    pub(crate) is_compact: bool,
    /// Whether to copy no code just to put an array in registers.
    pub(crate) keeps_arrays: bool,
    /// Whether the copies of a library's function become one.
    pub(crate) merges_twins: bool,
}

/// A global that software also uses.
pub(crate) struct Shared {
    pub(crate) symbol: String,
    /// As in the source.
    pub(crate) name: String,
    pub(crate) ty: Type,
}

pub(crate) fn legalize<'ctx>(
    context: &'ctx Context,
    modules: &[LlvmModule],
    kernel: &Kernel,
    options: &Options,
    variant: &Variant,
) -> Result<Prepared<'ctx>, Diagnostics> {
    // Only optimisation shows whether a fence or an endless loop is left, and by then it has moved the accesses.
    let first = prepare_watching(context, modules, kernel, options, variant, Watched::Nothing)?;
    match Watched::of(&first.module) {
        Watched::Nothing => Ok(first),
        watched => prepare_watching(context, modules, kernel, options, variant, watched),
    }
}

fn prepare_watching<'ctx>(
    context: &'ctx Context,
    modules: &[LlvmModule],
    kernel: &Kernel,
    options: &Options,
    variant: &Variant,
    watched: Watched,
) -> Result<Prepared<'ctx>, Diagnostics> {
    let module = link::link_kernel(context, modules, &kernel.entry)?;
    let entry = find_entry(&module, kernel)?;
    crate::llvm::import::extract::check_statics(entry)?;
    globals::constructors::unlock_guards(&module);
    let unconstructed = globals::constructors::run(&module, entry);
    let top =
        kernel_function(&module, kernel).or_else(|| directives::callee_named(entry, &kernel.name)).unwrap_or(entry);
    let mut warnings = Vec::new();
    let mut directives = directives::read(&module, kernel, entry, top, variant.is_compact, &mut warnings);
    let unrolled = unroll::places_to_be_copied(&module);

    let verilog = blackbox::take_verilog(&module);
    for (function, directive) in &directives.blackboxes {
        blackbox::declare(&module, *function, directive, &verilog)?;
    }
    let verilog = if directives.blackboxes.is_empty() { String::new() } else { verilog };

    let task_variables = tasks::locals::variables(entry);
    hints::remove_attributes(&module);
    let handlers = exceptions::lower(&module, entry);
    let reached = reachable(vec![entry], &[]);
    let has_streams = streams::for_hardware(&module, |function| reached.contains(&function));
    processes::for_hardware(&module, |function| reached.contains(&function));
    let has_tasks = has_streams || directives.is_dataflow || processes::are_pending(&module);
    if has_tasks {
        // Loops that run at the same time cannot share a function's hardware.
        warnings.extend(directives.unshared_functions());
        module.definitions().into_iter().for_each(|function| inline::Policy::Always.set(function));
    }
    stream_names::record(&module, entry);
    tasks::locals::make_plain(&module);
    module.run("function(mem2reg)");
    limits::widths(entry)?;
    check::weak_symbols(entry)?;
    directives.mark_rivals(&module);
    let aliasing = aliasing::of_arguments(entry, top, kernel, &variant.may_overlap);
    let mut stated = directives.stated_ports(&module);
    for variable in unconstructed {
        if !stated.contains(&variable) {
            warnings.push(globals::constructors::left_to_software(variable));
            stated.push(variable);
        }
    }
    let globals::Sorted { mut shared, inside } = globals::sort(&module, kernel, entry, top, &stated);
    warnings.extend(globals::outsiders::check(modules, kernel, &inside, options.runs_software)?);
    tasks::locals::hide(&module, &task_variables)?;
    aliasing::describe_arguments(entry, kernel, &aliasing);

    pipeline::legalize(&module);
    debug::locate_loops(&module);
    traps::mark(&module);
    let omitted_text = console::rewrite(&module);
    let omits_text = omitted_text.is_some();
    warnings.extend(omitted_text);
    library::define(context, &module);
    library::rewrite(&module);
    pipeline::clean(&module);
    if processes::are_pending(&module) {
        Diagnostics::check(processes::sharing::check(&module, entry)?)?;
    } else if directives.is_dataflow && directives.has_no_control() {
        warnings.extend(processes::stages::make_processes(&module, kernel, entry, top)?);
    }
    let has_processes = processes::are_pending(&module);
    streams::wait_for_ports(&module, entry)?;
    ordering::pin(&module, watched);
    if variant.shares_statics {
        pin_statics(&module);
    }
    let has_function_pointers = !indirect::address_taken(&module).is_empty();
    if options.direct_calls_only {
        indirect::forbid(&module)?;
    }
    if variant.merges_twins {
        twins::merge(&module);
    }
    optimize(&module, entry, kernel, &mut directives, options, variant)?;
    if options.recursion_depth.is_some_and(|depth| recursion::to_loops(&module, depth, options.optimize)) {
        optimize(&module, entry, kernel, &mut directives, options, variant)?;
    }
    if unroll::by_factor(&module, &mut directives, &mut warnings)? {
        pipeline::simplify(&module, options.optimize);
    }
    let trap_sites = traps::number(&module);
    if has_tasks {
        streams::abort_on_traps(&module);
        lifetimes::split(&module);
    }
    if has_processes {
        streams::abort_on_other_traps(&module);
    }
    streams::keep_other_ends(&module);
    if directives.is_dataflow {
        streams::mark_fresh(&module);
    }
    pipeline::finish(&module, options.optimize);
    ordering::unpin(&module);
    assert_eq!(module.fault(), None, "preparing broke the module");

    limits::sizes(&module)?;
    handlers.check(&module)?;
    check::run(&module)?;
    processes::check_scopes(entry)?;
    warnings.extend(ordering::unlocked_updates(&module));
    let has_endless_loop = ordering::has_endless_loop(&module);
    let is_dataflow = directives.is_dataflow;
    let attached = directives.collect(&module, entry);
    shared.retain(|global| module.variable(&global.symbol).is_some_and(Value::is_used));
    let warnings = Diagnostics::distinct(warnings);
    Ok(Prepared {
        module,
        shared,
        aliasing,
        has_function_pointers,
        trap_sites,
        directives: attached,
        rations: directives.rations,
        ledger: directives.ledger,
        unrolled,
        is_dataflow,
        has_endless_loop,
        omits_text,
        verilog,
        warnings,
    })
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

/// Keeps LLVM from changing the layout or the meaning of the statics that the kernel writes.
fn pin_statics(module: &Module<'_>) {
    for variable in module.variables().into_iter().filter(|variable| is_mutable(*variable)) {
        variable.set_linkage(Linkage::LLVMExternalLinkage);
    }
}

/// Simplifies, unrolls and inlines in turn, because each gives the others more to do.
fn optimize(
    module: &Module<'_>,
    entry: Value,
    kernel: &Kernel,
    directives: &mut Directives,
    options: &Options,
    variant: &Variant,
) -> Result<(), Diagnostics> {
    let copying = if variant.keeps_arrays { Copying::LEAST } else { Copying::USUAL };
    let members = directives.find_members(module);
    inline::run(module, inline::Extent::Certain, copying)?;
    directives.separate(module, &members);
    // All of a kernel with no arguments may be constant, and is still meant to be hardware.
    let has_inputs = !kernel.arguments.is_empty() && kernel.name != "main";
    let fills_tables = options.optimize && has_inputs && !evaluate::is_evaluation(kernel);
    let mut refused = tables::Refused::new();
    let mut budget = if variant.keeps_arrays { 0 } else { tuning::register_budget(options.device) };
    let mut rounds = 0;
    loop {
        rounds += 1;
        let may_expand = rounds <= tuning::ROUNDS;
        ordering::free_own_accesses(module);
        if options.optimize && kernel.is_rust() {
            pipeline::join_iterators(module);
        }
        pipeline::simplify(module, options.optimize);
        if options.optimize && (odd_widths::widen(module) | (kernel.is_rust() && never_null::fold_tests(module))) {
            pipeline::simplify(module, true);
        }
        library::rewrite(module);
        if fills_tables && tables::precompute(module, &mut refused) {
            pipeline::simplify(module, true);
        }
        directives.pipeline_rounds(module, entry);
        processes::unroll_spawning_loops(module, entry);
        let expand = || -> Result<bool, Diagnostic> {
            let has_unrolled = unroll::completely(module, options.optimize.then_some(copying))?;
            Ok(has_unrolled | inline::run(module, inline::Extent::Worthwhile, copying)?)
        };
        if may_expand && (expand()? || options.optimize && registers::request(module, &mut budget) && expand()?) {
            continue;
        }
        if may_expand && options.optimize && kernel.is_rust() && pipeline::join_late_iterators(module) {
            continue;
        }
        // These wait until inlining has shown all that it can.
        if processes::expand(module, entry)? {
            rounds = 0;
            continue;
        }
        if tasks::locals::resolve(module, entry)?
            || processes::members::separate(module, entry)
            || streams::follow_routes(module, entry)
            || streams::drop_ends_that_never_come(module, entry)
        {
            continue;
        }
        let changed =
            heap::localize(module) | directives.drop_anchors(module, entry) | indirect::choose_targets(module);
        let changed = changed | ordering::free_own_accesses(module);
        if !(indirect::number_functions(module, kernel)? || changed) {
            break;
        }
    }
    Ok(())
}
