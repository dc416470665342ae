//! Lays out the dataflow graph: code down the middle, what it only reads on the left, and what it writes on the right.

use rhls_compiler::report::insight::Store;
use serde::Serialize;

use super::profile::Part;
use super::stages::{self, Stage};
use crate::text::grouped;

const NODE_WIDTH: i32 = 210;
const NODE_HEIGHT: i32 = 42;
const COLUMN: i32 = 360;
const ROW: i32 = 64;
const MARGIN: i32 = 4;
/// Arrows to the right run above the middle of their nodes and the others below, so that a pair stays apart.
const SPREAD: i32 = 7;

#[derive(Serialize)]
pub(super) struct Flow {
    width: i32,
    height: i32,
    node_width: i32,
    node_height: i32,
    nodes: Vec<Node>,
    /// SVG paths.
    edges: Vec<String>,
}

#[derive(Serialize)]
struct Node {
    x: i32,
    y: i32,
    title: String,
    detail: String,
    is_code: bool,
    class: &'static str,
}

pub(super) fn of(all: &[Part], stores: &[Store], stages: &[Stage]) -> Flow {
    let has_accesses =
        |position: &usize| !all[*position].region.reads.is_empty() || !all[*position].region.writes.is_empty();
    let drawn: Vec<usize> = (0..all.len()).filter(has_accesses).collect();
    let parts: Vec<&Part> = drawn.iter().map(|position| &all[*position]).collect();
    let code = |(&position, row): (&usize, i32)| {
        let (part, stage) = (&all[position], stages::find(stages, all, position));
        let shares = stage.map(|stage| format!("{}% busy, {}% stalled", stage.busy, stage.stalled));
        let details =
            [part.region.ii.map(|ii| format!("II {ii}")), shares.or(part.cycles.map(|it| grouped(it) + " cycles"))];
        let (detail, title) = (details.into_iter().flatten().collect::<Vec<_>>().join(", "), part.title.clone());
        let class = match stage {
            Some(stage) if stage.is_bottleneck => "bottleneck",
            _ if part.region.is_task || stage.is_some() => "task",
            _ => "",
        };
        Node { x: MARGIN + COLUMN, y: MARGIN + row * ROW, title, detail, is_code: true, class }
    };
    let mut nodes: Vec<Node> = drawn.iter().zip(0..).map(code).collect();

    // Each store stands level with its users, or as near below as there is room.
    let users = |store: usize, writes: bool| {
        let uses = move |part: &Part| if writes { &part.region.writes } else { &part.region.reads }.contains(&store);
        parts.iter().enumerate().filter(move |(_, part)| uses(part)).map(|(at, _)| at)
    };
    let level = |store: usize| {
        let rows: Vec<usize> = users(store, false).chain(users(store, true)).collect();
        MARGIN + ROW * rows.iter().sum::<usize>() as i32 / rows.len().max(1) as i32
    };
    let mut order: Vec<usize> = (0..stores.len()).collect();
    order.sort_by_cached_key(|store| level(*store));
    let (mut free, mut edges) = ([MARGIN; 2], Vec::new());
    for at in order {
        let (store, side) = (&stores[at], usize::from(users(at, true).next().is_some()));
        let (x, y) = (MARGIN + 2 * COLUMN * side as i32, level(at).max(free[side]));
        free[side] = y + NODE_HEIGHT + 2 * MARGIN;
        let class = if store.kind == "channel" { "channel" } else { "" };
        let node = Node { x, y, title: store.name.clone(), detail: store.kind.to_owned(), is_code: false, class };
        edges.extend(users(at, false).map(|reader| edge(&node, &nodes[reader])));
        edges.extend(users(at, true).map(|writer| edge(&nodes[writer], &node)));
        nodes.push(node);
    }
    let height = nodes.iter().map(|node| node.y + NODE_HEIGHT + MARGIN).max().unwrap_or(0);
    Flow {
        width: 2 * (COLUMN + MARGIN) + NODE_WIDTH,
        height,
        node_width: NODE_WIDTH,
        node_height: NODE_HEIGHT,
        nodes,
        edges,
    }
}

fn edge(from: &Node, to: &Node) -> String {
    let (start, end) = if from.x < to.x { (from.x + NODE_WIDTH, to.x) } else { (from.x, to.x + NODE_WIDTH) };
    let shift = if from.x < to.x { -SPREAD } else { SPREAD };
    let [leaves, arrives] = [from, to].map(|node| node.y + NODE_HEIGHT / 2 + shift);
    let middle = start.midpoint(end);
    format!("M{start} {leaves}C{middle} {leaves} {middle} {arrives} {end} {arrives}")
}
