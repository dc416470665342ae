//! How a driver reaches the hardware.

/// Memory that a kernel reads or writes by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// Where the processor has it.
    pub address: *mut u8,
    /// Its size.
    pub bytes: usize,
    /// Whether the kernel may write it.
    pub writable: bool,
}

/// The way to one kernel's registers, and the way from its masters to memory.
///
/// A register can tell the kernel where to write, so only unsafe code may touch one:
///
/// ```compile_fail,E0133
/// fn redirect(platform: &mut impl rhls::driver::Platform) {
///     platform.write(0x18, 0x8000_0000);
/// }
/// ```
///
/// ```compile_fail,E0133
/// fn peek(platform: &mut impl rhls::driver::Platform) -> u32 {
///     platform.read(0x1000_0000)
/// }
/// ```
///
/// # Safety
///
/// The registers are those of one kernel that is started on its control bus, and nothing else uses them. At the address
/// that [`Platform::lend`] gives for a buffer, the kernel reaches that buffer or nothing.
pub unsafe trait Platform {
    /// Reads the register at a byte offset. Accesses of registers keep their order.
    ///
    /// # Safety
    ///
    /// The offset is a multiple of 4 within the kernel's map. While a driver's call is running, only that call
    /// may do this, since reading clears some bits.
    unsafe fn read(&mut self, offset: u32) -> u32;

    /// Writes one.
    ///
    /// # Safety
    ///
    /// As for [`Platform::read`]. A call that this starts, or restarts, reaches only memory that it may.
    unsafe fn write(&mut self, offset: u32, value: u32);

    /// Makes what the processor has written visible to the kernel before any later access of a register, and gives the
    /// buffer's address on the kernel's bus.
    ///
    /// # Safety
    ///
    /// The buffer is valid, and the processor leaves it alone, until [`Platform::reclaim`].
    unsafe fn lend(&mut self, buffer: Buffer) -> u64;

    /// Makes what the kernel has written visible to the processor.
    ///
    /// # Safety
    ///
    /// The buffer is lent, and the kernel has stopped.
    unsafe fn reclaim(&mut self, buffer: Buffer);
}

/// A platform on which a kernel cannot reach memory that has not been lent to it, such as the simulated bus.
///
/// A kernel in C has no bounds checks, so its arguments can lead it anywhere. If it has a master, its driver has a safe
/// `call` only on such a platform.
///
/// ```compile_fail,E0277
/// fn is_confined<P: rhls::driver::Confined>() {}
/// is_confined::<rhls::driver::Mmio>();
/// ```
///
/// # Safety
///
/// Whatever addresses the kernel uses, it reads only buffers that are lent, and writes only those that are writable.
#[diagnostic::on_unimplemented(
    message = "on `{Self}`, a kernel in C with a master could write any memory",
    note = "use `unsafe {{ driver.start(...) }}?.wait()`, with arguments that keep the kernel within its buffers"
)]
pub unsafe trait Confined: Platform {}

/// Registers in the processor's address space, and masters that use the processor's addresses.
#[derive(Debug)]
pub struct Mmio {
    base: usize,
    clean: fn(Buffer),
    invalidate: fn(Buffer),
}

impl Mmio {
    /// # Safety
    ///
    /// The control bus of a kernel that is started on it is at `base`, uncached, and nothing else uses it. Its masters
    /// reach memory at the processor's addresses, and no cache hides it from them unless [`Mmio::with_cache`] follows.
    pub const unsafe fn new(base: usize) -> Self {
        Self { base, clean: |_| {}, invalidate: |_| {} }
    }

    /// For a data cache that the kernel's masters do not see. `clean` writes each buffer back before a call, and
    /// `invalidate` drops each writable one from the cache after it.
    ///
    /// ```compile_fail,E0133
    /// fn neglect(registers: rhls::driver::Mmio) -> rhls::driver::Mmio {
    ///     registers.with_cache(|_| {}, |_| {})
    /// }
    /// ```
    ///
    /// # Safety
    ///
    /// The functions do that, and lose no write to other data that shares a cache line with a buffer.
    #[must_use]
    pub const unsafe fn with_cache(self, clean: fn(Buffer), invalidate: fn(Buffer)) -> Self {
        Self { clean, invalidate, ..self }
    }

    fn register(&self, offset: u32) -> *mut u32 {
        core::ptr::with_exposed_provenance_mut(self.base + offset as usize)
    }
}

/// Orders accesses of memory and of devices, which an atomic fence does not do on RISC-V or Arm.
fn fence() {
    #[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))]
    // SAFETY: it has no other effect.
    unsafe {
        core::arch::asm!("fence iorw, iorw", options(nostack))
    };
    #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
    // SAFETY: it has no other effect.
    unsafe {
        core::arch::asm!("dsb sy", options(nostack))
    };
    core::sync::atomic::fence(core::sync::atomic::Ordering::SeqCst);
}

// SAFETY: the promise made to `new`.
unsafe impl Platform for Mmio {
    #[inline]
    unsafe fn read(&mut self, offset: u32) -> u32 {
        // SAFETY: the promise made to `new`, and the caller's.
        unsafe { self.register(offset).read_volatile() }
    }

    #[inline]
    unsafe fn write(&mut self, offset: u32, value: u32) {
        // SAFETY: the promise made to `new`, and the caller's.
        unsafe { self.register(offset).write_volatile(value) }
    }

    unsafe fn lend(&mut self, buffer: Buffer) -> u64 {
        let address = buffer.address.expose_provenance();
        fence();
        (self.clean)(buffer);
        fence();
        address as u64
    }

    unsafe fn reclaim(&mut self, buffer: Buffer) {
        fence();
        if buffer.writable {
            (self.invalidate)(buffer);
            fence();
        }
    }
}
