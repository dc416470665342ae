//! Firmware must link without threads or an allocator, even if its kernels' source has processes.

use core::marker::PhantomData;

const NO_THREADS: &str = "processes need threads in software; call the kernel's hardware instead";

pub(super) struct Spawner<'scope, 'env: 'scope>(PhantomData<(&'scope mut &'scope (), &'env mut &'env (), *mut ())>);

impl<'scope> Spawner<'scope, '_> {
    pub(super) fn spawn(&self, _process: impl FnOnce() + Send + 'scope) {
        panic!("{NO_THREADS}");
    }
}

pub(super) fn scope<'env, R>(body: impl for<'scope> FnOnce(Spawner<'scope, 'env>) -> R) -> R {
    body(Spawner(PhantomData))
}

pub(super) struct Inlet<T>(PhantomData<core::cell::Cell<T>>);
pub(super) struct Outlet<T>(PhantomData<T>);

pub(super) fn channel<T>(_depth: usize) -> (Inlet<T>, Outlet<T>) {
    (Inlet(PhantomData), Outlet(PhantomData))
}

impl<T> Inlet<T> {
    pub(super) fn send(&self, _value: T) {
        panic!("{NO_THREADS}");
    }
}

impl<T> Outlet<T> {
    pub(super) fn receive(&self) -> Option<T> {
        panic!("{NO_THREADS}");
    }

    pub(super) fn is_empty(&self) -> bool {
        true
    }
}
