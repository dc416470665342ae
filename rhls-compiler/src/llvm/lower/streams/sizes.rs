//! Gives a counter to each stream whose size the kernel asks for.
//!
//! How full the queue is depends on timing, while the size is what program order gives. So the counter is an ordinary
//! variable, and the stages that update it and read it wait for each other as they do for any variable.

use std::collections::{BTreeMap, BTreeSet};

use super::{Place, Streams};
use crate::base::Diagnostic;
use crate::base::logic::{Scope, Value};
use crate::ir::{
    Access, ChannelId, ChannelKind, Graph, Object, ObjectId, Op, Origin, Rebuilder, Rewrite, operands, rebuild,
};

/// It counts bytes, as `<rhls.h>` does.
const WIDTH: u32 = 32;
const ACCESS: Access = Access { align: WIDTH / 8, pointer: false, volatile: false };

impl Streams {
    /// The bytes that `channel` holds, which is one of the kernel's own.
    pub(super) fn read_size(&mut self, graph: &mut Graph, channel: ChannelId, guard: Value) -> Value {
        let counter = *self.counters.entry(channel).or_insert_with(|| add_counter(graph, channel));
        let address = graph.base(counter);
        graph.unique(Op::Read(ACCESS), WIDTH, &[guard, address])
    }

    /// Refuses each size of a channel that another process uses. Processes have no order that could decide it.
    pub(super) fn check_sizes(&mut self, graph: &Graph) {
        for (&channel, &counter) in &self.counters {
            let is_size =
                |node: Value| Place::of(graph, operands::address(graph, node)).is_some_and(|it| it.object == counter);
            let users = graph.operations().filter(|&(node, op)| match op {
                Op::Push(used) | Op::Pop(used) => *used == channel,
                Op::Read(_) => is_size(node),
                _ => false,
            });
            let processes: BTreeSet<Scope> = users.map(|(node, _)| graph.process_of(graph[node].scope)).collect();
            if processes.len() > 1 {
                let name = &graph.tables.channels[channel].name;
                let error =
                    Diagnostic::error(format!("the size of `{name}` is not known, since it joins two processes"));
                let error = error.at(graph.tables.objects[counter].span.clone(), "");
                self.errors.push(error.help("use `empty()`, or send the count through another stream"));
            }
        }
    }
}

fn add_counter(graph: &mut Graph, channel: ChannelId) -> ObjectId {
    let (channel, bytes) = (&graph.tables.channels[channel], WIDTH as usize / 8);
    let origin = match channel.kind {
        ChannelKind::Static => Origin::Static { bytes: vec![0; bytes].into(), pointers: Vec::new(), symbol: None },
        _ => Origin::Local,
    };
    let (name, span) = (format!("{}.size()", channel.name), graph.span.clone());
    let counter = Object { name, span, size: Some(bytes as u64), origin, is_added: true, ..Object::default() };
    graph.tables.objects.push(counter)
}

/// Makes each use of a channel update its counter.
pub(super) fn count(graph: &Graph, counters: &BTreeMap<ChannelId, ObjectId>) -> Graph {
    rebuild(graph, &mut Counting { counters })
}

struct Counting<'a> {
    counters: &'a BTreeMap<ChannelId, ObjectId>,
}

fn write(graph: &mut Graph, guard: Value, counter: ObjectId, value: Value) {
    let address = graph.base(counter);
    graph.unique(Op::Write(ACCESS), 0, &[guard, address, value]);
}

impl Rewrite for Counting<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let graph = &mut rebuilder.new;
        for (&channel, &counter) in self.counters {
            if graph.tables.channels[channel].kind == ChannelKind::Local {
                let (always, zero) = (graph.flag(true), graph.int(WIDTH, 0));
                write(graph, always, counter, zero);
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, copy) = (rebuilder.old, rebuilder.copy(node));
        let Some(op) = old.other(node) else { return copy };
        let Some((&channel, &counter)) = op.channel().and_then(|it| self.counters.get_key_value(&it)) else {
            return copy;
        };
        let (guard, graph) = (rebuilder.guard(node), &mut rebuilder.new);
        let bytes = i128::from(old.tables.channels[channel].width / 8);
        let size = match op {
            Op::Push(_) | Op::Pop(_) => {
                let address = graph.base(counter);
                let before = graph.unique(Op::Read(ACCESS), WIDTH, &[guard, address]);
                graph.add_int(before, if op.fills().is_some() { bytes } else { -bytes })
            }
            Op::Clear(_) => graph.int(WIDTH, 0),
            _ => return copy,
        };
        write(graph, guard, counter, size);
        copy
    }
}
