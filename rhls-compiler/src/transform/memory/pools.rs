//! Makes one array of several, so that a pointer which may lead to any of them needs one port and no multiplexer.
//!
//! ```text
//! int a[5], b[5];  f(a); f(b);    =>    int pool[16];  f(pool); f(pool + 8);
//! ```

use std::collections::HashMap;

use crate::base::logic::Value;
use crate::ir::{Graph, Object, ObjectId, Op, Rebuilder, Rewrite, rebuild};

/// Each member starts at a multiple of so many bytes, or of the power of two that holds it. No access states more.
const MOST_ALIGNMENT: u64 = 64;

/// Each of `pools` lists local variables of known size.
pub(crate) fn apply(graph: &Graph, pools: &[Vec<ObjectId>]) -> Graph {
    let mut graph = graph.clone();
    let mut places = HashMap::new();
    for members in pools {
        let objects = &mut graph.tables.objects;
        let (pool, mut size) = (objects.next_key(), 0u64);
        for &member in members {
            let own_size = objects[member].size.expect("a local variable");
            let offset = size.next_multiple_of(own_size.next_power_of_two().min(MOST_ALIGNMENT));
            places.insert(member, Place { pool, offset });
            size = offset + own_size;
        }
        let first = &objects[members[0]];
        let (name, span) = (format!("{}_and_others", first.name), first.span.clone());
        objects.push(Object { name, span, size: Some(size), is_added: true, ..Object::default() });
    }
    rebuild(&graph, &mut Pooling { places })
}

struct Place {
    pool: ObjectId,
    offset: u64,
}

struct Pooling {
    places: HashMap<ObjectId, Place>,
}

impl Rewrite for Pooling {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if let Some(Op::Base(object)) = rebuilder.old.other(node)
            && let Some(place) = self.places.get(object)
        {
            let graph = &mut rebuilder.new;
            let base = graph.base(place.pool);
            let offset = graph.int_like(base, place.offset);
            return graph.offset(base, offset);
        }
        rebuilder.copy(node)
    }
}
