//! Gives statics the addresses in their initialisers that are not known before the first call.

use crate::graph::{Access, Graph, Object, ObjectId, Op, Origin, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// `graph` with a first call that stores the addresses for which `is_late` holds; none if there are none.
///
/// Only a global's address can be in an initialiser, and that is the same in every call.
pub(super) fn store_in_first_call(graph: &Graph, is_late: impl Fn(ObjectId) -> bool) -> Option<Graph> {
    let holds_one = |object: &Object| matches!(&object.origin, Origin::Static { pointers, .. } if pointers.iter().any(|it| is_late(it.1)));
    graph.tables.objects.values().any(holds_one).then(|| rebuild(graph, &mut FirstCall(&is_late)))
}

struct FirstCall<'a>(&'a dyn Fn(ObjectId) -> bool);

fn address(graph: &mut Graph, object: ObjectId, distance: i128) -> Value {
    let width = graph.tables.pointer_width;
    let (base, distance) = (graph.shared(Op::Base(object), width, &[]), graph.int(width, distance));
    graph.offset(base, distance)
}

impl Pass for FirstCall<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let graph = &mut rebuilder.new;
        let (always, byte) = (graph.flag(true), Access { align: 1, pointer: false });
        for (holder, object) in &rebuilder.old.tables.objects {
            let Origin::Static { pointers, .. } = &mut graph.tables.objects[holder].origin else { continue };
            let late: Vec<_> = pointers.extract_if(.., |pointer| self.0(pointer.1)).collect();
            if late.is_empty() {
                continue;
            }
            let flag = graph.tables.objects.push(Object {
                name: format!("{}_is_set", object.name),
                size: Some(1),
                origin: Origin::Static { bytes: [0].into(), pointers: Vec::new() },
                strides: Vec::new(),
                directives: Vec::new(),
                ..object.clone()
            });
            graph.span.clone_from(&object.span);
            let (flag, one) = (address(graph, flag, 0), graph.int(8, 1));
            let is_set = graph.unique(Op::Read(byte), 8, &[always, flag]);
            let is_first = graph.eq_int(is_set, 0);
            graph.unique(Op::Write(byte), 0, &[always, flag, one]);
            for (offset, target, distance) in late {
                let [place, stored] = [(holder, offset.into()), (target, distance.into())]
                    .map(|(object, distance)| address(graph, object, distance));
                let align = super::words::granule(offset, graph.tables.pointer_width / 8);
                graph.unique(Op::Write(Access { align, pointer: true }), 0, &[is_first, place, stored]);
            }
        }
    }
}
