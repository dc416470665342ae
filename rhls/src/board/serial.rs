//! A link over a serial port of a PC.

use std::boxed::Box;
use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use serialport::{ClearBuffer, SerialPort};

use super::frames::MOST_BYTES;
use super::{BlockingLink, Link};
use crate::driver::Error;

/// For USB and the operating system, beyond the time that a request takes on the wire.
const LATENCY: Duration = Duration::from_millis(500);

/// A link over a port of the `serialport` crate. It needs the feature `serial`.
#[derive(Debug)]
pub struct Serial(pub Box<dyn SerialPort>);

impl Serial {
    /// The rate of every board, unless its file states another.
    pub const BAUD: u32 = 1_000_000;

    /// Opens the port at `path`, such as `/dev/ttyUSB1` or `COM4`.
    pub fn open(path: &str, baud: u32) -> io::Result<Self> {
        let longest_request = Duration::from_secs(10 * 2 * MOST_BYTES as u64) / baud.max(1);
        let port = serialport::new(path, baud).timeout(LATENCY + longest_request).open()?;
        port.clear(ClearBuffer::Input)?;
        Ok(Self(port))
    }
}

impl Link for Serial {
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write_all(bytes).map_err(|_| Error::Link)
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        match self.0.read(bytes) {
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => Ok(0),
            outcome => outcome.map_err(|_| Error::Link),
        }
    }
}

impl BlockingLink for Serial {}
