//! The format of a `printf`.

use serde::{Deserialize, Serialize};

/// A part of what is printed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Piece {
    Text(Vec<u8>),
    Value(Conversion),
    /// Prints nothing, but adds one to this counter of a profile. Only a netlist has it.
    Tally(usize),
}

/// How one value is printed, as in C.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Conversion {
    /// One of `diuxXocfFeEgG`.
    pub(crate) letter: char,
    /// Any of `-+ #0`.
    pub(crate) flags: String,
    pub(crate) width: u32,
    pub(crate) precision: Option<u32>,
}
