//! Turns the prepared module into a region graph whose memory is still bytes.

mod arithmetic;
mod body;
mod calls;
mod constants;
mod flow;
mod instruction;
mod intrinsic;
mod objects;
mod paths;
mod print;
mod processes;
mod streams;
mod types;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use self::calls::Instance;
use super::legalize::{Attached, FENCE, Prepared};
use crate::base::bits::index_width;
use crate::base::logic::{Scope, Value};
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::{Facts, Graph, ObjectId, Output, Stated, Tables};
use crate::llvm::api::{self, ModuleExt, Opcode};
use crate::llvm::runtime::processes::Process;
use crate::spec::signature::{Kernel, Passing};

struct Lowering<'a> {
    graph: Graph,
    layout: api::Layout,
    directives: &'a [Attached],
    /// The functions that may trap.
    trapping: HashSet<api::Value>,
    instances: HashMap<api::Value, Instance>,
    /// The object of each global, each parameter of the entry, and each `alloca`.
    objects: HashMap<api::Value, ObjectId>,
    /// The node of each loop that has ended.
    sites: SecondaryMap<Scope, Option<Value>>,
    streams: streams::Streams,
    errors: Vec<Diagnostic>,
}

pub(crate) fn lower(prepared: &Prepared<'_>, kernel: &Kernel) -> Result<Graph, Diagnostics> {
    let (module, layout) = (&prepared.module, prepared.module.layout());
    let entry = module.function(&kernel.entry).expect("preparing keeps the entry");
    let waits_for_ever = Process::all_in(entry).iter().any(|process| !process.role.is_lasting() && !process.can_end());
    let never_returns = waits_for_ever || !entry.blocks().iter().any(|block| block.terminator().is(Opcode::LLVMRet));
    let tables = Tables {
        pointer_width: layout.pointer_bytes() * 8,
        ledger: prepared.ledger.clone(),
        rations: prepared.rations.clone(),
        trap_sites: prepared.trap_sites.clone(),
        unrolled: Arc::new(prepared.unrolled.clone()),
        is_dataflow: prepared.is_dataflow,
        has_fence: module.calls_of(FENCE).next().is_some(),
        has_endless_loop: prepared.has_endless_loop,
        omits_text: prepared.omits_text,
        verilog: prepared.verilog.as_str().into(),
        never_returns,
        is_free_running: never_returns && kernel.arguments.iter().any(|argument| argument.passing == Passing::Stream),
        ..Tables::default()
    };
    let facts = Facts { name: kernel.name.clone(), span: kernel.span.clone(), ..Facts::default() };
    let mut lowering = Lowering {
        graph: Graph::new(facts, tables),
        layout,
        directives: &prepared.directives,
        trapping: calls::trapping(module),
        instances: HashMap::new(),
        objects: HashMap::new(),
        sites: SecondaryMap::new(),
        streams: streams::Streams::default(),
        errors: Vec::new(),
    };
    lowering.add_outside_objects(prepared, kernel, entry);
    let parameters =
        entry.parameters().iter().map(|parameter| lowering.graph.base(lowering.objects[parameter])).collect();
    let outcome = lowering.function(entry, parameters);

    let Lowering { mut graph, errors, trapping, mut streams, .. } = lowering;
    Diagnostics::check(errors)?;
    if trapping.contains(&entry) {
        let width = index_width(graph.tables.trap_sites.len() as u64 + 1);
        let site = graph.resize(outcome.trap, width);
        graph.outputs.push((Output::Trap, site));
    }
    let mut graph = streams.finish(graph.finish())?;
    if graph.tables.processes.is_some() {
        Diagnostics::check(processes::keep_channels(&mut graph))?;
    }
    Diagnostics::check(streams.without_partner(&graph)).map(|()| graph)
}

impl Lowering<'_> {
    /// Reports that what is being lowered cannot be hardware.
    fn refuse(&mut self, cause: impl Into<String>, help: impl Into<String>) {
        self.errors.push(Diagnostic::error(cause).at(self.graph.span.clone(), "").help(help));
    }

    /// Gives the current region the directives that `is_here` picks.
    fn state_directives(&mut self, is_here: impl Fn(&Attached) -> bool) {
        for attached in self.directives.iter().filter(|attached| is_here(attached)) {
            let object = attached.variable.and_then(|variable| self.object(variable));
            let (scope, place) = (self.graph.scope, self.graph.span.clone());
            self.graph.regions[scope].facts.directives.push(Stated {
                directive: attached.directive.clone(),
                object,
                place,
            });
        }
    }
}
