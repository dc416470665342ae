//! Runs the program that `cargo rhls board --virtual` has built.
//!
//! The program prints the path of its pseudo-terminal and its baud rate. It then takes commands: a letter, the length of
//! the data, and the data. It answers each with as many bytes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::string::String;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::vec::Vec;

use embedded_hal::spi::{ErrorKind, ErrorType, Operation};

use super::Serial;

/// A simulation is slower than a board, and slower still on a busy machine.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

/// The top level of a board in Verilator, as just after power-on. It needs the feature `serial`.
///
/// The simulation ends once this and each [`VirtualSpi`] of it have been dropped.
#[derive(Debug)]
pub struct VirtualBoard {
    process: Arc<Mutex<Process>>,
    terminal: String,
    baud: u32,
}

#[derive(Debug)]
struct Process {
    child: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl VirtualBoard {
    /// Starts `program`, which is `virtual-board` in the folder of `cargo rhls board --virtual`.
    pub fn start(program: impl AsRef<Path>) -> io::Result<Self> {
        // A bare name would be sought on the `PATH`.
        let mut child =
            Command::new(std::path::absolute(program)?).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (commands, answers) = child.stdin.take().zip(child.stdout.take()).expect("both are pipes");
        let mut process = Process { child, commands, answers: BufReader::new(answers) };
        let mut line = String::new();
        process.answers.read_line(&mut line)?;
        let greeting =
            line.trim_end().split_once(' ').and_then(|(terminal, baud)| Some((terminal, baud.parse().ok()?)));
        let (terminal, baud) = greeting.ok_or_else(|| io::Error::other("it is no virtual board"))?;
        Ok(Self { process: Arc::new(Mutex::new(process)), terminal: terminal.into(), baud })
    }

    /// Opens the pseudo-terminal that leads to its UART.
    pub fn serial(&self) -> io::Result<Serial> {
        let mut serial = Serial::open(&self.terminal, self.baud)?;
        serial.0.set_timeout(LONGEST_SILENCE)?;
        Ok(serial)
    }

    /// Its SPI port, at an eighth of its clock.
    pub fn spi(&self) -> VirtualSpi {
        VirtualSpi(self.process.clone())
    }

    /// Sets the input pins, lets `cycles` pass, and gives the output pins. The first of `--pin` is the lowest bit of each.
    pub fn pins(&self, inputs: u64, cycles: u64) -> io::Result<u64> {
        let mut data = [inputs.to_le_bytes(), cycles.to_le_bytes()];
        exchange(&self.process, b'P', data.as_flattened_mut())?;
        Ok(u64::from_le_bytes(data[0]))
    }
}

/// Replaces `data` with the answer.
fn exchange(process: &Mutex<Process>, command: u8, data: &mut [u8]) -> io::Result<()> {
    let mut process = process.lock().expect("an exchange does not panic");
    process.commands.write_all(&[&[command][..], &(data.len() as u32).to_le_bytes(), data].concat())?;
    process.answers.read_exact(data)
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The `SpiDevice` of a [`VirtualBoard`], blocking and async. It drives the pins bit by bit.
#[derive(Debug)]
pub struct VirtualSpi(Arc<Mutex<Process>>);

impl ErrorType for VirtualSpi {
    type Error = ErrorKind;
}

impl embedded_hal::spi::SpiDevice for VirtualSpi {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), ErrorKind> {
        let (mut data, mut starts) = (Vec::new(), Vec::new());
        for operation in &*operations {
            let (written, read): (&[u8], usize) = match operation {
                Operation::Read(read) => (&[], read.len()),
                Operation::Write(written) => (written, 0),
                Operation::Transfer(read, written) => (written, read.len()),
                Operation::TransferInPlace(both) => (both, 0),
                Operation::DelayNs(_) => (&[], 0),
            };
            let start = data.len();
            data.extend(written);
            data.resize(data.len().max(start + read), 0);
            starts.push(start);
        }
        exchange(&self.0, b'S', &mut data).map_err(|_| ErrorKind::Other)?;
        for (operation, start) in operations.iter_mut().zip(starts) {
            if let Operation::Read(read) | Operation::Transfer(read, _) | Operation::TransferInPlace(read) = operation {
                read.copy_from_slice(&data[start..][..read.len()]);
            }
        }
        Ok(())
    }
}

impl embedded_hal_async::spi::SpiDevice for VirtualSpi {
    async fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), ErrorKind> {
        embedded_hal::spi::SpiDevice::transaction(self, operations)
    }
}
