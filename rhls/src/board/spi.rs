//! A link over SPI, in mode 0. The clock is at most an eighth of the board's.

use super::frames::FLAG;
use super::{BlockingLink, Link};
use crate::driver::Error;

/// A link over a blocking `SpiDevice` of `embedded-hal`.
#[derive(Debug)]
pub struct Spi<D>(pub D);

impl<D: embedded_hal::spi::SpiDevice> Link for Spi<D> {
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write(bytes).map_err(|_| Error::Link)
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        bytes.fill(FLAG);
        self.0.transfer_in_place(bytes).map(|()| bytes.len()).map_err(|_| Error::Link)
    }
}

impl<D: embedded_hal::spi::SpiDevice> BlockingLink for Spi<D> {}

/// A link over an `SpiDevice` of `embedded-hal-async`.
#[derive(Debug)]
pub struct AsyncSpi<D>(pub D);

impl<D: embedded_hal_async::spi::SpiDevice> Link for AsyncSpi<D> {
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write(bytes).await.map_err(|_| Error::Link)
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        bytes.fill(FLAG);
        self.0.transfer_in_place(bytes).await.map(|()| bytes.len()).map_err(|_| Error::Link)
    }
}
