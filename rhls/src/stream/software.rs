//! A queue without a bound.

#[cfg(not(target_os = "none"))]
extern crate alloc;

#[cfg(not(target_os = "none"))]
pub(crate) type Values<T> = alloc::collections::VecDeque<T>;

/// Firmware must link without an allocator, even if its kernels' source has streams.
#[cfg(target_os = "none")]
struct Values<T>(core::marker::PhantomData<T>);

#[cfg(target_os = "none")]
impl<T> Values<T> {
    fn new() -> Self {
        Self(core::marker::PhantomData)
    }

    fn push_back(&mut self, _value: T) {
        panic!("a stream needs a heap in software; call the kernel's hardware instead");
    }

    fn pop_front(&mut self) -> Option<T> {
        None
    }

    fn is_empty(&self) -> bool {
        true
    }
}

pub(super) struct Queue<T>(Values<T>);

impl<T: Copy> Queue<T> {
    pub(super) fn new(_depth: usize) -> Self {
        Self(Values::new())
    }

    pub(super) fn write(&mut self, value: T) {
        self.0.push_back(value);
    }

    #[track_caller]
    pub(super) fn read(&mut self) -> T {
        self.0.pop_front().expect("a value is read from a stream that is empty")
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        false
    }

    #[cfg(all(feature = "board", not(target_os = "none")))]
    pub(super) fn waiting(&self) -> &Values<T> {
        &self.0
    }
}
