//! Runs passes over a graph, and checks the result of each.

use super::changes::Changes;
use super::nests::{Baseline, Outcome};
use crate::analysis::orders::ProvedOrders;
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::compare::Comparison;
use crate::ir::{Graph, Op};
use crate::spec::nest::Nest;
use crate::spec::{Options, Stage};

/// If this is set in the environment, the graph is interpreted after each pass, to find the one that miscompiles.
const COMPARE_PASSES: &str = "RHLS_COMPARE_PASSES";

/// One step from a graph to another that computes the same.
pub(crate) struct Pass {
    /// As `cargo rhls opt --passes` has it.
    pub(crate) name: &'static str,
    /// The graphs that it can work on.
    pub(crate) takes: Addressing,
    /// Gives none if there is nothing to change.
    pub(crate) run: fn(&Graph, &mut Context<'_>) -> Result<Option<Graph>, Diagnostics>,
}

/// How a graph accesses its memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Addressing {
    /// By the addresses of bytes, as the source does.
    Bytes,
    /// By the index of a word in one of its memories.
    Words,
}

impl Addressing {
    /// Whether `graph` has no operation of the other kind.
    pub(crate) fn suits(self, graph: &Graph) -> bool {
        let addressing = |op: &Op| match op {
            Op::Base(_) | Op::Offset | Op::Read(_) | Op::Write(_) | Op::Copy { .. } | Op::Fill { .. } => {
                Some(Self::Bytes)
            }
            Op::Input(_) | Op::Load(..) | Op::Store(..) | Op::Fetch(..) | Op::Lookup(_) => Some(Self::Words),
            _ => None,
        };
        graph.operations().filter_map(|(_, op)| addressing(op)).all(|addressing| addressing == self)
    }
}

/// What a pass has besides the graph.
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(super) changes: Changes,
    /// What lanes are planned from, and what has come of that.
    pub(super) baseline: Baseline,
    pub(super) outcome: Outcome,
    pub(super) fused: Vec<Nest>,
    /// Whether this build is to have no interleaved nest.
    pub(super) keeps_runs_apart: bool,
    pub(super) proved_orders: ProvedOrders,
}

/// A pass that has had something to change.
#[derive(Clone)]
pub(crate) struct PassRun {
    pub(crate) pass: &'static str,
    /// The graph that it was given, if that is to be emitted.
    pub(crate) before: Option<String>,
}

/// What the passes have made.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) graph: Graph,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) history: Vec<PassRun>,
}

/// A graph on its way through passes.
pub(crate) struct Manager<'a> {
    graph: Graph,
    context: Context<'a>,
    comparison: Option<Comparison>,
    history: Vec<PassRun>,
}

impl<'a> Manager<'a> {
    pub(crate) fn new(graph: Graph, options: &'a Options) -> Self {
        Self::with(graph, options, std::env::var_os(COMPARE_PASSES).map(|_| Comparison::default()))
    }

    /// With a `comparison`, each pass must leave what the graph computes as it was.
    pub(crate) fn with(graph: Graph, options: &'a Options, comparison: Option<Comparison>) -> Self {
        let (baseline, outcome) = (Baseline::default(), Outcome::default());
        let context = Context {
            options,
            warnings: Vec::new(),
            changes: Changes::default(),
            baseline,
            outcome,
            fused: Vec::new(),
            keeps_runs_apart: false,
            proved_orders: ProvedOrders::default(),
        };
        let mut manager = Self { graph, context, comparison, history: Vec::new() };
        manager.check("lower");
        manager
    }

    /// Lets the passes use and add to what other builds of the kernel have proved.
    pub(crate) fn share(&mut self, proved_orders: &ProvedOrders) {
        self.context.proved_orders = proved_orders.clone();
    }

    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn options(&self) -> &'a Options {
        self.context.options
    }

    pub(super) fn context(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    /// What the passes have made so far.
    pub(super) fn save(&self) -> Snapshot {
        Snapshot { graph: self.graph.clone(), warnings: self.context.warnings.clone(), history: self.history.clone() }
    }

    /// Goes on from `saved`, as if no pass had run since.
    pub(super) fn restore(&mut self, saved: Snapshot) {
        Snapshot { graph: self.graph, warnings: self.context.warnings, history: self.history } = saved;
    }

    /// Says whether `pass` had anything to change.
    pub(crate) fn run(&mut self, pass: &Pass) -> Result<bool, Diagnostics> {
        let Some(changed) = (pass.run)(&self.graph, &mut self.context)? else { return Ok(false) };
        self.replace(pass.name, changed);
        Ok(true)
    }

    /// Goes on with `changed`, which the step named `pass` has made of the graph.
    pub(super) fn replace(&mut self, pass: &'static str, changed: Graph) {
        let before = self.context.options.emit.contains(&Stage::Passes).then(|| self.graph.to_string());
        self.history.push(PassRun { pass, before });
        self.graph = changed;
        self.check(pass);
    }

    /// Runs `pass` until it has nothing more to change.
    pub(crate) fn repeat(&mut self, pass: &Pass) -> Result<(), Diagnostics> {
        while self.run(pass)? {}
        Ok(())
    }

    pub(crate) fn finish(self) -> Snapshot {
        let mut warnings = self.context.warnings;
        if let Some(Err(stop)) = self.comparison.as_ref().map(Comparison::calls) {
            let message = format!("the passes were not compared: invented inputs lead to {stop:?}");
            warnings.push(Diagnostic::warning(message));
        }
        Snapshot { graph: self.graph, warnings, history: self.history }
    }

    fn check(&mut self, pass: &str) {
        if cfg!(debug_assertions) {
            self.graph.verify(pass);
        }
        if let Some(comparison) = &mut self.comparison {
            comparison.check(pass, &self.graph);
        }
    }
}
