//! The format of a `printf`.

/// A part of what is printed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Text(Vec<u8>),
    Value(Conversion),
    /// Prints nothing, but adds one to this counter of a profile. Only a netlist has it.
    Tally(usize),
}

/// How one value is printed, as in C.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Conversion {
    /// One of `diuxXocfFeEgG`.
    pub(crate) letter: char,
    /// Any of `-+ #0`.
    pub(crate) flags: String,
    pub(crate) width: u32,
    pub(crate) precision: Option<u32>,
}
