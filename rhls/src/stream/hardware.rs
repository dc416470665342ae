//! A queue as calls that the compiler turns into a channel. This code only ever becomes hardware.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

unsafe extern "C" {
    safe fn __rhls_stream_new() -> *mut u8;
    safe fn __rhls_stream_open(stream: *mut u8, slots: usize);
    fn __rhls_stream_write(stream: *mut u8, value: *const u8, size: usize);
    fn __rhls_stream_read(stream: *mut u8, value: *mut u8, size: usize);
    safe fn __rhls_stream_empty(stream: *mut u8) -> bool;
    safe fn __rhls_stream_ended(port: *mut u8) -> bool;
    safe fn __rhls_stream_full(stream: *mut u8) -> bool;
}

/// It holds the channel's name, so moving it changes nothing.
pub(super) struct Queue<T> {
    address: *mut u8,
    is_port: bool,
    element: PhantomData<T>,
}

// SAFETY: the address is only a name, and the native queue is `Send` on the same terms.
unsafe impl<T: Send> Send for Queue<T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Queue<T> {}

impl<T: Copy> Queue<T> {
    #[inline(always)]
    pub(super) fn new(depth: usize) -> Self {
        let address = __rhls_stream_new();
        __rhls_stream_open(address, depth);
        Self { address, is_port: false, element: PhantomData }
    }

    #[inline(always)]
    pub(super) fn port(address: *mut u8) -> Self {
        Self { address, is_port: true, element: PhantomData }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, value: T) {
        // SAFETY: there are that many bytes.
        unsafe { __rhls_stream_write(self.address, (&raw const value).cast(), const { size_of::<T>() }) }
    }

    #[inline(always)]
    pub(super) fn read(&mut self) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the channel gives the bytes of a `T`.
        unsafe {
            __rhls_stream_read(self.address, value.as_mut_ptr().cast(), const { size_of::<T>() });
            value.assume_init()
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        __rhls_stream_empty(self.address)
    }

    /// For a port this is false in hardware. It is still a call, since co-simulation also runs this code natively.
    #[inline(always)]
    pub(super) fn has_ended(&self) -> bool {
        if self.is_port { __rhls_stream_ended(self.address) } else { self.is_empty() }
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        __rhls_stream_full(self.address)
    }
}
