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
/// # Safety
///
/// The kernel must reach nothing but a buffer at the address that [`Platform::lend`] gives for it.
pub unsafe trait Platform {
    /// Reads the register at a byte offset. Accesses of registers keep their order.
    fn read(&mut self, offset: u32) -> u32;

    /// Writes one.
    fn write(&mut self, offset: u32, value: u32);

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
    /// A kernel's control bus is at `base`, uncached, and nothing else uses it. Its masters reach memory at the
    /// processor's addresses. If it is written in C, it stays within the buffers that it is given.
    pub const unsafe fn new(base: usize) -> Self {
        Self { base, clean: |_| {}, invalidate: |_| {} }
    }

    /// For a data cache that the kernel's masters do not see. `clean` writes each buffer back before a call, and
    /// `invalidate` drops each writable one from the cache after it.
    #[must_use]
    pub const fn with_cache(self, clean: fn(Buffer), invalidate: fn(Buffer)) -> Self {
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
    fn read(&mut self, offset: u32) -> u32 {
        // SAFETY: the promise made to `new`.
        unsafe { self.register(offset).read_volatile() }
    }

    #[inline]
    fn write(&mut self, offset: u32, value: u32) {
        // SAFETY: the promise made to `new`.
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
