//! Finds directives in the unoptimised module, and the loops, functions and variables that they name.

use indexmap::IndexSet;
use inkwell::module::Module;

use super::named::{find_loop, unknown};
use super::promises::PROMISED;
use super::{ANCHOR, Entry, Extent, Ledger, NUMBER, PINNED, is_called, mark, tie};
use crate::base::Diagnostic;
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Value, constant, debug};
use crate::llvm::legalize::inline::Policy;
use crate::llvm::legalize::{globals, unroll};
use crate::spec::directive::interface::Mode;
use crate::spec::directive::{Directive, LoopName, MARKER, Placed, Request};
use crate::spec::signature::{Argument, Kernel, Passing};

struct Reader<'a, 'ctx> {
    module: &'a Module<'ctx>,
    kernel: &'a Kernel,
    /// The function with the kernel's body.
    top: Value,
    /// Whether to pass over the directives that unroll loops.
    is_compact: bool,
    /// The functions and variables that the kernel uses.
    reached: IndexSet<Value>,
    ledger: Ledger,
    /// One for each idle option of a directive that is otherwise obeyed.
    warnings: Vec<Diagnostic>,
}

/// Where a directive stands.
struct Site<'a> {
    function: Value,
    in_loop: Option<&'a Loop>,
    /// Its variable is in scope, and initialised, before this instruction.
    before: Value,
    address: Option<Value>,
}

/// Records the directives of the kernel, and removes all markers.
pub(crate) fn read(
    module: &Module<'_>,
    kernel: &Kernel,
    entry: Value,
    top: Value,
    is_compact: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Ledger {
    let markers: IndexSet<Value> = module.calls_of(MARKER).collect();
    if markers.is_empty() && kernel.directives.is_empty() {
        return Ledger::default();
    }
    let reached = globals::reachable(vec![entry], &[]);
    let mut reader =
        Reader { module, kernel, top, is_compact, reached, ledger: Ledger::default(), warnings: Vec::new() };
    let mut results = Vec::new();
    for function in reader.functions() {
        let loops = Loops::of(function);
        for marker in function.instructions().into_iter().filter(|marker| markers.contains(marker)) {
            results.push(reader.marker(marker, &loops));
        }
    }
    results.extend(kernel.directives.iter().map(|placed| reader.placed(placed)));
    warnings.extend(results.into_iter().filter_map(Result::err));
    warnings.append(&mut reader.warnings);
    markers.into_iter().for_each(Value::erase);
    reader.ledger
}

impl Reader<'_, '_> {
    fn functions(&self) -> Vec<Value> {
        self.module.definitions().into_iter().filter(|function| self.reached.contains(function)).collect()
    }

    fn functions_called(&self, directive: &Directive, name: &str) -> Result<Vec<Value>, Diagnostic> {
        let (found, others): (Vec<_>, Vec<_>) = self.functions().into_iter().partition(|f| is_called(*f, name));
        let known: Vec<String> =
            others.into_iter().map(debug::source_name).filter(|name| !name.starts_with("__")).collect();
        if found.is_empty() { Err(unknown(directive, "function", name, &known)) } else { Ok(found) }
    }

    fn marker(&mut self, marker: Value, loops: &Loops) -> Result<(), Diagnostic> {
        let (arguments, span) = (marker.arguments(), debug::span(marker));
        let refuse = |cause: &str| Diagnostic::warning(cause).at(span.clone(), "ignored");
        let text = arguments.first().and_then(|text| constant::text(self.module.layout(), *text));
        let mut text = text.ok_or_else(|| refuse("this directive has no text"))?;
        for integer in arguments.iter().skip(2) {
            let value = integer.signed().ok_or_else(|| refuse("a value in this directive is not a constant"))?;
            text = text.replacen('?', &value.to_string(), 1);
        }
        let directive = Directive::parse(&text, span)?;
        let address = arguments.get(1).copied().filter(|address| address.ty().is_pointer() && !address.is_null());
        let in_loop = loops.around(marker.block()).next();
        self.apply(directive, &Site { function: marker.function(), in_loop, before: marker, address })
    }

    fn placed(&mut self, placed: &Placed) -> Result<(), Diagnostic> {
        let Placed { function, loop_, directive } = placed;
        let functions = match function {
            Some(name) if *name != self.kernel.name => self.functions_called(directive, name)?,
            None if let Some(LoopName::Line(line)) = loop_ => self.functions_with_loop(*line),
            _ => vec![self.top],
        };
        for function in functions {
            let loops = Loops::of(function);
            let in_loop = loop_.as_ref().map(|name| find_loop(directive, function, &loops, name)).transpose()?;
            let before = in_loop.map_or(function.blocks()[0], |target| target.header).terminator();
            self.apply(directive.clone(), &Site { function, in_loop, before, address: None })?;
        }
        Ok(())
    }

    /// The functions that have a loop on this line of the kernel's file, or else the kernel.
    fn functions_with_loop(&self, line: u32) -> Vec<Value> {
        let file = debug::span(self.top).map(|span| span.file);
        let is_there =
            |target: &Loop| debug::loop_span(target).is_some_and(|at| at.line == line && Some(at.file) == file);
        let mut found = self.functions();
        found.retain(|function| Loops::of(*function).all.iter().any(is_there));
        if found.is_empty() { vec![self.top] } else { found }
    }

    fn apply(&mut self, directive: Directive, site: &Site<'_>) -> Result<(), Diagnostic> {
        for message in &directive.idle_options {
            self.warnings.push(Diagnostic::warning(message).at(directive.span.clone(), "ignored"));
        }
        let (number, mut parameters) = (self.ledger.entries.len(), Vec::new());
        let mut extent = match site.in_loop {
            Some(_) => Extent::Loop,
            None if site.function == self.top => Extent::Kernel,
            None => Extent::Function,
        };
        match (&directive.request, site.in_loop) {
            (Request::Top { name: Some(name) }, _) if !is_called(site.function, name) => {
                let message = "`name` of the `top` directive has no effect: a module has the name of its function";
                return Err(Diagnostic::warning(message).at(directive.span, "ignored"));
            }
            (Request::Top { .. }, _) => return Ok(()),
            (Request::Unroll { .. } | Request::Pipeline { .. }, _) if self.is_compact => return Ok(()),
            (Request::Dataflow, _) => self.ledger.is_dataflow = true,
            (Request::Dependence { .. }, Some(target)) => target.add(PROMISED, None),
            (Request::Blackbox { .. }, _) if site.function == self.top => {
                return Err(directive
                    .ignored("it is in the kernel")
                    .help("put it in a function that the kernel calls"));
            }
            (Request::Blackbox { .. }, _) => {
                self.ledger.blackboxes.push((site.function, directive));
                return Ok(());
            }
            (Request::Inline { off: false, recursive: false }, _) if site.function == self.top => {
                return Err(directive.ignored("the kernel has no caller in hardware"));
            }
            (Request::Inline { off, recursive }, _) => {
                self.set_inlining(site.function, *off, *recursive);
                if *off && site.function != self.top && site.function.calls().len() > 1 {
                    self.ledger.sharing.push(directive);
                }
                return Ok(());
            }
            (Request::Unroll { .. } | Request::LoopFlatten { .. } | Request::LoopTripcount { .. }, None) => {
                return Err(directive.ignored("it is in no loop").help("put it first in the body of the loop"));
            }
            (Request::Unroll { factor }, Some(target)) => unroll::request(self.module, target, *factor),
            (Request::Pipeline { off, .. }, Some(target)) => {
                target.add(if *off { PINNED } else { unroll::PIPELINE }, None)
            }
            (Request::Pipeline { off: false, .. }, None) => {
                // The tag is lost if the function is inlined, as the kernel always is into its entry.
                Loops::of(site.function).all.iter().for_each(unroll::suggest);
                let entry = self.module.function(&self.kernel.entry).filter(|_| site.function == self.top);
                entry.into_iter().chain([site.function]).for_each(|function| function.set_tag(unroll::PIPELINE, ""));
            }
            (Request::Latency { .. }, Some(target)) => target.add(PINNED, None),
            (Request::Allocation { function: true, instances, .. }, _) => {
                for function in self.functions_called(&directive, instances)? {
                    Policy::Never.set(function);
                    if function.calls().len() > 1 {
                        self.ledger.sharing.push(directive.clone());
                    }
                }
            }
            (Request::Interface { .. }, _) if site.function != self.top => {
                return Err(directive.ignored("only the kernel has ports"));
            }
            (Request::Interface { .. }, _)
                if directive.variable.is_none()
                    && Mode::of(&directive).is_some_and(|mode| mode.is_master() || mode.is_slave()) =>
            {
                let is_array =
                    |it: &Argument| matches!(it.passing, Passing::Array(_) | Passing::Pointer | Passing::Slice);
                parameters.extend((0..self.kernel.arguments.len()).filter(|at| is_array(&self.kernel.arguments[*at])));
            }
            (
                Request::ArrayPartition(_)
                | Request::ArrayReshape(_)
                | Request::BindStorage { .. }
                | Request::Stream { .. }
                | Request::BindOp { .. },
                _,
            ) => extent = Extent::Anywhere,
            _ => {}
        }
        let name = directive.variable.as_deref().filter(|name| *name != "return");
        if let Some(name) = name {
            parameters.extend(self.tie_to_variable(&directive, name, site)?);
        }
        match (extent, site.in_loop) {
            (Extent::Loop, Some(target)) => target.add(NUMBER, Some(self.module.int(32).int(number as i64))),
            (Extent::Function, _) => {
                let earlier = site.function.tag(Slot::Function, NUMBER).unwrap_or_default();
                site.function.set_tag(NUMBER, &format!("{earlier} {number}"));
            }
            _ => {}
        }
        let has_variable = name.is_some() || !parameters.is_empty();
        self.ledger.entries.push(Entry {
            directive,
            extent,
            has_variable,
            parameters,
            globals: Vec::new(),
            unrolled_by: None,
            unmet: None,
        });
        Ok(())
    }

    fn set_inlining(&self, function: Value, off: bool, recursive: bool) {
        if recursive && !off {
            let below = globals::reachable(vec![function], &[]).into_iter().filter(|global| global.is_function());
            below.filter(|callee| Policy::of(*callee).is_none()).for_each(|callee| Policy::Always.set(callee));
        } else if function != self.top {
            let policy = if off { Policy::Never } else { Policy::Always };
            policy.set(function);
        }
    }

    /// Gives the position of the variable if it is an argument of the kernel. Any other gets the directive's number.
    fn tie_to_variable(&self, directive: &Directive, name: &str, site: &Site<'_>) -> Result<Option<usize>, Diagnostic> {
        let number = self.ledger.entries.len();
        let is_operation = matches!(directive.request, Request::BindOp { .. });
        let arguments = if site.function == self.top { &self.kernel.arguments[..] } else { &[] };
        let position = arguments.iter().position(|argument| argument.name == name);
        if position.is_some() && !is_operation && !site.address.is_some_and(|address| is_shadow(address, name)) {
            return Ok(position);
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
                .for_each(|value| mark(self.module, value, number));
        } else if address.ty().is_pointer() {
            let (builder, pointer) = (Builder::before(site.before), self.module.pointer());
            // A directive on a pointer is about the array that it points at.
            let holds_pointer = address.is(Opcode::LLVMAlloca)
                && self.module.layout().size(address.allocated_type()) <= 2 * self.module.layout().size(pointer)
                && stored.iter().any(|value| value.ty().is_pointer());
            let address = if holds_pointer { builder.load(pointer, address) } else { address };
            tie(self.module, ANCHOR, site.before, number, address);
        }
        Ok(None)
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
