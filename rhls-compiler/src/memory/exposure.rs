//! Finds the caller's objects whose real address matters, so that a virtual one will not do.

use std::collections::BTreeMap;

use crate::analysis::points_to::{PointsTo, Target, Targets, may_alias, may_be_in_world};
use crate::graph::{Graph, ObjectId, Op, Origin};
use crate::logic::{Pure, Value};
use crate::signature::Passing;
use crate::{Diagnostic, Diagnostics};

/// Each such object, with the reason.
pub(super) type Exposed = BTreeMap<ObjectId, &'static str>;

pub(super) fn follows_pointers(graph: &Graph, points_to: &PointsTo) -> bool {
    let mut accesses = graph.operations().filter(|(_, op)| matches!(op, Op::Read(_) | Op::Write(_)));
    accesses.any(|(node, _)| points_to.get(graph[node].inputs[1]).contains(Target::World))
}

pub(super) fn need_addresses(
    graph: &Graph,
    points_to: &PointsTo,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Exposed, Diagnostics> {
    let mut finder = Finder { graph, points_to, exposed: Exposed::new(), errors: Vec::new(), warnings };
    let follows = follows_pointers(graph, points_to);
    for (id, object) in &graph.tables.objects {
        match &object.origin {
            origin if may_alias(origin) => finder.expose([id], "it may alias another argument"),
            origin if follows && may_be_in_world(origin) => {
                finder.expose([id], "a pointer that the kernel loads may lead to it")
            }
            _ => {}
        }
    }
    graph.regions.values().flat_map(|region| &region.nodes).for_each(|node| finder.visit(*node));
    Diagnostics::check(finder.errors).map(|()| finder.exposed)
}

struct Finder<'a> {
    graph: &'a Graph,
    points_to: &'a PointsTo,
    exposed: Exposed,
    errors: Vec<Diagnostic>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Finder<'_> {
    fn has_address_outside(&self, object: ObjectId) -> bool {
        self.graph.tables.objects[object].passing().is_some_and(|it| !matches!(it, Passing::Value | Passing::Stream))
    }

    fn expose(&mut self, objects: impl IntoIterator<Item = ObjectId>, reason: &'static str) {
        for object in objects {
            if self.has_address_outside(object) {
                self.exposed.entry(object).or_insert(reason);
            }
        }
    }

    fn visit(&mut self, node: Value) {
        let (graph, points_to) = (self.graph, self.points_to);
        let inputs = &graph[node].inputs;
        let input = |at: usize| points_to.get(inputs[at]);
        let is_address = |targets: &Targets| !targets.contains(Target::Number);
        // Virtual addresses compare rightly with each other, but not with one that software gave.
        let are_alike = || input(0).meets(input(1)) && !(0..2).any(|at| input(at).contains(Target::World));
        match (graph.pure(node), graph.other(node)) {
            (Some(Pure::Eq), _) if graph.is_zero(inputs[1]) && graph.width(inputs[0]) == graph.tables.pointer_width => {
                // A declared array is taken to be there, unless the test can be of nothing else.
                let nullable = |object: &ObjectId| match graph.tables.objects[*object].passing() {
                    Some(Passing::Array(_)) => !input(0).contains(Target::Null),
                    passing => passing == Some(Passing::Pointer),
                };
                self.expose(
                    input(0).objects().filter(nullable).filter(|_| is_address(input(0))),
                    "it is compared with null",
                );
            }
            (Some(Pure::Eq | Pure::Ult | Pure::Slt | Pure::Sub), _) if !are_alike() => {
                for at in (0..2).filter(|at| is_address(input(*at))) {
                    self.expose(input(at).objects(), "its address is compared with another");
                }
            }
            (Some(Pure::Eq | Pure::Ult | Pure::Slt | Pure::Sub | Pure::Select | Pure::OneHot | Pure::Concat), _) => {}
            (Some(_), _) | (_, Some(Op::Operator(_) | Op::Print(_))) => {
                for at in (0..inputs.len()).filter(|at| is_address(input(*at))) {
                    self.expose(input(at).objects(), "its address is used as a number");
                }
            }
            (_, Some(Op::Write(access))) => {
                let visible = |place| match place {
                    Target::Object(object) => match &graph.tables.objects[object].origin {
                        Origin::Outside { ty, .. } => access.pointer || is_address(input(2)) || ty.may_hold_pointer(),
                        _ => false,
                    },
                    _ => access.pointer,
                };
                if graph.width(inputs[2]) >= graph.tables.pointer_width && input(1).places().any(visible) {
                    self.escape(node, input(2), access.pointer || is_address(input(2)));
                }
            }
            _ => {}
        }
    }

    fn escape(&mut self, write: Value, stored: &Targets, is_certain: bool) {
        self.expose(stored.objects(), "its address is handed back to software");
        for object in stored.objects().filter(|_| is_certain).map(|object| &self.graph.tables.objects[object]) {
            let (name, place) = (&object.name, self.graph[write].span.clone());
            match object.origin {
                Origin::Static { .. } => self.errors.push(
                    Diagnostic::error(format!(
                        "the address of `{name}` leaves the kernel, but `{name}` exists only in the hardware"
                    ))
                    .at(place, "handed to software here")
                    .help("hand back an index or a copy instead, or pass the storage in as an argument"),
                ),
                // Its virtual address serves the kernel, and after the call no address would serve software.
                Origin::Local | Origin::Outside { passing: Passing::Value, .. } => {
                    let message = format!("the address of `{name}` may outlive the call, though `{name}` does not");
                    if self.warnings.iter().all(|other| other.message != message) {
                        let warning = Diagnostic::warning(message).at(place, "stored where software sees it");
                        self.warnings.push(warning.help("software must not use this address"));
                    }
                }
                Origin::Outside { .. } => {}
            }
        }
    }
}
