//! Notes what must be checked so that no misaligned address reaches a memory port.
//!
//! An access such as `p[i]` is as aligned as `p`, so one check of the argument covers it. Any other access tests its
//! own address, and shows the result in its strobes.

use std::collections::HashSet;

use crate::analysis::points_to::Targets;
use crate::analysis::range::Ranges;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::operands;
use crate::ir::{Graph, MemoryId, ObjectId, Op, Origin, Tables};
use crate::spec::interface::TrapSite;
use crate::spec::signature::Type;

/// An access on a memory port, which moves `bytes` at a time.
pub(super) struct PortAccess<'a> {
    pub(super) port: MemoryId,
    pub(super) address: Value,
    pub(super) targets: &'a Targets,
    pub(super) bytes: u32,
}

/// Adds `access` of `old` to the checks of its port. Says whether its own address has to be tested.
pub(super) fn add_check(old: &Graph, ranges: &Ranges, access: &PortAccess, tables: &mut Tables) -> bool {
    let PortAccess { port, address, targets, bytes } = *access;
    let first_object = tables.memories[port].object;
    // The positions of a sequence are no addresses.
    if bytes == 1 || tables.objects[first_object].is_sequence {
        return false;
    }
    let mut arguments: Vec<ObjectId> = targets.objects().filter(|it| tables.objects[*it].passing().is_some()).collect();
    let is_as_aligned_as_base = arguments.iter().all(|object| declared_alignment(tables, *object) >= bytes.into())
        && keeps_alignment(old, ranges, address, bytes);
    arguments.retain(|object| tables.port_of(*object) == Some(port));

    let name = &tables.memories[port].name;
    let message = format!("misaligned address: an access through `{name}` is less aligned than its type");
    let site = tables.trap_site(TrapSite { message, span: tables.objects[first_object].span.clone() });
    let check = tables.alignment_checks.entry(port).or_default();
    check.site = site;
    if !is_as_aligned_as_base {
        check.checks_strobes = true;
        return true;
    }
    for object in arguments {
        let needed = check.bases.entry(object).or_insert(1);
        *needed = bytes.max(*needed);
    }
    false
}

/// What every valid pointer to the object's type is a multiple of.
fn declared_alignment(tables: &Tables, object: ObjectId) -> u64 {
    let Origin::Outside { ty, .. } = &tables.objects[object].origin else { unreachable!("the caller's") };
    match ty.innermost() {
        Type::Struct { align, .. } | Type::Opaque { align, .. } => *align,
        // No target aligns a number to more than its addresses are wide.
        scalar => scalar.size().min((tables.pointer_width / 8).into()),
    }
}

/// Whether `address` is always a multiple of `bytes` away from the start of an object.
fn keeps_alignment(graph: &Graph, ranges: &Ranges, address: Value, bytes: u32) -> bool {
    let mut seen = HashSet::new();
    let mut pending = vec![address];
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        match (&graph[value].kind, &graph[value].inputs[..]) {
            (Kind::Other(Op::Base(_)), _) => {}
            (Kind::Pure(Pure::Const(bits)), _) if bits.is_zero() => {}
            (Kind::Other(Op::Offset), &[pointer, distance]) if ranges.zeros(graph, distance) >= bytes.ilog2() => {
                pending.push(pointer);
            }
            (Kind::Other(Op::Block), &[pointer, _strobes]) => pending.push(pointer),
            (Kind::Other(Op::Final), &[_site, inner]) => pending.push(inner),
            (Kind::Other(Op::Variable), _) => {
                let scope = graph[value].scope;
                let position = graph.variable_index(scope, value).expect("a variable of its region");
                pending.extend(graph.sources(scope, position));
            }
            (Kind::Pure(Pure::Select | Pure::OneHot), _) => pending.extend(operands::arms(graph, value)),
            _ => return false,
        }
    }
    true
}
