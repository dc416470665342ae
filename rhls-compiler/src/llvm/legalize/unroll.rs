//! Chooses the loops that LLVM unrolls, because its other passes or lowering need the constants that this gives.
//!
//! It is set to touch only loops that are marked. Unrolling for speed alone is left to the planner.

use std::collections::BTreeSet;

use inkwell::module::Module;

use super::directives::{Directives, is_pinned};
use super::limits::Room;
use super::tuning::{Copying, OVERRULED_TRIP_COUNT, SMALL_TRIP_COUNT, UNROLL_LIMIT, cost};
use super::{escape, globals, indirect, trip_count};
use crate::base::{Diagnostic, Span};
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::runtime::streams::Use;

/// The pass that unrolls the loops that have a [`COUNT`].
const BY_COUNT: &str = "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>";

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

/// The loop property of a loop that a heuristic wants unrolled completely. Nobody is told if that fails.
const SUGGESTED: &str = "rhls.suggested";

/// The loop property that leaves a factor to the graph.
const FACTOR: &str = "rhls.factor";

/// The factor that `target` is still to be unrolled by; 1 if it is to stay as it is.
pub(crate) fn factor_left(target: &Loop) -> Option<u32> {
    let stated = target.values(FACTOR).pop().map(|factor| factor as u32);
    stated.or(target.has(DISABLE).then_some(1))
}

fn leave_factor(module: &Module<'_>, target: &Loop, factor: u64) {
    target.add(FACTOR, Some(module.int(32).int(factor as i64)));
}

pub(crate) fn suggest(target: &Loop) {
    if !target.has(SUGGESTED) {
        target.add(SUGGESTED, None);
    }
}

/// Whether the user asks for all iterations of the loop to be unrolled.
pub(crate) fn is_to_be_removed(target: &Loop) -> bool {
    requested(target) == Some(0)
}

/// Whether `function` has the directive `pipeline`.
pub(crate) fn is_pipeline(function: Value) -> bool {
    function.tag(Slot::Function, PIPELINE).is_some()
}

/// Whether the user has said nothing that unrolling the loop would go against.
pub(super) fn is_left_to_us(target: &Loop) -> bool {
    requested(target).is_none_or(|factor| factor == 0)
        && !(target.has(PIPELINE) || target.has(DISABLE) || is_pinned(target))
}

/// Leaves all loops as they are from now on.
pub(super) fn forget_requests(module: &Module<'_>) {
    module.definitions().into_iter().for_each(|function| function.remove_tag(PIPELINE));
    for target in Loops::in_module(module) {
        target.remove("rhls.");
        target.remove(PREFIX);
    }
}

/// Records an `unroll` directive.
pub(crate) fn request(module: &Module<'_>, target: &Loop, factor: Option<u32>) {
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
    is_pipeline(function) || loops.around(block).any(|around| around.has(PIPELINE))
}

/// The places in the source of the accesses and calls that a directive will have copied.
///
/// A call's place stands for the accesses of a library that is inlined there. None stands for those that lose their place.
pub(super) fn places_to_be_copied(module: &Module<'_>) -> BTreeSet<Option<Span>> {
    let mut copied = Vec::new();
    for function in module.definitions() {
        if is_pipeline(function) {
            copied.extend(function.instructions());
        }
        for target in Loops::of(function).all {
            if target.has(PIPELINE) || requested(&target).is_some_and(|factor| factor != 1) {
                copied.extend(target.instructions());
            }
        }
    }
    let callees = copied.iter().filter_map(|instruction| instruction.callee()).collect();
    copied.extend(instructions_reached_from(callees));
    if copied.iter().copied().any(indirect::is_indirect_call) {
        copied.extend(instructions_reached_from(indirect::address_taken(module)));
    }

    let mut places = BTreeSet::new();
    for instruction in copied {
        if instruction.is(Opcode::LLVMLoad) || instruction.is(Opcode::LLVMStore) || instruction.is_call() {
            places.extend([None, debug::span(instruction)]);
        }
    }
    places
}

fn instructions_reached_from(functions: Vec<Value>) -> impl Iterator<Item = Value> {
    let reached = globals::reachable(functions, &[]).into_iter().filter(|global| global.is_function());
    reached.flat_map(|function| function.instructions())
}

/// For each use of a stream in `target`, what its address is a constant distance from.
fn streams_of(module: &Module<'_>, target: &Loop) -> Vec<Value> {
    let uses = target.instructions().filter(|call| Use::of(*call).is_some_and(Use::takes_stream));
    uses.map(|call| module.layout().split(call.operand(0)).0).collect()
}

fn is_fixed(stream: Value) -> bool {
    escape::is_own(stream) || stream.is_parameter()
}

/// Whether an outermost loop is a stage that a stream joins to others. Only as a loop can it run beside them.
///
/// One that chooses among streams is better unrolled, which makes its choices constants.
fn is_stage(module: &Module<'_>, loops: &Loops, target: &Loop) -> bool {
    let streams = streams_of(module, target);
    loops.around(target.header).count() == 1
        && streams.iter().copied().all(is_fixed)
        && streams.iter().copied().any(escape::is_own)
}

/// Whether each iteration of `target` makes a stream that outlasts it, as when an array of streams is constructed.
///
/// Each of those streams is a queue of its own, so the loop must be unrolled however long it is.
fn makes_streams(module: &Module<'_>, loops: &Loops, target: &Loop) -> bool {
    let varies = |address: Value| {
        let (base, _) = module.layout().split(address);
        base.is_instruction() && target.blocks.contains(&base.block()) && Use::of(base) != Some(Use::New)
    };
    let keeps = |stream: Value, user: Value| match user.opcode() {
        Some(Opcode::LLVMStore) => user.operand(0) == stream && varies(user.operand(1)),
        Some(Opcode::LLVMPHI) => user.block() == target.header,
        _ => false,
    };
    let is_directly_inside =
        |call: Value| loops.around(call.block()).next().is_some_and(|it| it.header == target.header);
    target.instructions().any(|call| match Use::of(call) {
        Some(Use::Open) => varies(call.operand(0)) && is_directly_inside(call),
        Some(Use::New) => call.users().into_iter().any(|user| keeps(call, user)),
        _ => false,
    })
}

/// Whether `instruction` is such as `i / 3`, which is a constant in each copy of `target`.
fn divides_counter(module: &Module<'_>, target: &Loop, instruction: Value) -> bool {
    use Opcode::{LLVMSDiv, LLVMSRem, LLVMUDiv, LLVMURem};
    let follows_counter = |operand: Value| trip_count::follows_counter(module.layout(), target, operand);
    matches!(instruction.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem))
        && instruction.operands().into_iter().all(follows_counter)
}

fn is_small(module: &Module<'_>, loops: &Loops, target: &Loop, copying: Copying) -> bool {
    let calls = target.instructions().filter_map(Value::callee).any(|callee| !callee.is_declaration());
    // The counter and its test disappear.
    let body = || {
        target
            .instructions()
            .filter(|it| !divides_counter(module, target, *it))
            .map(cost)
            .sum::<u64>()
            .saturating_sub(2)
    };
    target.is_innermost
        && !calls
        && !is_stage(module, loops, target)
        && trip_count::up_to(module.layout(), target, SMALL_TRIP_COUNT)
            .is_some_and(|trips| trips * body() <= copying.whole_loop)
}

/// Whether `target` has a `pipeline` or a factor of its own, but is in a pipeline, which can have no loop inside.
fn is_overruled(module: &Module<'_>, function: Value, loops: &Loops, target: &Loop) -> bool {
    let is_in_pipeline = is_pipeline(function) || loops.around(target.header).skip(1).any(|it| it.has(PIPELINE));
    let would_stay = target.has(PIPELINE) || requested(target).is_some_and(|factor| factor > 1);
    let is_long = || {
        let layout = module.layout();
        trip_count::is_constant(layout, target) && trip_count::up_to(layout, target, OVERRULED_TRIP_COUNT).is_none()
    };
    would_stay && is_in_pipeline && !is_long()
}

/// Unrolls completely the loops that are asked for, and those that `automatic` finds small. Says whether any was.
pub(crate) fn completely(module: &Module<'_>, automatic: Option<Copying>) -> Result<bool, Diagnostic> {
    let (mut changed, mut room) = (false, Room::of(module));
    for function in module.definitions() {
        let loops = Loops::of(function);
        let mut marked = Vec::new();
        for target in &loops.all {
            let factor = requested(target);
            let wanted = match factor {
                _ if is_overruled(module, function, &loops, target) => true,
                Some(factor) => factor == 0,
                None if target.has(PIPELINE) || target.has(DISABLE) => false,
                None if is_in_pipeline(function, &loops, target.header) => true,
                None if makes_streams(module, &loops, target) => true,
                None => automatic.is_some_and(|copying| {
                    is_left_to_us(target) && (target.has(SUGGESTED) || is_small(module, &loops, target, copying))
                }),
            };
            if let Some(factor) = factor {
                request(module, target, u32::try_from(factor).ok());
            }
            if wanted {
                target.add(FULL, None);
                marked.push(target);
            }
        }
        if !marked.is_empty() {
            room.take_nests(module, &marked)?;
            let before = function.instructions().len();
            module.run_on(function, "loop(loop-unroll-full)");
            let remaining = Loops::of(function).all;
            changed |= remaining.len() < loops.all.len() || function.instructions().len() > 2 * before;
            remaining.iter().for_each(|target| target.remove(FULL));
        }
    }
    Ok(changed)
}

/// Whether unrolling by `factor` may make constant what has to be: the index of a stream, or all those of the loop.
fn is_factor_for_llvm(module: &Module<'_>, target: &Loop, factor: u64) -> bool {
    !streams_of(module, target).into_iter().all(is_fixed)
        || trip_count::up_to(module.layout(), target, factor).is_some()
}

/// Unrolls the loops that have a factor, or leaves that to the graph, and reports the requests that remain.
///
/// Says whether any loop changed.
pub(super) fn by_factor(
    module: &Module<'_>,
    directives: &mut Directives,
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool, Diagnostic> {
    let (mut changed, mut room) = (false, Room::of(module));
    for function in module.definitions() {
        for rolled in Loops::of(function).all.iter().filter(|target| requested(target) == Some(1)) {
            rolled.remove(REQUEST);
            rolled.remove(PREFIX);
            leave_factor(module, rolled, 1);
        }
        // Inner loops come first, so that the size of an outer one includes their copies, also those still to be made.
        let mut still_to_add: Vec<(Block, u64)> = Vec::new();
        while let Some(target) = Loops::of(function).all.into_iter().rfind(|target| requested(target).is_some()) {
            let factor = requested(&target).expect("it was found by its request");
            let place = directives.unroll_span(&target).or_else(|| debug::loop_span(&target));
            target.remove(REQUEST);
            target.remove(PREFIX);
            let inner = still_to_add.iter().filter(|(header, _)| target.blocks.contains(header));
            let size = target.instructions().count() as u64 + inner.map(|(_, added)| added).sum::<u64>();
            let too_large = match factor {
                0 => {
                    trip_count::is_constant(module.layout(), &target) && {
                        let most = UNROLL_LIMIT / target.instructions().count() as u64;
                        trip_count::up_to(module.layout(), &target, most).is_none()
                    }
                }
                _ => factor.saturating_mul(size) > UNROLL_LIMIT,
            };
            if too_large {
                let message = format!("unrolling this loop passes the limit of {UNROLL_LIMIT} instructions");
                return Err(Diagnostic::error(message).at(place, "").help("unroll it by a smaller `factor`"));
            }
            let unmet = Diagnostic::warning("this loop cannot be unrolled").at(place, "ignored");
            if factor == 0 {
                warnings.push(unmet.help("its trip count is not a constant: unroll it by a `factor`"));
            } else {
                room.take(&target, (factor - 1) * size)?;
                if !is_factor_for_llvm(module, &target, factor) {
                    leave_factor(module, &target, factor);
                    still_to_add.push((target.header, (factor - 1) * size));
                    continue;
                }
                directives.note_unrolling(&target, factor as u32);
                target.add(COUNT, Some(module.int(32).int(factor as i64)));
                module.run_on(function, BY_COUNT);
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
