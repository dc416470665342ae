//! Passes over the graph once its memory is in words.

pub(crate) mod align;
mod arithmetic;
mod balance;
mod banks;
pub(crate) mod blocks;
mod bypass;
pub(crate) mod choices;
pub(crate) mod decouple;
pub(crate) mod early;
pub(crate) mod fetch;
mod flatten;
pub(crate) mod forward;
mod narrow;
mod occasional;
mod registers;
mod reuse;
mod tables;

use std::collections::BTreeMap;

use crate::graph::Graph;
use crate::logic::Scope;

type Pass = fn(&Graph) -> Graph;

/// Each pass keeps what the graph computes. Later ones rely on earlier ones only for better results.
pub(crate) const PASSES: &[(&str, Pass)] = &[
    ("promote registers", registers::promote),
    ("forward loads", forward::run),
    ("fold tables", tables::fold),
    ("narrow", narrow::run),
    ("split into banks", banks::split),
    ("reduce strength", arithmetic::reduce),
    ("narrow", narrow::run),
    ("balance", balance::run),
    ("narrow", narrow::run),
];

/// A change to innermost loops that only a schedule can tell the worth of.
pub(crate) struct Trial {
    pub(crate) name: &'static str,
    /// It has efforts from 1 to this, each costlier than the one before.
    pub(crate) efforts: u64,
    /// The share of a loop's cycles that it must save to be worth its registers and multiplexers.
    pub(crate) least_gain: f64,
    pub(crate) suits: fn(&Graph, Scope, u64) -> bool,
    pub(crate) apply: fn(&Graph, &Efforts) -> Graph,
}

/// The loops to change, and with what effort.
pub(crate) type Efforts = BTreeMap<Scope, u64>;

pub(crate) const REUSE: Trial =
    Trial { name: "reuse loads", efforts: 1, least_gain: 0.01, suits: reuse::suits, apply: reuse::apply };
pub(crate) const BYPASS: Trial =
    Trial { name: "bypass stores", efforts: 3, least_gain: 0.03, suits: bypass::suits, apply: bypass::apply };
pub(crate) const FLATTEN: Trial =
    Trial { name: "flatten", efforts: 2, least_gain: 0.03, suits: flatten::suits, apply: flatten::apply };
pub(crate) const OCCASIONAL: Trial = Trial {
    name: "wait for occasional updates",
    efforts: 1,
    least_gain: 0.3,
    suits: occasional::suits,
    apply: occasional::apply,
};
