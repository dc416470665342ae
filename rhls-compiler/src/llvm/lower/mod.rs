//! Turns the prepared module into a region graph whose memory is still bytes.

mod arithmetic;
mod body;
mod calls;
mod channels;
mod constants;
mod flow;
mod instruction;
mod intrinsic;
mod objects;
mod paths;
mod print;
mod streams;
mod types;

use std::collections::{HashMap, HashSet};

use cranelift_entity::SecondaryMap;

use self::calls::Instance;
use super::prepare::{Attached, Prepared};
use crate::bits::index_width;
use crate::graph::{Facts, Graph, ObjectId, Op, Output, Stated, Tables};
use crate::llvm::ir::{self, ModuleExt, Opcode};
use crate::logic::{Scope, Value};
use crate::signature::{Kernel, Passing};
use crate::{Diagnostic, Diagnostics};

struct Lowering<'a> {
    graph: Graph,
    layout: ir::Layout,
    directives: &'a [Attached],
    /// The functions that may trap.
    trapping: HashSet<ir::Value>,
    instances: HashMap<ir::Value, Instance>,
    /// The object of each global, each parameter of the entry, and each `alloca`.
    objects: HashMap<ir::Value, ObjectId>,
    /// The node of each loop that has ended.
    sites: SecondaryMap<Scope, Option<Value>>,
    streams: streams::Streams,
    errors: Vec<Diagnostic>,
}

pub(crate) fn lower(prepared: &Prepared<'_>, kernel: &Kernel) -> Result<Graph, Diagnostics> {
    let (module, layout) = (&prepared.module, prepared.module.layout());
    let entry = module.function(&kernel.entry).expect("preparing keeps the entry");
    let tables = Tables {
        pointer_width: layout.pointer_bytes() * 8,
        trap_sites: prepared.trap_sites.clone(),
        unrolls: prepared.unrolls,
        is_dataflow: prepared.is_dataflow,
        verilog: prepared.verilog.as_str().into(),
        is_free_running: kernel.arguments.iter().any(|argument| argument.passing == Passing::Stream)
            && !entry.blocks().iter().any(|block| block.terminator().is(Opcode::LLVMRet)),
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
    let parameters = entry.parameters().iter().map(|parameter| lowering.base(lowering.objects[parameter])).collect();
    let outcome = lowering.function(entry, parameters);
    lowering.check_streams();

    let Lowering { mut graph, errors, trapping, .. } = lowering;
    Diagnostics::check(errors)?;
    if trapping.contains(&entry) {
        let width = index_width(graph.tables.trap_sites.len() as u64 + 1);
        let site = graph.resize(outcome.trap, width);
        graph.outputs.push((Output::Trap, site));
    }
    let graph = graph.finish();
    Diagnostics::check(channels::without_partner(&graph)).map(|()| graph)
}

impl Lowering<'_> {
    fn base(&mut self, object: ObjectId) -> Value {
        let width = self.graph.tables.pointer_width;
        self.graph.shared(Op::Base(object), width, &[])
    }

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
