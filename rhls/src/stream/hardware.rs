//! A queue as calls that the compiler turns into a channel. This code only ever becomes hardware.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

unsafe extern "C" {
    safe fn __rhls_stream_new() -> *mut u8;
    safe fn __rhls_stream_open(stream: *mut u8, slots: usize);
    fn __rhls_stream_write(stream: *mut u8, value: *const u8, size: usize);
    fn __rhls_stream_read(stream: *mut u8, value: *mut u8, size: usize);
    safe fn __rhls_stream_empty(stream: *mut u8) -> bool;
    safe fn __rhls_stream_full(stream: *mut u8) -> bool;
}

/// It holds the channel's name, so moving it changes nothing.
pub(super) struct Queue<T>(*mut u8, PhantomData<T>);

// SAFETY: the address is only a name, and the native queue is `Send` on the same terms.
unsafe impl<T: Send> Send for Queue<T> {}
// SAFETY: likewise.
unsafe impl<T: Sync> Sync for Queue<T> {}

impl<T: Copy> Queue<T> {
    #[inline(always)]
    pub(super) fn new(depth: usize) -> Self {
        let address = __rhls_stream_new();
        __rhls_stream_open(address, depth);
        Self::at(address)
    }

    #[inline(always)]
    pub(super) fn at(address: *mut u8) -> Self {
        Self(address, PhantomData)
    }

    #[inline(always)]
    pub(super) fn write(&mut self, value: T) {
        // SAFETY: there are that many bytes.
        unsafe { __rhls_stream_write(self.0, (&raw const value).cast(), const { size_of::<T>() }) }
    }

    #[inline(always)]
    pub(super) fn read(&mut self) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the channel gives the bytes of a `T`.
        unsafe {
            __rhls_stream_read(self.0, value.as_mut_ptr().cast(), const { size_of::<T>() });
            value.assume_init()
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        __rhls_stream_empty(self.0)
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        __rhls_stream_full(self.0)
    }
}
