//! Sends the calls of a test to the board that `RHLS_BOARD` names, in place of the simulator.
//!
//! Each instance has a state of its own, and a board has only one copy of a kernel. So a thread keeps the board for as long
//! as it has an instance with a state, and the kernel is reset whenever another instance calls it.

use std::collections::HashMap;
use std::string::{String, ToString};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;
use std::vec::Vec;
use std::{env, format};

use super::ErrorKind;
use super::region::{Extent, Region};
use crate::board::__private::{Argument, Kernel, Slot, finish};
use crate::board::{Board, Link, Serial, Spi, VirtualBoard, VirtualSpi};
use crate::driver::{self, Trap};

const VARIABLE: &str = "RHLS_BOARD";
const LONGEST_WAIT: Duration = Duration::from_secs(600);

static NAME: LazyLock<Option<String>> = LazyLock::new(|| env::var(VARIABLE).ok().filter(|name| !name.is_empty()));
static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
static RELEASED: Condvar = Condvar::new();

pub(super) fn is_named() -> bool {
    NAME.is_some()
}

#[derive(Default)]
struct State {
    /// None before the first call.
    connection: Option<Connection>,
    /// The thread of each instance that keeps the board, by its number.
    keepers: HashMap<u64, ThreadId>,
    /// The instance that has last called each kernel.
    callers: HashMap<u64, u64>,
    instances: u64,
}

enum Connection {
    Serial { board: Board<Serial>, _simulation: Option<VirtualBoard> },
    Spi(Board<Spi<VirtualSpi>>),
}

pub(super) struct Failure {
    pub(super) kind: ErrorKind,
    pub(super) message: String,
    pub(super) trap: Option<&'static Trap>,
}

impl Failure {
    fn setup(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Setup, message: message.into(), trap: None }
    }
}

impl From<driver::Error> for Failure {
    fn from(error: driver::Error) -> Self {
        let (kind, trap) = match error {
            driver::Error::Trap(trap) => (ErrorKind::Trap, Some(trap)),
            driver::Error::Timeout => (ErrorKind::CycleLimit, None),
            driver::Error::Bus => (ErrorKind::OutOfBounds, None),
            driver::Error::Interrupted => (ErrorKind::Reset, None),
            _ => (ErrorKind::Setup, None),
        };
        Self { kind, message: format!("on the board, {error}"), trap }
    }
}

/// An instance's use of the board, from a reset to the next.
#[derive(Debug)]
pub(super) struct Lease {
    number: u64,
    has_state: bool,
    has_called: bool,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lease {
    pub(super) fn new(has_state: bool) -> Self {
        let mut state = state();
        state.instances += 1;
        Self { number: state.instances, has_state, has_called: false }
    }

    /// `regions` are the arguments, and then the result. Gives the cycles.
    pub(super) fn call(&mut self, kernel: &Kernel, regions: Vec<&mut Region>, max_cycles: u64) -> Result<u64, Failure> {
        let this_thread = thread::current().id();
        let is_kept = |state: &mut State| self.has_state && state.keepers.values().any(|keeper| *keeper != this_thread);
        let (mut state, wait) =
            RELEASED.wait_timeout_while(state(), LONGEST_WAIT, is_kept).unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            return Err(Failure::setup("another thread has kept the board for ten minutes"));
        }
        if self.has_state {
            state.keepers.insert(self.number, this_thread);
        }
        let is_new_caller = state.callers.get(&kernel.id) != Some(&self.number);
        if is_new_caller && self.has_state && self.has_called {
            return Err(Failure::setup("the board has one copy of it, and another instance has used that since"));
        }
        state.callers.insert(kernel.id, self.number);
        self.has_called = true;

        let connection = match &mut state.connection {
            Some(connection) => connection,
            unconnected => unconnected.insert(connect()?),
        };
        Ok(match connection {
            Connection::Serial { board, .. } => finish(call(board, kernel, regions, is_new_caller, max_cycles)),
            Connection::Spi(board) => finish(call(board, kernel, regions, is_new_caller, max_cycles)),
        }?)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        state().keepers.remove(&self.number);
        RELEASED.notify_all();
    }
}

fn connect() -> Result<Connection, Failure> {
    let name = NAME.as_deref().unwrap_or_default();
    let open = || {
        if let Some(program) = name.strip_prefix("virtual-spi:") {
            return Ok(Connection::Spi(Board::new(Spi(VirtualBoard::start(program)?.spi()))));
        }
        if let Some(program) = name.strip_prefix("virtual:") {
            let simulation = VirtualBoard::start(program)?;
            return Ok(Connection::Serial { board: Board::new(simulation.serial()?), _simulation: Some(simulation) });
        }
        let with_baud = name.rsplit_once('@').and_then(|(path, baud)| Some((path, baud.parse().ok()?)));
        let (path, baud) = with_baud.unwrap_or((name, Serial::BAUD));
        Serial::open(path, baud).map(|serial| Connection::Serial { board: Board::new(serial), _simulation: None })
    };
    open().map_err(|error| Failure::setup(format!("cannot reach {VARIABLE}={name}: ") + &error.to_string()))
}

async fn call<L: Link>(
    board: &mut Board<L>,
    kernel: &Kernel,
    regions: Vec<&mut Region>,
    resets: bool,
    max_cycles: u64,
) -> Result<u64, driver::Error> {
    if resets {
        board.reset_kernel(kernel).await?;
    }
    board.max_cycles = max_cycles;
    let mut slots: Vec<Slot> = regions.into_iter().map(|region| Slot::new(region)).collect();
    board.call(kernel, &mut slots).await.map(|()| board.cycles)
}

impl Argument for Region {
    fn length(&self) -> usize {
        self.bytes().len()
    }

    fn element_size(&self) -> usize {
        self.layout.size
    }

    fn read(&mut self, at: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.bytes()[at..][..bytes.len()]);
    }

    fn is_writable(&self) -> bool {
        self.role.writable
    }

    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), driver::Error> {
        if self.role.extent == Extent::Stream {
            self.replace(&[self.bytes(), bytes].concat());
        } else {
            self.bytes_mut()[at..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }

    fn consume(&mut self, bytes: usize) {
        let rest = Vec::from(&self.bytes()[bytes..]);
        self.replace(&rest);
    }
}
