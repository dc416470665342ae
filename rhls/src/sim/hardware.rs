//! A running simulator, behind its C interface.

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::print;
use std::slice::from_raw_parts;
use std::string::String;

use super::{ErrorKind, abi};

/// The simulator keeps a slot for each cycle of latency.
const LONGEST_LATENCY: u32 = 1_000_000;

/// What is fixed when the hardware is powered on.
#[derive(Debug)]
pub struct Settings {
    /// Cycles from request to answer.
    pub memory_latency: u32,
    /// The seed of random stalls.
    pub stall_seed: Option<u64>,
    /// The file to write the signals to.
    pub waveform: Option<PathBuf>,
}

#[derive(Debug)]
pub(super) struct Hardware {
    simulator: &'static abi::Simulator,
    handle: *mut c_void,
    outcome: MaybeUninit<abi::Outcome>,
}

// SAFETY: the simulator lets an instance move between threads.
unsafe impl Send for Hardware {}
// SAFETY: every use of the handle needs `&mut`.
unsafe impl Sync for Hardware {}

/// How the last step ended. What it points to lasts until the hardware is next used.
#[derive(Clone, Copy)]
pub(super) struct Outcome<'a>(pub(super) &'a abi::Outcome);

impl Hardware {
    pub(super) fn new(simulator: &'static abi::Simulator, settings: &Settings) -> Result<Self, &'static str> {
        let Settings { memory_latency, stall_seed, ref waveform } = *settings;
        let waveform = waveform.as_ref().map(|path| CString::new(path.as_os_str().as_encoded_bytes())).transpose();
        let waveform = waveform.map_err(|_| "the waveform's path holds a NUL")?;
        if !(1..=LONGEST_LATENCY).contains(&memory_latency) {
            return Err("the memory latency must be at least 1 and at most 1,000,000");
        }
        let options = abi::Options {
            waveform: waveform.as_deref().map_or(std::ptr::null(), CStr::as_ptr),
            memory_latency,
            stalls: stall_seed.is_some().into(),
            stall_seed: stall_seed.unwrap_or(0),
        };
        // SAFETY: the options are valid, and the simulator copies them.
        Ok(Self { simulator, handle: unsafe { (simulator.create)(&options) }, outcome: MaybeUninit::uninit() })
    }

    pub(super) fn reset(&mut self) {
        // SAFETY: this simulator made the handle.
        unsafe { (self.simulator.reset)(self.handle) }
    }

    /// # Safety
    ///
    /// The regions and the result are valid, and have the kernel's types.
    pub(super) unsafe fn call(&mut self, call: &abi::Call) -> Outcome<'_> {
        // SAFETY: the simulator stays within the regions and the result, and fills in the outcome.
        unsafe {
            (self.simulator.call)(self.handle, call, self.outcome.as_mut_ptr());
            Outcome(self.outcome.assume_init_ref()).shown()
        }
    }

    /// # Safety
    ///
    /// The kernel has a driver, and the pointers in `access` are valid.
    pub(super) unsafe fn access(&mut self, access: &abi::Access) -> Outcome<'_> {
        // SAFETY: as for a call.
        unsafe {
            (self.simulator.access)(self.handle, access, self.outcome.as_mut_ptr());
            Outcome(self.outcome.assume_init_ref()).shown()
        }
    }
}

impl Drop for Hardware {
    fn drop(&mut self) {
        // SAFETY: this simulator made the handle, which is not used again.
        unsafe { (self.simulator.destroy)(self.handle) }
    }
}

impl<'a> Outcome<'a> {
    /// Passes the kernel's text through `print!`, so that the test harness captures it.
    fn shown(self) -> Self {
        if self.0.printed_bytes > 0 {
            // SAFETY: the simulator gives the text's length.
            print!("{}", String::from_utf8_lossy(unsafe { from_raw_parts(self.0.printed, self.0.printed_bytes) }));
        }
        self
    }

    /// The kind and the description of any status but [`abi::DONE`].
    pub(super) fn failure(self) -> (ErrorKind, String) {
        let kind = match self.0.status {
            abi::TRAP => ErrorKind::Trap,
            abi::CYCLE_LIMIT => ErrorKind::CycleLimit,
            abi::OUT_OF_BOUNDS => ErrorKind::OutOfBounds,
            abi::PROTOCOL => ErrorKind::Protocol,
            abi::DEADLOCK => ErrorKind::Deadlock,
            abi::WAS_RESET => ErrorKind::Reset,
            _ => ErrorKind::Setup,
        };
        // SAFETY: the message is never null.
        (kind, unsafe { CStr::from_ptr(self.0.message) }.to_string_lossy().into_owned())
    }

    /// Lines that help to explain any wrong result, each after a newline.
    pub(super) fn note(self) -> &'a str {
        // SAFETY: the note is never null.
        unsafe { CStr::from_ptr(self.0.note) }.to_str().unwrap_or_default()
    }

    /// The values that a stream is left with.
    ///
    /// # Safety
    ///
    /// The outcome has streams, and `index` is that of an argument.
    pub(super) unsafe fn stream(self, index: usize) -> &'a [u8] {
        // SAFETY: the caller's promise. Only a stream with no values may have no address.
        unsafe {
            let abi::Region { address, bytes, .. } = *self.0.streams.add(index);
            if bytes == 0 { &[] } else { from_raw_parts(address, bytes) }
        }
    }
}
