//! The passes of LLVM that suit hardware.
//!
//! `default<O2>` is tuned for processors: it vectorises, widens counters, replaces loops by tables, library calls and
//! closed forms, and copies code to save branches. None of that is here.

use inkwell::module::Module;

use super::directives::run_keeping_directives;
use super::{hints, ordering};
use crate::llvm::api::cfg::Loops;
use crate::llvm::api::{ModuleExt, Opcode, Value};
use crate::llvm::runtime::streams;

/// The check that one pass is enough is for LLVM's own tests.
const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint;max-iterations=2>";

/// Removes exceptions, atomics, vector arithmetic and hints.
pub(super) fn legalize(module: &Module<'_>) {
    module.run("globaldce,function(lower-invoke,unreachableblockelim,lower-expect)");
    ordering::lower_atomics(module);
    module.run("function(sroa<modify-cfg>,expand-reductions,scalarizer)");
    module.definitions().into_iter().for_each(Value::clear_personality);
    make_reducible(module);
}

/// Removes the code that traps have cut off.
pub(super) fn clean(module: &Module<'_>) {
    ordering::keep_delays(module);
    ordering::free_own_accesses(module);
    run_keeping_directives(module, "function(simplifycfg<no-speculate-blocks>,sroa<modify-cfg>,adce),globaldce");
}

/// Joins the branch by which an iterator's `next` makes an `Option` with the branch by which its loop tests that.
///
/// Once the first has become a `select`, the loop has no plain counter. C has no such loops, and only gains branches.
pub(crate) fn join_iterators(module: &Module<'_>) {
    const TIDY: &str = "simplifycfg<no-speculate-blocks>";
    run_keeping_directives(
        module,
        &format!("function(sroa<modify-cfg>,early-cse,{TIDY},{INSTCOMBINE},{TIDY},jump-threading)"),
    );
    // It leads no branch straight to a loop's header, as in `loop { for beat in packet { .. } }`, so exits get blocks of their own.
    if streams::has_reads(module) {
        run_keeping_directives(module, "function(loop-simplify,jump-threading)");
    }
}

/// Joins the iterators whose items only [`simplify`] has shown not to be null, and says whether there were any.
pub(super) fn join_late_iterators(module: &Module<'_>) -> bool {
    let before = optional_references(module);
    if before > 0 {
        run_keeping_directives(module, "function(jump-threading)");
    }
    optional_references(module) < before
}

/// Counts the pointers that are null on one way into their block.
fn optional_references(module: &Module<'_>) -> usize {
    let is_optional = |phi: &Value| phi.operands().into_iter().any(|it| it.ty().is_pointer() && it.is_null());
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    instructions.filter(|it| it.is(Opcode::LLVMPHI)).filter(is_optional).count()
}

/// Simplifies as far as is possible without inlining or unrolling.
pub(crate) fn simplify(module: &Module<'_>, optimize: bool) {
    super::directives::keeping_iterations(module, || run_scalar_passes(module, optimize));
}

fn run_scalar_passes(module: &Module<'_>, optimize: bool) {
    const TIDY: &str = "simplifycfg<switch-range-to-icmp>";
    if !optimize {
        // Enough to find the constants, callees and trip counts that the later steps read.
        return run_keeping_directives(
            module,
            "function(sroa<modify-cfg>,instsimplify,simplifycfg<no-speculate-blocks>,tailcallelim,loop(loop-rotate),\
             instsimplify,adce),globaldce",
        );
    }
    run_keeping_directives(
        module,
        &format!(
            "function(sroa<modify-cfg>,early-cse,{TIDY}),ipsccp<no-func-spec>,globalopt,globaldce,deadargelim,\
         cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>),\
         function(sroa<modify-cfg>,early-cse<memssa>,{INSTCOMBINE},{TIDY},correlated-propagation,tailcallelim,{TIDY},\
         loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),\
         {TIDY},{INSTCOMBINE},constraint-elimination,loop(indvars,loop-deletion),sroa<modify-cfg>,\
         gvn<no-pre>,sccp,bdce,{INSTCOMBINE},correlated-propagation,adce,memcpyopt,dse,\
         loop-mssa(licm<allowspeculation>),simplifycfg<switch-range-to-icmp;hoist-common-insts>,{INSTCOMBINE}),globaldce"
        ),
    );
    if super::back_edges::assume_taken(module) {
        run_keeping_directives(module, &format!("function({INSTCOMBINE},loop(indvars),{TIDY})"));
    }
}

/// Leaves the subset that [`Prepared`](super::Prepared) promises.
pub(super) fn finish(module: &Module<'_>, optimize: bool) {
    module.run("function(lower-constant-intrinsics)");
    hints::remove_calls(module);

    let tidy = if optimize { "sroa<modify-cfg>,early-cse,simplifycfg<switch-range-to-icmp>," } else { "" };
    run_keeping_directives(module, &format!("function({tidy}scalarizer)"));
    if optimize {
        // Last, because `instcombine` would undo them.
        super::min_max::lower(module);
        super::counters::restore(module);
    }
    module.run("always-inline,function(adce),globaldce");
    make_reducible(module);
    module.run("function(loop-simplify),strip-dead-prototypes");
}

pub(super) fn make_reducible(module: &Module<'_>) {
    for function in module.definitions() {
        // `fix-irreducible` knows only plain branches. The others are refused later.
        let is_plain = || {
            let mut ends = function.blocks().into_iter().map(|block| block.terminator());
            !ends.any(|end| end.is(Opcode::LLVMIndirectBr) || end.is(Opcode::LLVMCallBr))
        };
        if Loops::of(function).irreducible && is_plain() {
            module.run_on(function, "lower-switch,fix-irreducible");
        }
    }
}
