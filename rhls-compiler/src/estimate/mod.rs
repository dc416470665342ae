//! Says how many cycles and how much area a design takes, and how long a cycle is.

mod area;
mod expected;
mod latency;
pub(crate) mod nest;
pub(crate) mod queues;
pub(crate) mod rolling;
pub(crate) mod stalls;
pub(crate) mod timing;

pub(crate) use area::{AreaByLine, area, area_by_line};
