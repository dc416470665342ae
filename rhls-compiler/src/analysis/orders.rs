//! Remembers which arrays have been proved to be read in the order in which they are written.
//!
//! The proof rehearses every access, which takes seconds for a frame of video. The search for a circuit that fits builds
//! a kernel dozens of times, and most of those builds ask for the proof of the same graph.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::arrays::{self, Obstacle, Touch};
use crate::ir::{Graph, ObjectId, Origin};

/// The arrays that are in order, by the text of their graph. Clones share what they learn.
#[derive(Clone, Default)]
pub(crate) struct ProvedOrders {
    by_text: Rc<RefCell<HashMap<String, HashSet<ObjectId>>>>,
}

impl ProvedOrders {
    pub(crate) fn prover<'a>(&'a self, graph: &'a Graph) -> Prover<'a> {
        Prover { proved: self, graph, text: rehearsed_text(graph) }
    }
}

/// Leaves out what a rehearsal does not look at: the terms of the build, and the contents of globals, which may be megabytes.
fn rehearsed_text(graph: &Graph) -> String {
    let mut bare = graph.clone();
    bare.tables.economy = Default::default();
    bare.tables.resources = Default::default();
    for object in bare.tables.objects.values_mut() {
        if let Origin::Static { bytes, .. } = &mut object.origin {
            *bytes = Default::default();
        }
    }
    bare.to_string()
}

/// Proves the order of arrays in one graph.
pub(crate) struct Prover<'a> {
    proved: &'a ProvedOrders,
    pub(crate) graph: &'a Graph,
    text: String,
}

impl Prover<'_> {
    /// As [`arrays::check_order`]. An obstacle is not kept, since it names a node, and equal texts may number those differently.
    pub(crate) fn check_order(&self, object: ObjectId, touches: &[Touch]) -> Result<(), Obstacle> {
        let mut by_text = self.proved.by_text.borrow_mut();
        if by_text.get(&self.text).is_some_and(|objects| objects.contains(&object)) {
            return Ok(());
        }
        arrays::check_order(self.graph, object, touches)?;
        by_text.entry(self.text.clone()).or_default().insert(object);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes the 64 bytes of an array, and reads them up to `last_read`.
    fn copying(last_read: u32) -> Graph {
        let text = format!(
            r#"kernel (pointer_width: 32)
            object o0 (name: "between", size: 64)
            function kernel () {{
              between: 32 = base(o0)
              fill: 0 = loop(r1) 1'd1, 32'd0 () {{
                i: 32 = variable
                to: 32 = offset between, i
                done: 0 = write((align: 1, pointer: false, volatile: false)) 1'd1, to, 8'd7
                next_i: 32 = add i, 32'd1
                more_i: 1 = ult i, 32'd63
                again more_i with next_i
              }}
              drain: 0 = loop(r2) 1'd1, 32'd0 () {{
                j: 32 = variable
                from: 32 = offset between, j
                value: 8 = read((align: 1, pointer: false, volatile: true)) 1'd1, from
                next_j: 32 = add j, 32'd1
                more_j: 1 = ult j, 32'd{last_read}
                again more_j with next_j
              }}
            }}"#
        );
        crate::ir::text::parse("copying.graph", &text).unwrap()
    }

    fn is_in_order(proved: &ProvedOrders, graph: &Graph) -> bool {
        let array = graph.tables.objects.keys().next().unwrap();
        proved.prover(graph).check_order(array, &arrays::touches(graph)[array]).is_ok()
    }

    #[test]
    fn a_proof_holds_for_its_own_graph_under_any_economy() {
        let proved = ProvedOrders::default();
        let mut whole = copying(63);
        assert!(is_in_order(&proved, &whole));
        whole.tables.economy.pools_arrays = true;
        assert!(is_in_order(&proved, &whole));
        assert_eq!(proved.by_text.borrow().len(), 1);

        assert!(!is_in_order(&proved, &copying(62)));
    }
}
