//! Chooses the loops to unroll. LLVM does the work, and is set to touch only loops that are marked.

use inkwell::module::Module;

use super::cfg::{Loop, Loops};
use super::ir::{Block, ModuleExt, Slot, Value};
use super::tuning::{SMALL_LOOP, SMALL_TRIP_COUNT, UNROLL_LIMIT, cost};
use super::{debug, directives, trip_count};
use crate::{Diagnostic, Span};

const PREFIX: &str = "llvm.loop.unroll.";
const FULL: &str = "llvm.loop.unroll.full";
const COUNT: &str = "llvm.loop.unroll.count";
const DISABLE: &str = "llvm.loop.unroll.disable";
/// What `#pragma unroll` with no count gives.
const ENABLE: &str = "llvm.loop.unroll.enable";
/// The loop property that stands for an `unroll` directive. Its value is the factor, or 0 for all iterations.
const REQUEST: &str = "rhls.unroll";
/// The loop property, or function attribute, of a `pipeline` directive. The loops inside are unrolled, as in Vitis.
pub(super) const PIPELINE: &str = "rhls.pipeline";

/// Records an `unroll` directive.
pub(super) fn request(module: &Module<'_>, target: &Loop, factor: Option<u32>) {
    target.remove(PREFIX);
    target.remove(REQUEST);
    target.add(REQUEST, Some(module.int(64).int(factor.unwrap_or(0).into())));
}

/// The factor that the user asks for, by a directive or by clang's own pragmas; 0 for all iterations.
fn requested(target: &Loop) -> Option<u64> {
    let full = (target.has(FULL) || target.has(ENABLE)).then_some(0);
    let factor = target.values(REQUEST).pop().or(target.values(COUNT).pop()).or(full);
    factor.map(|factor| factor as u64)
}

pub(super) fn is_in_pipeline(function: Value, loops: &Loops, block: Block) -> bool {
    function.tag(Slot::Function, PIPELINE).is_some() || loops.around(block).any(|around| around.has(PIPELINE))
}

fn is_small(module: &Module<'_>, target: &Loop) -> bool {
    let calls = target.instructions().filter_map(Value::callee).any(|callee| !callee.is_declaration());
    // The counter and its test disappear.
    let body = || target.instructions().map(cost).sum::<u64>().saturating_sub(2);
    target.is_innermost
        && !calls
        && trip_count::up_to(module.layout(), target, SMALL_TRIP_COUNT)
            .is_some_and(|trips| trips * body() <= SMALL_LOOP)
}

/// Unrolls completely the loops that are asked for, and if `automatic` the small ones. Says whether any was.
pub(super) fn completely(module: &Module<'_>, automatic: bool) -> bool {
    let mut changed = false;
    for function in module.definitions() {
        let loops = Loops::of(function);
        let mut marked = false;
        for target in &loops.all {
            let factor = requested(target);
            let wanted = match factor {
                Some(factor) => factor == 0,
                None if target.has(PIPELINE) || target.has(DISABLE) => false,
                None if is_in_pipeline(function, &loops, target.header) => true,
                None => automatic && !directives::is_pinned(target) && is_small(module, target),
            };
            if let Some(factor) = factor {
                request(module, target, u32::try_from(factor).ok());
            }
            if wanted {
                target.add(FULL, None);
                marked = true;
            }
        }
        if marked {
            let before = function.instructions().len();
            module.run_on(function, "loop(loop-unroll-full)");
            let remaining = Loops::of(function).all;
            changed |= remaining.len() < loops.all.len() || function.instructions().len() > 2 * before;
            remaining.iter().for_each(|target| target.remove(FULL));
        }
    }
    changed
}

/// Unrolls the loops that have a factor, and reports the requests that remain. Says whether any loop changed.
pub(super) fn by_factor(
    module: &Module<'_>,
    place: impl Fn(&Loop) -> Option<Span>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool, Diagnostic> {
    let place = |target: &Loop| place(target).or_else(|| debug::loop_span(target));
    let mut changed = false;
    for function in module.definitions() {
        // Inner loops come first, so that the size of an outer one includes their copies.
        while let Some(target) = Loops::of(function).all.into_iter().rfind(|target| requested(target).is_some()) {
            let factor = requested(&target).expect("it was found by its request");
            target.remove(REQUEST);
            target.remove(PREFIX);
            let too_large = match factor {
                0 => {
                    trip_count::is_constant(module.layout(), &target) && {
                        let most = UNROLL_LIMIT / target.instructions().count() as u64;
                        trip_count::up_to(module.layout(), &target, most).is_none()
                    }
                }
                _ => factor.saturating_mul(target.instructions().count() as u64) > UNROLL_LIMIT,
            };
            if too_large {
                let message = format!("unrolling this loop passes the limit of {UNROLL_LIMIT} instructions");
                return Err(Diagnostic::error(message).at(place(&target), "").help("unroll it by a smaller `factor`"));
            }
            let unmet = Diagnostic::warning("this loop cannot be unrolled").at(place(&target), "ignored");
            if factor == 0 {
                warnings.push(unmet.help("its trip count is not a constant: unroll it by a `factor`"));
            } else if factor > 1 {
                target.add(COUNT, Some(module.int(32).int(factor as i64)));
                module.run_on(function, "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>");
                for left in Loops::of(function).all.iter().filter(|left| left.has(COUNT)) {
                    left.remove(PREFIX);
                    warnings.push(unmet.clone());
                }
                changed = true;
            }
        }
    }
    Ok(changed)
}
