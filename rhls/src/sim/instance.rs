//! One copy of a kernel's hardware, and of its native version.

use std::borrow::ToOwned;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice::from_ref;
use std::string::String;
use std::vec::Vec;
use std::{eprintln, format, mem, print};

use super::board::{self, Failure, Lease};
use super::compare::first_difference;
use super::events::Events;
use super::hardware::{Hardware, Settings};
use super::native::{Process, Reply};
use super::region::{Extent, Region, Role};
use super::{Error, ErrorKind, Location, Run, abi};
use crate::{Stream, Value};

/// What `rhls-build` made of a kernel.
#[derive(Debug)]
pub struct Model {
    /// The kernel's name.
    pub name: &'static str,
    /// Its Verilog, compiled.
    pub simulator: &'static abi::Simulator,
    /// One for each argument, then one for each shared global.
    pub roles: &'static [Role],
    /// The place of trap site `n` is entry `n - 1`.
    pub trap_sites: &'static [Option<Location>],
    /// The path of the program that runs the kernel natively; empty for a Rust kernel that needs none.
    pub native_program: &'static str,
    /// Whether the kernel has processes or never returns, so that only that program can stop and go on as the hardware does.
    pub is_concurrent: bool,
    /// The streams whose `empty` or `full` the kernel asks for, as part of a sentence; empty if there are none.
    pub tested_streams: &'static str,
    /// Whether a call can depend on earlier ones.
    pub has_state: bool,
    /// How a board knows it. None if it can be on no board.
    pub on_board: Option<&'static crate::board::__private::Kernel>,
    /// The default.
    pub memory_latency: u32,
    /// The default.
    pub max_cycles: u64,
}

/// The state behind a generated binding.
#[derive(Debug)]
pub struct Instance {
    /// The limit of one call.
    pub max_cycles: u64,
    model: Model,
    settings: Settings,
    /// One for each role.
    regions: Vec<Region>,
    result: Region,
    hardware: Option<Hardware>,
    /// Whether its calls go to the board of `RHLS_BOARD`.
    uses_board: bool,
    lease: Option<Lease>,
    native: Option<Process>,
    /// Calls of the hardware, less calls of the native version.
    lead: i64,
    events: Events,
    /// Whether the hardware has been reset since power-on.
    was_reset: bool,
    has_told_of_tests: bool,
    /// What the simulator adds to a message about the last call.
    note: String,
}

impl Instance {
    /// Starts nothing until the first call.
    pub fn new(model: Model) -> Self {
        Self {
            max_cycles: model.max_cycles,
            settings: Settings { memory_latency: model.memory_latency, stall_seed: None, waveform: None },
            regions: model.roles.iter().map(Region::new).collect(),
            result: Region::new(&Region::RESULT),
            uses_board: board::is_named(),
            model,
            hardware: None,
            lease: None,
            native: None,
            lead: 0,
            events: Events::default(),
            was_reset: false,
            has_told_of_tests: false,
            note: String::new(),
        }
    }

    /// The settings for the next call, before which the instance is reset. Only the simulator has any.
    pub fn configure(&mut self) -> &mut Settings {
        (self.hardware, self.uses_board) = (None, false);
        self.reset();
        &mut self.settings
    }

    /// Asserts the reset, and starts the native version afresh.
    pub fn reset(&mut self) {
        if let Some(hardware) = &mut self.hardware {
            hardware.reset();
            self.was_reset = true;
        }
        self.was_reset |= self.lease.take().is_some();
        (self.native, self.lead) = (None, 0);
    }

    /// Asserts the reset in this cycle of the next call.
    pub fn reset_at(&mut self, cycle: u64) {
        self.events.reset_cycle = Some(cycle.max(1));
    }

    /// Overwrites a region just before this cycle of the next call.
    pub fn change_at<T: Value>(&mut self, cycle: u64, name: &str, values: &[T]) {
        self.events.add_change(cycle, name, values);
    }

    /// Whether a Rust kernel must be checked as a C kernel is. One reason is that no reset reaches this program's statics.
    pub fn needs_own_program(&self) -> bool {
        self.model.is_concurrent || self.was_reset && !self.model.native_program.is_empty()
    }

    /// Copies `values` to a region, for the next call.
    pub fn lend<T: Value>(&mut self, region: usize, values: &[T]) -> abi::Region {
        self.regions.as_mut_slice()[region].store(values)
    }

    /// Copies the values that wait in `stream` to a region, for the next call.
    pub fn lend_stream<T: Value + Copy>(&mut self, region: usize, stream: &Stream<T>) -> abi::Region {
        self.lend(region, &stream.to_vec())
    }

    /// Calls the hardware.
    ///
    /// # Safety
    ///
    /// Each region has just been lent, in order, and they and `R` have the kernel's types.
    pub unsafe fn call<R: Value>(&mut self, lent: &[abi::Region]) -> Result<Run<R>, Error> {
        // SAFETY: the caller's promise.
        let cycles = unsafe { self.run_hardware::<R>(lent) }?;
        self.finish(cycles)
    }

    /// Calls the hardware, for a comparison with the native version.
    ///
    /// # Safety
    ///
    /// As for [`Instance::call`].
    pub unsafe fn call_to_check<R: Value>(&mut self, lent: &[abi::Region]) -> Result<Run<R>, Error> {
        self.begin_check()?;
        // SAFETY: the caller's promise.
        unsafe { self.call(lent) }
    }

    /// Leaves the result in its region, and gives the cycles.
    ///
    /// # Safety
    ///
    /// As for [`Instance::call`].
    unsafe fn run_hardware<R: Value>(&mut self, lent: &[abi::Region]) -> Result<u64, Error> {
        let events = mem::take(&mut self.events);
        if self.uses_board {
            self.result.reserve(&R::LAYOUT, R::LAYOUT.size);
            return self.run_on_board(&events);
        }
        let changes = events.changes(&self.regions, lent).map_err(|cause| self.error(ErrorKind::Setup, cause))?;
        let call = abi::Call {
            regions: lent.as_ptr(),
            region_count: lent.len(),
            result: self.result.reserve(&R::LAYOUT, const { R::LAYOUT.size }).address,
            max_cycles: self.max_cycles,
            reset_cycle: events.reset_cycle.unwrap_or(0),
            changes: changes.as_ptr(),
            change_count: changes.len(),
        };
        let hardware = match &mut self.hardware {
            Some(hardware) => hardware,
            None => self.hardware.insert(self.power_on()?),
        };
        // SAFETY: the caller's promise, and each change lies within its region.
        let outcome = unsafe { hardware.call(&call) };
        self.lead += 1;
        outcome.note().clone_into(&mut self.note);
        if !outcome.0.streams.is_null() {
            for (index, region) in self.regions.iter_mut().enumerate() {
                if region.role.extent == Extent::Stream {
                    // SAFETY: only arguments are streams.
                    region.replace(unsafe { outcome.stream(index) });
                }
            }
        }
        let abi::Outcome { status, cycles, trap_site, .. } = *outcome.0;
        if status == abi::DONE {
            return Ok(cycles);
        }
        let (kind, message) = outcome.failure();
        // Hardware that stopped in the middle of a call cannot go on in any other way.
        if kind != ErrorKind::Trap {
            self.reset();
        }
        let site = self.model.trap_sites.get((trap_site as usize).wrapping_sub(1));
        Err(Error { location: site.copied().flatten(), ..self.error(kind, message + &self.note) })
    }

    fn run_on_board(&mut self, events: &Events) -> Result<u64, Error> {
        let Some(kernel) = self.model.on_board else {
            return Err(self.error(ErrorKind::Setup, "it shares globals with software, so it cannot run on a board"));
        };
        if !events.is_empty() {
            return Err(self.error(ErrorKind::Setup, "`reset_at` and `change_at` need the simulator, and not a board"));
        }
        let lease = self.lease.get_or_insert_with(|| Lease::new(self.model.has_state));
        let outcome = lease.call(kernel, self.regions.iter_mut().chain([&mut self.result]).collect(), self.max_cycles);
        self.lead += 1;
        outcome.map_err(|Failure { kind, message, trap }| {
            if kind != ErrorKind::Trap {
                self.reset();
            }
            let site = trap.and_then(|trap| kernel.traps.iter().position(|other| std::ptr::eq(trap, other)));
            Error { location: site.and_then(|site| self.model.trap_sites[site]), ..self.error(kind, message) }
        })
    }

    fn finish<R: Value>(&self, cycles: u64) -> Result<Run<R>, Error> {
        match R::load(self.result.bytes()) {
            Some(value) => Ok(Run { value, cycles }),
            None => Err(self.invalid::<R>(&self.result, 0)),
        }
    }

    fn begin_check(&mut self) -> Result<(), Error> {
        if self.events.has_changes() {
            self.events = Events::default();
            return Err(self.error(
                ErrorKind::Setup,
                "the software has no cycles to change a value in; use `call` after `change_at`",
            ));
        }
        let Model { name, tested_streams, .. } = self.model;
        if !tested_streams.is_empty() && self.settings.stall_seed.is_none() && !self.has_told_of_tests {
            eprintln!(
                "kernel `{name}` tests whether {tested_streams} is empty or full; `random_stalls(1)` tries it with gaps"
            );
            self.has_told_of_tests = true;
        }
        Ok(())
    }

    /// Carries out one step of a driver, and gives its cycles.
    ///
    /// # Safety
    ///
    /// The kernel has a driver, and the pointers in `access` are valid.
    pub(super) unsafe fn access(&mut self, access: &abi::Access) -> Result<u64, Error> {
        let hardware = match &mut self.hardware {
            Some(hardware) => hardware,
            None => self.hardware.insert(self.power_on()?),
        };
        // SAFETY: the caller's promise.
        let outcome = unsafe { hardware.access(access) };
        if outcome.0.status == abi::DONE {
            if access.kind == abi::RECEIVE {
                // SAFETY: that argument is a stream.
                self.regions.as_mut_slice()[access.offset as usize]
                    .replace(unsafe { outcome.stream(access.offset as usize) });
            }
            return Ok(outcome.0.cycles);
        }
        let (kind, message) = outcome.failure();
        Err(self.error(kind, message))
    }

    /// For a driver's bus: the position of the stream argument `name`.
    fn stream_named(&self, name: &str) -> Result<usize, Error> {
        let position = self.model.roles.iter().position(|role| role.name == name && role.extent == Extent::Stream);
        position.ok_or_else(|| self.error(ErrorKind::Setup, format!("`{name}` is not a stream argument")))
    }

    /// Offers `values` on a stream port, from now on.
    ///
    /// # Safety
    ///
    /// The kernel has a driver.
    pub(super) unsafe fn send<T: Value>(&mut self, name: &str, values: &[T]) -> Result<(), Error> {
        let position = self.stream_named(name)?;
        let (region, mut size) = (self.lend(position, values), T::LAYOUT.size as u32);
        let (offset, value, regions) = (position as u32, &raw mut size, &raw const region);
        // SAFETY: the caller's promise, and the region is this instance's own.
        unsafe { self.access(&abi::Access { kind: abi::SEND, offset, value, regions, region_count: 1 }) }.map(drop)
    }

    /// Takes the values that have come out of a stream port.
    ///
    /// # Safety
    ///
    /// The kernel has a driver.
    pub(super) unsafe fn receive<T: Value + Copy>(&mut self, name: &str) -> Result<Stream<T>, Error> {
        let position = self.stream_named(name)?;
        self.lend::<T>(position, &[]);
        let mut size = T::LAYOUT.size as u32;
        let (offset, value, regions) = (position as u32, &raw mut size, std::ptr::null());
        // SAFETY: the caller's promise, and there are no regions.
        unsafe { self.access(&abi::Access { kind: abi::RECEIVE, offset, value, regions, region_count: 0 }) }?;
        let mut values = Stream::new();
        self.copy_back_stream(position, &mut values).map(|()| values)
    }

    /// Calls the native version of a C kernel on the regions.
    pub fn native<R: Value>(&mut self) -> Result<R, Error> {
        let mut copies = self.copies();
        let (result, reply) = self.run_native::<R>(&mut copies)?;
        self.regions = copies;
        print!("{}", reply.printed);
        R::load(result.bytes()).ok_or_else(|| self.invalid::<R>(&result, 0))
    }

    /// Calls the hardware and the native program, and compares them. Bits that the latter never set become zero.
    ///
    /// # Safety
    ///
    /// As for [`Instance::call`].
    pub unsafe fn check<R: Value>(&mut self, lent: &[abi::Region]) -> Result<Run<R>, Error> {
        self.begin_check()?;
        let mut copies = self.copies();
        // SAFETY: the caller's promise.
        let cycles = unsafe { self.run_hardware::<R>(lent) }?;
        let (result, reply) = self.run_native::<R>(&mut copies)?;
        for (region, unset) in self.regions.iter_mut().chain([&mut self.result]).zip(&reply.unset) {
            region.clear_bits(unset);
        }
        self.regions.iter().zip(&copies).try_for_each(|(hardware, software)| self.agree(hardware, software))?;
        self.agree(&self.result, &result)?;
        self.finish(cycles)
    }

    /// Calls the native version of a Rust kernel.
    pub fn catch<R>(&mut self, function: impl FnOnce() -> R) -> Result<R, Error> {
        self.lead -= 1;
        catch_unwind(AssertUnwindSafe(function)).map_err(|panic| {
            let text = panic.downcast_ref().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            let text = text.unwrap_or("no message");
            let advice = "; hardware wraps unless `Build::overflow_checks` is on";
            let advice = if text.ends_with("with overflow") { advice } else { "" };
            let message = format!("the hardware finished, but the software panicked: {text}{advice}");
            self.error(ErrorKind::Native, message)
        })
    }

    /// Fails unless the hardware has left `software` in a region.
    pub fn compare<T: Value>(&self, region: usize, software: &[T]) -> Result<(), Error> {
        let hardware = &self.regions[region];
        self.agree(hardware, &Region::of(hardware.role, software))
    }

    /// Fails unless the hardware has left the values of `software` in a region.
    pub fn compare_stream<T: Value + Copy>(&self, region: usize, software: &Stream<T>) -> Result<(), Error> {
        self.compare(region, &software.to_vec())
    }

    /// Fails if the hardware has returned another value.
    pub fn compare_result<R: Value>(&self, software: &R) -> Result<(), Error> {
        self.agree(&self.result, &Region::of(&Region::RESULT, from_ref(software)))
    }

    /// Overwrites `values` with what the kernel left in a region.
    pub fn copy_back<T: Value>(&self, region: usize, values: &mut [T]) -> Result<(), Error> {
        let region = &self.regions[region];
        region.load_into(values).map_err(|index| self.invalid::<T>(region, index))
    }

    /// Makes `stream` hold what the kernel left in a region.
    pub fn copy_back_stream<T: Value + Copy>(&self, region: usize, stream: &mut Stream<T>) -> Result<(), Error> {
        let region = &self.regions[region];
        let load = |index| T::load(region.element(index)).ok_or_else(|| self.invalid::<T>(region, index));
        *stream = (0..region.len()).map(load).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn power_on(&self) -> Result<Hardware, Error> {
        Hardware::new(self.model.simulator, &self.settings).map_err(|cause| self.error(ErrorKind::Setup, cause))
    }

    fn copies(&self) -> Vec<Region> {
        self.regions.iter().map(Region::duplicate).collect()
    }

    fn agree(&self, hardware: &Region, software: &Region) -> Result<(), Error> {
        let Some(difference) = first_difference(hardware, software) else { return Ok(()) };
        let note = " (if the kernel has state: one version has been called more often than the other since `reset`)";
        Err(self.error(ErrorKind::Mismatch, difference + if self.lead == 0 { "" } else { note } + &self.note))
    }

    /// Gives the result too.
    fn run_native<R: Value>(&mut self, regions: &mut [Region]) -> Result<(Region, Reply), Error> {
        let program = self.model.native_program;
        let process = self.native.take().map_or_else(|| Process::start(program), Ok);
        let mut process =
            process.map_err(|error| self.error(ErrorKind::Setup, format!("cannot run `{program}`: {error}")))?;
        let mut result = Region::new(&Region::RESULT);
        result.reserve(&R::LAYOUT, R::LAYOUT.size);
        let reply = process.call(&mut regions.iter_mut().chain([&mut result]).collect::<Vec<_>>());
        self.lead -= 1;
        let reply = reply.map_err(|error| self.error(ErrorKind::Native, format!("the software crashed: {error}")))?;
        if let Some(failure) = &reply.failure {
            return Err(self.error(ErrorKind::Native, format!("the software {failure}\n{}", reply.printed).trim_end()));
        }
        self.native = Some(process);
        Ok((result, reply))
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
