//! Joins two builds of a kernel into one: the fast one runs if a test finds its pointers apart, and else the fallback.
//!
//! ```text
//! apart = to + n <= from || from + n <= to;
//! if (apart) { the fast build } else { the build that keeps the source's order }
//! ```
//!
//! Both have the same arguments and statics, and share the RAMs of their locals.

use std::collections::{BTreeSet, HashMap};

use super::extents::{self, Test};
use super::rivals::{Pair, Rivals};
use crate::base::bits::index_width;
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Facts, Graph, Object, ObjectId, Op, Origin, Output, Rebuilder, Rewrite, Tables, append};

pub(crate) struct Joined {
    pub(crate) graph: Graph,
    /// The rivals that may still meet in the fast build.
    pub(crate) untested: BTreeSet<Pair>,
}

/// Both graphs have bytes for their memory, and no copies. `local_rams` are those locals of `fast` that will be RAMs.
///
/// None if nothing can be tested, or if the two do not have the same ports.
pub(crate) fn join(fast: &Graph, rivals: &Rivals, local_rams: &BTreeSet<ObjectId>, fallback: &Graph) -> Option<Joined> {
    let mut tables = fast.tables.clone();
    let mut renaming = Renaming::new(&fallback.tables, &mut tables, local_rams.clone())?;
    let mut guarding = Guarding { rivals, test: None, loop_guard: None };
    let mut graph = append(Graph::new(fast.regions[Scope::TOP].facts.clone(), tables), fast, &mut guarding);
    let Test { is_apart, untested } = guarding.test.expect("built first");
    let is_apart = is_apart?;
    let fast_trap = graph.outputs.pop();

    let top = &fast.regions[Scope::TOP].facts;
    let facts = Facts {
        name: top.name.clone(),
        span: top.span.clone(),
        trip_count: Some(1),
        is_counted: true,
        ..Facts::default()
    };
    graph.open(Scope::TOP, facts);
    let mut graph = append(graph, fallback, &mut renaming);
    let fallback_trap = graph.outputs.pop().map(|(_, site)| renaming.trap_site(&mut graph, site));
    let (overlaps, never) = (graph.not(is_apart), graph.flag(false));
    let site = graph.close_loop(overlaps, &[], never);

    if fast_trap.is_some() || fallback_trap.is_some() {
        let width = site_width(&graph);
        let none = graph.int(width, 0);
        let if_apart = fast_trap.map_or(none, |(_, trap)| graph.resize(trap, width));
        let otherwise = fallback_trap.map_or(none, |trap| graph.final_value(site, trap));
        let trap = graph.select(is_apart, if_apart, otherwise);
        graph.outputs.push((Output::Trap, trap));
    }
    Some(Joined { graph: graph.finish(), untested })
}

fn site_width(graph: &Graph) -> u32 {
    index_width(graph.tables.trap_sites.len() as u64 + 1)
}

/// Builds the test, and makes the effects of the fast build depend on it.
struct Guarding<'a> {
    rivals: &'a Rivals,
    test: Option<Test>,
    /// The new guard of the outermost loop that is being built.
    loop_guard: Option<Value>,
}

impl Guarding<'_> {
    /// The new guard of `node`, if it is an effect of the kernel's own region.
    fn guard(&self, rebuilder: &mut Rebuilder, node: Value) -> Option<Value> {
        let old = rebuilder.old;
        if old[node].scope != Scope::TOP || !old.other(node)?.is_effect() {
            return None;
        }
        let (is_apart, own) = (self.test.as_ref()?.is_apart?, rebuilder.value(old[node].inputs[0]));
        Some(rebuilder.new.and(is_apart, own))
    }
}

impl Rewrite for Guarding<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region == Scope::TOP {
            self.test = Some(extents::test(rebuilder, self.rivals));
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if rebuilder.is_defined(node) {
            return rebuilder.value(node);
        }
        let mut inputs = rebuilder.inputs(node);
        if let Some(guard) = self.guard(rebuilder, node) {
            inputs[0] = guard;
        }
        rebuilder.copy_with(node, inputs)
    }

    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if let Some(guard) = self.guard(rebuilder, rebuilder.old.regions[region].sites[0]) {
            self.loop_guard = Some(guard);
        }
    }

    fn after_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope, site: Value) {
        if let Some(guard) = self.loop_guard.take_if(|_| rebuilder.old.regions[region].parent == Scope::TOP) {
            let mut inputs = rebuilder.new[site].inputs.clone();
            inputs[0] = guard;
            rebuilder.new.set_inputs(site, inputs);
        }
    }
}

/// Copies the fallback, with the numbers that its objects, channels and trap sites have beside the fast build.
struct Renaming {
    objects: HashMap<ObjectId, ObjectId>,
    channels: HashMap<ChannelId, ChannelId>,
    /// Entry `n` is the new number of site `n`.
    trap_sites: Vec<u32>,
}

fn is_same_variable(first: &Object, second: &Object) -> bool {
    match (&first.origin, &second.origin) {
        (Origin::Outside { owner, .. }, Origin::Outside { owner: other, .. }) => owner == other,
        (Origin::Static { symbol, bytes, .. }, Origin::Static { symbol: other_symbol, bytes: other_bytes, .. }) => {
            symbol.is_some() && symbol == other_symbol && bytes == other_bytes
        }
        (Origin::Local, Origin::Local) => first.name == second.name && first.size == second.size,
        _ => false,
    }
}

impl Renaming {
    fn new(from: &Tables, to: &mut Tables, mut free_rams: BTreeSet<ObjectId>) -> Option<Self> {
        let (mut objects, mut added) = (HashMap::new(), Vec::new());
        for (id, object) in &from.objects {
            let is_free = |other: &ObjectId| !matches!(object.origin, Origin::Local) || free_rams.contains(other);
            let twin = to.objects.keys().filter(is_free).find(|other| is_same_variable(object, &to.objects[*other]));
            let new = match twin {
                Some(twin) => twin,
                None if object.passing().is_some() => return None,
                None => {
                    added.push(to.objects.push(object.clone()));
                    added[added.len() - 1]
                }
            };
            free_rams.remove(&new);
            objects.insert(id, new);
        }
        for id in added {
            if let Origin::Static { pointers, .. } = &mut to.objects[id].origin {
                for (_, target, _) in pointers {
                    *target = objects[target];
                }
            }
        }
        let mut channels = HashMap::new();
        for (id, channel) in &from.channels {
            let argument = objects[&channel.port()?];
            channels.insert(id, to.channels.keys().find(|other| to.channels[*other].port() == Some(argument))?);
        }
        let trap_sites = from.trap_sites.iter().map(|site| to.trap_site(site.clone()));
        Some(Self { objects, channels, trap_sites: [0].into_iter().chain(trap_sites).collect() })
    }

    fn trap_site(&self, graph: &mut Graph, site: Value) -> Value {
        let width = site_width(graph);
        let numbers: Vec<Value> = self.trap_sites.iter().map(|number| graph.int(width, *number)).collect();
        graph.choose(site, &numbers)
    }
}

impl Rewrite for Renaming {
    fn begin(&mut self, rebuilder: &mut Rebuilder, _region: Scope) {
        let scope = rebuilder.new.scope;
        let facts = &mut rebuilder.new.regions[scope].facts;
        facts.is_fallback = true;
        facts.directives.clear();
        facts.fresh.clear();
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (width, mut inputs) = (rebuilder.old.width(node), rebuilder.inputs(node));
        let op = match rebuilder.old.other(node) {
            Some(Op::Base(object)) => return rebuilder.new.shared(Op::Base(self.objects[object]), width, &[]),
            Some(Op::Push(channel)) => Op::Push(self.channels[channel]),
            Some(Op::Pop(channel)) => Op::Pop(self.channels[channel]),
            Some(Op::Test(channel, question)) => Op::Test(self.channels[channel], *question),
            Some(Op::Clear(channel)) => Op::Clear(self.channels[channel]),
            Some(Op::Abort) => {
                inputs[1] = self.trap_site(&mut rebuilder.new, inputs[1]);
                Op::Abort
            }
            _ => return rebuilder.copy(node),
        };
        rebuilder.new.unique(op, width, &inputs)
    }
}
