//! The links of a microcontroller, blocking and async.

use std::io::ErrorKind::TimedOut;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use board_example::hw;
use embedded_io::ErrorKind;
use rhls::board::{AsyncSpi, AsyncUart, Board, Link, Serial, Uart};

use crate::power_on;

/// The virtual board's pseudo-terminal, as a microcontroller's serial port.
struct Port(Serial);

impl embedded_io::ErrorType for Port {
    type Error = ErrorKind;
}

impl embedded_io::ReadReady for Port {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        self.0.0.bytes_to_read().map(|count| count > 0).map_err(|_| ErrorKind::Other)
    }
}

impl embedded_io::Read for Port {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, ErrorKind> {
        self.0
            .0
            .read(bytes)
            .map_err(|error| if error.kind() == TimedOut { ErrorKind::TimedOut } else { ErrorKind::Other })
    }
}

impl embedded_io::Write for Port {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.0.0.write(bytes).map_err(|_| ErrorKind::Other)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

impl embedded_io_async::Read for Port {
    async fn read(&mut self, bytes: &mut [u8]) -> Result<usize, ErrorKind> {
        while !embedded_io::ReadReady::read_ready(self)? {
            pause().await;
        }
        embedded_io::Read::read(self, bytes)
    }
}

impl embedded_io_async::Write for Port {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        embedded_io::Write::write(self, bytes)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// Is pending once.
async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}

struct Timer;

impl embedded_hal::delay::DelayNs for Timer {
    fn delay_ns(&mut self, ns: u32) {
        std::thread::sleep(Duration::from_nanos(ns.into()));
    }
}

impl embedded_hal_async::delay::DelayNs for Timer {
    async fn delay_ns(&mut self, ns: u32) {
        // The executor below sleeps for 10 µs or more between its polls.
        for _ in 0..ns / 10_000 {
            pause().await;
        }
    }
}

/// Polls `future` at most so many times.
fn poll<T>(future: impl Future<Output = T>, times: u32) -> Option<T> {
    let mut future = std::pin::pin!(future);
    for _ in 0..times {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Some(output);
        }
        std::thread::sleep(Duration::from_micros(10));
    }
    None
}

fn counts_ones<L: Link>(board: &mut Board<L>) {
    assert_eq!(poll(hw::OnesAsyncKernel::ones(board, &[0x7e, 0x7d], 2), u32::MAX), Some(Ok(12)));
}

#[test]
fn a_blocking_uart() {
    let simulation = power_on();
    let mut board = Board::new(Uart(Port(simulation.serial().unwrap()), Timer));
    assert_eq!(hw::OnesKernel::ones(&mut board, &[0x7e, 0x7d], 2), Ok(12));
}

#[test]
fn async_spi() {
    counts_ones(&mut Board::new(AsyncSpi(power_on().spi())));
}

#[test]
fn an_async_uart_whose_calls_are_dropped_half_way() {
    let simulation = power_on();
    let mut board = Board::new(AsyncUart(Port(simulation.serial().unwrap()), Timer));
    for times in [1, 10, 100, 300] {
        poll(hw::ShiftAsyncKernel::shift(&mut board, &mut [0; 100], 1), times);
        counts_ones(&mut board);
    }
}
