//! Reshapes a memory: its banks lie side by side, as the lanes of one wide word.
//!
//! The footprint of a wide access is that of its first lane, so two meet exactly when they have the same word.

use std::sync::Arc;

use super::Request;
use crate::analysis::footprint::Footprint;
use crate::analysis::interval::Interval;
use crate::bits::Bits;
use crate::graph::{Banking, Graph, Memory, MemoryId, Op};
use crate::logic::Value;

/// The one memory that holds all of `banks`.
pub(super) fn join(name: &str, banks: &[Memory]) -> Memory {
    let (first, width) = (&banks[0], banks[0].width * banks.len() as u32);
    let contents = first.contents.as_ref().map(|words| {
        let lanes = |at: usize| banks.iter().flat_map(|bank| &bank.contents).map(move |words| &words[at]);
        (0..words.len()).map(|at| lanes(at).fold(Bits::zero(0), |low, lane| low.concat(lane))).collect()
    });
    // A port has an enable for each byte. The kernel's own words may have been narrowed to any width.
    let strobes = if first.is_outside() { width / 8 } else { first.strobes * banks.len() as u32 };
    Memory { name: name.to_owned(), width, strobes, contents, ..first.clone() }
}

/// The footprint of the wide word that holds `element`, which is in `lane` if that is known.
pub(super) fn footprint(element: &Footprint, banking: Banking, lane: Option<u32>, number: usize) -> Footprint {
    let back = |lanes: u32| -i128::from(u64::from(lanes) * banking.run);
    match lane {
        Some(lane) => element.words_on(back(lane)),
        None => element.spread(Interval::new(back(banking.count - 1), 0), number),
    }
}

/// Makes `requests`, which are all for one word of `wide`, as one access. Gives the lanes that a load gets.
pub(super) fn access(
    graph: &mut Graph,
    wide: MemoryId,
    count: u32,
    requests: &[Request],
    footprint: Option<Footprint>,
) -> Vec<Value> {
    let memory = &graph.tables.memories[wide];
    let (width, parts, is_outside) = (memory.width, memory.strobes, memory.is_outside());
    let is_store = requests[0].word.is_some();
    let guard = graph.any(&requests.iter().map(|request| request.guard).collect::<Vec<_>>());
    // The index of a request that does not happen may be anything.
    let last = requests[requests.len() - 1].index;
    let index = requests.iter().rfold(last, |later, request| graph.select(request.guard, request.index, later));

    let (mut strobes, mut words) = (Vec::new(), Vec::new());
    for lane in 0..count {
        let mut candidates =
            requests.iter().map(|request| (request, graph.eq_int(request.bank, lane))).collect::<Vec<_>>();
        candidates.retain(|(_, is_here)| !graph.is_zero(*is_here));
        let (request, is_here) = candidates.pop().unwrap_or_else(|| (&requests[0], graph.flag(false)));
        let takes_part = if request.guard == guard { is_here } else { graph.and(request.guard, is_here) };
        let [all, own] = [takes_part, request.strobes].map(|bits| graph.extend(true, bits, parts / count));
        strobes.push(graph.and(all, own));
        words.extend(request.word);
    }
    let strobes = if is_store || is_outside { graph.concat(&strobes) } else { graph.int(parts, -1) };
    let footprint = footprint.map(|footprint| graph.tables.footprints.push(Arc::new(footprint)));
    if is_store {
        let word = graph.concat(&words);
        return vec![graph.unique(Op::Store(wide, footprint), 0, &[guard, index, strobes, word])];
    }
    let word = graph.unique(Op::Load(wide, footprint), width, &[guard, index, strobes]);
    graph.split(word, width / count)
}
