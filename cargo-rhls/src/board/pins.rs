//! Arguments that are tied to pins with `--pin`.

use std::collections::HashSet;

use rhls_compiler::Diagnostic;
use rhls_compiler::directive::did_you_mean;
use rhls_compiler::signature::Kernel;

/// The virtual board shows its pins as the bits of one number.
const MOST_PINS: usize = 64;

#[derive(Clone)]
pub(super) struct Tie {
    pub(super) kernel: String,
    pub(super) argument: String,
    /// By the names that the board gives them, from the lowest bit up.
    pub(super) pins: Vec<String>,
}

impl Tie {
    /// Reads `blink.leds=led0,led1`.
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let parts = text.split_once('=').and_then(|(place, pins)| Some((place.split_once('.')?, pins)));
        let ((kernel, argument), pins) = parts.ok_or("expected KERNEL.ARGUMENT=PIN,PIN,...")?;
        Ok(Self {
            kernel: kernel.to_owned(),
            argument: argument.to_owned(),
            pins: pins.split(',').map(str::to_owned).collect(),
        })
    }
}

/// Fails unless each of `ties` names an argument of its own.
pub(super) fn check(ties: &[Tie], kernels: &[&Kernel]) -> Result<(), Diagnostic> {
    for (at, tie) in ties.iter().enumerate() {
        let Some(kernel) = kernels.iter().find(|kernel| kernel.name == tie.kernel) else {
            let error = Diagnostic::error(format!("`--pin` names `{}`, which is no kernel of the board", tie.kernel));
            return Err(error.help(did_you_mean(&tie.kernel, kernels.iter().map(|kernel| kernel.name.as_str()))));
        };
        let names = || kernel.arguments.iter().map(|argument| argument.name.as_str());
        if !names().any(|name| name == tie.argument) {
            let error = Diagnostic::error(format!("`{}` has no argument `{}`", tie.kernel, tie.argument));
            return Err(error.at(kernel.span.clone(), "").help(did_you_mean(&tie.argument, names())));
        }
        if ties[..at].iter().any(|other| other.kernel == tie.kernel && other.argument == tie.argument) {
            return Err(Diagnostic::error(format!("`--pin` names `{}` twice", tie.argument))
                .help("list its pins in one option"));
        }
    }
    let mut pins = HashSet::new();
    if let Some(pin) = ties.iter().flat_map(|tie| &tie.pins).find(|pin| !pins.insert(*pin)) {
        return Err(Diagnostic::error(format!("the pin `{pin}` is used twice")).help("give each signal its own"));
    }
    if pins.len() > MOST_PINS {
        return Err(Diagnostic::error(format!("at most {MOST_PINS} pins can be tied to arguments")));
    }
    Ok(())
}
