//! The mechanisms that change a graph. Each keeps what the graph computes, and `plan` decides where they are used.

pub(crate) mod call;
mod counter;
pub(crate) mod memory;
pub(crate) mod nest;
pub(crate) mod overlap;
pub(crate) mod pipeline;
pub(crate) mod process;
pub(crate) mod scalar;

use std::collections::BTreeMap;

use crate::base::logic::Scope;

/// The loops to change, each with an effort from 1 up. A greater effort costs more hardware.
pub(crate) type Efforts = BTreeMap<Scope, u64>;
