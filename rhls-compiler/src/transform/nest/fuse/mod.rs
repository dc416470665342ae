//! Makes one nest of a chain, in which the stages hand their elements on through windows.
//!
//! ```text
//! for (i = 0; i < 9; i++) t[i] = f(a[i]);               for (i = 0; i < 9; i++) {
//! for (i = 0; i < 7; i++) b[i] = t[i] + t[i + 2];  =>       t0 = f(a[i]);
//!                                                           if (i >= 2) b[i - 2] = t2 + t0;
//!                                                           t2 = t1, t1 = t0;
//!                                                       }
//! ```

mod stage;

use std::collections::{BTreeMap, BTreeSet};

use self::stage::{Indices, StageBuilder};
use super::counted::CountedLoop;
use super::location::{Location, add_multiple};
use super::window::{Column, Window};
use crate::analysis::nest::{Background, Chain, Link, check};
use crate::base::bits::Bits;
use crate::base::logic::Value;
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, ObjectId, Op, Rebuilder, Rewrite, rebuild};

pub(crate) fn apply(graph: &Graph, chains: &[Chain]) -> Graph {
    chains.iter().for_each(|chain| check::fusion(graph, chain));
    let links = chains.iter().flat_map(|chain| &chain.links);
    let unread = links.filter(|link| !link.is_kept).map(|link| link.object).collect();
    rebuild(graph, &mut Fusion { chains, unread, finals: Finals::of(graph) })
}

struct Fusion<'a> {
    chains: &'a [Chain],
    /// The arrays that windows take the place of.
    unread: BTreeSet<ObjectId>,
    finals: Finals,
}

/// Those of the links of a chain, by object and channel.
type Windows = BTreeMap<(ObjectId, i128), Window>;

impl Rewrite for Fusion<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let is_unread = |target: Value| matches!(old.other(target), Some(Op::Base(it)) if self.unread.contains(it));
        match (old.other(node), &old[node].inputs[..]) {
            (Some(Op::Fill { volatile: false, .. }), [_, target, ..]) if is_unread(*target) => rebuilder.new.int(0, 0),
            _ => rebuilder.copy(node),
        }
    }

    /// A chain takes the place of its last stage.
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let old = rebuilder.old;
        let chain = self.chains.iter().find(|chain| chain.stages.iter().any(|stage| stage.site(old) == site))?;
        let is_last = chain.stages.last().is_some_and(|last| last.site(old) == site);
        let results = if is_last { self.build(rebuilder, chain, rebuilder.guard(site)) } else { Vec::new() };
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

impl Fusion<'_> {
    /// Gives the values that leave the last stage.
    fn build(&self, rebuilder: &mut Rebuilder, chain: &Chain, guard: Value) -> Vec<Value> {
        let (old, first) = (rebuilder.old, &chain.stages[0]);
        let open = |graph: &mut Graph, id, trips: i128| {
            let fused = CountedLoop::open(graph, &old.regions[first.nest.loops[id].region].facts, trips as u64);
            fused.leave_unrolling_open(graph);
            fused
        };
        let mut stages: Vec<StageBuilder> =
            chain.stages.iter().map(|it| StageBuilder::new(chain, it, &self.finals)).collect();

        let rows = first.rows.map(|id| open(&mut rebuilder.new, id, chain.trips.row));
        stages.iter_mut().for_each(|stage| stage.add_row_variables(rebuilder));
        let columns = open(&mut rebuilder.new, first.columns, chain.trips.column);
        let row = rows.as_ref().map_or_else(|| rebuilder.new.int_like(columns.counter, 0), |rows| rows.counter);
        let indices = Indices { row, column: columns.counter };

        let mut windows = open_windows(&mut rebuilder.new, chain, indices);
        let (mut of_rows, mut of_stages, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for stage in stages {
            let built = stage.build(rebuilder, indices, &mut windows);
            of_rows.extend(built.of_rows);
            of_stages.extend(built.of_columns);
            results = built.results;
        }
        let of_windows = windows.into_values().flat_map(|window| window.close(&mut rebuilder.new));
        let of_columns: Vec<_> = of_windows.chain(of_stages).collect();

        let graph = &mut rebuilder.new;
        let entry = if rows.is_some() { graph.flag(true) } else { guard };
        let site = columns.close(graph, entry, &of_columns);
        for value in results.iter_mut().chain(of_rows.iter_mut().map(|(_, next)| next)) {
            *value = graph.final_value(site, *value);
        }
        if let Some(rows) = rows {
            let site = rows.close(graph, guard, &of_rows);
            results = results.into_iter().map(|value| graph.final_value(site, value)).collect();
        }
        results
    }
}

fn open_windows(graph: &mut Graph, chain: &Chain, indices: Indices) -> Windows {
    let by_key = chain.links.iter().flat_map(|link| link.channels.iter().map(move |it| ((link.object, *it), link)));
    let column = Column { counter: indices.column, count: chain.trips.column as u64 };
    let mut windows = Windows::new();
    // Their variables are added in the order in which they are closed.
    for (key @ (object, channel), link) in by_key.collect::<BTreeMap<_, _>>() {
        let array = graph.tables.objects[object].clone();
        let newest = background(graph, link, channel, indices);
        let size = [link.size.row as usize, link.size.column as usize];
        windows.insert(key, Window::open(graph, &array, size, newest, column));
    }
    windows
}

/// The entering element of a channel, as it is before the chain.
fn background(graph: &mut Graph, link: &Link, channel: i128, indices: Indices) -> Value {
    let layout = link.layout;
    let elements = match link.background {
        Background::Byte(byte) => return graph.constant(Bits::from_bytes(&vec![byte; layout.element_bytes as usize])),
        Background::InMemory(elements) => elements,
    };
    let zero = graph.int_like(indices.column, 0);
    let in_row = add_multiple(graph, zero, layout.column_step, indices.column);
    let varying = add_multiple(graph, in_row, layout.row_step, indices.row);
    let fixed = channel - link.lag.row * layout.row_step - link.lag.column * layout.column_step;

    let (index, elements) = (graph.add_int(varying, fixed), graph.int_like(varying, elements));
    let is_inside = graph.ult(index, elements);
    Location::at(graph.base(link.object), layout.element_bytes, index).read(graph, is_inside)
}
