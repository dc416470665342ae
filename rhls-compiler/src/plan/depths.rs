//! Chooses the depths of the source's streams: first the least that cannot deadlock, then the least that keep the rate.
//!
//! A deeper queue never makes a call slower. So each search starts from depths that are surely enough, and takes back
//! all that is not needed. A depth that the source states stays as a minimum.

use super::thresholds::{
    LARGEST_QUEUE_FOR_SPEED, LEAST_SPEEDUP_BY_DEPTH, SLACK_OF_DEPTHS, TRACED_ITERATIONS, TRACED_ITERATIONS_OF_ONE_LOOP,
};
use crate::estimate::queues::{Depths, Traffic};
use crate::ir::{Channel, ChannelId, Graph};
use crate::spec::Options;

/// None if the depths are enough, as far as can be told.
pub(super) fn run(graph: &Graph, options: &Options) -> Option<Graph> {
    let channels = &graph.tables.channels;
    let mut streams: Vec<ChannelId> = channels.keys().filter(|id| channels[*id].is_own()).collect();
    if streams.is_empty() {
        return None;
    }
    // Where either of two queues could hold the values, the one that is left until last does.
    streams.sort_by_key(|id| std::cmp::Reverse(channels[*id].width));
    let schedule = super::schedule(graph, options);
    let traffic = Traffic::of(graph, &schedule, TRACED_ITERATIONS, TRACED_ITERATIONS_OF_ONE_LOOP);

    let mut stated = Depths::new();
    for (id, channel) in channels {
        stated[id] = channel.slots;
    }
    let mut depths = without_deadlock(&traffic, &streams, stated)?;
    if options.budget > 0.0 {
        depths = at_full_rate(graph, &traffic, &streams, depths);
    }

    streams.retain(|id| depths[*id] > channels[*id].slots);
    let mut deepened = (!streams.is_empty()).then(|| graph.clone())?;
    for id in streams {
        deepened.tables.channels[id].slots = depths[id];
    }
    Some(deepened)
}

/// None if no depths are known to do.
fn without_deadlock(traffic: &Traffic, streams: &[ChannelId], stated: Depths) -> Option<Depths> {
    if traffic.cycles(&stated).is_some() {
        return Some(stated);
    }
    let mut depths = stated.clone();
    for &id in streams {
        depths[id] = stated[id].max(Channel::MOST_SLOTS);
    }
    traffic.cycles(&depths)?;
    take_back(streams, &stated, &mut depths, &|depths| traffic.cycles(depths).is_some());
    let is_in_vain = |id: &ChannelId| depths[*id] > stated[*id] && traffic.may_outgrow(*id, depths[*id]);
    (!streams.iter().any(is_in_vain)).then_some(depths)
}

fn at_full_rate(graph: &Graph, traffic: &Traffic, streams: &[ChannelId], least: Depths) -> Depths {
    let cycles = |depths: &Depths| traffic.cycles(depths).expect("deeper queues do not deadlock") as f64;
    let mut depths = least.clone();
    for &id in streams {
        let added = LARGEST_QUEUE_FOR_SPEED / u64::from(graph.tables.channels[id].width.max(1));
        depths[id] = (least[id] + added).min(Channel::MOST_SLOTS).max(least[id]);
    }
    let fewest = cycles(&depths);
    if cycles(&least) < fewest * LEAST_SPEEDUP_BY_DEPTH {
        return least;
    }
    take_back(streams, &least, &mut depths, &|depths| cycles(depths) <= fewest * SLACK_OF_DEPTHS);
    depths
}

/// Lowers the `depths` of `streams` towards the `least`, as far as they stay enough.
///
/// Most need no more than the least, so they are tried together, and then by halves.
fn take_back(streams: &[ChannelId], least: &Depths, depths: &mut Depths, is_enough: &impl Fn(&Depths) -> bool) {
    let mut lowered = depths.clone();
    for &id in streams {
        lowered[id] = least[id];
    }
    if is_enough(&lowered) {
        *depths = lowered;
        return;
    }
    let &[id] = streams else {
        let (first, second) = streams.split_at(streams.len() / 2);
        take_back(first, least, depths, is_enough);
        return take_back(second, least, depths, is_enough);
    };
    let mut too_few = least[id];
    while depths[id] - too_few > 1 {
        lowered[id] = too_few.midpoint(depths[id]);
        if is_enough(&lowered) {
            depths[id] = lowered[id];
        } else {
            too_few = lowered[id];
        }
    }
}
