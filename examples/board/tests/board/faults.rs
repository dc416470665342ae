//! Links that are as bad as real ones, and the share of a link that carries data.

use std::time::Duration;

use board_example::hw::{DifferencesKernel, OnesKernel, ShiftKernel, TallyKernel};
use rhls::Stream;
use rhls::board::{BlockingLink, Board, Link, Spi, VirtualSpi};
use rhls::driver::Error;

use crate::power_on;

/// Damages, drops or repeats one byte in so many, each way.
struct Noisy<L> {
    link: L,
    one_in: u32,
    random: fastrand::Rng,
    received: Vec<u8>,
    faults: u32,
    bytes: usize,
}

impl<L> Noisy<L> {
    fn new(link: L, one_in: u32) -> Self {
        Self { link, one_in, random: fastrand::Rng::with_seed(1), received: Vec::new(), faults: 0, bytes: 0 }
    }

    fn spoil(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.bytes += bytes.len();
        let mut spoilt = Vec::new();
        for &byte in bytes {
            let fault = self.random.u64(..3 * u64::from(self.one_in));
            self.faults += u32::from(fault < 3);
            match fault {
                0 => spoilt.push(byte ^ self.random.u8(1..)),
                1 => {}
                2 => spoilt.extend([byte; 2]),
                _ => spoilt.push(byte),
            }
        }
        spoilt
    }
}

impl<L: Link> Link for Noisy<L> {
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let spoilt = self.spoil(bytes);
        self.link.send(&spoilt).await
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        while self.received.is_empty() {
            match self.link.receive(bytes).await? {
                0 => return Ok(0),
                count => self.received = self.spoil(&bytes[..count]),
            }
        }
        let count = self.received.len().min(bytes.len());
        bytes[..count].copy_from_slice(self.received.drain(..count).as_slice());
        Ok(count)
    }
}

impl<L: BlockingLink> BlockingLink for Noisy<L> {}

/// The total shows a call that is made twice. Gives how many calls have failed.
fn tally_up<L: BlockingLink>(link: L, one_in: u32, calls: u32) -> u32 {
    let mut board = Board::new(Noisy::new(link, one_in));
    let (mut total, mut unsure, mut failures) = (0, 0, 0);
    for call in 0..calls {
        match board.tally(1, u32::MAX, &mut 0) {
            Ok(now) => {
                assert!((total + 1..=total + 1 + unsure).contains(&now), "call {call} gives {now} after {total}");
                (total, unsure) = (now, 0);
            }
            Err(error) => {
                assert_eq!(error, Error::Link);
                (unsure, failures) = (unsure + 1, failures + 1);
            }
        }
        if call % 100 == 0 {
            let mut values = [call as i16; 600];
            assert!(board.shift(&mut values, 1).is_err() || values == [call as i16 + 1; 600]);
        }
    }
    assert!(board.link().faults > calls / 5);
    failures
}

#[test]
fn a_thousand_calls_survive_one_bad_byte_in_a_thousand_on_spi() {
    assert_eq!(tally_up(Spi(power_on().spi()), 1000, 1000), 0);
}

#[test]
fn a_thousand_calls_survive_one_bad_byte_in_a_thousand_on_the_uart() {
    let simulation = power_on();
    let mut serial = simulation.serial().unwrap();
    serial.0.set_timeout(Duration::from_secs(1)).unwrap();
    assert_eq!(tally_up(serial, 1000, 1000), 0);
}

#[test]
fn a_link_that_is_far_worse_gives_errors_and_no_wrong_result() {
    assert!((1..100).contains(&tally_up(Spi(power_on().spi()), 16, 100)));
}

/// Leads to another board after some transfers, or to none.
struct Moved {
    links: [Option<Spi<VirtualSpi>>; 2],
    sends_left: u32,
}

impl Moved {
    fn link(&mut self) -> Option<&mut Spi<VirtualSpi>> {
        self.links[usize::from(self.sends_left == 0)].as_mut()
    }
}

impl Link for Moved {
    async fn send(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.sends_left = self.sends_left.saturating_sub(1);
        if let Some(link) = self.link() { link.send(bytes).await } else { Ok(()) }
    }

    async fn receive(&mut self, bytes: &mut [u8]) -> Result<usize, Error> {
        bytes.fill(0xff);
        if let Some(link) = self.link() { link.receive(bytes).await } else { Ok(bytes.len()) }
    }
}

impl BlockingLink for Moved {}

#[test]
fn a_board_that_is_unplugged_or_restarted_during_a_call_gives_an_error() {
    for sends_left in 2..12 {
        for (next, error) in [(None, Error::Link), (Some(Spi(power_on().spi())), Error::Interrupted)] {
            let mut board = Board::new(Moved { links: [Some(Spi(power_on().spi())), next], sends_left });
            assert_eq!(board.tally(1, 0, &mut 0), Err(error));
        }
    }
    let simulation = power_on();
    let mut board = Board::new(simulation.serial().unwrap());
    assert_eq!(board.ones(&[1], 1), Ok(1));
    drop(simulation);
    assert_eq!(board.ones(&[1], 1), Err(Error::Link));
}

#[test]
fn a_kernel_that_runs_for_ever_keeps_nothing_of_a_call_that_has_failed() {
    let simulation = power_on();
    for sends_left in 2..12 {
        let (mut input, mut output) = ([5, 3, 9].into_iter().collect(), Stream::new());
        let mut unplugged = Board::new(Moved { links: [Some(Spi(simulation.spi())), None], sends_left });
        assert_eq!(unplugged.differences(&mut input, &mut Stream::new(), 0), Err(Error::Link));
        // The last sample leaves it as it was at first.
        input.write(0);
        Board::new(Spi(simulation.spi())).differences(&mut input, &mut output, 0).unwrap();
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| output.try_read())), [5, -2, 6, -9]);
    }
}

/// Of all bytes in either direction, those of the slice. On SPI that includes the time of each wait.
fn useful_share<L: BlockingLink>(link: L) -> f64 {
    let mut random = fastrand::Rng::with_seed(1);
    let mut values: Vec<i16> = (0..8000).map(|_| random.i16(..)).collect();
    let mut board = Board::new(Noisy::new(link, u32::MAX));
    board.shift(&mut values, 1).unwrap();
    2.0 * size_of_val(&values[..]) as f64 / board.link().bytes as f64
}

#[test]
fn bulk_transfers_fill_the_links() {
    let simulation = power_on();
    let shares = [useful_share(simulation.serial().unwrap()), useful_share(Spi(simulation.spi()))];
    println!("The shares of the UART and of SPI are {shares:.3?}.");
    assert!(shares.iter().all(|share| *share > 0.85));
}
