//! Gives statics the addresses in their initialisers that are not known before the first call.
//!
//! ```text
//! static int *p = &shared[2];    =>    static int *p;
//!                                      if (!p_is_set) p = &shared[2];
//!                                      p_is_set = 1;
//! ```

use super::words::granule;
use crate::base::logic::{Scope, Value};
use crate::ir::{Access, Graph, Object, ObjectId, Op, Origin, Rebuilder, Rewrite, rebuild};

/// `graph` with a first call that stores the addresses for which `is_late` holds; none if there are none.
///
/// Only a global's address can be in an initialiser, and that is the same in every call.
pub(super) fn store_in_first_call(graph: &Graph, is_late: impl Fn(ObjectId) -> bool) -> Option<Graph> {
    let holds_late_address = |object: &Object| match &object.origin {
        Origin::Static { pointers, .. } => pointers.iter().any(|&(_, target, _)| is_late(target)),
        _ => false,
    };
    if !graph.tables.objects.values().any(holds_late_address) {
        return None;
    }
    Some(rebuild(graph, &mut Relocation { is_late: &is_late }))
}

struct Relocation<'a> {
    is_late: &'a dyn Fn(ObjectId) -> bool,
}

impl Rewrite for Relocation<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let graph = &mut rebuilder.new;
        let always = graph.flag(true);
        for (holder, object) in &rebuilder.old.tables.objects {
            let Origin::Static { pointers, .. } = &mut graph.tables.objects[holder].origin else { continue };
            let late: Vec<_> = pointers.extract_if(.., |&mut (_, target, _)| (self.is_late)(target)).collect();
            if late.is_empty() {
                continue;
            }
            graph.span.clone_from(&object.span);
            let is_first_call = test_and_set_flag(graph, object, always);
            for (offset, target, distance) in late {
                let field = address(graph, holder, offset.into());
                let pointer = address(graph, target, distance.into());
                let access =
                    Access { align: granule(offset, graph.tables.pointer_width / 8), pointer: true, volatile: false };
                graph.unique(Op::Write(access), 0, &[is_first_call, field, pointer]);
            }
        }
    }
}

/// Adds a static that tells whether `holder` has its addresses, and sets it. Gives whether it was clear.
fn test_and_set_flag(graph: &mut Graph, holder: &Object, guard: Value) -> Value {
    const BYTE: Access = Access { align: 1, pointer: false, volatile: false };
    let flag = graph.tables.objects.push(Object {
        name: format!("{}_is_set", holder.name),
        size: Some(1),
        origin: Origin::Static { bytes: [0].into(), pointers: Vec::new(), symbol: None },
        strides: Vec::new(),
        directives: Vec::new(),
        ..holder.clone()
    });
    let flag_address = address(graph, flag, 0);
    let one = graph.int(8, 1);
    let before = graph.unique(Op::Read(BYTE), 8, &[guard, flag_address]);
    let was_clear = graph.eq_int(before, 0);
    graph.unique(Op::Write(BYTE), 0, &[guard, flag_address, one]);
    was_clear
}

fn address(graph: &mut Graph, object: ObjectId, distance: i128) -> Value {
    let base = graph.base(object);
    let distance = graph.int_like(base, distance);
    graph.offset(base, distance)
}
