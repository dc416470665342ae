//! Answers `full` and `size` of a stream whose ends are in one process as program order does, and not as its queue would.
//!
//! Such a stream is never full, since a write waits. Its size is an ordinary variable, so the stages that update it and read
//! it wait for each other as they do for any variable.

use std::collections::BTreeMap;

use crate::base::Span;
use crate::base::logic::{Scope, Value};
use crate::ir::{
    Access, ChannelId, ChannelKind, Graph, Object, ObjectId, Op, Origin, Question, Rebuilder, Rewrite, rebuild,
};

const WIDTH: u32 = 32;
const ACCESS: Access = Access { align: WIDTH / 8, pointer: false, volatile: false };

/// None if the kernel has no such test.
pub(super) fn answer(graph: &Graph) -> Option<Graph> {
    let is_wanted =
        |(node, op): &(Value, &Op)| matches!(op, Op::Test(_, Question::Full | Question::Size)) && !graph.is_poll(*node);
    let mut tests = graph.operations().filter(is_wanted).peekable();
    tests.peek()?;
    let mut counted = graph.clone();
    let mut counters = BTreeMap::new();
    for (node, op) in tests {
        if let Op::Test(channel, Question::Size) = *op {
            counters.entry(channel).or_insert_with(|| add_counter(&mut counted, channel, graph[node].span.clone()));
        }
    }
    Some(rebuild(&counted, &mut Answering { counters }))
}

fn add_counter(graph: &mut Graph, channel: ChannelId, span: Option<Span>) -> ObjectId {
    let (channel, bytes) = (&graph.tables.channels[channel], WIDTH as usize / 8);
    let origin = match channel.kind {
        ChannelKind::Static => Origin::Static { bytes: vec![0; bytes].into(), pointers: Vec::new(), symbol: None },
        _ => Origin::Local,
    };
    let name = format!("{}.size()", channel.name);
    let counter = Object { name, span, size: Some(bytes as u64), origin, is_added: true, ..Object::default() };
    graph.tables.objects.push(counter)
}

struct Answering {
    counters: BTreeMap<ChannelId, ObjectId>,
}

fn read(graph: &mut Graph, guard: Value, counter: ObjectId) -> Value {
    let address = graph.base(counter);
    graph.unique(Op::Read(ACCESS), WIDTH, &[guard, address])
}

fn write(graph: &mut Graph, guard: Value, counter: ObjectId, value: Value) {
    let address = graph.base(counter);
    graph.unique(Op::Write(ACCESS), 0, &[guard, address, value]);
}

impl Rewrite for Answering {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let graph = &mut rebuilder.new;
        for (&channel, &counter) in &self.counters {
            if graph.tables.channels[channel].kind == ChannelKind::Local {
                let (always, zero) = (graph.flag(true), graph.int(WIDTH, 0));
                write(graph, always, counter, zero);
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let Some(op) = old.other(node) else { return rebuilder.copy(node) };
        if matches!(op, Op::Test(_, Question::Full)) && !old.is_poll(node) {
            return rebuilder.new.flag(false);
        }
        let Some(&counter) = op.channel().and_then(|it| self.counters.get(&it)) else { return rebuilder.copy(node) };
        let guard = rebuilder.guard(node);
        if matches!(op, Op::Test(_, Question::Size)) {
            return read(&mut rebuilder.new, guard, counter);
        }
        let (copy, graph) = (rebuilder.copy(node), &mut rebuilder.new);
        let size = match op {
            Op::Push(_) | Op::Pop(_) => {
                let before = read(graph, guard, counter);
                graph.add_int(before, if op.fills().is_some() { 1 } else { -1 })
            }
            Op::Clear(_) => graph.int(WIDTH, 0),
            _ => return copy,
        };
        write(graph, guard, counter, size);
        copy
    }
}
