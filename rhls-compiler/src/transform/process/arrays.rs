//! Changes the arrays between stages, so that the stages can run at the same time.
//!
//! An array with a `stream` directive becomes a channel, if its reads take what its writes put, in the same order:
//!
//! ```text
//! for i { a[i] = f(i) }        for i { push(a, f(i)) }
//! for i { g(a[i]) }            for i { g(pop(a)) }
//! ```
//!
//! An array that each iteration of a loop writes before it reads it is as good as declared in that loop, which lets
//! `decouple` make it a ping-pong buffer. The writes outside the loop go, since nothing reads them.

use std::collections::{HashMap, HashSet};

use crate::analysis::arrays::{self, Disorder, Obstacle, Touch};
use crate::analysis::orders::{ProvedOrders, Prover};
use crate::base::logic::{Scope, Value};
use crate::ir::{
    Channel, ChannelId, ChannelKind, Graph, Object, ObjectId, Op, Origin, Rebuilder, Rewrite, Tables, operands, rebuild,
};
use crate::spec::directive::{Directive, Key, Ledger, Request};
use crate::transform::memory::fills::Dropping;

fn is_stream_directive(directive: &Directive) -> bool {
    matches!(directive.request, Request::Stream { .. })
}

/// None if no array of the kernel's own has a `stream` directive.
pub(crate) fn make_queues(graph: &Graph, proved: &ProvedOrders) -> Option<Graph> {
    let is_wanted = |object: &Object| object.owner().is_none() && object.directives.iter().any(is_stream_directive);
    let objects = &graph.tables.objects;
    let wanted: Vec<ObjectId> = objects.keys().filter(|id| is_wanted(&objects[*id])).collect();
    if wanted.is_empty() {
        return None;
    }
    let touches = arrays::touches(graph);
    let wanted: Vec<ObjectId> = wanted.into_iter().filter(|id| !touches[*id].is_empty()).collect();
    let graph = &with_every_read(&without_unread(graph, &wanted), &wanted, proved);
    let touches = arrays::touches(graph);
    let prover = proved.prover(graph);
    let mut settled = graph.clone();
    let mut channels = HashMap::new();
    for id in wanted.into_iter().filter(|id| !touches[*id].is_empty()) {
        let tables = &mut settled.tables;
        let directives = take_directives(&mut tables.objects[id]);
        if let Err(refusal) = check(&prover, id, &touches[id]) {
            for directive in &directives {
                let warning = directive.ignored(&format!("`{}` {}", objects[id].name, refusal.cause), refusal.remedy);
                let place = refusal.access.and_then(|access| graph[access].span.clone());
                tables.ledger.unmet(directive, warning.at(place, "here"));
            }
            continue;
        }
        directives.iter().for_each(|directive| meet(directive, &mut tables.ledger));
        let channel = tables.channels.push(Channel {
            name: objects[id].name.clone(),
            kind: ChannelKind::Local,
            width: 8 * operands::size(graph, touches[id][0].node),
            slots: objects[id].stated_depth().max(Channel::USUAL_SLOTS),
        });
        channels.extend(touches[id].iter().map(|touch| (touch.node, channel)));
    }
    Some(rebuild(&settled, &mut Queueing { channels }))
}

/// Removes those of `arrays` that nothing reads, as may be so for a member of a struct, and then those that only fed them.
fn without_unread(graph: &Graph, arrays: &[ObjectId]) -> Graph {
    let mut graph = graph.clone();
    loop {
        let (touches, mut dead) = (arrays::touches(&graph), HashSet::new());
        for &array in arrays {
            let is_dead = |touch: &Touch| touch.is_write && touch.is_exclusive && touch.length.is_none();
            if touches[array].iter().all(is_dead) {
                dead.extend(touches[array].iter().map(|touch| touch.node));
                let Tables { objects, ledger, .. } = &mut graph.tables;
                take_directives(&mut objects[array]).iter().for_each(|directive| meet(directive, ledger));
            }
        }
        if dead.is_empty() {
            return graph;
        }
        graph = rebuild(&graph, &mut Dropping { dead });
    }
}

/// LLVM moves a read to where its value is used, but a queue needs each element taken.
///
/// So the only read of one of `arrays` loses its condition, if the array is out of order with that.
fn with_every_read(graph: &Graph, arrays: &[ObjectId], proved: &ProvedOrders) -> Graph {
    let (touches, mut reads) = (arrays::touches(graph), HashSet::new());
    let prover = proved.prover(graph);
    for &array in arrays {
        let [read] = Vec::from_iter(touches[array].iter().filter(|touch| !touch.is_write))[..] else { continue };
        let is_conditional =
            read.is_exclusive && read.length.is_none() && !graph.is_ones(operands::guard(graph, read.node));
        if is_conditional && check(&prover, array, &touches[array]).is_err() {
            reads.insert(read.node);
        }
    }
    rebuild(graph, &mut Unguarding { reads })
}

struct Unguarding {
    reads: HashSet<Value>,
}

impl Rewrite for Unguarding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if !self.reads.contains(&node) {
            return rebuilder.copy(node);
        }
        let (always, address) = (rebuilder.new.flag(true), rebuilder.value(operands::address(rebuilder.old, node)));
        rebuilder.copy_with(node, [always, address].into_iter().collect())
    }
}

fn take_directives(array: &mut Object) -> Vec<Directive> {
    array.directives.extract_if(.., |it| is_stream_directive(it)).collect()
}

fn meet(directive: &Directive, ledger: &mut Ledger) {
    ledger.met(directive);
    ledger.met_options(directive, &[Key::Depth]);
}

struct Refusal {
    /// Follows the array's name.
    cause: &'static str,
    remedy: &'static str,
    access: Option<Value>,
}

fn check(prover: &Prover, object: ObjectId, touches: &[Touch]) -> Result<(), Refusal> {
    let graph = prover.graph;
    let refuse = |cause, remedy| Err(Refusal { cause, remedy, access: None });
    // Only then has lowering inlined every call, and made traps fit for stages.
    if !graph.tables.is_dataflow {
        return refuse("is an array, and the kernel has no `dataflow`", "add `dataflow`, or declare a stream");
    }
    if graph.tables.objects[object].stated_depth() > Channel::MOST_SLOTS {
        return refuse("would be deeper than a queue can be", "state a depth of at most 65536");
    }
    let Err(Obstacle { disorder, access }) = prover.check_order(object, touches) else { return Ok(()) };
    let in_order = "write each element once and read it once, in the same order; or remove the directive";
    let (cause, remedy) = match disorder {
        Disorder::NotByElement => (
            "is not written and read one element at a time",
            "leave it uninitialised, and give all its accesses one size; or declare a stream",
        ),
        Disorder::Unknown => (
            "is used in an order that is not known at compile time",
            "give the loops that use it constant bounds, or declare a stream",
        ),
        Disorder::OutOfTurn => ("is not read in the order in which it is written", in_order),
        Disorder::Overwritten => ("has an element that is written again before it is read", in_order),
        Disorder::Unread => ("has an element that is written but never read", in_order),
    };
    Err(Refusal { cause, remedy, access: Some(access) })
}

struct Queueing {
    /// By access.
    channels: HashMap<Value, ChannelId>,
}

impl Rewrite for Queueing {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(&channel) = self.channels.get(&node) else { return rebuilder.copy(node) };
        let (old, guard) = (rebuilder.old, rebuilder.guard(node));
        if let Some(Op::Read(_)) = old.other(node) {
            return rebuilder.new.unique(Op::Pop(channel), old.width(node), &[guard]);
        }
        let data = rebuilder.value(operands::data(old, node));
        rebuilder.new.unique(Op::Push(channel), 0, &[guard, data])
    }
}

/// None if the kernel has no `dataflow`, or no array that is renewed in a loop inside its declaration.
pub(crate) fn find_buffers(graph: &Graph) -> Option<Graph> {
    if !graph.tables.is_dataflow {
        return None;
    }
    let touches = arrays::touches(graph);
    let mut renewed: Vec<(ObjectId, Scope)> = Vec::new();
    for (id, touches) in touches.iter().filter(|(_, touches)| touches.iter().any(|touch| touch.is_write)) {
        let nest = arrays::renewing_loop(graph, id, touches);
        renewed.extend(nest.filter(|nest| !graph.regions[*nest].facts.fresh.contains(&id)).map(|nest| (id, nest)));
    }
    let mut marked = (!renewed.is_empty()).then(|| graph.clone())?;
    let mut dead = HashSet::new();
    for (id, nest) in renewed {
        marked.regions[nest].facts.fresh.push(id);
        marked.tables.objects[id].origin = Origin::Local;
        dead.extend(touches[id].iter().map(|touch| touch.node).filter(|node| !arrays::is_inside(graph, *node, nest)));
    }
    Some(rebuild(&marked, &mut Dropping { dead }))
}
