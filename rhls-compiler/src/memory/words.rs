//! Chooses the word size of each object's memory.

use std::collections::BTreeMap;

use crate::analysis::points_to::{PointsTo, Target, Targets};
use crate::directive::interface::Wish;
use crate::graph::{Graph, Op, Origin};
use crate::signature::{Passing, Type};

const LARGEST: u32 = 16;

/// In bytes.
pub(super) struct Words(BTreeMap<Target, u32>);

impl Words {
    pub(super) fn get(&self, place: Target) -> u32 {
        self.0.get(&place).copied().unwrap_or(1)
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

pub(super) fn choose(graph: &Graph, points_to: &PointsTo) -> Words {
    // For each place, how much use is made of each granule.
    let mut uses: BTreeMap<Target, BTreeMap<u32, f64>> = BTreeMap::new();
    for (node, op) in graph.operations() {
        let (inputs, weight) = (&graph[node].inputs, 8f64.powi(graph.loop_depth(graph[node].scope) as i32));
        let (addresses, size, weight) = match op {
            Op::Read(access) => (&inputs[1..2], granule(u64::from(graph.width(node) / 8), access.align), weight),
            Op::Write(access) => (&inputs[1..2], granule(u64::from(graph.width(inputs[2]) / 8), access.align), weight),
            // Copies suit any word, so they only decide for objects that nothing else touches.
            Op::Copy { align, .. } => (&inputs[1..3], granule(4, *align), 1e-6),
            Op::Fill { align } => (&inputs[1..2], granule(4, *align), 1e-6),
            _ => continue,
        };
        for place in addresses.iter().flat_map(|address| points_to.get(*address).places()) {
            *uses.entry(place).or_default().entry(size).or_default() += weight;
        }
    }
    let mut words = BTreeMap::new();
    for (place, uses) in uses {
        // A wide access takes several words; a narrow one takes shifters and byte enables.
        let cost = |word: &u32| -> f64 {
            uses.iter().map(|(size, weight)| weight * if size < word { 2.0 } else { f64::from(size / word) }).sum()
        };
        let cheapest = uses.keys().min_by(|left, right| cost(left).total_cmp(&cost(right)));
        words.insert(place, *cheapest.expect("there is a use"));
    }
    for (id, object) in &graph.tables.objects {
        if let Origin::Outside { ty, passing, .. } = &object.origin
            && *passing != Passing::Value
            && let Some(word) = declared(ty)
        {
            // The soft cores' Wishbone has 32 bits.
            let wish = Wish::of(&object.directives);
            let is_narrow =
                wish.other.or(wish.slave).is_some_and(|it| it.name.ends_with("wishbone") && it.tuning.width.is_none());
            words.insert(Target::Object(id), if is_narrow { word.min(4) } else { word });
        }
    }
    Words(words)
}
