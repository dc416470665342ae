//! Processes and channels as calls that the compiler knows. Co-simulation also runs this code natively.

use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};

type Function = unsafe extern "C" fn(*mut u8);

unsafe extern "C" {
    /// The compiler checks by `name` that each process is spawned in the innermost scope.
    fn __rhls_process_scope(function: Function, argument: *mut u8, name: *mut u8);
    /// The process has a copy of the `bytes` at `argument`.
    fn __rhls_process_spawn(function: Function, argument: *mut u8, bytes: usize, scope: *mut u8);
    safe fn __rhls_stream_new() -> *mut u8;
    safe fn __rhls_stream_open(stream: *mut u8, slots: usize);
    safe fn __rhls_stream_empty(stream: *mut u8) -> bool;
    fn __rhls_stream_send(stream: *mut u8, value: *const u8, size: usize);
    /// Says whether it has found the end, and so no value.
    fn __rhls_stream_receive(stream: *mut u8, value: *mut u8, size: usize) -> bool;
    safe fn __rhls_stream_close(stream: *mut u8, no_value: *const u8, size: usize);
}

/// Takes the closure at `closure`, and calls it.
unsafe extern "C" fn call<F: FnOnce()>(closure: *mut u8) {
    // SAFETY: each is taken once.
    unsafe { closure.cast::<F>().read()() }
}

#[inline(always)]
fn caller_of<F: FnOnce()>(_closure: &F) -> Function {
    call::<F>
}

/// Both lifetimes are invariant, and no process can take it along.
pub(super) struct Spawner<'scope, 'env: 'scope> {
    name: *mut u8,
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

impl<'scope> Spawner<'scope, '_> {
    #[inline(always)]
    pub(super) fn spawn<F: FnOnce() + Send + 'scope>(&self, process: F) {
        let mut process = ManuallyDrop::new(process);
        // SAFETY: the scope waits for the process, so what that borrows outlasts it.
        unsafe { __rhls_process_spawn(call::<F>, (&raw mut process).cast(), const { size_of::<F>() }, self.name) }
    }
}

#[inline(always)]
pub(super) fn scope<'env, R>(body: impl for<'scope> FnOnce(Spawner<'scope, 'env>) -> R) -> R {
    let (mut result, name) = (MaybeUninit::uninit(), __rhls_stream_new());
    let mut closure = ManuallyDrop::new(|| _ = result.write(body(Spawner { name, lifetimes: PhantomData })));
    // SAFETY: the closure has run when the call returns.
    unsafe {
        __rhls_process_scope(caller_of(&*closure), (&raw mut closure).cast(), name);
        result.assume_init()
    }
}

/// It holds the channel's name, as the other end does. It is invariant, or it could send a reference that ends too soon.
pub(super) struct Inlet<T>(*mut u8, PhantomData<core::cell::Cell<T>>);
pub(super) struct Outlet<T>(*mut u8, PhantomData<T>);

// SAFETY: the address is only a name, and the native ends are `Send` on the same terms.
unsafe impl<T: Send> Send for Inlet<T> {}
// SAFETY: likewise.
unsafe impl<T: Send> Send for Outlet<T> {}

#[inline(always)]
pub(super) fn channel<T>(depth: usize) -> (Inlet<T>, Outlet<T>) {
    let address = __rhls_stream_new();
    __rhls_stream_open(address, depth);
    (Inlet(address, PhantomData), Outlet(address, PhantomData))
}

impl<T> Inlet<T> {
    #[inline(always)]
    pub(super) fn send(&self, value: T) {
        // SAFETY: there are that many bytes.
        unsafe { __rhls_stream_send(self.0, (&raw const value).cast(), const { size_of::<T>() }) }
    }
}

impl<T> Drop for Inlet<T> {
    #[inline(always)]
    fn drop(&mut self) {
        __rhls_stream_close(self.0, core::ptr::null(), const { size_of::<T>() });
    }
}

impl<T> Outlet<T> {
    #[inline(always)]
    pub(super) fn receive(&self) -> Option<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: unless it has ended, the channel gives the bytes of a `T`.
        unsafe {
            let has_ended = __rhls_stream_receive(self.0, value.as_mut_ptr().cast(), const { size_of::<T>() });
            if has_ended { None } else { Some(value.assume_init()) }
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        __rhls_stream_empty(self.0)
    }
}
