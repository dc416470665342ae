//! One call, from its start until the hardware has let go of its buffers.

use core::task::Poll;

use super::control::{self, ABORT, CONTINUE, CONTROL, DONE, ENABLES, GLOBAL_ENABLE, IDLE, PENDING, START};
use super::device::Device;
use super::repair::repair_all;
use super::{Buffer, Error, Platform};
use crate::Value;

/// A call that has started. It borrows its arguments; dropping it aborts it, and waits until the hardware has stopped.
#[must_use = "dropping a call aborts it"]
pub trait Call<P>: Sized {
    /// What the kernel returns.
    type Output;

    /// Reads the status once.
    ///
    /// # Panics
    ///
    /// If it has already given the result.
    fn poll(&mut self) -> Poll<Result<Self::Output, Error>>;

    /// The driver's platform.
    fn platform(&mut self) -> &mut P;

    /// Polls until the call ends.
    fn wait(mut self) -> Result<Self::Output, Error> {
        loop {
            if let Poll::Ready(result) = self.poll() {
                return result;
            }
        }
    }

    /// Turns the kernel's interrupt on, and sleeps in `interrupt` until the call ends.
    ///
    /// `interrupt` must return if the line is already high, and may return early. The line falls before this returns.
    fn on_interrupt(self, interrupt: impl AsyncFnMut(&mut P)) -> impl Future<Output = Result<Self::Output, Error>>;
}

/// A buffer, and the register of its address.
#[derive(Clone, Copy, Debug)]
pub struct Loan {
    buffer: Buffer,
    offset: u32,
    is_wide: bool,
    /// Makes every element a value again, and gives whether all were.
    repair: unsafe fn(Buffer) -> bool,
}

impl Loan {
    /// For the kernel to read.
    pub fn shared<T: Value>(values: &[T], offset: u32, is_wide: bool) -> Self {
        let buffer = Buffer { address: values.as_ptr().cast_mut().cast(), bytes: size_of_val(values), writable: false };
        Self { buffer, offset, is_wide, repair: |_| true }
    }

    /// For it to write too.
    pub fn exclusive<T: Value>(values: &mut [T], offset: u32, is_wide: bool) -> Self {
        let buffer = Buffer { bytes: size_of_val(values), address: values.as_mut_ptr().cast(), writable: true };
        Self { buffer, offset, is_wide, repair: repair_all::<T> }
    }
}

// SAFETY: it stands for a reference to plain data.
unsafe impl Send for Loan {}

struct Running<'a, P: Platform, const N: usize, F> {
    device: &'a mut Device<P>,
    loans: [Loan; N],
    /// Whether the kernel is in safe Rust, and so leaves only values behind if it runs to its end.
    is_rust: bool,
    /// Reads the results. None once the call has ended.
    collect: Option<F>,
    polls: u64,
    interrupts: bool,
}

impl<P: Platform> Device<P> {
    /// Fails unless the right hardware is there and idle. It comes before any argument is written.
    pub fn prepare(&mut self) -> Result<(), Error> {
        self.identify()?;
        if self.status() & IDLE == 0 { Err(Error::Busy) } else { Ok(()) }
    }

    /// Fails unless the right hardware is there.
    pub fn identify(&mut self) -> Result<(), Error> {
        // SAFETY: every kernel has this register, and reading it changes nothing.
        let id = unsafe { self.platform.read(GLOBAL_ENABLE) } >> 1;
        if id == self.id { Ok(()) } else { Err(Error::WrongInterface) }
    }

    /// Starts the kernel, and leaves it running.
    ///
    /// # Safety
    ///
    /// `prepare` has succeeded, and the kernel reaches no memory.
    pub unsafe fn run(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.platform.write(CONTROL, START) };
    }

    /// Whether the call of [`Self::run`] goes on. The error is why it has ended.
    pub fn is_running(&mut self) -> Result<bool, Error> {
        self.identify()?;
        let status = self.status();
        if status & DONE == 0 {
            return Ok(status & IDLE == 0);
        }
        // SAFETY: every kernel has this register, and this starts nothing.
        unsafe { self.platform.write(CONTROL, CONTINUE) };
        self.error_in(status).map_or(Ok(false), Err)
    }

    /// Ends the call of [`Self::run`].
    pub fn stop(&mut self) -> Result<(), Error> {
        self.identify()?;
        self.abort();
        // SAFETY: every kernel has this register, and this starts nothing.
        unsafe { self.platform.write(CONTROL, CONTINUE) };
        Ok(())
    }

    /// The buffers may be freed as soon as this returns, so it waits for as long as the memory takes.
    fn abort(&mut self) {
        // SAFETY: every kernel has this register, and this starts nothing.
        unsafe { self.platform.write(CONTROL, ABORT) };
        while self.status() & (DONE | IDLE) == 0 {}
    }

    /// What the `status` of a call that has ended says went wrong.
    fn error_in(&self, status: u32) -> Option<Error> {
        let trap = |site: u32| self.traps.get(site as usize - 1).map_or(Error::WrongInterface, Error::Trap);
        control::trap_site(status).map_or_else(Some, |site| site.map(trap))
    }

    fn status(&mut self) -> u32 {
        // SAFETY: every kernel has this register, and any call that is running is this driver's.
        unsafe { self.platform.read(CONTROL) }
    }
}

/// Lends the buffers and starts the kernel.
///
/// # Safety
///
/// `prepare` has succeeded, and the arguments are written. The buffers are borrowed for `'a`, and the kernel reaches no
/// other memory. If there are any, the result is not leaked and its platform is not replaced.
pub unsafe fn start<'a, P: Platform, const N: usize, R>(
    device: &'a mut Device<P>,
    loans: [Loan; N],
    is_rust: bool,
    collect: impl FnOnce(&mut Device<P>) -> Result<R, Error> + 'a,
) -> Result<impl Call<P, Output = R> + 'a, Error> {
    // SAFETY: the caller's promise.
    let addresses = loans.map(|loan| unsafe { device.platform.lend(loan.buffer) });
    let mut call = Running { device, loans, is_rust, collect: Some(collect), polls: 0, interrupts: false };
    // An error drops the call, which takes the buffers back.
    for (at, (loan, address)) in loans.iter().zip(addresses).enumerate() {
        let end = address.saturating_add(loan.buffer.bytes as u64);
        let meets = |(other, start): (&Loan, u64)| {
            let shared = address.max(start) < end.min(start.saturating_add(other.buffer.bytes as u64));
            shared && (loan.buffer.writable || other.buffer.writable)
        };
        if loans[..at].iter().zip(addresses).any(meets) {
            return Err(Error::Overlap);
        }
        if !loan.is_wide && end > 1 << 32 {
            return Err(Error::UnsuitableBuffer);
        }
        // SAFETY: the caller's promise, and the buffer is lent at that address.
        unsafe {
            call.platform().write(loan.offset, address as u32);
            if loan.is_wide {
                call.platform().write(loan.offset + 4, (address >> 32) as u32);
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe { call.platform().write(CONTROL, START) };
    Ok(call)
}

impl<P: Platform, const N: usize, F> Running<'_, P, N, F> {
    /// Takes the buffers back. Fails if the kernel has left bits in one that are no value.
    fn release(&mut self, has_returned: bool) -> Result<(), Error> {
        let platform = &mut self.device.platform;
        // SAFETY: every kernel has these registers, and this starts nothing.
        unsafe {
            platform.write(CONTROL, CONTINUE);
            if self.interrupts {
                platform.write(ENABLES, 0);
                let pending = platform.read(PENDING);
                platform.write(PENDING, pending);
            }
        }
        let mut is_valid = true;
        for loan in &self.loans {
            // SAFETY: it was lent, and the kernel has stopped.
            unsafe { platform.reclaim(loan.buffer) };
            if !(self.is_rust && has_returned) {
                // SAFETY: the call still borrows it.
                is_valid &= unsafe { (loan.repair)(loan.buffer) };
            }
        }
        if is_valid { Ok(()) } else { Err(Error::InvalidValue) }
    }
}

impl<P: Platform, const N: usize, R, F: FnOnce(&mut Device<P>) -> Result<R, Error>> Call<P> for Running<'_, P, N, F> {
    type Output = R;

    fn poll(&mut self) -> Poll<Result<R, Error>> {
        assert!(self.collect.is_some(), "the call has already given its result");
        let status = self.device.status();
        self.polls += 1;
        let error = if status & (DONE | IDLE) != 0 {
            self.device.error_in(status)
        } else if self.polls < self.device.most_polls {
            return Poll::Pending;
        } else {
            self.device.abort();
            Some(Error::Timeout)
        };
        let collect = self.collect.take().expect("checked above");
        let released = self.release(error.is_none());
        if let Some(error) = error.or(released.err()) {
            return Poll::Ready(Err(error));
        }
        // Safe code can have swapped the platform for another kernel's, which need not have the outputs' registers.
        Poll::Ready(self.device.identify().and_then(|()| collect(self.device)))
    }

    fn platform(&mut self) -> &mut P {
        &mut self.device.platform
    }

    async fn on_interrupt(mut self, mut interrupt: impl AsyncFnMut(&mut P)) -> Result<R, Error> {
        self.interrupts = true;
        // SAFETY: every kernel has these registers, and this starts nothing.
        unsafe {
            self.platform().write(ENABLES, 1);
            self.platform().write(GLOBAL_ENABLE, 1);
        }
        loop {
            // The call may have ended before the interrupt was on, so the status comes first.
            if let Poll::Ready(result) = self.poll() {
                return result;
            }
            interrupt(self.platform()).await;
        }
    }
}

impl<P: Platform, const N: usize, F> Drop for Running<'_, P, N, F> {
    fn drop(&mut self) {
        if self.collect.is_some() {
            self.device.abort();
            let _ = self.release(false);
        }
    }
}
