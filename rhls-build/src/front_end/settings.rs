//! Applies to the kernels what `rhls.toml` says about them.

use rhls_compiler::directive::{Placed, did_you_mean};
use rhls_compiler::signature::{Kernel, Passing};
use rhls_compiler::{Diagnostic, Diagnostics, Limits, Options, Span};

use super::{Program, Sources};
use crate::closure::Closure;

/// What the file says about one kernel.
#[derive(Clone, Debug, Default)]
pub struct KernelSettings {
    pub(crate) span: Option<Span>,
    pub(crate) budget: Option<f64>,
    pub(crate) limits: Limits,
    /// The fewest slots of its streams, by name.
    pub(crate) depths: std::collections::BTreeMap<String, u64>,
    pub(crate) may_alias: Vec<(String, Span)>,
    /// A directive that cannot be read is a warning.
    pub(crate) directives: Vec<Result<Placed, Diagnostic>>,
}

impl Sources {
    /// `options` with the limits of `kernel`, and its budget: its own, or else an equal part with the others that have none.
    pub fn options_of(&self, program: &Program, kernel: &Kernel, options: &Options) -> Options {
        let own_budget = |kernel: &Kernel| self.settings.get(&kernel.name)?.budget;
        let sharers = program.kernels.iter().filter(|other| own_budget(other).is_none()).count();
        let budget = own_budget(kernel).unwrap_or(options.budget / sharers.max(1) as f64);
        let own_limits = self.settings.get(&kernel.name).map(|settings| settings.limits).unwrap_or_default();
        let mut depths = self.settings.get(&kernel.name).map(|settings| settings.depths.clone()).unwrap_or_default();
        depths.extend(options.depths.clone());
        let corrections =
            self.closure_of(&kernel.name, options).map(|closure| closure.corrections.clone()).unwrap_or_default();
        Options {
            budget,
            depths,
            corrections,
            limits: self.limits.or(own_limits).or(options.limits),
            ..options.clone()
        }
    }

    /// What `impl --close` has learnt of `kernel`, for the device and the clock of `options`.
    pub fn closure_of(&self, kernel: &str, options: &Options) -> Option<&Closure> {
        self.closures.iter().find(|closure| closure.is_for(kernel, options))
    }
}

/// Gives each kernel of `program` its settings.
pub(super) fn apply(sources: &Sources, program: &mut Program) -> Result<(), Diagnostics> {
    if sources.may_alias {
        for argument in program.kernels.iter_mut().flat_map(|kernel| &mut kernel.arguments) {
            argument.may_alias |= argument.passing != Passing::Value;
        }
    }
    let mut errors = Vec::new();
    for (name, settings) in &sources.settings {
        let Some(kernel) = program.kernels.iter_mut().find(|kernel| kernel.name == *name) else {
            if sources.wants(name) || !program.functions.contains(name) {
                let known = program.kernels.iter().map(|kernel| kernel.name.as_str());
                let warning = Diagnostic::warning(format!("there is no kernel named `{name}` in these sources"));
                program.warnings.push(warning.at(settings.span.clone(), "ignored").help(did_you_mean(name, known)));
            }
            continue;
        };
        errors.extend(
            settings.may_alias.iter().filter_map(|(argument, span)| allow_overlap(kernel, argument, span).err()),
        );
        for directive in settings.directives.iter().cloned() {
            match directive {
                Ok(placed) => kernel.directives.push(placed),
                Err(warning) => program.warnings.push(warning),
            }
        }
    }
    Diagnostics::check(errors)
}

pub(super) fn allow_overlap(kernel: &mut Kernel, name: &str, span: &Span) -> Result<(), Diagnostic> {
    let mut known = Vec::new();
    for argument in kernel.arguments.iter_mut().filter(|argument| argument.passing != Passing::Value) {
        if argument.name == name {
            argument.may_alias = true;
            return Ok(());
        }
        known.push(argument.name.as_str());
    }
    Err(Diagnostic::error(format!("`{}` has no pointer argument named `{name}`", kernel.name))
        .at(span.clone(), "")
        .help(did_you_mean(name, known)))
}
