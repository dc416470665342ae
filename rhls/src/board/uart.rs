//! A link over a microcontroller's serial port, with 8 bits, no parity and one stop bit.

use core::pin::pin;
use core::task::Poll;

use super::{BlockingLink, Link};
use crate::driver::Error;

/// A board answers within this time, even at 19,200 baud.
const LONGEST_SILENCE_MS: u32 = 1000;

/// A link over a blocking port of `embedded-io`, and the `DelayNs` that times its silences.
#[derive(Debug)]
pub struct Uart<P, D>(pub P, pub D);

impl<P, D> Link for Uart<P, D>
where
    P: embedded_io::Read + embedded_io::ReadReady + embedded_io::Write,
    D: embedded_hal::delay::DelayNs,
{
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write_all(bytes).map_err(|_| Error::Link)
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        self.0.flush().map_err(|_| Error::Link)?;
        for _ in 0..1000 * LONGEST_SILENCE_MS {
            match self.0.read_ready() {
                Ok(false) => self.1.delay_us(1),
                Ok(true) => return Ok(self.0.read(bytes).unwrap_or_else(|_| garbled(bytes))),
                Err(_) => return Ok(garbled(bytes)),
            }
        }
        Ok(0)
    }
}

impl<P, D> BlockingLink for Uart<P, D> where Self: Link {}

/// A link over a port of `embedded-io-async`, and the `DelayNs` that times its silences.
#[derive(Debug)]
pub struct AsyncUart<P, D>(pub P, pub D);

impl<P, D> Link for AsyncUart<P, D>
where
    P: embedded_io_async::Read + embedded_io_async::Write,
    D: embedded_hal_async::delay::DelayNs,
{
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write_all(bytes).await.map_err(|_| Error::Link)
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        self.0.flush().await.map_err(|_| Error::Link)?;
        let outcome = {
            let (mut read, mut silence) = (pin!(self.0.read(bytes)), pin!(self.1.delay_ms(LONGEST_SILENCE_MS)));
            let first = core::future::poll_fn(|context| match read.as_mut().poll(context) {
                Poll::Pending => silence.as_mut().poll(context).map(|()| Ok(0)),
                ready => ready,
            });
            first.await
        };
        Ok(outcome.unwrap_or_else(|_| garbled(bytes)))
    }
}

/// A port reports noise and overruns as errors. Each counts as one damaged byte, which the checksum finds.
fn garbled(bytes: &mut [u8]) -> usize {
    bytes[0] = 0;
    1
}
