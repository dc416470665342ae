//! Enters each directive in the ledger, and either acts on it or leaves its number on what it is about.

use inkwell::module::Module;

use super::find::{Code, Site};
use super::named::unknown;
use super::promises::PROMISED;
use super::{ANCHOR, Directives, Entry, Extent, NUMBER, PINNED, SHAPED, is_called, mark, tie};
use crate::base::Diagnostic;
use crate::ir::Lines;
use crate::llvm::api::cfg::Loops;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::legalize::inline::{self, Policy};
use crate::llvm::legalize::{globals, unroll};
use crate::spec::directive::interface::Mode;
use crate::spec::directive::{Directive, MARKER, Request, idle_option};
use crate::spec::signature::{Argument, Kernel, Passing};

struct Reader<'a, 'ctx> {
    code: Code<'a, 'ctx>,
    /// Whether to pass over the directives that unroll loops.
    is_compact: bool,
    directives: Directives,
}

/// How far reading a directive has taken it.
enum Progress {
    Met,
    /// It must be carried through optimisation.
    Pending,
}

/// Records the directives of the kernel, and removes all markers. `warnings` gets those that cannot be read or placed.
pub(crate) fn read(
    module: &Module<'_>,
    kernel: &Kernel,
    entry: Value,
    top: Value,
    is_compact: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Directives {
    let code = Code { module, kernel, top, reached: globals::reachable(vec![entry], &[]) };
    let mut directives = Directives::default();
    let mut sites = Vec::new();
    let has_imposed_ports = kernel.directives.iter().any(|placed| is_imposed(&placed.directive) == Some(true));
    for found in code.directives() {
        match found {
            Ok(site) if has_imposed_ports && is_imposed(&site.directive) == Some(false) => {}
            Ok(mut site) => {
                directives.ledger.enter(&mut site.directive);
                sites.push(site);
            }
            Err(warning) => warnings.push(warning),
        }
    }
    let mut reader = Reader { code, is_compact, directives };
    for (at, site) in sites.iter().enumerate() {
        if let Err(warning) = reader.apply(site, &sites[at + 1..]) {
            reader.directives.ledger.unmet(&site.directive, warning);
        }
    }
    for site in &sites {
        reader.watch_unrolling(site, &sites);
    }
    reader.note_copies_in_pipelines(&sites);
    module.calls_of(MARKER).for_each(Value::erase);
    reader.directives
}

/// None unless it is an `interface` directive.
fn is_imposed(directive: &Directive) -> Option<bool> {
    if let Request::Interface { tuning, .. } = &directive.request { Some(tuning.is_imposed) } else { None }
}

impl Reader<'_, '_> {
    fn apply(&mut self, site: &Site, later: &[Site]) -> Result<(), Diagnostic> {
        let directive = &site.directive;
        let overrides =
            |other: &&Site| other.has_subject_of(site) && other.directive.request.overrides(&directive.request);
        if let Some(other) = later.iter().rfind(overrides) {
            return Err(directive.overridden_by(&other.directive));
        }
        self.check_place(site)?;
        match self.act(site)? {
            Progress::Met => self.directives.ledger.met(directive),
            Progress::Pending => self.carry(site)?,
        }
        Ok(())
    }

    /// Fails if the directive cannot act where it stands.
    fn check_place(&self, site: &Site) -> Result<(), Diagnostic> {
        let directive = &site.directive;
        let is_in_kernel = site.function == self.code.top;
        let (cause, remedy) = match &directive.request {
            Request::Top { name: Some(name) } if !is_called(site.function, name) => {
                let warning =
                    idle_option("top", "name", "a module has the name of its function", "rename the function");
                return Err(warning.at(directive.span.clone(), "ignored"));
            }
            Request::Blackbox { .. } if is_in_kernel => {
                ("it is in the kernel", "put it in a function that the kernel calls")
            }
            Request::Inline { off: false, recursive: false } if is_in_kernel => {
                ("the kernel has no caller in hardware", "write `inline recursive` for what the kernel calls")
            }
            Request::Interface { .. } if !is_in_kernel => ("only the kernel has ports", "put it in the kernel"),
            Request::Unroll { .. }
            | Request::LoopFlatten { .. }
            | Request::LoopTripcount { .. }
            | Request::Dependence { .. }
                if site.in_loop.is_none() =>
            {
                ("it is in no loop", "put it first in the body of the loop")
            }
            _ => return Ok(()),
        };
        Err(directive.ignored(cause, remedy))
    }

    /// Does what the directive asks of LLVM.
    fn act(&mut self, site: &Site) -> Result<Progress, Diagnostic> {
        let Code { module, kernel, top, .. } = self.code;
        let directive = &site.directive;
        match (&directive.request, &site.in_loop) {
            _ if site.is_clangs => {}
            (Request::Top { .. }, _) => return Ok(Progress::Met),
            // The usual variant of the kernel answers for these.
            (Request::Unroll { .. } | Request::Pipeline { .. }, _) if self.is_compact => return Ok(Progress::Met),
            (Request::Blackbox { .. }, _) => {
                self.directives.blackboxes.push((site.function, directive.clone()));
                return Ok(Progress::Met);
            }
            (Request::Inline { off, recursive }, _) => {
                self.set_inlining(site.function, *off, *recursive);
                if *off && site.function != top && site.function.calls().len() > 1 {
                    self.directives.sharing.push(directive.clone());
                }
                return Ok(Progress::Met);
            }
            (Request::FunctionAllocation { function: name }, _) => {
                for function in self.code.functions_called(directive, name)? {
                    Policy::Never.set(function);
                    if function.calls().len() > 1 {
                        function.set_tag(inline::LIMITED, "");
                        self.directives.sharing.push(directive.clone());
                    }
                }
                return Ok(Progress::Met);
            }
            (Request::Dataflow, _) => self.directives.is_dataflow = true,
            (Request::Dependence { .. }, Some(target)) => target.add(PROMISED, None),
            (Request::Unroll { factor }, Some(target)) => unroll::request(module, target, *factor),
            (Request::Pipeline { off: true, .. } | Request::Latency { .. }, Some(target)) => target.add(PINNED, None),
            (Request::Pipeline { off: false, .. }, Some(target)) => target.add(unroll::PIPELINE, None),
            (Request::Pipeline { off: false, .. }, None) => {
                // The tag is lost if the function is inlined, as the kernel always is into its entry.
                Loops::of(site.function).all.iter().for_each(unroll::suggest);
                let entry = module.function(&kernel.entry).filter(|_| site.function == top);
                entry.into_iter().chain([site.function]).for_each(|function| function.set_tag(unroll::PIPELINE, ""));
            }
            _ => {}
        }
        Ok(Progress::Pending)
    }

    /// Gives the directive a number, and leaves that on its variable and on its loop or function.
    fn carry(&mut self, site: &Site) -> Result<(), Diagnostic> {
        let directive = &site.directive;
        let number = self.directives.entries.len();
        let mut parameters = self.implied_parameters(directive);
        let name = directive.variable.as_deref().filter(|name| *name != "return");
        if let Some(name) = name {
            parameters.extend(self.tie_to_variable(directive, name, site)?);
        }
        let extent = self.extent(site);
        match (extent, &site.in_loop) {
            (Extent::Loop, Some(target)) => {
                target.add(NUMBER, Some(self.code.module.int(32).int(number as i64)));
                if !matches!(directive.request, Request::Unroll { .. }) {
                    target.add(SHAPED, None);
                }
            }
            (Extent::Function, _) => {
                let earlier = site.function.tag(Slot::Function, NUMBER).unwrap_or_default();
                site.function.set_tag(NUMBER, &format!("{earlier} {number}"));
            }
            _ => {}
        }
        let has_variable = name.is_some() || !parameters.is_empty();
        let limits_units =
            matches!(directive.request, Request::Allocation { .. } | Request::Pipeline { ii: Some(2..), off: false });
        let lines = (limits_units && extent == Extent::Function).then(|| lines_of(site.function));
        self.directives.entries.push(Entry {
            has_variable,
            parameters,
            lines,
            ..Entry::new(directive.clone(), extent)
        });
        Ok(())
    }

    /// A `pipeline` in a function asks for its loops to be unrolled. Once that is inlined, only they can tell of it.
    fn watch_unrolling(&mut self, site: &Site, all: &[Site]) {
        let is_pipeline = matches!(site.directive.request, Request::Pipeline { off: false, .. });
        let counts = unroll::is_pipeline(site.function);
        if !is_pipeline || self.extent(site) != Extent::Function || !counts {
            return;
        }
        let number = self.code.module.int(32).int(self.directives.entries.len() as i64);
        for target in Loops::of(site.function).all {
            let is_own_unroll = |other: &Site| {
                let is_here = other.in_loop.as_ref().is_some_and(|it| it.header == target.header);
                is_here && other.directive.request == Request::Unroll { factor: None }
            };
            if unroll::is_left_to_us(&target) && !all.iter().any(is_own_unroll) {
                target.add(NUMBER, Some(number));
            }
        }
        let directive = Directive { request: Request::Unroll { factor: None }, ..site.directive.clone() };
        self.directives.entries.push(Entry::new(directive, Extent::Loop));
    }

    /// A call in a pipeline gets hardware of its own, so `inline off` cannot make it share that with another.
    fn note_copies_in_pipelines(&mut self, sites: &[Site]) {
        let Directives { sharing, in_pipelines, .. } = &mut self.directives;
        if sharing.is_empty() {
            return;
        }
        let copied = inline::in_pipelines(self.code.module);
        for Site { directive, function, .. } in sites {
            let is_inline = matches!(directive.request, Request::Inline { .. });
            if is_inline && sharing.contains(directive) && copied.contains(function) {
                in_pipelines.push(directive.clone());
            }
        }
    }

    fn extent(&self, site: &Site) -> Extent {
        match site.directive.request {
            Request::ArrayPartition(_)
            | Request::ArrayReshape(_)
            | Request::Aggregate(_)
            | Request::Disaggregate
            | Request::BindStorage { .. }
            | Request::Stream { .. }
            | Request::BindOp { .. } => Extent::Anywhere,
            Request::Interface { .. } | Request::Dataflow => Extent::Kernel,
            _ if site.in_loop.is_some() => Extent::Loop,
            _ if site.function == self.code.top => Extent::Kernel,
            _ => Extent::Function,
        }
    }

    /// A master or a slave that names no port is about each array of the kernel.
    fn implied_parameters(&self, directive: &Directive) -> Vec<usize> {
        let is_bus = Mode::of(directive).is_some_and(|mode| mode.is_master() || mode.is_slave());
        if !is_bus || directive.variable.is_some() {
            return Vec::new();
        }
        let arguments = &self.code.kernel.arguments;
        let is_array = |it: &Argument| matches!(it.passing, Passing::Array(_) | Passing::Pointer | Passing::Slice);
        (0..arguments.len()).filter(|at| is_array(&arguments[*at])).collect()
    }

    fn set_inlining(&self, function: Value, off: bool, recursive: bool) {
        if recursive && !off {
            let below = globals::reachable(vec![function], &[]).into_iter().filter(|global| global.is_function());
            below.filter(|callee| Policy::of(*callee).is_none()).for_each(|callee| Policy::Always.set(callee));
        } else if function != self.code.top {
            let policy = if off { Policy::Never } else { Policy::Always };
            policy.set(function);
        }
    }

    /// Gives the positions of the kernel's arguments that the variable is. Any other gets the directive's number.
    fn tie_to_variable(&self, directive: &Directive, name: &str, site: &Site) -> Result<Vec<usize>, Diagnostic> {
        let number = self.directives.entries.len();
        let is_operation = matches!(directive.request, Request::BindOp { .. });
        let arguments = if site.function == self.code.top { &self.code.kernel.arguments[..] } else { &[] };
        let positions: Vec<usize> = (0..arguments.len()).filter(|at| arguments[*at].is_called(name)).collect();
        if !positions.is_empty() && !is_operation && !site.address.is_some_and(|address| is_shadow(address, name)) {
            return Ok(positions);
        }
        let address = match site.address {
            Some(address) => address,
            None => {
                let visible = self.variables(site.function);
                let found = visible.iter().find(|(other, _)| other == name).map(|(_, value)| *value);
                let known = visible.into_iter().map(|(name, _)| name).chain(arguments.iter().map(|a| a.name.clone()));
                found.ok_or_else(|| unknown(directive, "variable", name, &known.collect::<Vec<_>>()))?
            }
        };
        let stored: Vec<Value> = address
            .users()
            .into_iter()
            .filter(|user| user.is(Opcode::LLVMStore) && user.operand(1) == address)
            .map(|store| store.operand(0))
            .collect();
        if is_operation {
            let computed = if address.ty().is_pointer() { stored } else { vec![address] };
            computed
                .into_iter()
                .map(before_casts)
                .filter(|value| value.is_instruction())
                .for_each(|value| mark(self.code.module, value, number));
        } else if address.ty().is_pointer() {
            let (builder, pointer) = (Builder::before(site.before), self.code.module.pointer());
            // A directive on a pointer is about the array that it points at.
            let holds_pointer = address.is(Opcode::LLVMAlloca)
                && self.code.module.layout().size(address.allocated_type())
                    <= 2 * self.code.module.layout().size(pointer)
                && stored.iter().any(|value| value.ty().is_pointer());
            let address = if holds_pointer { builder.load(pointer, address) } else { address };
            tie(self.code.module, ANCHOR, site.before, number, address);
        }
        Ok(Vec::new())
    }

    /// The variables that a name in `function` may mean. Without debug records, values go by their names in the IR.
    fn variables(&self, function: Value) -> Vec<(String, Value)> {
        let names = debug::source_names(function);
        let locals = function
            .locals()
            .into_iter()
            .chain(function.parameters())
            .map(|local| (names.get(&local).cloned().unwrap_or_else(|| local.name()), local));
        let statics = self
            .code
            .reached
            .iter()
            .filter(|global| global.is_variable())
            .map(|global| (debug::source_name(*global), *global));
        locals.chain(statics).filter(|(name, _)| !name.contains('.')).collect()
    }
}

/// Whether `local` hides a parameter called `name`. rustc records no variables, but LLVM numbers a name's second use.
fn is_shadow(local: Value, name: &str) -> bool {
    local.is(Opcode::LLVMAlloca) && local.name().strip_prefix(name).is_some_and(|rest| rest.parse::<u32>().is_ok())
}

fn before_casts(value: Value) -> Value {
    use Opcode::*;
    match value.opcode() {
        Some(LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFPExt | LLVMFPTrunc) => before_casts(value.operand(0)),
        _ => value,
    }
}

fn lines_of(function: Value) -> Lines {
    let mut reached = globals::reachable(vec![function], &[]);
    reached.retain(|global| global.is_function());
    let mut lines = Lines::default();
    for &callee in &reached {
        let is_own = callee == function || callee.calls().iter().all(|call| reached.contains(&call.function()));
        let spans = callee.instructions().into_iter().filter_map(debug::span).map(|span| span.whole_line());
        if is_own { lines.own.extend(spans) } else { lines.shared.extend(spans) }
    }
    lines
}
