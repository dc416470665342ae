//! Passes over the graph once its memory is in words.

mod arithmetic;
mod balance;
mod forward;
mod narrow;
mod registers;
mod tables;

use crate::graph::Graph;

/// Each pass keeps what the graph computes. Later ones rely on earlier ones only for better results.
pub(crate) const PASSES: &[(&str, fn(&Graph) -> Graph)] = &[
    ("promote registers", registers::promote),
    ("forward loads", forward::run),
    ("fold tables", tables::fold),
    ("narrow", narrow::run),
    ("reduce strength", arithmetic::reduce),
    ("narrow", narrow::run),
    ("balance", balance::run),
    ("narrow", narrow::run),
];
