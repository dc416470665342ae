//! Takes bits from the word that they have been put together into, and not from its parts.
//!
//! The simplifier looks through a concatenation. So a rotation of a word that has been assembled from bytes looks
//! unlike the same rotation of a sum, although the source has one expression for both.
//!
//! ```text
//! w = {a, b, c, d};  r = {b, c, d, a}    =>    w = {a, b, c, d};  r = {w[8..32], w[0..8]}
//! ```
//!
//! The next rebuild undoes this, so it serves only to look for repeats.

use std::collections::HashMap;

use crate::base::logic::{Pure, Value};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

pub(crate) fn run(graph: &Graph) -> Graph {
    rebuild(graph, &mut Rewiring::default())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Bit {
    of: Value,
    position: u32,
}

/// Some adjacent bits of a word, or a constant.
struct Piece {
    of: Value,
    low: u32,
    width: u32,
}

#[derive(Default)]
struct Rewiring {
    /// Where each bit is in the first concatenation that has it.
    words: HashMap<Bit, Bit>,
}

impl Rewrite for Rewiring {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        if old.pure(node) != Some(&Pure::Concat) {
            return rebuilder.copy(node);
        }
        match self.pieces(old, node).filter(|pieces| pieces.len() < old[node].inputs.len()) {
            Some(pieces) => join(rebuilder, &pieces, old.width(node)),
            None => {
                self.note_word(old, node);
                rebuilder.copy(node)
            }
        }
    }
}

impl Rewiring {
    fn note_word(&mut self, graph: &Graph, word: Value) {
        if graph[word].inputs.iter().all(|part| graph.bits(*part).is_none()) {
            let bits = graph[word].inputs.iter().flat_map(|part| bits_of(graph, *part));
            for (bit, position) in bits.zip(0..) {
                self.words.entry(bit).or_insert(Bit { of: word, position });
            }
        }
    }

    /// None unless all the bits of `concat` that vary are in earlier words of its region.
    fn pieces(&self, graph: &Graph, concat: Value) -> Option<Vec<Piece>> {
        let mut pieces: Vec<Piece> = Vec::new();
        for &part in &graph[concat].inputs {
            if graph.bits(part).is_some() {
                pieces.push(Piece { of: part, low: 0, width: graph.width(part) });
                continue;
            }
            for bit in bits_of(graph, part) {
                let Bit { of, position } =
                    *self.words.get(&bit).filter(|it| graph[it.of].scope == graph[concat].scope)?;
                match pieces.last_mut() {
                    Some(last) if last.of == of && last.low + last.width == position => last.width += 1,
                    _ => pieces.push(Piece { of, low: position, width: 1 }),
                }
            }
        }
        Some(pieces)
    }
}

fn bits_of(graph: &Graph, part: Value) -> impl Iterator<Item = Bit> {
    let (of, low) = match graph.pure(part) {
        Some(Pure::Extract(low)) => (graph[part].inputs[0], *low),
        _ => (part, 0),
    };
    (low..low + graph.width(part)).map(move |position| Bit { of, position })
}

fn join(rebuilder: &mut Rebuilder, pieces: &[Piece], width: u32) -> Value {
    let build = |rebuilder: &mut Rebuilder, piece: &Piece| {
        let whole = rebuilder.value(piece.of);
        let graph = &mut rebuilder.new;
        if piece.width == graph.width(whole) {
            whole
        } else {
            graph.raw(Pure::Extract(piece.low), piece.width, &[whole])
        }
    };
    // The low bits of the word are taken first, as they are for any other rotation.
    let mut by_position: Vec<&Piece> = pieces.iter().collect();
    by_position.sort_by_key(|piece| piece.low);
    for piece in by_position {
        build(rebuilder, piece);
    }
    let parts: Vec<Value> = pieces.iter().map(|piece| build(rebuilder, piece)).collect();
    if let [only] = parts[..] { only } else { rebuilder.new.raw(Pure::Concat, width, &parts) }
}
