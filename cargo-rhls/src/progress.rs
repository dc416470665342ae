//! Tells a user at a terminal what a long step is doing.
//!
//! It prints whole lines, ever more rarely. A line that is redrawn would erase what a simulated program prints.

use std::io::{IsTerminal, stderr};
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

const FIRST_WAIT: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

type Status = Box<dyn Fn() -> String + Send>;

pub(crate) struct Progress(Mutex<Status>);

impl Progress {
    pub(crate) fn start(activity: impl Into<String>) -> Self {
        let activity = activity.into();
        Self(Mutex::new(Box::new(move || activity.clone())))
    }

    /// From now on, `status` says what is going on.
    pub(crate) fn follow(&self, status: impl Fn() -> String + Send + 'static) {
        *self.0.lock().expect("a status does not panic") = Box::new(status);
    }

    pub(crate) fn during<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        if !stderr().is_terminal() {
            return work(self);
        }
        std::thread::scope(|scope| {
            // Dropping the sender ends the thread, also when `work` panics.
            let ((_working, finished), began) = (channel::<()>(), Instant::now());
            scope.spawn(move || {
                let wait = || began.elapsed().clamp(FIRST_WAIT, LONGEST_WAIT);
                while finished.recv_timeout(wait()) == Err(RecvTimeoutError::Timeout) {
                    let status = self.0.lock().expect("a status does not panic")();
                    eprintln!("{:>5} s  {status}", began.elapsed().as_secs());
                }
            });
            work(self)
        })
    }
}
