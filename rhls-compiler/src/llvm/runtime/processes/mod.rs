//! The processes of `<rhls.h>`, `hls_task.h` and `rhls::scope`, as parts of the entry function that lowering knows.
//!
//! A process starts as an opaque call that names its function. So the loops that spawn processes can be unrolled first,
//! and each instance gets locals of its own. Then [`expand`] puts the function behind a branch that LLVM cannot decide:
//!
//! ```text
//! spawn(f, x)    =>    if (begin()) { enter(role); f(x); }
//!                      exit();
//! ```
//!
//! The way round keeps the later code alive although `f` may never return. Lowering takes both ways.

pub(crate) mod members;
pub(crate) mod sharing;
pub(crate) mod stages;

use std::collections::HashMap;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::streams;
use crate::base::Diagnostic;
use crate::ir::Role;
use crate::llvm::api::cfg::{Dominators, Loop, Loops, control_flow};
use crate::llvm::api::{Block, Builder, Linkage, ModuleExt, Opcode, Ty, Value, debug};
use crate::llvm::legalize::unroll;

/// The functions that software calls. Each takes a `void (ptr)` and its argument, then what only software needs,
/// and last a name.
const SOURCES: [(&str, Role); 3] = [
    ("__rhls_process_scope", Role::Scope),
    ("__rhls_process_spawn", Role::Spawned),
    ("__rhls_process_task", Role::Task),
];
const ROLES: [Role; 4] = [Role::Scope, Role::Spawned, Role::Task, Role::Stage];
/// The start of the names of `void (i32 role, ptr name, ptr function, its arguments..)`, which stand for processes until
/// [`expand`]. The name is the `hls::task` object, that of a Rust scope, or null.
const PENDING: &str = "__rhls_pending.";

/// A call that shows where a process is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    /// `i1 ()`: true.
    Begin,
    /// `void (i32 role, ptr scope)`, in the first block of the process.
    Enter,
    /// `void ()`, in the first block after it.
    Exit,
    /// `void ()`, at the end of each round of a process that calls its function for ever. It keeps that loop in one piece.
    Round,
}

impl Marker {
    fn name(self) -> &'static str {
        match self {
            Self::Begin => "__rhls_marker.begin",
            Self::Enter => "__rhls_marker.enter",
            Self::Exit => "__rhls_marker.exit",
            Self::Round => "__rhls_marker.round",
        }
    }

    pub(crate) fn of(call: Value) -> Option<Self> {
        let name = call.callee()?.name();
        [Self::Begin, Self::Enter, Self::Exit, Self::Round].into_iter().find(|marker| marker.name() == name)
    }

    fn build(self, module: &Module<'_>, builder: &Builder, arguments: &[Value]) -> Value {
        let result = if self == Self::Begin { module.int(1) } else { module.void() };
        let function = module.declared(self.name(), result.function(&types_of(arguments), false));
        streams::keep_in_order(function);
        // LLVM then copies it only with a whole loop or function.
        function.add_flags(&["convergent"]);
        builder.call(function, arguments)
    }
}

fn types_of(values: &[Value]) -> Vec<Ty> {
    values.iter().map(|value| value.ty()).collect()
}

fn role_of(call: Value) -> Role {
    ROLES[call.operand(0).unsigned().expect("markers are not merged") as usize]
}

fn is_pending(call: &Value) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with(PENDING))
}

/// Makes a process of `function` in place of `call`.
fn replace_by_process(module: &Module<'_>, call: Value, role: Role, function: Value, arguments: &[Value]) {
    let number = ROLES.iter().position(|other| *other == role).expect("all are listed");
    let name =
        if role == Role::Stage { module.pointer().zero() } else { *call.arguments().last().expect("it has a name") };
    let operands = [&[module.int(32).int(number as i64), name, function], arguments].concat();
    let ty = module.void().function(&types_of(&operands), false);
    let pending = module.declared(&format!("{PENDING}{}", ty.print()), ty);
    pending.add_flags(&["nounwind", "nomerge", "convergent"]);
    Builder::before(call).call(pending, &operands);
    call.erase();
}

/// Takes the processes that the `reached` functions start out of software's hands.
pub(crate) fn for_hardware(module: &Module<'_>, reached: impl Fn(Value) -> bool) {
    for (name, role) in SOURCES {
        for call in module.calls_of(name).filter(|call| reached(call.function())).collect::<Vec<_>>() {
            replace_by_process(module, call, role, call.operand(0), &[call.operand(1)]);
        }
    }
}

/// Whether there is a process that has yet to be expanded.
pub(crate) fn are_pending(module: &Module<'_>) -> bool {
    module.functions().into_iter().any(|function| function.name().starts_with(PENDING) && function.is_used())
}

/// Asks for the loops that spawn processes to be unrolled: each process is hardware of its own.
pub(crate) fn unroll_spawning_loops(module: &Module<'_>, entry: Value) {
    if !are_pending(module) {
        return;
    }
    let loops = Loops::of(entry);
    let holds_scope = |around: &&Loop| {
        around.instructions().any(|call| Marker::of(call) == Some(Marker::Enter) && role_of(call) == Role::Scope)
    };
    for spawn in entry.instructions().into_iter().filter(is_pending).filter(|call| role_of(*call) != Role::Scope) {
        for around in loops.around(spawn.block()).take_while(|around| !holds_scope(around)) {
            unroll::suggest(around);
        }
    }
}

/// Builds the processes that `entry` starts. Says whether there were any.
pub(crate) fn expand(module: &Module<'_>, entry: Value) -> Result<bool, Diagnostic> {
    if !are_pending(module) {
        return Ok(false);
    }
    drop_repeated_starts(entry);
    let pending: Vec<Value> = entry.instructions().into_iter().filter(is_pending).collect();
    for &call in &pending {
        let function = call.operand(2);
        if !function.is_function() {
            return Err(Diagnostic::error("which function this process runs is not known at compile time")
                .at(debug::blame(call), "")
                .help("name the function directly, and choose inside it"));
        }
        let name = if role_of(call) == Role::Task { module.pointer().zero() } else { call.operand(1) };
        let arguments = [&[name], &call.arguments()[3..]].concat();
        let process = build_process(module, call.operand(0), role_of(call), function, &arguments);
        Builder::before(call).call(process, &arguments);
        call.erase();
    }
    module.run("always-inline");
    Ok(!pending.is_empty())
}

/// A function that declares a task may be called twice, and the second call finds the task running.
fn drop_repeated_starts(entry: Value) {
    let (order, dominators) = (control_flow(entry).1, Dominators::of(entry));
    let mut first_starts = HashMap::<Value, Block>::new();
    for start in order.iter().flat_map(|block| block.instructions()).filter(is_pending) {
        let task = start.operand(1);
        if role_of(start) != Role::Task || !task.base().is_variable() {
            continue;
        }
        match first_starts.get(&task) {
            Some(first) if dominators.dominates(*first, start.block()) => start.erase(),
            _ => _ = first_starts.insert(task, start.block()),
        }
    }
}

/// The first of `arguments` is the name of its scope.
fn build_process(module: &Module<'_>, number: Value, role: Role, function: Value, arguments: &[Value]) -> Value {
    let process = module.new_function("process", module.void().function(&types_of(arguments), false));
    process.set_linkage(Linkage::LLVMInternalLinkage);
    process.add_flags(&["alwaysinline"]);
    let [before, first, body, after] = [(); 4].map(|()| process.add_block());

    let builder = Builder::at_end(before);
    builder.branch(Marker::Begin.build(module, &builder, &[]), first, after);
    let builder = Builder::at_end(first);
    Marker::Enter.build(module, &builder, &[number, process.parameters()[0]]);
    builder.jump(body);
    let builder = Builder::at_end(body);
    builder.call(function, &process.parameters()[1..]).copy_abi(function);
    if role.is_lasting() {
        Marker::Round.build(module, &builder, &[]);
    }
    builder.jump(if role.is_lasting() { body } else { after });
    let builder = Builder::at_end(after);
    Marker::Exit.build(module, &builder, &[]);
    builder.ret(None);
    process
}

/// Each loop that calls the function of a process for ever, with a function that it still calls.
pub(crate) fn rounds(entry: Value) -> Vec<(Loop, Value)> {
    let markers: Vec<Value> =
        entry.instructions().into_iter().filter(|it| Marker::of(*it) == Some(Marker::Round)).collect();
    if markers.is_empty() {
        return Vec::new();
    }
    let (loops, mut found) = (Loops::of(entry), Vec::new());
    for marker in markers {
        let Some(round) = loops.around(marker.block()).next() else { continue };
        let mut callees = round.instructions().filter_map(Value::callee).filter(|callee| !callee.is_declaration());
        if let (Some(only), None) = (callees.next(), callees.next()) {
            found.push((round.clone(), only));
        }
    }
    found
}

/// Refuses a process that is spawned in one scope for another, around that.
pub(crate) fn check_scopes(entry: Value) -> Result<(), Diagnostic> {
    let processes = Process::all_in(entry);
    for process in processes.iter().filter(|process| process.role == Role::Spawned) {
        if let Some(scope) = process.scope_among(&processes)
            && scope.start.operand(1) != process.start.operand(1)
        {
            return Err(Diagnostic::error("this process is spawned in an inner scope, but for an outer one")
                .at(debug::blame(process.start), "")
                .help("spawn it before the inner scope"));
        }
    }
    Ok(())
}

/// An expanded process.
pub(crate) struct Process {
    pub(crate) role: Role,
    /// Its [`Marker::Enter`].
    pub(crate) start: Value,
    /// Its code, with that of the processes in it. The first block comes first.
    pub(crate) blocks: IndexSet<Block>,
    /// Where the code that has started it goes on.
    pub(crate) after: Block,
}

impl Process {
    /// Those of `function`, each before the processes in it.
    pub(crate) fn all_in(function: Value) -> Vec<Self> {
        let is_begin = |block: &&Block| block.condition().is_some_and(|it| Marker::of(it) == Some(Marker::Begin));
        if !function.blocks().iter().any(|block| is_begin(&block)) {
            return Vec::new();
        }
        let (order, dominators) = (control_flow(function).1, Dominators::of(function));
        let mut all = Vec::new();
        for before in order.iter().filter(is_begin) {
            let [first, after] = before.successors()[..] else { unreachable!("it has a condition") };
            let (mut blocks, mut pending) = (IndexSet::new(), vec![first]);
            while let Some(block) = pending.pop() {
                let is_inside = block == first || dominators.immediate(block).is_some_and(|it| blocks.contains(&it));
                if is_inside && blocks.insert(block) {
                    pending.extend(block.successors());
                }
            }
            let start = first.instructions().into_iter().find(|it| Marker::of(*it) == Some(Marker::Enter));
            let start = start.expect("nothing splits the first block");
            all.push(Self { role: role_of(start), start, blocks, after });
        }
        all
    }

    /// The innermost scope around it.
    fn scope_among<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        all.iter().rfind(|outer| outer.role == Role::Scope && outer.blocks.contains(&self.after))
    }

    /// Whether it can reach its end.
    pub(crate) fn can_end(&self) -> bool {
        self.blocks
            .iter()
            .any(|block| block.successors().iter().any(|next| !self.blocks.contains(next) && !is_dead_end(*next)))
    }
}

fn is_dead_end(block: Block) -> bool {
    block.instructions()[0].is(Opcode::LLVMUnreachable)
}
