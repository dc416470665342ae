//! The four registers that every control bus starts with.

use super::Error;

pub(crate) const CONTROL: u32 = 0x0;
pub(crate) const GLOBAL_ENABLE: u32 = 0x4;
pub(crate) const ENABLES: u32 = 0x8;
pub(crate) const PENDING: u32 = 0xc;

pub(crate) const START: u32 = 1 << 0;
pub(crate) const DONE: u32 = 1 << 1;
pub(crate) const IDLE: u32 = 1 << 2;
pub(crate) const CONTINUE: u32 = 1 << 4;
pub(crate) const ABORT: u32 = 1 << 10;
const BUS_ERROR: u32 = 1 << 11;
const ABORTED: u32 = 1 << 13;

/// Where a call that has ended with `status` has trapped, counted from 1. The error is any other failure of it.
pub(crate) fn trap_site(status: u32) -> Result<Option<u32>, Error> {
    match status >> 16 {
        _ if status & DONE == 0 || status & ABORTED != 0 => Err(Error::Interrupted),
        _ if status & BUS_ERROR != 0 => Err(Error::Bus),
        0 => Ok(None),
        site => Ok(Some(site)),
    }
}
