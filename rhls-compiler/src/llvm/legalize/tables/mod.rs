//! Fills at compile time the arrays that code fills from constants, so that they become ROMs.
//!
//! ```text
//! static bool ready;  static int table[256];                  static const int table[256] = {0, 1, 4, ...};
//! if (!ready) { for (i) table[i] = i * i;  ready = true; }    =>
//! return table[x];                                            return table[x];
//! ```
//!
//! An array qualifies if all that writes it is a sequence of closed steps, and no other code can read it before they have
//! run. It then has the same contents at each such read.

mod guard;
mod steps;
mod uses;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::{IndexMap, IndexSet};
use inkwell::module::Module;

use self::guard::Guard;
use self::steps::{Code, Step};
use self::uses::Mentions;
use super::directives::ANCHOR;
use super::tuning::SMALL_TRIP_COUNT;
use super::{evaluate, is_mutable, unroll};
use crate::llvm::api::cfg::Loop;
use crate::llvm::api::{Block, Builder, Linkage, ModuleExt, Opcode, Value, debug};

/// The arrays that an evaluation has failed for, so that it is not tried again.
pub(super) type Refused = HashSet<Value>;

/// Some arrays, and all that writes them.
struct Fill {
    arrays: IndexMap<Value, Mentions>,
    /// Each is reached only through the one before.
    steps: Vec<Step>,
}

/// Says whether any array has become a constant.
pub(super) fn precompute(module: &Module<'_>, refused: &mut Refused) -> bool {
    let mut has_changed = false;
    while let Some(fill) = find(module, refused) {
        match contents(module, &fill) {
            Some(contents) => {
                install(module, &fill, &contents);
                module.run("function(simplifycfg<no-speculate-blocks>)");
                has_changed = true;
            }
            None => refused.extend(fill.arrays.keys()),
        }
    }
    has_changed
}

fn find(module: &Module<'_>, refused: &Refused) -> Option<Fill> {
    let functions: HashMap<Value, OnceCell<Code>> =
        module.definitions().into_iter().map(|function| (function, OnceCell::new())).collect();
    let statics = module.variables().into_iter().filter(|variable| is_mutable(*variable));
    let arrays = statics.chain(module.definitions().into_iter().flat_map(Value::locals));
    arrays.filter(|array| !refused.contains(array)).find_map(|array| {
        let function = Mentions::of(array)?.writes.first()?.function();
        let code = functions[&function].get_or_init(|| Code::of(function));
        Fill::of(code, array).filter(|fill| fill.is_worth_it(module) && fill.is_final(code))
    })
}

impl Fill {
    /// Takes in each array that the steps of another use.
    fn of(code: &Code, first: Value) -> Option<Self> {
        let (mut arrays, mut steps) = (IndexMap::new(), Vec::<Step>::new());
        let (mut pending, mut covered) = (vec![first], HashSet::new());
        while let Some(array) = pending.pop() {
            if arrays.contains_key(&array) {
                continue;
            }
            let mentions = Mentions::of(array)?;
            for &write in &mentions.writes {
                if !covered.contains(&write) {
                    let step = code.step_around(write)?;
                    covered.extend(step.instructions());
                    pending.extend(&step.arrays);
                    steps.push(step);
                }
            }
            arrays.insert(array, mentions);
        }
        steps.sort_by_cached_key(|step| code.rank(step.start()));
        let is_sequence = steps.windows(2).all(|pair| code.has_run_before(&pair[0], pair[1].start()));
        is_sequence.then_some(Self { arrays, steps })
    }

    /// Unrolling and LLVM's own folding see to the others, and much sooner.
    fn is_worth_it(&self, module: &Module<'_>) -> bool {
        self.steps.len() as u64 > SMALL_TRIP_COUNT || self.steps.iter().any(|step| step.is_long(module))
    }

    fn has(&self, instruction: Value) -> bool {
        self.steps.iter().any(|step| step.has(instruction))
    }

    /// Whether the steps always leave the same contents, and all other reads come after them.
    ///
    /// `t[i] = i` does so however often it runs. `t[i] += i` does only if it runs once on a new array: on a local outside
    /// any loop, or under a guard with no loop between the two.
    fn is_final(&self, code: &Code) -> bool {
        let guard = Guard::around(code, &self.steps);
        let repeats = |around: &Loop| guard.as_ref().is_none_or(|guard| guard.has(code, around.header));
        let is_repeated = self.steps.iter().any(|step| code.outer_loops(step).any(repeats));
        self.arrays.iter().all(|(array, mentions)| {
            let (own_reads, reads): (Vec<Value>, Vec<Value>) = mentions.reads.iter().partition(|it| self.has(**it));
            let starts_afresh = !is_repeated && (guard.is_some() || !array.is_variable());
            // A local does not keep what an earlier call has put there.
            let guard = guard.as_ref().filter(|_| array.is_variable());
            let is_scratch = || reads.is_empty() && !array.is_variable() && mentions.is_renewed_in(&self.steps);
            let last = self.steps.iter().rfind(|step| mentions.writes.iter().any(|write| step.has(*write)));
            let comes_after = |read: Value| {
                last.is_none_or(|last| code.has_run_before(last, read))
                    || guard.is_some_and(|it| it.precedes(code, read))
            };
            (own_reads.is_empty() || starts_afresh || is_scratch())
                && reads.iter().all(|read| code.holds_wherever_reached(*read, &comes_after))
        })
    }
}

/// Runs only the steps, in a copy of the module. Gives a constant for each array.
fn contents(module: &Module<'_>, fill: &Fill) -> Option<Vec<Value>> {
    let (copy, original) = (module.clone(), fill.steps[0].start().function());
    let function = copy.function(&original.name())?;
    let twins: HashMap<Value, Value> = (original.instructions().into_iter().zip(function.instructions()))
        .chain(module.variables().into_iter().zip(copy.variables()))
        .collect();
    let blocks: HashMap<Block, Block> = original.blocks().into_iter().zip(function.blocks()).collect();

    let end = function.add_block();
    Builder::at_end(end).ret(Some(function.result_type()).filter(|ty| !ty.is_void()).map(|ty| ty.zero()));
    // Each step dominates the last, so every way there leads through all.
    let last = fill.steps.last()?;
    for (block, next) in ways_to(last.start().block(), &original.blocks()) {
        if !fill.has(block.terminator()) {
            steer(&copy, blocks[&block], blocks[&next]);
        }
    }
    match last.exit() {
        Some(exit) => {
            for branch in
                last.instructions().into_iter().map(|it| twins[&it]).filter(|it| *it == it.block().terminator())
            {
                if let Some(position) = branch.operands().iter().position(|it| *it == blocks[&exit].value()) {
                    branch.set_operand(position, end.value());
                }
            }
        }
        None => steer(&copy, blocks[&last.start().block()], end),
    }
    let kept: HashSet<Value> = fill.steps.iter().flat_map(Step::instructions_and_operands).collect();
    let is_needless = |it: &Value| !kept.contains(it) && !it.is(Opcode::LLVMAlloca) && *it != it.block().terminator();
    original.instructions().iter().filter(|it| is_needless(it)).for_each(|it| twins[it].erase());
    copy.calls_of(ANCHOR).for_each(Value::erase);
    unroll::forget_requests(&copy);
    function.set_name("fill");

    let variables: Vec<Value> = fill.arrays.keys().map(|array| as_variable(&copy, twins[array])).collect();
    let contents = evaluate::contents_after(&copy, &[function], &variables, false)?;
    let types = fill.arrays.keys().map(|array| array.object_type());
    types.zip(contents).map(|(ty, bytes)| evaluate::constant(module.layout(), ty, &bytes)).collect()
}

/// `array`, or a new variable that has taken its place if it is a local.
fn as_variable(module: &Module<'_>, array: Value) -> Value {
    if array.is_variable() {
        return array;
    }
    let name = debug::source_names(array.function()).remove(&array).unwrap_or_else(|| array.name());
    let variable = module.new_variable(&name, array.allocated_type());
    variable.set_initializer(Some(array.allocated_type().zero()));
    variable.set_linkage(Linkage::LLVMInternalLinkage);
    variable.set_alignment(array.alignment());
    array.users().into_iter().filter(|user| user.is_lifetime_marker()).for_each(Value::erase);
    array.replace(variable);
    variable
}

/// Makes the arrays constants, and takes the steps out.
fn install(module: &Module<'_>, fill: &Fill, contents: &[Value]) {
    for step in &fill.steps {
        step.remove(module);
    }
    for (array, value) in fill.arrays.keys().zip(contents) {
        let variable = as_variable(module, *array);
        variable.set_initializer(Some(*value));
        variable.set_read_only();
    }
}

/// For each of `blocks` that leads to `goal` through those, its successor on a shortest way there.
fn ways_to(goal: Block, blocks: &[Block]) -> IndexMap<Block, Block> {
    let mut predecessors = HashMap::<Block, IndexSet<Block>>::new();
    for &block in blocks {
        for next in block.successors() {
            predecessors.entry(next).or_default().insert(block);
        }
    }
    let (mut ways, mut pending) = (IndexMap::new(), VecDeque::from([goal]));
    while let Some(next) = pending.pop_front() {
        for &block in predecessors.get(&next).into_iter().flatten() {
            if block != goal && !ways.contains_key(&block) {
                ways.insert(block, next);
                pending.push_back(block);
            }
        }
    }
    ways
}

/// Makes `block` always go on to `next`. It keeps its edges, so that no phi has to change.
fn steer(module: &Module<'_>, block: Block, next: Block) {
    let mut targets = block.successors();
    if !targets.contains(&next) {
        targets.push(next);
    }
    let index = targets.iter().position(|target| *target == next).expect("it is among them");
    block.terminator().erase();
    Builder::at_end(block).choose(module.int(32).int(index as i64), &targets);
}
