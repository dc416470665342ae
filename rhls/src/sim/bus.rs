//! The control bus and the memory of a simulated kernel, for its driver.

use std::vec::Vec;

use super::abi;
use super::instance::Instance;
use crate::driver::{Buffer, Confined, Platform};
use crate::{Stream, Value};

const PAGE: usize = 4096;

/// A [`Platform`] on which a driver runs the Verilog. Time passes only while the driver uses it.
///
/// The kernel works on copies of the buffers, as if behind a cache, and any other address gets an error response.
///
/// # Panics
///
/// Its methods panic if the Verilog breaks a rule of its buses, or if a stream has another name or type.
#[derive(Debug)]
pub struct Bus {
    instance: Instance,
    copies: Vec<Lent>,
    cycles: u64,
}

#[derive(Debug)]
struct Lent {
    original: (usize, usize),
    writable: bool,
    storage: Vec<u8>,
    /// Where the copy starts: at the original's place within a page.
    start: usize,
}

impl Bus {
    /// # Safety
    ///
    /// The kernel has a driver.
    #[doc(hidden)]
    pub unsafe fn new(instance: Instance) -> Self {
        Self { instance, copies: Vec::new(), cycles: 0 }
    }

    /// The clock cycles so far.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// Lets at most `cycles` pass, until the interrupt is high. Gives whether it is.
    pub fn wait_for_interrupt(&mut self, cycles: u32) -> bool {
        self.access(abi::WAIT, 0, cycles) != 0
    }

    /// Offers `values` on the kernel's stream argument `name`, after those of earlier calls. It takes them as time passes.
    pub fn send<T: Value>(&mut self, name: &str, values: &[T]) {
        // SAFETY: the promise made to `new`.
        unsafe { self.instance.send(name, values) }.unwrap_or_else(|error| panic!("{error}"));
    }

    /// Takes the values that the kernel has so far written to its stream argument `name`.
    pub fn receive<T: Value + Copy>(&mut self, name: &str) -> Stream<T> {
        // SAFETY: the promise made to `new`.
        unsafe { self.instance.receive(name) }.unwrap_or_else(|error| panic!("{error}"))
    }

    /// Asserts the reset of the kernel and of its buses.
    pub fn reset(&mut self) {
        self.access(abi::RESET, 0, 0);
    }

    fn access(&mut self, kind: u32, offset: u32, mut value: u32) -> u32 {
        let region = |copy: &mut Lent| abi::Region {
            address: copy.storage[copy.start..].as_mut_ptr(),
            bytes: copy.original.1,
            writable: copy.writable.into(),
        };
        let regions: Vec<abi::Region> = self.copies.iter_mut().map(region).collect();
        let access =
            abi::Access { kind, offset, value: &raw mut value, regions: regions.as_ptr(), region_count: regions.len() };
        // SAFETY: the promise made to `new`, and the regions are this bus's own copies.
        self.cycles += unsafe { self.instance.access(&access) }.unwrap_or_else(|error| panic!("{error}"));
        value
    }
}

// SAFETY: the simulator reaches only the copies, and only those of writable buffers are copied back.
unsafe impl Confined for Bus {}

// SAFETY: the simulator reaches only the copies.
unsafe impl Platform for Bus {
    unsafe fn read(&mut self, offset: u32) -> u32 {
        self.access(abi::READ, offset, 0)
    }

    unsafe fn write(&mut self, offset: u32, value: u32) {
        self.access(abi::WRITE, offset, value);
    }

    unsafe fn lend(&mut self, Buffer { address, bytes, writable }: Buffer) -> u64 {
        let mut storage = std::vec![0; bytes + PAGE];
        let start = address.addr().wrapping_sub(storage.as_ptr().addr()) % PAGE;
        let copy = storage[start..].as_mut_ptr();
        // SAFETY: the caller's promise, and the storage has room.
        unsafe { copy.copy_from_nonoverlapping(address, bytes) };
        self.copies.push(Lent { original: (address.addr(), bytes), writable, storage, start });
        copy.expose_provenance() as u64
    }

    unsafe fn reclaim(&mut self, Buffer { address, bytes, writable }: Buffer) {
        let at = self.copies.iter().position(|copy| copy.original == (address.addr(), bytes));
        let copy = self.copies.remove(at.expect("only a lent buffer is reclaimed"));
        if writable {
            // SAFETY: the caller's promise.
            unsafe { address.copy_from_nonoverlapping(copy.storage[copy.start..].as_ptr(), bytes) };
        }
    }
}
