//! The C interface of a simulated kernel, as `abi.h` in `rhls-templates` declares it.

use core::ffi::{c_char, c_void};

#[repr(C)]
pub(super) struct Options {
    pub(super) waveform: *const c_char,
    pub(super) memory_latency: u32,
    pub(super) stalls: u32,
    pub(super) stall_seed: u64,
}

/// Memory that a call may touch.
#[derive(Debug)]
#[repr(C)]
pub struct Region {
    pub(super) address: *mut u8,
    pub(super) bytes: usize,
    pub(super) writable: u32,
}

#[repr(C)]
pub(super) struct Change {
    pub(super) cycle: u64,
    pub(super) address: *mut u8,
    pub(super) value: *const u8,
    pub(super) bytes: usize,
}

#[repr(C)]
pub(super) struct Call {
    pub(super) regions: *const Region,
    pub(super) region_count: usize,
    pub(super) result: *mut u8,
    pub(super) max_cycles: u64,
    pub(super) reset_cycle: u64,
    pub(super) changes: *const Change,
    pub(super) change_count: usize,
}

pub(super) const DONE: u32 = 0;
pub(super) const TRAP: u32 = 1;
pub(super) const CYCLE_LIMIT: u32 = 2;
pub(super) const OUT_OF_BOUNDS: u32 = 3;
pub(super) const PROTOCOL: u32 = 5;
pub(super) const DEADLOCK: u32 = 7;
pub(super) const WAS_RESET: u32 = 8;

#[repr(C)]
pub(super) struct Outcome {
    pub(super) status: u32,
    pub(super) trap_site: u32,
    pub(super) cycles: u64,
    pub(super) message: *const c_char,
    pub(super) note: *const c_char,
    pub(super) printed: *const u8,
    pub(super) printed_bytes: usize,
    pub(super) streams: *const Region,
}

pub(super) const READ: u32 = 0;
pub(super) const WRITE: u32 = 1;
pub(super) const WAIT: u32 = 2;
pub(super) const RESET: u32 = 3;
pub(super) const SEND: u32 = 4;
pub(super) const RECEIVE: u32 = 5;

#[repr(C)]
pub(super) struct Access {
    pub(super) kind: u32,
    pub(super) offset: u32,
    pub(super) value: *mut u32,
    pub(super) regions: *const Region,
    pub(super) region_count: usize,
}

/// The functions of one kernel's simulator.
#[derive(Debug)]
#[repr(C)]
pub struct Simulator {
    pub(super) create: unsafe extern "C" fn(*const Options) -> *mut c_void,
    pub(super) destroy: unsafe extern "C" fn(*mut c_void),
    pub(super) reset: unsafe extern "C" fn(*mut c_void),
    pub(super) call: unsafe extern "C" fn(*mut c_void, *const Call, *mut Outcome),
    pub(super) access: unsafe extern "C" fn(*mut c_void, *const Access, *mut Outcome),
}
