//! Unrolls and inlines what stands between a small array and registers.
//!
//! An array whose every index is constant needs no memory ports, so all of its elements can be used in one cycle. That
//! suits delay lines and the state of a cipher. It is all or nothing: one variable index keeps the array in a RAM.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use inkwell::module::Module;

use super::inline::Policy;
use super::tuning::{REGISTER_ARRAY_BYTES, REGISTER_TRIP_COUNT, cost};
use super::{directives, trip_count, unroll};
use crate::llvm::api::cfg::{CallGraph, Loops};
use crate::llvm::api::{Block, Layout, ModuleExt, Opcode, Value};

/// What makes some addresses constant.
#[derive(Clone, Default)]
struct Plan {
    /// The trip count of each loop to unroll, by its header.
    unrolled: IndexMap<Block, u64>,
    inlined: IndexSet<Value>,
    /// The instructions that then cost nothing: accesses of registers, and what computes their addresses.
    free: HashSet<Value>,
}

struct Planner {
    layout: Layout,
    loops: HashMap<Value, Loops>,
    /// Callees first.
    functions: Vec<Value>,
}

/// Marks the loops and functions, and takes their cost from `budget`. Says whether there were any.
pub(crate) fn request(module: &Module<'_>, budget: &mut u64) -> bool {
    let graph = CallGraph::of(module);
    if !graph.cycles().is_empty() {
        return false;
    }
    let functions = graph.groups().concat();
    let loops = functions.iter().map(|function| (*function, Loops::of(*function))).collect();
    let planner = Planner { layout: module.layout(), loops, functions };

    let mut plan = Plan::default();
    let at_first = planner.total_cost(&plan);
    let (mut so_far, mut is_priced) = (at_first, true);
    for array in small_arrays(module) {
        let mut wider = plan.clone();
        if accesses(array).is_some_and(|all| all.into_iter().all(|access| planner.fix_access(access, &mut wider))) {
            // Pricing takes long, and can wait while nothing more is to be copied.
            if wider.unrolled.len() == plan.unrolled.len() && wider.inlined.len() == plan.inlined.len() {
                (plan, is_priced) = (wider, false);
                continue;
            }
            if !std::mem::replace(&mut is_priced, true) {
                so_far = planner.total_cost(&plan);
            }
            let total = planner.total_cost(&wider);
            if total <= so_far + *budget / 2 && total <= at_first + *budget {
                (plan, so_far) = (wider, total);
            }
        }
    }
    if !is_priced {
        so_far = planner.total_cost(&plan);
    }
    *budget -= so_far.saturating_sub(at_first);
    plan.inlined.iter().for_each(|function| Policy::Always.set(*function));
    let loops = planner.loops.values().flat_map(|loops| &loops.all);
    loops.filter(|target| plan.unrolled.contains_key(&target.header)).for_each(unroll::suggest);
    !plan.unrolled.is_empty() || !plan.inlined.is_empty()
}

fn small_arrays(module: &Module<'_>) -> Vec<Value> {
    let statics = module.variables().into_iter().filter(|global| !global.is_declaration() && !global.is_read_only());
    let locals =
        module.definitions().into_iter().flat_map(Value::locals).filter(|local| !directives::is_marked(*local));
    let all = statics.map(|global| (global, global.content_type())).chain(locals.map(|it| (it, it.allocated_type())));
    all.filter(|(_, ty)| module.layout().size(*ty) <= REGISTER_ARRAY_BYTES).map(|(array, _)| array).collect()
}

/// Each instruction that reads or writes `array`, with the address. None if the array is used in any other way.
fn accesses(array: Value) -> Option<Vec<(Value, Value)>> {
    use Opcode::*;
    let (mut found, mut pointers) = (Vec::new(), IndexSet::from([array]));
    for next in 0.. {
        let Some(&pointer) = pointers.get_index(next) else { break };
        for user in pointer.users() {
            match user.opcode() {
                Some(LLVMGetElementPtr | LLVMPHI | LLVMSelect) => _ = pointers.insert(user),
                Some(LLVMLoad) => found.push((user, pointer)),
                Some(LLVMStore) if user.operand(0) != pointer => found.push((user, pointer)),
                Some(LLVMICmp) => {}
                Some(LLVMCall) => match user.callee()? {
                    _ if user.is_lifetime_marker() => {}
                    callee if callee.name().starts_with("llvm.mem") && user.operand(2).is_constant() => {
                        found.push((user, pointer));
                    }
                    // This includes the anchor of a directive, which has its own plans for the array.
                    callee if callee.is_declaration() => return None,
                    callee => {
                        let passed = callee.parameters().into_iter().zip(user.arguments());
                        pointers.extend(passed.filter(|(_, argument)| *argument == pointer).map(|(inner, _)| inner));
                    }
                },
                _ if !super::escape::is_live(user) => {}
                _ => return None,
            }
        }
    }
    Some(found)
}

impl Planner {
    /// Adds to `plan` what makes the address of an access constant, and says whether anything can.
    fn fix_access(&self, (access, address): (Value, Value), plan: &mut Plan) -> bool {
        use Opcode::*;
        plan.free.insert(access);
        let (mut seen, mut pending) = (HashSet::new(), vec![address]);
        while let Some(value) = pending.pop() {
            if value.is_constant() || value.is(LLVMAlloca) || !seen.insert(value) {
                continue;
            }
            plan.free.insert(value);
            match value.opcode() {
                None if value.is_parameter() => {
                    let (function, passed) = (value.owner(), value.passed_values());
                    if passed.is_empty() || Policy::of(function) == Some(Policy::Never) {
                        return false;
                    }
                    plan.inlined.insert(function);
                    pending.extend(passed);
                    continue;
                }
                Some(LLVMPHI) => match self.trip_count(value.block()) {
                    Some(trips) => _ = plan.unrolled.insert(value.block(), trips),
                    None => return false,
                },
                Some(LLVMLoad) if value.operand(0).base().is_variable() && value.operand(0).base().is_read_only() => {}
                Some(LLVMLoad | LLVMCall) | None => return false,
                Some(_) => {}
            }
            pending.extend(value.operands());
        }
        true
    }

    /// Of the loop that starts at `header`, if it may be unrolled.
    fn trip_count(&self, header: Block) -> Option<u64> {
        let target = self.loops[&header.function()].all.iter().find(|target| target.header == header)?;
        trip_count::up_to(self.layout, target, REGISTER_TRIP_COUNT).filter(|_| unroll::is_left_to_us(target))
    }

    /// The cost of the whole kernel once `plan` is carried out.
    fn total_cost(&self, plan: &Plan) -> u64 {
        let mut costs = HashMap::<Value, u64>::new();
        for function in &self.functions {
            let of_instruction = |instruction: Value| match instruction.callee() {
                Some(callee) if plan.inlined.contains(&callee) => costs[&callee],
                _ if plan.free.contains(&instruction) => 0,
                _ => cost(instruction),
            };
            let of_block = |block: Block| {
                let trips = self.loops[function].around(block).filter_map(|around| plan.unrolled.get(&around.header));
                trips.fold(block.instructions().into_iter().map(of_instruction).sum(), |sum: u64, trips| {
                    sum.saturating_mul(*trips).min(u32::MAX.into())
                })
            };
            let sum = function.blocks().into_iter().map(of_block).sum();
            costs.insert(*function, sum);
        }
        costs.into_iter().filter(|(function, _)| !plan.inlined.contains(function)).map(|(_, sum)| sum).sum()
    }
}
