//! Each process as a thread. They count how many of them wait, so that a deadlock is a panic.

extern crate std;

use core::cell::{Cell, RefCell};
use core::marker::PhantomData;
use std::boxed::Box;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{thread, thread_local};

/// No queue of the hardware holds more, so a process that never receives can be stopped here.
const MOST_VALUES: usize = 1 << 18;

/// All processes under one outermost scope, and the thread that has opened that.
#[derive(Default)]
struct Network {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    spawned: usize,
    /// Those that have found nothing to do since the last change.
    waiting: usize,
    changes: u64,
    /// The first poll in vain since the last change, once a process has panicked.
    idle_since: Option<Instant>,
    /// The first panic. The other processes go on for as long as they can, as when the input of a kernel has run out.
    panic: Option<Box<dyn core::any::Any + Send>>,
    has_failed: bool,
    /// Whether all have waited at once. Each then unwinds.
    is_stuck: bool,
}

/// The payload that unwinds a process after another has panicked.
struct Stopped;

thread_local! {
    static NETWORK: RefCell<Option<Arc<Network>>> = const { RefCell::new(None) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Network {
    fn current() -> Option<Arc<Self>> {
        NETWORK.with_borrow(Clone::clone)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = lock(&self.state);
        change(&mut state);
        state.changes += 1;
        state.idle_since = None;
        if core::mem::take(&mut state.waiting) > 0 {
            self.changed.notify_all();
        }
    }

    /// Runs `part`, and keeps its panic for the outermost scope.
    fn guard<R>(&self, part: impl FnOnce() -> R) -> Option<R> {
        let fail = |panic| {
            self.change(|state| {
                state.has_failed = true;
                if state.panic.as_ref().is_none_or(|first| first.is::<Stopped>()) {
                    state.panic = Some(panic);
                }
            });
        };
        catch_unwind(AssertUnwindSafe(part)).map_err(fail).ok()
    }
}

fn note_change() {
    if let Some(network) = Network::current() {
        network.change(|_| {});
    }
}

/// Once a process has panicked, one that only polls would keep the scope from ever ending.
fn note_poll_in_vain() {
    const PATIENCE: Duration = Duration::from_millis(100);
    let Some(network) = Network::current() else { return };
    let mut state = lock(&network.state);
    if state.has_failed && state.idle_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
        drop(state);
        resume_unwind(Box::new(Stopped));
    }
}

#[track_caller]
fn wait_until(is_ready: impl Fn() -> bool) {
    let network = Network::current().unwrap_or_default();
    let mut state = lock(&network.state);
    while !is_ready() {
        if state.is_stuck {
            drop(state);
            resume_unwind(Box::new(Stopped));
        }
        state.waiting += 1;
        if state.waiting > state.spawned {
            state.is_stuck = true;
            let has_failed = state.has_failed;
            drop(state);
            assert!(has_failed, "the processes are deadlocked: each waits for a channel");
            resume_unwind(Box::new(Stopped));
        }
        let seen = state.changes;
        state =
            network.changed.wait_while(state, |state| state.changes == seen).unwrap_or_else(PoisonError::into_inner);
    }
}

/// The processes of one scope.
#[derive(Default)]
struct Children {
    running: usize,
    have_failed: bool,
}

pub(super) struct Spawner<'scope, 'env: 'scope> {
    threads: &'scope thread::Scope<'scope, 'env>,
    network: Arc<Network>,
    children: Arc<Mutex<Children>>,
    /// No process can take it along.
    unshared: PhantomData<*mut ()>,
}

impl<'scope> Spawner<'scope, '_> {
    pub(super) fn spawn(&self, process: impl FnOnce() + Send + 'scope) {
        let (network, children) = (self.network.clone(), self.children.clone());
        lock(&children).running += 1;
        network.change(|state| state.spawned += 1);
        self.threads.spawn(move || {
            NETWORK.set(Some(network.clone()));
            let has_failed = network.guard(process).is_none();
            lock(&children).have_failed |= has_failed;
            lock(&children).running -= 1;
            network.change(|state| state.spawned -= 1);
        });
    }
}

pub(super) fn scope<'env, R>(body: impl for<'scope> FnOnce(Spawner<'scope, 'env>) -> R) -> R {
    let outer = Network::current();
    let (network, children) = (outer.clone().unwrap_or_default(), Arc::<Mutex<Children>>::default());
    NETWORK.set(Some(network.clone()));
    let result = thread::scope(|threads| {
        let spawner = Spawner { threads, network: network.clone(), children: children.clone(), unshared: PhantomData };
        let result = network.guard(|| body(spawner));
        network.guard(|| wait_until(|| lock(&children).running == 0)).and(result)
    });
    let has_failed = lock(&children).have_failed;
    let panic = if outer.is_none() { lock(&network.state).panic.take() } else { None };
    NETWORK.set(outer);
    result.filter(|_| !has_failed).unwrap_or_else(|| resume_unwind(panic.unwrap_or_else(|| Box::new(Stopped))))
}

struct Queue<T> {
    values: VecDeque<T>,
    is_closed: bool,
}

/// As in hardware, two processes cannot send at once.
pub(super) struct Inlet<T>(Arc<Mutex<Queue<T>>>, PhantomData<Cell<()>>);
pub(super) struct Outlet<T>(Arc<Mutex<Queue<T>>>);

pub(super) fn channel<T>(_depth: usize) -> (Inlet<T>, Outlet<T>) {
    let queue = Arc::new(Mutex::new(Queue { values: VecDeque::new(), is_closed: false }));
    (Inlet(queue.clone(), PhantomData), Outlet(queue))
}

impl<T> Inlet<T> {
    pub(super) fn send(&self, value: T) {
        wait_until(|| lock(&self.0).values.len() < MOST_VALUES);
        lock(&self.0).values.push_back(value);
        note_change();
    }
}

impl<T> Drop for Inlet<T> {
    fn drop(&mut self) {
        // A panic ends the receiver in another way, which must not look like the end of the values.
        lock(&self.0).is_closed = !thread::panicking();
        note_change();
    }
}

impl<T> Outlet<T> {
    pub(super) fn receive(&self) -> Option<T> {
        wait_until(|| !self.has_nothing());
        let value = lock(&self.0).values.pop_front();
        note_change();
        value
    }

    pub(super) fn is_empty(&self) -> bool {
        if self.has_nothing() {
            note_poll_in_vain();
        }
        thread::yield_now();
        self.has_nothing()
    }

    fn has_nothing(&self) -> bool {
        let queue = lock(&self.0);
        queue.values.is_empty() && !queue.is_closed
    }
}
