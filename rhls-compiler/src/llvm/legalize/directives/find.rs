//! Finds the directives of a kernel in the unoptimised module, and where each stands.

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::named::{find_loop, unknown};
use super::{chains, is_called};
use crate::base::{Diagnostic, Span};
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{ModuleExt, Value, constant, debug};
use crate::spec::directive::{ANNOUNCEMENT, Directive, LoopName, MARKER, Placed};
use crate::spec::signature::Kernel;

/// The loop properties that clang makes of `#pragma unroll`, with a count and without.
const CLANG_COUNT: &str = "llvm.loop.unroll.count";
const CLANG_FULL: [&str; 2] = ["llvm.loop.unroll.full", "llvm.loop.unroll.enable"];

/// A directive, and where it stands.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) directive: Directive,
    pub(super) function: Value,
    pub(super) in_loop: Option<Loop>,
    /// Its variable is in scope, and initialised, before this instruction.
    pub(super) before: Value,
    pub(super) address: Option<Value>,
    /// Whether it is one of clang's own pragmas, which its loop carries already.
    pub(super) is_clangs: bool,
}

impl Site {
    /// Whether both are about the same loop or function, and the same variable.
    pub(super) fn has_subject_of(&self, other: &Site) -> bool {
        let header = |site: &Site| site.in_loop.as_ref().map(|target| target.header);
        self.function == other.function
            && header(self) == header(other)
            && self.directive.variable == other.directive.variable
            && self.address.zip(other.address).is_none_or(|(own, others)| own == others)
    }
}

/// The code of one kernel.
pub(super) struct Code<'a, 'ctx> {
    pub(super) module: &'a Module<'ctx>,
    pub(super) kernel: &'a Kernel,
    /// The function with the kernel's body.
    pub(super) top: Value,
    /// The functions and variables that the kernel uses.
    pub(super) reached: IndexSet<Value>,
}

impl Code<'_, '_> {
    /// Those of the source in their order, and then those of `rhls.toml`. One that has no site is a warning at once.
    pub(super) fn directives(&self) -> Vec<Result<Site, Diagnostic>> {
        let (announcements, markers): (HashSet<Value>, HashSet<Value>) =
            self.module.calls_of(MARKER).partition(|marker| self.text(*marker).as_deref() == Some(ANNOUNCEMENT));
        let (ends, markers): (HashSet<Value>, HashSet<Value>) =
            markers.into_iter().partition(|marker| self.text(*marker).as_deref() == Some(chains::END));
        let compiled: HashSet<Span> = markers.iter().copied().filter_map(debug::span).collect();
        let mut found = Vec::new();
        for function in self.functions() {
            let loops = Loops::of(function);
            found.extend(loops.all.iter().filter_map(|target| clangs_pragma(function, target)).map(Ok));
            for instruction in function.instructions() {
                if markers.contains(&instruction) {
                    match self.marker(instruction, &loops) {
                        Ok(site) if self.text(instruction).is_some_and(|text| text.starts_with(chains::CHAIN)) => {
                            found.extend(sites_in_chain(&site, &ends));
                        }
                        site => found.push(site),
                    }
                } else if announcements.contains(&instruction)
                    && let Some(span) = debug::span(instruction)
                    && !compiled.contains(&span)
                {
                    let warning = Diagnostic::warning("this directive is in code that can never run");
                    found.push(Err(warning.at(span, "ignored").help("remove it with that code")));
                }
            }
        }
        for placed in &self.kernel.directives {
            match self.functions_meant_by(placed) {
                Ok(functions) => found.extend(functions.into_iter().map(|function| site_of(placed, function))),
                Err(warning) => found.push(Err(warning)),
            }
        }
        found.into_iter().flat_map(for_each_variable).collect()
    }

    fn functions(&self) -> Vec<Value> {
        self.module.definitions().into_iter().filter(|function| self.reached.contains(function)).collect()
    }

    pub(super) fn functions_called(&self, directive: &Directive, name: &str) -> Result<Vec<Value>, Diagnostic> {
        let (found, others): (Vec<_>, Vec<_>) = self.functions().into_iter().partition(|f| is_called(*f, name));
        let known: Vec<String> =
            others.into_iter().map(debug::source_name).filter(|name| !name.starts_with("__")).collect();
        if found.is_empty() { Err(unknown(directive, "function", name, &known)) } else { Ok(found) }
    }

    fn text(&self, marker: Value) -> Option<String> {
        constant::text(self.module.layout(), *marker.arguments().first()?)
    }

    fn marker(&self, marker: Value, loops: &Loops) -> Result<Site, Diagnostic> {
        let (arguments, span) = (marker.arguments(), debug::span(marker));
        let refuse = |cause: &str| {
            Diagnostic::warning(cause)
                .at(span.clone(), "ignored")
                .help("write it with constants that the compiler knows")
        };
        let mut text = self.text(marker).ok_or_else(|| refuse("this directive has no text"))?;
        for integer in arguments.iter().skip(2) {
            let value = integer.signed().ok_or_else(|| refuse("a value in this directive is not a constant"))?;
            text = text.replacen('?', &value.to_string(), 1);
        }
        Ok(Site {
            directive: Directive::parse(text.trim_start_matches(chains::CHAIN), span)?,
            function: marker.function(),
            in_loop: loops.around(marker.block()).next().cloned(),
            before: marker,
            address: arguments.get(1).copied().filter(|address| address.ty().is_pointer() && !address.is_null()),
            is_clangs: false,
        })
    }

    fn functions_meant_by(&self, placed: &Placed) -> Result<Vec<Value>, Diagnostic> {
        match (&placed.function, &placed.loop_) {
            (Some(name), _) if *name != self.kernel.name => self.functions_called(&placed.directive, name),
            (None, Some(LoopName::Line(line))) => Ok(self.functions_with_loop(*line)),
            _ => Ok(vec![self.top]),
        }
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
}

/// The loops of the statement that the directive of `site` stands on.
fn sites_in_chain(site: &Site, ends: &HashSet<Value>) -> Vec<Result<Site, Diagnostic>> {
    let in_loop = |target: Loop| {
        let (function, before) = (target.header.function(), target.header.terminator());
        Ok(Site { function, before, in_loop: Some(target), ..site.clone() })
    };
    let sites: Vec<_> = chains::loops(site.before, ends).into_iter().map(in_loop).collect();
    if sites.is_empty() {
        let remedy = "put it on the statement that consumes the iterator, as `sum` or `for_each` does";
        return vec![Err(site.directive.ignored("this statement has no loop", remedy))];
    }
    sites
}

/// A site for each name in a list such as `port=a,b`.
fn for_each_variable(found: Result<Site, Diagnostic>) -> Vec<Result<Site, Diagnostic>> {
    let Some((site, names)) = found.as_ref().ok().and_then(|it| Some((it, it.directive.variable.as_ref()?))) else {
        return vec![found];
    };
    let named = |name: &str| Directive { variable: Some(name.to_owned()), ..site.directive.clone() };
    names.split(',').map(|name| Ok(Site { directive: named(name), ..site.clone() })).collect()
}

fn site_of(placed: &Placed, function: Value) -> Result<Site, Diagnostic> {
    let loops = Loops::of(function);
    let directive = placed.directive.clone();
    let in_loop = placed.loop_.as_ref().map(|name| find_loop(&directive, function, &loops, name)).transpose()?;
    let before = in_loop.map_or(function.blocks()[0], |target| target.header).terminator();
    Ok(Site { directive, function, in_loop: in_loop.cloned(), before, address: None, is_clangs: false })
}

/// The `#pragma unroll` of `target`, as a directive. `#pragma nounroll` needs no entry, since it always holds.
fn clangs_pragma(function: Value, target: &Loop) -> Option<Site> {
    let text = match target.values(CLANG_COUNT).pop() {
        Some(count) => format!("unroll factor={count}"),
        None if CLANG_FULL.iter().any(|property| target.has(property)) => "unroll".to_owned(),
        None => return None,
    };
    let directive = Directive::parse(&text, debug::loop_span(target)).ok()?;
    let before = target.header.terminator();
    Some(Site { directive, function, in_loop: Some(target.clone()), before, address: None, is_clangs: true })
}
