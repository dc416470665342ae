//! Registers of one bit, which a reset clears.

use super::Net;
use crate::base::bits::Bits;
use crate::netlist::Netlist;

/// A flag that has yet to be driven.
pub(crate) fn declare(net: &mut Netlist, name: &str) -> Net {
    net.reset_register(name, Bits::zero(1))
}

/// Makes `register` take `next` in every cycle, even while the tasks wait.
pub(crate) fn drive_always(net: &mut Netlist, register: Net, next: Net) {
    let always = net.flag(true);
    net.drive(register, always, next);
}

/// `event`, one cycle later.
pub(crate) fn delayed(net: &mut Netlist, name: &str, event: Net) -> Net {
    let flag = declare(net, name);
    drive_always(net, flag, event);
    flag
}

/// A flag that rises after `set`, and falls after `clear`, which has priority.
pub(crate) fn sticky(net: &mut Netlist, name: &str, set: Net, clear: Net) -> Net {
    let flag = declare(net, name);
    let changes = net.or(set, clear);
    let next = net.not(clear);
    net.drive(flag, changes, next);
    flag
}
