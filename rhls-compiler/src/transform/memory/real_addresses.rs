//! Finds the caller's objects whose real address matters, so that a virtual one will not do.

use std::collections::BTreeMap;

use crate::analysis::points_to::{PointsTo, Target, Targets, may_alias, may_be_in_world};
use crate::base::logic::{Kind, Pure, Value};
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::operands;
use crate::ir::{Access, Graph, ObjectId, Op, Origin};
use crate::spec::signature::Passing;

/// Each such object, with the reason.
pub(super) type RealAddresses = BTreeMap<ObjectId, &'static str>;

/// Whether the kernel may read or write through a pointer that software stored.
pub(super) fn follows_pointers(graph: &Graph, points_to: &PointsTo) -> bool {
    operands::reads_and_writes(graph).any(|access| points_to.accessed_by(graph, access).contains(Target::World))
}

pub(super) fn find(
    graph: &Graph,
    points_to: &PointsTo,
    warnings: &mut Vec<Diagnostic>,
) -> Result<RealAddresses, Diagnostics> {
    let mut finder = Finder { graph, points_to, found: RealAddresses::new(), errors: Vec::new(), warnings };
    let follows_pointers = follows_pointers(graph, points_to);
    for (id, object) in &graph.tables.objects {
        if may_alias(&object.origin) {
            finder.require([id], "it may alias another argument");
        } else if follows_pointers && may_be_in_world(&object.origin) {
            finder.require([id], "a pointer that the kernel loads may lead to it");
        }
    }
    for &node in graph.regions.values().flat_map(|region| &region.nodes) {
        finder.visit(node);
    }
    Diagnostics::check(finder.errors)?;
    Ok(finder.found)
}

/// Whether no arithmetic went into the value. If some did, it may be a number that was only stored beside an address.
fn is_address(targets: &Targets) -> bool {
    !targets.contains(Target::Number)
}

struct Finder<'a> {
    graph: &'a Graph,
    points_to: &'a PointsTo,
    found: RealAddresses,
    errors: Vec<Diagnostic>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Finder<'_> {
    /// Notes that `objects` need their real address, if they have one. The first reason stays.
    fn require(&mut self, objects: impl IntoIterator<Item = ObjectId>, reason: &'static str) {
        for object in objects {
            if self.graph.tables.objects[object].has_address_outside() {
                self.found.entry(object).or_insert(reason);
            }
        }
    }

    /// As [`Self::require`], for what those of `values` that are addresses point to.
    fn require_targets_of(&mut self, values: &[Value], reason: &'static str) {
        for &value in values {
            let targets = self.points_to.get(value);
            if is_address(targets) {
                self.require(targets.objects(), reason);
            }
        }
    }

    fn visit(&mut self, node: Value) {
        let graph = self.graph;
        let is_null = |value: Value| graph.is_zero(value) && graph.width(value) == graph.tables.pointer_width;
        match (&graph[node].kind, &graph[node].inputs[..]) {
            (Kind::Pure(Pure::Eq), &[pointer, other]) if is_null(other) => self.visit_null_test(pointer),
            (Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt | Pure::Sub), &[left, right]) => {
                self.visit_comparison(left, right)
            }
            // These only move an address.
            (Kind::Pure(Pure::Select | Pure::OneHot | Pure::Concat), _) => {}
            (Kind::Pure(_) | Kind::Other(Op::Operator(_) | Op::Print(_)), inputs) => {
                self.require_targets_of(inputs, "its address is used as a number");
            }
            (Kind::Other(Op::Write(access)), &[_guard, address, data]) => {
                self.visit_write(node, *access, address, data)
            }
            _ => {}
        }
    }

    fn visit_null_test(&mut self, pointer: Value) {
        let targets = self.points_to.get(pointer);
        if !is_address(targets) {
            return;
        }
        for object in targets.objects() {
            let may_be_null = match self.graph.tables.objects[object].passing() {
                Some(Passing::Pointer) => true,
                // A declared array is taken to be there, unless the test can be of nothing else.
                Some(Passing::Array(_)) => !targets.contains(Target::Null),
                _ => false,
            };
            if may_be_null {
                self.require([object], "it is compared with null");
            }
        }
    }

    /// Virtual addresses compare rightly with each other, but not with one that software gave.
    fn visit_comparison(&mut self, left: Value, right: Value) {
        let left_targets = self.points_to.get(left);
        let right_targets = self.points_to.get(right);
        let may_come_from_software = left_targets.contains(Target::World) || right_targets.contains(Target::World);
        if may_come_from_software || !left_targets.meets(right_targets) {
            self.require_targets_of(&[left, right], "its address is compared with another");
        }
    }

    fn visit_write(&mut self, write: Value, access: Access, address: Value, data: Value) {
        let graph = self.graph;
        let stored = self.points_to.get(data);
        let is_surely_address = access.pointer || is_address(stored);
        let software_sees_pointer = |place: Target| match place {
            Target::Object(object) => match &graph.tables.objects[object].origin {
                Origin::Outside { ty, .. } => is_surely_address || ty.may_hold_pointer(),
                Origin::Local | Origin::Static { .. } => false,
            },
            _ => access.pointer,
        };
        let has_room_for_address = graph.width(data) >= graph.tables.pointer_width;
        if has_room_for_address && self.points_to.get(address).places().any(software_sees_pointer) {
            self.require(stored.objects(), "its address is handed back to software");
            if is_surely_address {
                self.report_escapes(write, stored);
            }
        }
    }

    /// Reports the objects that `write` hands to software, but that have no address there.
    fn report_escapes(&mut self, write: Value, stored: &Targets) {
        for object in stored.objects().map(|object| &self.graph.tables.objects[object]) {
            let name = &object.name;
            let span = self.graph[write].span.clone();
            match object.origin {
                Origin::Static { .. } => self.errors.push(
                    Diagnostic::error(format!(
                        "the address of `{name}` leaves the kernel, but `{name}` exists only in the hardware"
                    ))
                    .at(span, "handed to software here")
                    .help("hand back an index or a copy instead, or pass the storage in as an argument"),
                ),
                // Its virtual address serves the kernel, and after the call no address would serve software.
                Origin::Local | Origin::Outside { passing: Passing::Value, .. } => {
                    let message = format!("the address of `{name}` may outlive the call, though `{name}` does not");
                    if self.warnings.iter().all(|other| other.message != message) {
                        let warning = Diagnostic::warning(message).at(span, "stored where software sees it");
                        self.warnings.push(warning.help("software must not use this address"));
                    }
                }
                Origin::Outside { .. } => {}
            }
        }
    }
}
