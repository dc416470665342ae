//! Arrival times: the step in which a value is there, and how long it takes to settle in that step.

use super::cost::Cost;
use crate::device::timing::Delay;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Arrival {
    pub(super) step: u32,
    /// When in that step all its bits are there.
    pub(super) delay: Delay,
    /// When in that step its lowest bits are there.
    pub(super) low_bits_delay: Delay,
    /// When it is there in any later step: at once, unless it is rematerialized from the registers of its operands.
    pub(super) delay_from_registers: Delay,
    /// The highest [`Cost::rank`] that it has passed through in that step.
    pub(super) rank: u32,
}

impl Arrival {
    /// A value that is there as `step` begins.
    pub(super) fn at(step: u32) -> Self {
        Self { step, ..Self::default() }
    }

    /// A value whose bits all appear `delay` into `step`.
    pub(super) fn during(step: u32, delay: Delay) -> Self {
        Self { step, delay, low_bits_delay: delay, ..Self::default() }
    }

    /// A value that has this delay in every step from `step` on.
    pub(super) fn from_registers(step: u32, delay: Delay) -> Self {
        Self { delay_from_registers: delay, ..Self::during(step, delay) }
    }

    /// The arrival of the result of combinational logic on this value.
    ///
    /// Chained carries overlap. If an adder takes 3 ns, of which 2 ns are its carry, the low bits of `a + b` are there
    /// after 1 ns. A second adder can start on those, so `a + b + c` takes 4 ns, not 6.
    pub(super) fn through(self, cost: &Cost) -> Self {
        let without_carry = cost.input_delay - cost.ripple;
        let from_low_bits = self.low_bits_delay + cost.input_delay;
        let from_high_bits = self.delay + without_carry;
        let delay = from_low_bits.max(from_high_bits);
        let low_bits_delay = if cost.is_low_bits_first { self.low_bits_delay + without_carry } else { delay };
        Self { delay, low_bits_delay, rank: self.rank.max(cost.rank), ..self }
    }

    /// The same value, wanted no sooner than `step`.
    pub(super) fn not_before(self, step: u32) -> Self {
        if step > self.step { Self::from_registers(step, self.delay_from_registers) } else { self }
    }

    pub(super) fn in_next_step(self) -> Self {
        self.not_before(self.step + 1)
    }

    /// When both values are there.
    pub(super) fn latest(self, other: Self) -> Self {
        let step = self.step.max(other.step);
        let left = self.not_before(step);
        let right = other.not_before(step);
        Self {
            step,
            delay: left.delay.max(right.delay),
            low_bits_delay: left.low_bits_delay.max(right.low_bits_delay),
            delay_from_registers: left.delay_from_registers.max(right.delay_from_registers),
            rank: left.rank.max(right.rank),
        }
    }
}
