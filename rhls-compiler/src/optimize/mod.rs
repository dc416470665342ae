//! Passes over the graph once its memory is in words.

mod arithmetic;
mod balance;
mod banks;
mod bypass;
mod flatten;
mod forward;
mod narrow;
mod registers;
mod reuse;
mod tables;

use crate::graph::Graph;
use crate::logic::Scope;

type Pass = fn(&Graph) -> Graph;

/// Each pass keeps what the graph computes. Later ones rely on earlier ones only for better results.
pub(crate) const PASSES: &[(&str, Pass)] = &[
    ("promote registers", registers::promote),
    ("forward loads", forward::run),
    ("fold tables", tables::fold),
    ("split into banks", banks::split),
    ("narrow", narrow::run),
    ("reduce strength", arithmetic::reduce),
    ("narrow", narrow::run),
    ("balance", balance::run),
    ("narrow", narrow::run),
];

/// A change to innermost loops that only a schedule can tell the worth of.
pub(crate) struct Trial {
    pub(crate) name: &'static str,
    pub(crate) suits: fn(&Graph, Scope) -> bool,
    pub(crate) apply: fn(&Graph, &[Scope]) -> Graph,
}

/// These follow the passes, because they hide from the analyses what a loop counts.
pub(crate) const TRIALS: &[Trial] = &[
    Trial { name: "reuse loads", suits: reuse::suits, apply: reuse::apply },
    Trial { name: "bypass stores", suits: bypass::suits::<1>, apply: bypass::apply::<1> },
    Trial { name: "bypass stores", suits: bypass::suits::<2>, apply: bypass::apply::<2> },
];

/// Tried last, and again for each level of a nest.
pub(crate) const FLATTEN: Trial = Trial { name: "flatten", suits: flatten::suits, apply: flatten::apply };
