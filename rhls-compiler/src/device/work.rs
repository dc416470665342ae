//! The rough size of an operation, in adders of 32 bits, for choices that are made before widths and memories are known.

pub(crate) const PRODUCT: u64 = 8;
pub(crate) const PRODUCT_BY_CONSTANT: u64 = 2;
pub(crate) const SHIFTER: u64 = 3;
/// With its address, and its share of a port's multiplexers.
pub(crate) const ACCESS: u64 = 3;
/// A loop that copies or fills.
pub(crate) const COPY: u64 = 10;
/// A floating-point sum, product or conversion.
pub(crate) const FLOAT_OPERATION: u64 = 20;
pub(crate) const FLOAT_COMPARISON: u64 = 3;
/// A quotient or a root, or a fused multiply-add.
pub(crate) const DIVIDER: u64 = 40;
pub(crate) const QUOTIENT_BY_CONSTANT: u64 = PRODUCT;
/// Any other call or effect.
pub(crate) const OTHER: u64 = 2;
