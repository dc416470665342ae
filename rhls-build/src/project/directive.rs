//! Turns a project's directive into the pragma that means the same.
//!
//! ```text
//! set_directive_array_partition -type cyclic -factor 4 fir/taps window
//! syn.directive.array_partition=fir/taps window type=cyclic factor=4      =>  array_partition type=cyclic factor=4 variable=window
//! ```

use rhls_compiler::directive::{Directive, LoopName, Placed};
use rhls_compiler::{Diagnostic, Span};

use super::Project;

/// The options that take no value.
const SWITCHES: [&str; 10] = [
    "disable_start_propagation",
    "enable_flush",
    "force",
    "interrupt",
    "off",
    "recursive",
    "region",
    "register",
    "rewind",
    "skip_exit_check",
];

/// The options of a directive, as a pragma has them, and its other words.
#[derive(Default)]
pub(super) struct Words {
    options: Vec<String>,
    operands: Vec<String>,
}

impl Words {
    pub(super) fn of_command(words: &[&str]) -> Self {
        let (mut this, mut words) = (Self::default(), words.iter());
        while let Some(&word) = words.next() {
            match word.strip_prefix('-') {
                Some(option) if SWITCHES.contains(&option) || option.contains('=') => {
                    this.options.push(option.to_owned())
                }
                Some(option) => this.options.push(format!("{option}={}", words.next().unwrap_or(&""))),
                None => this.operands.push(word.to_owned()),
            }
        }
        this
    }

    pub(super) fn of_setting(words: Vec<String>) -> Self {
        let (options, operands) = words.into_iter().partition(|word| word.contains('=') || SWITCHES.contains(&&**word));
        Self { options, operands }
    }
}

impl Project {
    pub(super) fn add_directive(&mut self, name: &str, words: Words, span: &Span) {
        let Words { mut options, operands } = words;
        let Some((location, subjects)) = operands.split_first() else {
            let warning = Diagnostic::warning(format!("this `{name}` directive names no function"));
            return self.directives.push(Err(warning.at(span.clone(), "ignored")));
        };
        if name == "top" {
            self.top = Some((location.clone(), span.clone()));
            return;
        }
        let key = match name {
            "interface" => "port",
            "allocation" => "instances",
            _ => "variable",
        };
        options.extend(subjects.iter().map(|subject| format!("{key}={subject}")));
        let function = location.split('/').next().map(str::to_owned);
        let loop_ = location.rsplit_once('/').map(|(_, label)| LoopName::Label(label.to_owned()));
        let directive = Directive::parse(&format!("{name} {}", options.join(" ")), Some(span.clone()));
        self.directives.push(directive.map(|directive| Placed { function, loop_, directive }));
    }
}
