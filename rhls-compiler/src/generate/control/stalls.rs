//! Lets an iteration of a pipeline wait while the earlier ones go on.
//!
//! The steps up to each cut are a section. One that is frozen freezes those before it, and stays so for a whole number
//! of intervals, counted in the cycles in which the next section moves.

use crate::base::bits::{Bits, index_width};
use crate::generate::Net;
use crate::netlist::Netlist;

pub(super) struct Section {
    cut: u32,
    frozen: Net,
    /// The cycles for which it has been frozen, modulo the interval.
    lag: Net,
    /// The reasons for the iteration at the cut to wait.
    reasons: Vec<Net>,
}

impl Section {
    pub(super) fn declare(net: &mut Netlist, name: &str, cut: u32, interval: u32) -> Self {
        let lag_width = if interval > 1 { index_width(interval.into()) } else { 0 };
        let frozen = net.wire(&format!("{name}_frozen{cut}"), 1);
        let lag = net.reset_register(&format!("{name}_lag{cut}"), Bits::zero(lag_width));
        Self { cut, frozen, lag, reasons: Vec::new() }
    }

    /// Its last step.
    pub(super) fn cut(&self) -> u32 {
        self.cut
    }

    pub(super) fn frozen(&self) -> Net {
        self.frozen
    }

    /// High while it has been frozen for a part of an interval.
    pub(super) fn lags(&self, net: &mut Netlist) -> Net {
        net.nonzero(self.lag)
    }

    pub(super) fn freeze_while(&mut self, reason: Net) {
        self.reasons.push(reason);
    }

    /// Gives when it is frozen.
    pub(super) fn drive(&self, net: &mut Netlist, next_is_frozen: Net, run: Net, interval: u32) -> Net {
        let mut reasons = self.reasons.clone();
        reasons.push(self.lags(net));
        let stays = net.any(&reasons);
        let falls_behind = net.and_not(stays, next_is_frozen);
        let is_frozen = net.or(next_is_frozen, stays);
        net.assign(self.frozen, is_frozen);
        if interval > 1 {
            let wraps = net.eq_int(self.lag, interval - 1);
            let incremented = net.add_int(self.lag, 1);
            let counts = net.and(falls_behind, run);
            let next = net.select_int(wraps, 0, incremented);
            net.drive(self.lag, counts, next);
        }
        is_frozen
    }
}
