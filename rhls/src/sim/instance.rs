//! One copy of a kernel's hardware, and of its native version.

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;
use std::{format, print};

use super::compare::first_difference;
use super::native::Process;
use super::region::Region;
use super::{Error, ErrorKind, Location, Run, abi};
use crate::stream::STARVED;
use crate::{Stream, Value};

/// What `rhls-build` made of a kernel.
#[derive(Debug)]
pub struct Model {
    /// The kernel's name.
    pub name: &'static str,
    /// Its Verilog, compiled.
    pub simulator: &'static abi::Simulator,
    /// The place of trap site `n` is entry `n - 1`.
    pub trap_sites: &'static [Option<Location>],
    /// The path of the program that runs a C kernel natively; empty for a Rust kernel.
    pub native_program: &'static str,
    /// Whether a call ends when its input has run out.
    pub free_running: bool,
    /// The default.
    pub memory_latency: u32,
    /// The default.
    pub max_cycles: u64,
}

/// What is fixed when the hardware is powered on.
#[derive(Debug)]
pub struct Settings {
    /// Cycles from request to answer.
    pub memory_latency: u32,
    /// The seed of random stalls.
    pub stall_seed: Option<u64>,
    /// The VCD file to write.
    pub waveform: Option<PathBuf>,
}

/// The state behind a generated binding.
#[derive(Debug)]
pub struct Instance {
    /// The limit of one call.
    pub max_cycles: u64,
    model: Model,
    settings: Settings,
    hardware: Option<Hardware>,
    native: Option<Process>,
    /// Calls of the hardware, less calls of the native version.
    lead: i64,
}

#[derive(Debug)]
struct Hardware {
    simulator: &'static abi::Simulator,
    handle: *mut c_void,
}

// SAFETY: the simulator lets an instance move between threads.
unsafe impl Send for Hardware {}
// SAFETY: every use of the handle needs `&mut`.
unsafe impl Sync for Hardware {}

impl Drop for Hardware {
    fn drop(&mut self) {
        // SAFETY: this simulator made the handle, which is not used again.
        unsafe { (self.simulator.destroy)(self.handle) }
    }
}

impl Instance {
    /// Starts nothing until the first call.
    pub fn new(model: Model) -> Self {
        let settings = Settings { memory_latency: model.memory_latency, stall_seed: None, waveform: None };
        Self { max_cycles: model.max_cycles, model, settings, hardware: None, native: None, lead: 0 }
    }

    /// The settings for the next call, before which the instance is reset.
    pub fn configure(&mut self) -> &mut Settings {
        self.hardware = None;
        self.reset();
        &mut self.settings
    }

    /// Returns to the state at power-on.
    pub fn reset(&mut self) {
        if let Some(Hardware { simulator, handle }) = self.hardware {
            // SAFETY: this simulator made the handle.
            unsafe { (simulator.reset)(handle) }
        }
        (self.native, self.lead) = (None, 0);
    }

    /// Calls the hardware.
    ///
    /// # Safety
    ///
    /// `R` and the regions have the types of the kernel's result, and of its arguments and then its shared globals.
    pub unsafe fn call<R: Value>(&mut self, regions: &mut [Region]) -> Result<Run<R>, Error> {
        let mut result = Region::result::<R>();
        let lend = |region: &mut Region| abi::Region {
            bytes: region.bytes().len(),
            writable: region.writable.into(),
            address: region.bytes_mut().as_mut_ptr(),
        };
        let lent: Vec<abi::Region> = regions.iter_mut().map(lend).collect();
        let call = abi::Call {
            regions: lent.as_ptr(),
            region_count: lent.len(),
            result: result.bytes_mut().as_mut_ptr(),
            max_cycles: self.max_cycles,
        };
        let &mut Hardware { simulator, handle } = self.hardware()?;
        let mut outcome = MaybeUninit::uninit();
        // SAFETY: the simulator stays within the regions and the result, and fills in the outcome, whose text lasts
        // until the handle is next used.
        let (outcome, message, printed) = unsafe {
            (simulator.call)(handle, &call, outcome.as_mut_ptr());
            let outcome = outcome.assume_init_ref();
            (
                outcome,
                CStr::from_ptr(outcome.message),
                std::slice::from_raw_parts(outcome.printed, outcome.printed_bytes),
            )
        };
        for (index, region) in regions.iter_mut().enumerate().filter(|(_, region)| region.is_stream) {
            // SAFETY: there is an entry for each region unless there are none, and they last as the text does.
            unsafe {
                if let Some(left) = outcome.streams.as_ref().map(|_| &*outcome.streams.add(index)) {
                    region.replace(if left.bytes > 0 {
                        std::slice::from_raw_parts(left.address, left.bytes)
                    } else {
                        &[]
                    });
                }
            }
        }
        self.lead += 1;
        show(&String::from_utf8_lossy(printed));

        let kind = match outcome.status {
            abi::DONE => return Ok(Run { value: self.value(&result)?, cycles: outcome.cycles }),
            abi::TRAP => ErrorKind::Trap,
            abi::CYCLE_LIMIT => ErrorKind::CycleLimit,
            abi::OUT_OF_BOUNDS => ErrorKind::OutOfBounds,
            abi::PROTOCOL => ErrorKind::Protocol,
            abi::DEADLOCK => ErrorKind::Deadlock,
            _ => ErrorKind::Setup,
        };
        let site = self.model.trap_sites.get((outcome.trap_site as usize).wrapping_sub(1));
        Err(Error { location: site.copied().flatten(), ..self.error(kind, message.to_string_lossy()) })
    }

    /// Carries out one step of a driver, and gives its cycles.
    ///
    /// # Safety
    ///
    /// The kernel has a driver, and the pointers in `access` are valid.
    pub(super) unsafe fn access(&mut self, access: &abi::Access) -> Result<u64, Error> {
        let &mut Hardware { simulator, handle } = self.hardware()?;
        let mut outcome = MaybeUninit::uninit();
        // SAFETY: as for a call.
        let (outcome, message, printed) = unsafe {
            (simulator.access)(handle, access, outcome.as_mut_ptr());
            let outcome = outcome.assume_init_ref();
            (
                outcome,
                CStr::from_ptr(outcome.message),
                std::slice::from_raw_parts(outcome.printed, outcome.printed_bytes),
            )
        };
        show(&String::from_utf8_lossy(printed));
        if outcome.status == abi::DONE {
            Ok(outcome.cycles)
        } else {
            Err(self.error(ErrorKind::Protocol, message.to_string_lossy()))
        }
    }

    /// Calls the native version of a C kernel.
    pub fn native<R: Value>(&mut self, regions: &mut [Region]) -> Result<R, Error> {
        let (result, printed) = self.run_native::<R>(regions)?;
        show(&printed);
        self.value(&result)
    }

    /// Calls both versions of a C kernel and compares them.
    ///
    /// # Safety
    ///
    /// As for [`Instance::call`].
    pub unsafe fn check<R: Value>(&mut self, regions: &mut [Region]) -> Result<Run<R>, Error> {
        let mut copies: Vec<Region> = regions.iter().map(Region::duplicate).collect();
        // SAFETY: the caller's promise.
        let run = unsafe { self.call(regions) }?;
        let (result, _) = self.run_native::<R>(&mut copies)?;
        regions.iter().zip(&copies).try_for_each(|(hardware, software)| self.compare(hardware, software))?;
        self.compare(&Region::one("result", &run.value, true), &result).map(|()| run)
    }

    /// Calls the native version of a Rust kernel. One that is free-running gives nothing, once its input has run out.
    pub fn catch<R>(&mut self, function: impl FnOnce() -> R) -> Result<Option<R>, Error> {
        self.lead -= 1;
        catch_unwind(AssertUnwindSafe(function)).map(Some).or_else(|panic| {
            let text = panic.downcast_ref().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            let text = text.unwrap_or("no message");
            if self.model.free_running && text == STARVED {
                return Ok(None);
            }
            let advice = "; hardware wraps unless `Build::overflow_checks` is on";
            let advice = if text.ends_with("with overflow") { advice } else { "" };
            let message = format!("the hardware finished, but the software panicked: {text}{advice}");
            Err(self.error(ErrorKind::Native, message))
        })
    }

    /// Fails if the two hold different values.
    pub fn compare(&self, hardware: &Region, software: &Region) -> Result<(), Error> {
        let Some(difference) = first_difference(hardware, software) else { return Ok(()) };
        let note = " (if the kernel has state: one version has been called more often than the other since `reset`)";
        Err(self.error(ErrorKind::Mismatch, difference + if self.lead == 0 { "" } else { note }))
    }

    /// Fails if the two results differ.
    pub fn compare_results<R: Value>(&self, hardware: &R, software: Option<&R>) -> Result<(), Error> {
        let Some(software) = software else { return Ok(()) };
        self.compare(&Region::one("result", hardware, true), &Region::one("result", software, true))
    }

    /// Overwrites `values` with what the kernel left in their region.
    pub fn copy_back<T: Value>(&self, region: &Region, values: &mut [T]) -> Result<(), Error> {
        region.load_into(values).map_err(|index| self.invalid::<T>(region, index))
    }

    /// Makes `stream` hold what the kernel left in its region.
    pub fn refill<T: Value + Copy>(&self, region: &Region, stream: &mut Stream<T>) -> Result<(), Error> {
        let load = |index| T::load(region.element(index)).ok_or_else(|| self.invalid::<T>(region, index));
        *stream = (0..region.length.unwrap_or(0)).map(load).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn hardware(&mut self) -> Result<&mut Hardware, Error> {
        if self.hardware.is_none() {
            let Settings { memory_latency, stall_seed, waveform } = &self.settings;
            let waveform = waveform.as_ref().map(|path| CString::new(path.as_os_str().as_encoded_bytes())).transpose();
            let waveform = waveform.map_err(|_| self.error(ErrorKind::Setup, "the waveform's path holds a NUL"))?;
            // The simulator keeps a slot for each cycle of it.
            if !(1..=1_000_000).contains(memory_latency) {
                return Err(self.error(ErrorKind::Setup, "the memory latency must be at least 1 and at most 1,000,000"));
            }
            let options = abi::Options {
                waveform: waveform.as_deref().map_or(std::ptr::null(), CStr::as_ptr),
                memory_latency: *memory_latency,
                stalls: stall_seed.is_some().into(),
                stall_seed: stall_seed.unwrap_or(0),
            };
            let simulator = self.model.simulator;
            // SAFETY: the options are valid, and the simulator copies them.
            self.hardware = Some(Hardware { simulator, handle: unsafe { (simulator.create)(&options) } });
        }
        Ok(self.hardware.as_mut().expect("it has just been made"))
    }

    /// Gives the result and what the kernel printed.
    fn run_native<R: Value>(&mut self, regions: &mut [Region]) -> Result<(Region, String), Error> {
        let program = self.model.native_program;
        let process = self.native.take().map_or_else(|| Process::start(program), Ok);
        let mut process =
            process.map_err(|error| self.error(ErrorKind::Setup, format!("cannot run `{program}`: {error}")))?;
        let mut result = Region::result::<R>();
        let reply = process.call(&mut regions.iter_mut().chain([&mut result]).collect::<Vec<_>>());
        self.lead -= 1;
        let reply = reply.map_err(|error| self.error(ErrorKind::Native, format!("the software crashed: {error}")))?;
        if let Some(failure) = reply.failure {
            return Err(self.error(ErrorKind::Native, format!("the software {failure}\n{}", reply.printed).trim_end()));
        }
        self.native = Some(process);
        Ok((result, reply.printed))
    }

    fn value<R: Value>(&self, result: &Region) -> Result<R, Error> {
        R::load(result.bytes()).ok_or_else(|| self.invalid::<R>(result, 0))
    }

    fn invalid<T>(&self, region: &Region, index: usize) -> Error {
        let (place, ty, bytes) = (region.place(index), std::any::type_name::<T>(), region.element(index));
        let shown = &bytes[..bytes.len().min(32)];
        self.error(ErrorKind::InvalidValue, format!("`{place}` is not a valid `{ty}`; its bytes start {shown:02x?}"))
    }

    fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, kernel: self.model.name, message: message.into(), location: None }
    }
}

/// Goes through `print!` so that the test harness captures it.
fn show(printed: &str) {
    if !printed.is_empty() {
        print!("{printed}");
    }
}
