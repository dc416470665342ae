//! What has become of each directive of a kernel, and of its options.
//!
//! A directive is entered when it is read. The phase that acts on it settles it as met, and any phase may settle it as
//! unmet, which outweighs that: a loop that is copied must meet its directive in every copy. What is still open when the
//! compilation ends becomes a warning, so a directive that no phase has looked at cannot pass in silence.
//!
//! Each graph carries a ledger of its own. When the planner drops a graph, what was settled for it goes too.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Directive, Key, Request, Tuning};
use crate::base::{Diagnostic, Diagnostics};

/// The entry of a directive. All copies of a directive have the same, also in other variants of the kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId(u32);

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    /// Shared until one of the copies changes, since every pass copies the ledger.
    entries: Arc<BTreeMap<EntryId, Entry>>,
}

#[derive(Clone)]
struct Entry {
    directive: Directive,
    is_met: bool,
    /// Each way in which it is not met.
    warnings: Vec<Diagnostic>,
    /// The options that nothing has acted on yet.
    open_options: Vec<Key>,
}

impl Ledger {
    /// Gives `directive` an entry, which is open.
    pub(crate) fn enter(&mut self, directive: &mut Directive) {
        directive.entry = EntryId(self.entries.len() as u32);
        self.entry(directive);
    }

    /// The hardware is as `directive` asks, but for the options that have a [`Key`].
    pub(crate) fn met(&mut self, directive: &Directive) {
        self.entry(directive).is_met = true;
    }

    /// The hardware is as these options of `directive` ask, as far as it has them.
    pub(crate) fn met_options(&mut self, directive: &Directive, keys: &[Key]) {
        self.entry(directive).open_options.retain(|key| !keys.contains(key));
    }

    pub(crate) fn unmet(&mut self, directive: &Directive, warning: Diagnostic) {
        self.entry(directive).warnings.push(warning);
    }

    pub(crate) fn settle(&mut self, directive: &Directive, outcome: Result<(), Diagnostic>) {
        match outcome {
            Ok(()) => self.met(directive),
            Err(warning) => self.unmet(directive, warning),
        }
    }

    /// `directive` as the source has it. A phase may have restated it, as a `pipeline` asks for loops to be unrolled.
    pub(crate) fn as_written<'a>(&'a self, directive: &'a Directive) -> &'a Directive {
        self.entries.get(&directive.entry).map_or(directive, |entry| &entry.directive)
    }

    /// The warnings for what has been settled as unmet so far.
    pub(crate) fn unmet_so_far(&self) -> Vec<Diagnostic> {
        Diagnostics::distinct(self.entries.values().flat_map(|entry| entry.warnings.clone()).collect())
    }

    /// Ends the compilation, with a warning for each directive and option that is not met.
    pub(crate) fn close(self) -> Vec<Diagnostic> {
        Diagnostics::distinct(self.entries.values().flat_map(Entry::close).collect())
    }

    /// A graph that is read from text has directives that were never entered.
    fn entry(&mut self, directive: &Directive) -> &mut Entry {
        Arc::make_mut(&mut self.entries).entry(directive.entry).or_insert_with(|| Entry {
            directive: directive.clone(),
            is_met: false,
            warnings: Vec::new(),
            open_options: keys(&directive.request),
        })
    }
}

impl Entry {
    fn close(&self) -> Vec<Diagnostic> {
        let directive = &self.directive;
        let mut warnings = directive.idle_options.clone();
        if !self.warnings.is_empty() {
            // These explain its open options too.
            warnings.extend_from_slice(&self.warnings);
        } else if self.is_met {
            warnings.extend(self.open_options.iter().map(|key| idle_option(directive, *key)));
        } else {
            let cause = "no hardware is left of what it is about";
            warnings.push(directive.ignored(cause, "remove it, or use the result of that code"));
        }
        warnings
    }
}

/// The options of `request` that are settled apart from it.
fn keys(request: &Request) -> Vec<Key> {
    let is_given = match request {
        Request::Interface { mode: _, depth, bundle, tuning } => {
            // Every field is named, so that a new option cannot be left out.
            let Tuning {
                offset,
                latency,
                storage_type,
                register,
                autorestart,
                width,
                read_burst,
                write_burst,
                reads_outstanding,
                writes_outstanding,
                register_mode,
                is_direct: _,
                name: _,
                is_imposed: _,
            } = &**tuning;
            vec![
                (Key::Depth, depth.is_some()),
                (Key::Bundle, bundle.is_some()),
                (Key::Offset, offset.is_some()),
                (Key::Latency, latency.is_some()),
                (Key::StorageType, storage_type.is_some()),
                (Key::Register, *register),
                (Key::Autorestart, *autorestart),
                (Key::Width, width.is_some()),
                (Key::ReadBurst, read_burst.is_some()),
                (Key::WriteBurst, write_burst.is_some()),
                (Key::ReadsOutstanding, reads_outstanding.is_some()),
                (Key::WritesOutstanding, writes_outstanding.is_some()),
                (Key::RegisterMode, register_mode.is_some()),
            ]
        }
        Request::BindStorage { kind: _, implementation, latency } => {
            vec![(Key::Implementation, implementation.is_some()), (Key::Latency, latency.is_some())]
        }
        Request::Stream { depth } => vec![(Key::Depth, depth.is_some())],
        _ => Vec::new(),
    };
    is_given.into_iter().filter_map(|(key, is_given)| is_given.then_some(key)).collect()
}

/// The warning for an option that nothing has acted on. It says where the option does act.
fn idle_option(directive: &Directive, key: Key) -> Diagnostic {
    let (cause, remedy) = match (key, &directive.request) {
        (Key::Depth, Request::Stream { .. }) => {
            ("a stream that is an argument has no queue", "remove it, and put a FIFO beside the module")
        }
        (Key::Depth, _) => ("only a pointer lacks an extent of its own", "remove it, or change the argument's type"),
        (Key::Latency, Request::BindStorage { .. }) => ("a read of this RAM takes one cycle", "remove it"),
        (Key::Latency, _) => {
            ("only a master and a RAM of the caller's have one", "remove it, or ask for `m_axi` or `ap_memory`")
        }
        (Key::Implementation, _) => ("synthesis chooses what a buffer on the control bus is made of", "remove it"),
        (Key::StorageType, _) => ("it is about no RAM", "remove it, or ask for `ap_memory`"),
        (Key::Bundle, _) => ("only a master and the control bus have one", "remove it, or ask for one of those"),
        (Key::Offset, _) => {
            ("only a master and a named argument on the control bus have one", "remove it, or name the `port`")
        }
        (Key::Register, _) => ("it is about no output on wires", "remove it"),
        (Key::RegisterMode, _) => {
            ("only a stream or a `volatile` value under `axis` has the choice", "remove it, or pass a stream")
        }
        (Key::Autorestart, _) => {
            ("the kernel is not started on a control bus", "add `interface s_axilite port=return`")
        }
        (Key::Width, _) => ("only the master of an argument has a width", "remove it, or ask for `m_axi`"),
        (Key::ReadBurst | Key::WriteBurst | Key::ReadsOutstanding | Key::WritesOutstanding, _) => {
            ("only the AXI master of an argument has bursts", "remove it, or ask for `m_axi`")
        }
    };
    super::idle_option(directive.request.name(), &key.to_string(), cause, remedy).at(directive.span.clone(), "ignored")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entered(ledger: &mut Ledger, text: &str) -> Directive {
        let mut directive = Directive::parse(text, None).unwrap();
        ledger.enter(&mut directive);
        directive
    }

    fn messages(ledger: Ledger) -> Vec<String> {
        ledger.close().into_iter().map(|warning| warning.message).collect()
    }

    #[test]
    fn what_no_phase_settles_is_a_warning() {
        let mut ledger = Ledger::default();
        let met = entered(&mut ledger, "pipeline");
        entered(&mut ledger, "latency max=3");
        ledger.met(&met);
        assert_eq!(
            messages(ledger),
            ["the `latency` directive has no effect: no hardware is left of what it is about"]
        );
    }

    #[test]
    fn an_option_is_settled_apart_from_its_directive() {
        let mut ledger = Ledger::default();
        let directive = entered(&mut ledger, "interface ap_memory port=a latency=2 bundle=left");
        ledger.met(&directive);
        ledger.met_options(&directive, &[Key::Latency]);
        let [message] = &messages(ledger)[..] else { panic!("one option is open") };
        assert!(message.starts_with("`bundle` of the `interface` directive has no effect"), "{message}");
    }

    #[test]
    fn one_unmet_copy_outweighs_the_others() {
        let mut ledger = Ledger::default();
        let directive = entered(&mut ledger, "pipeline");
        ledger.unmet(&directive, Diagnostic::warning("too slow"));
        ledger.met(&directive);
        ledger.unmet(&directive, Diagnostic::warning("too slow"));
        assert_eq!(messages(ledger), ["too slow"]);
    }

    #[test]
    fn a_dropped_trial_leaves_no_trace() {
        let mut ledger = Ledger::default();
        let [first, second] = ["pipeline", "latency max=3"].map(|text| entered(&mut ledger, text));
        let mut trial = ledger.clone();
        trial.unmet(&first, Diagnostic::warning("too slow"));
        trial.met(&second);
        ledger.met(&first);
        assert_eq!(messages(trial), ["too slow"]);
        assert_eq!(
            messages(ledger),
            ["the `latency` directive has no effect: no hardware is left of what it is about"]
        );
    }
}
