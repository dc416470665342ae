//! Processes that run at the same time, and the channels between them.

#[cfg(rhls_synthesis)]
mod hardware;
#[cfg(all(not(rhls_synthesis), target_os = "none"))]
mod no_threads;
#[cfg(all(not(rhls_synthesis), not(target_os = "none")))]
mod threads;

use core::cell::Cell;
use core::fmt;

#[cfg(rhls_synthesis)]
use hardware as system;
#[cfg(all(not(rhls_synthesis), target_os = "none"))]
use no_threads as system;
#[cfg(all(not(rhls_synthesis), not(target_os = "none")))]
use threads as system;

/// Lets `body` spawn processes, and returns once they have all ended. It is to hardware what `std::thread::scope` is to a
/// processor.
///
/// Each process is a circuit of its own. It may borrow the kernel's arguments, and talks to the others through
/// [channels](channel). If one runs for ever, so does the kernel.
///
/// ```
/// #[rhls::kernel]
/// pub fn sum_of_squares(values: &[u8; 64]) -> u32 {
///     let (squares, received) = rhls::channel();
///     rhls::scope(|scope| {
///         scope.spawn(move || values.iter().for_each(|value| squares.send(u32::from(*value).pow(2))));
///         received.into_iter().sum()
///     })
/// }
/// # fn main() {
/// assert_eq!(sum_of_squares(&[3; 64]), 576);
/// # }
/// ```
///
/// # Panics
///
/// In software, if a process does, or if all wait for each other. There each process is a thread, so a target with no
/// operating system can only call the hardware.
#[inline(always)]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(Scope<'scope, 'env>) -> R) -> R {
    system::scope(|spawner| body(Scope(spawner)))
}

/// What [`scope`] gives its body, to spawn processes with.
pub struct Scope<'scope, 'env: 'scope>(system::Spawner<'scope, 'env>);

impl<'scope> Scope<'scope, '_> {
    /// Starts a process. A loop around this must have a constant trip count, since it is unrolled.
    #[inline(always)]
    pub fn spawn(&self, process: impl FnOnce() + Send + 'scope) {
        self.0.spawn(process);
    }
}

/// The two ends of a channel that holds at least two values in hardware.
#[inline(always)]
pub fn channel<T: Copy>() -> (Sender<T>, Receiver<T>) {
    sync_channel(0)
}

/// The two ends of a channel that holds at least `depth` values in hardware. It must be a constant, up to 65,536.
#[inline(always)]
pub fn sync_channel<T: Copy>(depth: usize) -> (Sender<T>, Receiver<T>) {
    let (inlet, outlet) = system::channel(depth);
    (Sender(inlet), Receiver { outlet, has_ended: Cell::new(false) })
}

/// The end of a [`channel`] at which values go in. Dropping it tells the receiver that no more will come.
pub struct Sender<T: Copy>(system::Inlet<T>);

impl<T: Copy> Sender<T> {
    /// Adds a value. Hardware waits for room, even if the receiver is gone.
    #[inline(always)]
    pub fn send(&self, value: T) {
        self.0.send(value);
    }
}

/// The end of a [`channel`] at which values come out. As an iterator it ends when the sender has been dropped.
pub struct Receiver<T: Copy> {
    outlet: system::Outlet<T>,
    has_ended: Cell<bool>,
}

impl<T: Copy> Receiver<T> {
    /// Waits for the oldest value.
    ///
    /// # Errors
    ///
    /// If the sender has been dropped, and all its values have been taken.
    #[inline(always)]
    pub fn recv(&self) -> Result<T, RecvError> {
        let value = if self.has_ended.get() { None } else { self.outlet.receive() };
        self.has_ended.set(value.is_none());
        value.ok_or(RecvError)
    }

    /// Takes the oldest value if it is there now, so the result may depend on timing.
    ///
    /// # Errors
    ///
    /// If there is none.
    #[inline(always)]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        if !self.has_ended.get() && self.outlet.is_empty() {
            return Err(TryRecvError::Empty);
        }
        self.recv().map_err(|RecvError| TryRecvError::Disconnected)
    }

    /// Waits for each value, until the sender has been dropped.
    #[inline(always)]
    pub fn iter(&self) -> Values<&Self> {
        Values(self)
    }
}

/// The iterator of a [`Receiver`].
#[derive(Debug)]
pub struct Values<R>(R);

impl<T: Copy> Iterator for Values<Receiver<T>> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.0.recv().ok()
    }
}

impl<T: Copy> Iterator for Values<&Receiver<T>> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.0.recv().ok()
    }
}

impl<T: Copy> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = Values<Self>;

    #[inline(always)]
    fn into_iter(self) -> Values<Self> {
        Values(self)
    }
}

impl<T: Copy> IntoIterator for &Receiver<T> {
    type Item = T;
    type IntoIter = Values<Self>;

    #[inline(always)]
    fn into_iter(self) -> Values<Self> {
        Values(self)
    }
}

/// The [`Sender`] has been dropped, and all its values have been taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecvError;

/// Why [`Receiver::try_recv`] has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryRecvError {
    /// None has come yet.
    Empty,
    /// The [`Sender`] has been dropped, and all its values have been taken.
    Disconnected,
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl<T: Copy> fmt::Debug for Sender<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sender").finish_non_exhaustive()
    }
}

impl<T: Copy> fmt::Debug for Receiver<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Receiver").finish_non_exhaustive()
    }
}
