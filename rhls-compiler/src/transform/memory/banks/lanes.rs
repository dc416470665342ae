//! Reshapes a memory: its banks lie side by side, as the lanes of one wide word.
//!
//! The footprint of a wide access is that of its first lane, so two meet exactly when they have the same word.

use std::sync::Arc;

use super::Request;
use crate::base::bits::Bits;
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::footprint::Footprint;
use crate::ir::{Banking, Graph, Memory, MemoryId, Op};

/// The one memory that holds all of `banks`.
pub(super) fn join(name: &str, banks: &[Memory]) -> Memory {
    let first = &banks[0];
    let width = first.width * banks.len() as u32;
    let wide_word = |index: usize| {
        let lanes = banks.iter().flat_map(|bank| &bank.contents).map(|words| &words[index]);
        lanes.fold(Bits::zero(0), |low, lane| low.concat(lane))
    };
    let contents = first.contents.as_ref().map(|words| (0..words.len()).map(wide_word).collect());
    // A port has an enable for each byte. The kernel's own words may have been narrowed to any width.
    let strobes = if first.is_outside() { width / 8 } else { first.strobes * banks.len() as u32 };
    Memory { name: name.to_owned(), width, strobes, contents, ..first.clone() }
}

/// The footprint of the wide word that holds `element`, which is in `lane` if that is known.
pub(super) fn footprint(element: &Footprint, banking: Banking, lane: Option<u32>, group_number: usize) -> Footprint {
    let back = |lanes: u32| -i128::from(u64::from(lanes) * banking.run);
    match lane {
        Some(lane) => element.words_on(back(lane)),
        None => element.spread(Interval::new(back(banking.count - 1), 0), group_number),
    }
}

/// Makes `requests`, which are all for one word of `wide`, as one access. Gives the lanes that a load gets.
pub(super) fn access(
    graph: &mut Graph,
    wide: MemoryId,
    lane_count: u32,
    requests: &[Request],
    footprint: Option<Footprint>,
) -> Vec<Value> {
    let Memory { width, strobes: strobe_count, .. } = graph.tables.memories[wide];
    let is_outside = graph.tables.memories[wide].is_outside();
    let is_store = requests[0].data.is_some();
    let guards: Vec<Value> = requests.iter().map(|request| request.guard).collect();
    let guard = graph.any(&guards);
    // The index of a request that does not happen may be anything, so that of the first which does is taken.
    let mut index = requests.last().expect("a group has members").index;
    for request in requests.iter().rev() {
        index = graph.select(request.guard, request.index, index);
    }

    let mut lane_strobes = Vec::new();
    let mut lane_data = Vec::new();
    for lane in 0..lane_count {
        let LaneUser { request, is_here } = lane_user(graph, requests, lane);
        let is_enabled = if request.guard == guard { is_here } else { graph.and(request.guard, is_here) };
        let enables = graph.extend(true, is_enabled, strobe_count / lane_count);
        let own_strobes = graph.extend(true, request.strobes, strobe_count / lane_count);
        lane_strobes.push(graph.and(enables, own_strobes));
        lane_data.extend(request.data);
    }
    let strobes = if is_store || is_outside { graph.concat(&lane_strobes) } else { graph.int(strobe_count, -1) };
    let footprint = footprint.map(|footprint| graph.tables.footprints.push(Arc::new(footprint)));
    if is_store {
        let word = graph.concat(&lane_data);
        return vec![graph.unique(Op::Store(wide, footprint), 0, &[guard, index, strobes, word])];
    }
    let word = graph.unique(Op::Load(wide, footprint), width, &[guard, index, strobes]);
    graph.split(word, width / lane_count)
}

/// The request that may be for a lane, and whether it is.
struct LaneUser<'a> {
    request: &'a Request,
    is_here: Value,
}

/// A lane has one user at most: the members of a group have different, known lanes, and any other access is alone.
fn lane_user<'a>(graph: &mut Graph, requests: &'a [Request], lane: u32) -> LaneUser<'a> {
    let mut user = None;
    for request in requests {
        let is_here = graph.eq_int(request.bank, lane);
        if !graph.is_zero(is_here) {
            user = Some(LaneUser { request, is_here });
        }
    }
    user.unwrap_or_else(|| LaneUser { request: &requests[0], is_here: graph.flag(false) })
}
