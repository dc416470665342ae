//! Carries directives through optimisation.
//!
//! [`read`] finds them and what they are about. `unroll` and `inline` are honoured in LLVM. Each of the others is
//! numbered, and its number is left on its loop, function or variable, where [`Directives::collect`] finds it afterwards.
//! What is decided here is settled here, and the graph's phases get the rest.

mod chains;
mod find;
mod lost;
mod members;
mod named;
mod promises;
mod read;
mod rounds;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use inkwell::module::Module;

pub(crate) use lost::run_keeping_directives;
pub(crate) use promises::keeping_iterations;
pub(crate) use read::read;

use super::escape;
use crate::base::{Diagnostic, Span};
use crate::ir::{Lines, Ration};
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, Builder, Effects, ModuleExt, Node, Opcode, Slot, Value, debug};
use crate::spec::directive::interface::Mode;
use crate::spec::directive::{self, Directive, Request};
use crate::spec::shell::Protocol;

/// `void(i32 number, ptr)`: ties a directive to an address until inlining has shown which object that is.
pub(super) const ANCHOR: &str = "__rhls_anchor";
/// As [`ANCHOR`], for an address that the loop of a `dependence` directive writes under another name.
pub(super) const RIVAL: &str = "__rhls_rival";
/// The loop property, function attribute and instruction metadata that hold directives' numbers.
const NUMBER: &str = "rhls.directive";
/// The loop property of a loop that a directive wants to remain a loop.
const PINNED: &str = "rhls.pinned";
/// That of a loop with any directive but `unroll`.
const SHAPED: &str = "rhls.shaped";

/// A directive that is left for lowering to honour, or to warn of.
#[derive(Clone, Debug)]
pub(crate) struct Attached {
    pub(crate) directive: Directive,
    pub(crate) place: Place,
    /// Its variable: an `alloca`, a global or a parameter of the entry. For `bind_op`, the instruction.
    pub(crate) variable: Option<Value>,
}

/// The code that a directive has turned out to be about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Anywhere,
    /// By its header.
    Loop(Block),
    /// The entry stands for the kernel.
    Function(Value),
}

/// Which code a directive is about in the source.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// None: it is about a variable, wherever that is used.
    Anywhere,
    Loop,
    Function,
    Kernel,
}

/// A directive, and what it is about.
struct Entry {
    directive: Directive,
    extent: Extent,
    has_variable: bool,
    /// The entry's parameters and the globals that its variable has turned out to be.
    parameters: Vec<usize>,
    globals: Vec<String>,
    /// The factor that its loop was unrolled by.
    unrolled_by: Option<u32>,
    /// The lines of its function, if it limits the units of that.
    lines: Option<Lines>,
    /// The warning, if it has had to be dropped.
    unmet: Option<Diagnostic>,
}

/// The directives of one kernel.
#[derive(Default)]
pub(super) struct Directives {
    /// What has become of them so far. The graph takes this over.
    pub(super) ledger: directive::Ledger,
    /// By number.
    entries: Vec<Entry>,
    /// Each `blackbox` directive, with its function.
    pub(super) blackboxes: Vec<(Value, Directive)>,
    /// The directives that ask several calls to share one copy of a function.
    sharing: Vec<Directive>,
    /// Those of them whose function a pipeline calls, and that have had no warning yet.
    in_pipelines: Vec<Directive>,
    /// Those that limit the units of a function, and need its lines for that.
    pub(super) rations: Vec<Ration>,
    /// Whether there is a `dataflow` directive.
    pub(super) is_dataflow: bool,
}

pub(super) fn is_pinned(target: &Loop) -> bool {
    target.has(PINNED)
}

/// Whether a directive other than `unroll` is about this loop.
pub(super) fn is_shaped(target: &Loop) -> bool {
    target.has(SHAPED)
}

/// Whether a directive is about this local variable.
pub(crate) fn is_marked(local: Value) -> bool {
    !numbers(local).is_empty()
}

fn numbers(instruction: Value) -> Vec<Node> {
    instruction.metadata(NUMBER).into_iter().flat_map(Node::operands).flatten().collect()
}

fn mark(module: &Module<'_>, instruction: Value, number: usize) {
    let items = [numbers(instruction), vec![Node::constant(module.int(32).int(number as i64))]].concat();
    instruction.set_metadata(NUMBER, Some(instruction.new_tuple(&items)));
}

/// Inserts a call of [`ANCHOR`] or [`RIVAL`].
fn tie(module: &Module<'_>, name: &str, before: Value, number: usize, address: Value) {
    let function = module.declared(name, module.void().function(&[module.int(32), module.pointer()], false));
    function.set_effects(Effects::HiddenState);
    function.add_flags(&["nounwind", "willreturn", "nomerge"]);
    function.add_attribute(Slot::Parameter(1), "captures", 0);
    let builder = Builder::before(before);
    builder.call(function, &[module.int(32).int(number as i64), builder.pointer_cast(address, module.pointer())]);
}

impl Directives {
    /// The warnings for a kernel in which every call must be inlined.
    pub(super) fn unshared_functions(&mut self) -> impl Iterator<Item = Diagnostic> {
        self.in_pipelines.clear();
        self.sharing.iter().map(|directive| {
            let cause = "in a kernel with streams or `dataflow`, each call has hardware of its own";
            directive.ignored(cause, "remove it, or call the function from one place")
        })
    }

    /// The globals that `interface` directives name.
    pub(super) fn stated_ports(&self, module: &Module<'_>) -> Vec<Value> {
        let mut ports = Vec::new();
        for anchor in module.calls_of(ANCHOR) {
            let entry = anchor.operand(0).unsigned().and_then(|number| self.entries.get(number as usize));
            if entry.is_some_and(|entry| matches!(entry.directive.request, Request::Interface { .. })) {
                ports.extend(escape::objects(anchor.operand(1)).into_iter().filter(|object| object.is_variable()));
            }
        }
        ports
    }

    /// Whether the kernel is to have no start and no done.
    pub(super) fn has_no_control(&self) -> bool {
        let protocol = |entry: &Entry| Mode::of(&entry.directive)?.protocol();
        self.entries.iter().any(|entry| protocol(entry) == Some(Protocol::Free))
    }

    /// Where the `unroll` directive of a loop is written.
    pub(super) fn unroll_span(&self, target: &Loop) -> Option<Span> {
        let mut entries = target.values(NUMBER).into_iter().filter_map(|number| self.entries.get(number as usize));
        entries.rfind(|entry| matches!(entry.directive.request, Request::Unroll { .. }))?.directive.span.clone()
    }

    pub(super) fn note_unrolling(&mut self, target: &Loop, factor: u32) {
        for number in target.values(NUMBER) {
            self.entries.get_mut(number as usize).into_iter().for_each(|entry| entry.unrolled_by = Some(factor));
        }
    }

    /// Moves each anchor's number to the object that it points at. Says whether there was an anchor.
    pub(super) fn drop_anchors(&mut self, module: &Module<'_>, entry: Value) -> bool {
        let has_any = module.calls_of(ANCHOR).chain(module.calls_of(RIVAL)).next().is_some();
        self.drop_partial_promises(module);
        let anchors: Vec<Value> = module.calls_of(ANCHOR).collect();
        for anchor in &anchors {
            let Some(number) = anchor.operand(0).unsigned().map(|number| number as usize) else { continue };
            for object in escape::objects(anchor.operand(1)) {
                let found = &mut self.entries[number];
                if object.is(Opcode::LLVMAlloca) {
                    mark(module, object, number);
                } else if object.is_variable() {
                    found.globals.push(object.name());
                } else if let Some(position) = entry.parameters().iter().position(|parameter| *parameter == object) {
                    found.parameters.push(position);
                } else if !object.is_constant() {
                    let name = found.directive.variable.as_deref().unwrap_or_default();
                    let cause = format!("which array `{name}` points at is not known");
                    let remedy = "name the array itself, or a pointer that is not kept in memory";
                    found.unmet = Some(found.directive.ignored(&cause, remedy));
                }
            }
        }
        anchors.iter().for_each(|anchor| anchor.erase());
        has_any
    }

    /// Finds what each directive is about in the optimised module, and settles those that have lost it.
    pub(crate) fn collect(&mut self, module: &Module<'_>, entry: Value) -> Vec<Attached> {
        for directive in &self.in_pipelines {
            let warning = Diagnostic::warning("each call of this function in a pipeline has hardware of its own")
                .at(directive.span.clone(), "only the other calls share one copy")
                .help("remove the directive; or, to keep one copy, remove the `pipeline`");
            self.ledger.unmet(directive, warning);
        }
        if self.entries.is_empty() {
            return Vec::new();
        }
        let mut scopes = IndexMap::<i64, Vec<Place>>::new();
        let mut variables = IndexMap::<i64, Vec<Value>>::new();
        for function in module.definitions() {
            let listed = function.tag(Slot::Function, NUMBER).unwrap_or_default();
            for number in listed.split_whitespace().filter_map(|number| number.parse().ok()) {
                scopes.entry(number).or_default().push(Place::Function(function));
            }
            for target in Loops::of(function).all {
                for number in target.values(NUMBER) {
                    scopes.entry(number).or_default().push(Place::Loop(target.header));
                }
            }
            for instruction in function.instructions() {
                for number in numbers(instruction).into_iter().filter_map(Node::integer) {
                    variables.entry(number).or_default().push(instruction);
                }
            }
        }
        let mut attached = Vec::new();
        for (mut found, number) in std::mem::take(&mut self.entries).into_iter().zip(0..) {
            let unrolled = found.unrolled_by.and_then(|factor| found.directive.restate_unrolled(factor).err());
            if let Some(warning) = found.unmet.take().or(unrolled) {
                self.ledger.unmet(&found.directive, warning);
                continue;
            }
            let scopes = match scopes.swap_remove(&number) {
                // Its factor has been applied.
                _ if matches!(found.directive.request, Request::Unroll { factor: Some(_) }) => Vec::new(),
                _ if found.extent == Extent::Kernel => vec![Place::Function(entry)],
                _ if found.extent == Extent::Anywhere => vec![Place::Anywhere],
                scopes => scopes.unwrap_or_default(),
            };
            if let Some(lines) = found.lines.take() {
                let is_allocation = matches!(found.directive.request, Request::Allocation { .. });
                if scopes.is_empty() || !is_allocation {
                    self.rations.push(Ration { directive: found.directive.clone(), lines });
                }
                if scopes.is_empty() && is_allocation {
                    continue;
                }
            }
            let parameters = found.parameters.iter().map(|index| entry.parameters()[*index]);
            let globals = found.globals.iter().filter_map(|name| module.variable(name));
            let objects =
                variables.swap_remove(&number).unwrap_or_default().into_iter().chain(parameters).chain(globals);
            let mut objects: indexmap::IndexSet<Option<Value>> = objects.map(Some).collect();
            if !found.has_variable {
                objects.insert(None);
            }
            if let Some(outcome) = found.outcome(scopes.is_empty(), objects.is_empty()) {
                self.ledger.settle(&found.directive, outcome);
            }
            for place in scopes {
                attached.extend(objects.iter().map(|&variable| Attached {
                    directive: found.directive.clone(),
                    place,
                    variable,
                }));
            }
        }
        pool_instances(&mut self.rations);
        attached
    }
}

/// Lets the instances of a template share all the units that each of them allows, since they have the same lines.
fn pool_instances(rations: &mut [Ration]) {
    let mut sums = BTreeMap::<_, u32>::new();
    for Ration { directive, .. } in &*rations {
        if let Request::Allocation { operation, limit } = directive.request {
            let sum = sums.entry((directive.span.clone(), operation)).or_default();
            *sum = sum.saturating_add(limit);
        }
    }
    for Ration { directive, .. } in rations {
        if let Request::Allocation { operation, limit } = &mut directive.request {
            *limit = sums[&(directive.span.clone(), *operation)];
        }
    }
}

impl Entry {
    fn new(directive: Directive, extent: Extent) -> Self {
        let (parameters, globals) = (Vec::new(), Vec::new());
        Self {
            directive,
            extent,
            has_variable: false,
            parameters,
            globals,
            unrolled_by: None,
            lines: None,
            unmet: None,
        }
    }

    /// What has become of it, given whether its code and its variable are gone. None leaves that to the graph's phases.
    fn outcome(&self, no_scope: bool, no_variable: bool) -> Option<Result<(), Diagnostic>> {
        let directive = &self.directive;
        let ignored = |cause: &str, remedy: &str| Some(Err(directive.ignored(cause, remedy)));
        match directive.request {
            // These state a fact or forbid something, which holds whatever becomes of the code.
            Request::Dependence { .. }
            | Request::LoopTripcount { .. }
            | Request::LoopFlatten { off: true }
            | Request::Pipeline { off: true, .. } => Some(Ok(())),
            // These ask for a loop to go. The planner settles them as unmet if it is still there in the end.
            Request::Unroll { .. } | Request::LoopFlatten { off: false } => Some(Ok(())),
            // Registers are as partitioned as can be.
            Request::ArrayPartition(_) | Request::ArrayReshape(_) if no_variable => Some(Ok(())),
            Request::Aggregate(_) | Request::Disaggregate if no_variable => Some(Ok(())),
            _ if no_scope && self.extent == Extent::Loop => {
                ignored("its loop was unrolled or optimised away", "remove it, or keep the loop with `unroll off`")
            }
            _ if no_scope => Some(directive.outcome_if_inlined()),
            Request::Stream { .. } if no_variable => {
                let name = directive.variable.as_deref().unwrap_or_default();
                ignored(&format!("`{name}` is unused, or so small that it has become registers"), "remove it")
            }
            _ if no_variable => {
                let name = directive.variable.as_deref().unwrap_or_default();
                ignored(&format!("`{name}` was optimised away"), "remove it")
            }
            _ => None,
        }
    }
}

/// Whether `function` has this name in the source, with or without generic arguments.
fn is_called(function: Value, name: &str) -> bool {
    let source = debug::source_name(function);
    source == name || source.split('<').next() == Some(name) || function.name() == name
}

/// The function that holds the body of the kernel `name`, for an entry that has no symbol to go by.
pub(super) fn callee_named(entry: Value, name: &str) -> Option<Value> {
    entry.instructions().into_iter().filter_map(Value::callee).find(|callee| is_called(*callee, name))
}
