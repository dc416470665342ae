//! Chooses the word size of each object's memory.

use std::collections::BTreeMap;

use crate::analysis::points_to::{PointsTo, Target, Targets};
use crate::base::logic::Value;
use crate::ir::{Graph, Object, Op, Origin, operands};
use crate::spec::directive::interface::InterfaceRequest;
use crate::spec::shell::Family;
use crate::spec::signature::{Passing, Type};

/// In bytes.
const LARGEST: u32 = 16;
/// How many times as often the body of a loop is taken to run as the code around it.
const LOOP_WEIGHT: f64 = 8.0;
/// Copies suit any word, so they only decide for objects that nothing else touches.
const COPY_WEIGHT: f64 = 1e-6;

pub(super) struct WordSizes {
    bytes: BTreeMap<Target, u32>,
}

impl WordSizes {
    pub(super) fn get(&self, place: Target) -> u32 {
        self.bytes.get(&place).copied().unwrap_or(1)
    }

    pub(super) fn smallest(&self, targets: &Targets) -> u32 {
        targets.places().map(|place| self.get(place)).min().unwrap_or(1)
    }
}

/// The largest power of two, up to `align`, that divides `size`.
pub(super) fn granule(size: u64, align: u32) -> u32 {
    1 << size.trailing_zeros().min(align.trailing_zeros()).min(LARGEST.ilog2())
}

/// The word that a user expects an array of `ty` to have, if the type says.
fn declared(ty: &Type) -> Option<u32> {
    match *ty.innermost() {
        Type::Opaque { size: 0, .. } => None,
        // A small struct, such as a pixel, is one word however its fields are aligned.
        Type::Struct { size: size @ (2 | 4 | 8), .. } => Some(size as u32),
        Type::Struct { size, align, .. } | Type::Opaque { size, align, .. } => Some(granule(size, align.min(8) as u32)),
        ref scalar => Some(granule(scalar.size(), if scalar.size().is_power_of_two() { LARGEST } else { 8 })),
    }
}

/// How often a place is accessed in granules of each size.
type Histogram = BTreeMap<u32, f64>;

pub(super) fn choose(graph: &Graph, points_to: &PointsTo) -> WordSizes {
    let mut bytes = BTreeMap::new();
    for (place, histogram) in histograms(graph, points_to) {
        bytes.insert(place, cheapest(&histogram));
    }
    for (id, object) in &graph.tables.objects {
        if let Some(word) = fixed_by_interface(object) {
            bytes.insert(Target::Object(id), word);
        }
    }
    // A block is made to be one access.
    for access in operands::reads_and_writes(graph).filter(|it| operands::block_strobes(graph, *it).is_some()) {
        for place in points_to.accessed_by(graph, access).places() {
            let word = bytes.entry(place).or_default();
            *word = operands::size(graph, access).max(*word);
        }
    }
    WordSizes { bytes }
}

fn histograms(graph: &Graph, points_to: &PointsTo) -> BTreeMap<Target, Histogram> {
    let mut histograms = BTreeMap::<Target, Histogram>::new();
    let mut count = |address: Value, size: u32, weight: f64| {
        for place in points_to.get(address).places() {
            *histograms.entry(place).or_default().entry(size).or_default() += weight;
        }
    };
    let bytes = |value: Value| u64::from(graph.width(value) / 8);
    for (node, op) in graph.operations() {
        let weight = LOOP_WEIGHT.powi(graph.loop_depth(graph[node].scope) as i32);
        match (op, &graph[node].inputs[..]) {
            (Op::Read(access), &[_guard, address]) => count(address, granule(bytes(node), access.align), weight),
            (Op::Write(access), &[_guard, address, data]) => count(address, granule(bytes(data), access.align), weight),
            (Op::Copy { align, .. }, &[_guard, destination, source, _length]) => {
                count(destination, granule(4, *align), COPY_WEIGHT);
                count(source, granule(4, *align), COPY_WEIGHT);
            }
            (Op::Fill { align, .. }, &[_guard, destination, ..]) => count(destination, granule(4, *align), COPY_WEIGHT),
            _ => {}
        }
    }
    histograms
}

/// The size, of those in `histogram`, that serves all of them best as the word.
fn cheapest(histogram: &Histogram) -> u32 {
    // A narrow access takes shifters and byte enables; a wide one takes several words.
    let cost_of_access = |size: u32, word: u32| if size < word { 2.0 } else { f64::from(size / word) };
    let cost = |word: u32| -> f64 { histogram.iter().map(|(&size, weight)| weight * cost_of_access(size, word)).sum() };
    let sizes = histogram.keys().copied();
    sizes.min_by(|&left, &right| cost(left).total_cmp(&cost(right))).expect("there is an access")
}

/// The word of one of the caller's arrays, which follows its type and not the accesses.
fn fixed_by_interface(object: &Object) -> Option<u32> {
    let Origin::Outside { ty, passing, .. } = &object.origin else { return None };
    if *passing == Passing::Value {
        return None;
    }
    let word = declared(ty)?;
    // The soft cores' Wishbone has 32 bits.
    let requested = InterfaceRequest::of(&object.directives);
    let mode = requested.other.or(requested.slave);
    let is_default_wishbone = mode.is_some_and(|mode| mode.family() == Family::Wishbone && mode.tuning.width.is_none());
    Some(if is_default_wishbone { word.min(4) } else { word })
}
