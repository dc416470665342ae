//! Makes a region of each process, and finds the channels between them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Lowering;
use crate::base::logic::{Scope, Value};
use crate::base::{Diagnostic, Span};
use crate::ir::{ChannelId, ChannelKind, Facts, Graph, ObjectId, Op, Role};
use crate::llvm::api;

impl Lowering<'_> {
    /// Starts the region of a process. Gives the constant tables so far, of which it gets copies of its own.
    pub(super) fn open_process(&mut self, role: Role, span: Option<Span>) -> HashMap<api::Value, ObjectId> {
        let parent = self.graph.scope;
        self.graph.span.clone_from(&span);
        let around = self.graph.regions[parent].facts.role;
        let is_in_place = if role.is_lasting() { parent == Scope::TOP } else { around == Some(Role::Scope) };
        if role != Role::Scope && !is_in_place {
            let (cause, help) = match around {
                None if parent != Scope::TOP => (
                    "the number of processes that start here is not known at compile time",
                    "give the loop around this a constant trip count",
                ),
                _ if role.is_lasting() => ("a task cannot start inside a process", "declare it in the kernel"),
                _ => {
                    ("this process starts outside a scope", "spawn it from the function that you give to `rhls_scope`")
                }
            };
            self.refuse(cause, help);
        }
        let tables = &mut self.graph.tables;
        tables.processes = tables.processes.max(Some(role.kind()));
        let name = self.graph.regions[parent].facts.name.clone();
        self.graph.open(parent, Facts { role: Some(role), ..Facts::block(name, span) });
        self.objects.extract_if(|source, _| is_table(*source)).collect()
    }

    /// Ends the region that [`Self::open_process`] has started, and gives its node.
    pub(super) fn close_process(&mut self, guard: Value, tables: HashMap<api::Value, ObjectId>) -> Value {
        self.objects.retain(|source, _| !is_table(*source));
        self.objects.extend(tables);
        let (body, never) = (self.graph.scope, self.graph.flag(false));
        let site = self.graph.close_loop(guard, &[], never);
        self.sites[body] = Some(site);
        site
    }
}

/// Whether `source` is a constant array of numbers.
fn is_table(source: api::Value) -> bool {
    let innermost = || std::iter::successors(Some(source.content_type()), |ty| Some(ty.sequence()?.0)).last();
    source.is_variable()
        && !source.is_declaration()
        && source.is_read_only()
        && innermost().is_some_and(|ty| ty.int_bits().is_some() || ty.float_bits().is_some())
}

/// The nodes that fill, empty or test each channel of the kernel's own.
fn users(graph: &Graph) -> BTreeMap<ChannelId, Vec<Value>> {
    let mut users = BTreeMap::<ChannelId, Vec<Value>>::new();
    for (node, op) in graph.operations().filter(|(_, op)| !matches!(op, Op::Clear(_))) {
        if let Some(channel) = op.channel().filter(|channel| graph.tables.channels[*channel].is_own()) {
            users.entry(channel).or_default().push(node);
        }
    }
    users
}

/// The channels that join two processes.
pub(super) fn channels_between(graph: &Graph) -> BTreeSet<ChannelId> {
    let process = |user: &Value| graph.process_of(graph[*user].scope);
    let is_shared = |users: &[Value]| users.iter().any(|user| process(user) != process(&users[0]));
    users(graph).into_iter().filter(|(_, users)| is_shared(users)).map(|(id, _)| id).collect()
}

/// Keeps the channels of lasting processes from call to call.
pub(super) fn keep_channels(graph: &mut Graph) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, users) in users(graph) {
        if graph.tables.channels[id].kind != ChannelKind::Local {
            continue;
        }
        let role_of =
            |user: Value| graph.lasting_process_of(graph[user].scope).and_then(|it| graph.regions[it].facts.role);
        // A stream that the function of a task declares is opened in each round.
        let is_opened_inside = graph.operations().any(|(node, op)| *op == Op::Clear(id) && role_of(node).is_some());
        if !is_opened_inside && let Some(&user) = users.iter().find(|user| role_of(**user) == Some(Role::Task)) {
            let name = &graph.tables.channels[id].name;
            let error = Diagnostic::error(format!("this task outlasts the call, but `{name}` ends with it"));
            errors.push(error.at(graph[user].span.clone(), "").help(format!("declare `{name}` as `hls_thread_local`")));
        }
        if users.iter().any(|user| role_of(*user).is_some()) {
            graph.tables.channels[id].kind = ChannelKind::Static;
        }
    }
    errors
}
