//! Moves choices in front of a register into the flip-flops' own enable and synchronous reset, which cost no LUTs.

use super::Netlist;
use crate::base::logic::{Inputs, Pure, Value};

/// The gates for a narrower register would cost more than they save.
const NARROWEST: u32 = 3;

impl Netlist {
    /// The inputs of `register`: an enable and a value, then perhaps a condition that overrides them with a constant.
    pub(super) fn register_inputs(&mut self, register: Value, mut enable: Value, mut next: Value) -> Inputs {
        let (width, mut constant, mut clears) = (self.width(register), None, Vec::new());
        if width < NARROWEST {
            return [enable, next].into_iter().collect();
        }
        loop {
            let is_special =
                |value: Value| value == register || self.bits(value).is_some() && constant.is_none_or(|it| it == value);
            let inputs = self[next].inputs.clone();
            let (chosen, special, rest) = match (self.pure(next), &inputs[..]) {
                (Some(Pure::Select), &[condition, then, otherwise]) if is_special(then) => (condition, then, otherwise),
                (Some(Pure::Select), &[condition, then, otherwise]) if is_special(otherwise) => {
                    (self.not(condition), otherwise, then)
                }
                (Some(Pure::OneHot), arms) if let Some(arm) = arms.chunks(2).find(|arm| is_special(arm[1])) => {
                    let others: Vec<_> =
                        arms.chunks(2).filter(|other| other != &arm).map(|it| (it[0], it[1])).collect();
                    (arm[0], arm[1], self.one_hot(width, &others))
                }
                _ => break,
            };
            if special == register {
                enable = self.and_not(enable, chosen);
            } else {
                constant = Some(special);
                clears.push(self.and(enable, chosen));
            }
            next = rest;
        }
        let clear = self.any(&clears);
        [enable, next].into_iter().chain(constant.into_iter().flat_map(|constant| [clear, constant])).collect()
    }
}
