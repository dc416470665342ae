//! Reads and writes the board's bus, each time exactly once, over a link that may lose or damage bytes.
//!
//! `docs/boards.md` has the format. The board keeps its last reply, and repeats that if a request comes again.

use crc::{CRC_32_ISO_HDLC, Crc};

use super::Link;
use crate::driver::Error;

/// The payload of one frame.
pub(super) const MOST_BYTES: usize = 255 * 4;
/// Stands between frames, and fills the time in which a side of SPI has nothing to say.
pub(super) const FLAG: u8 = 0x7e;
const ESCAPE: u8 = 0x7d;
const ESCAPED_BIT: u8 = 0x20;

static CHECKSUM: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
/// The checksum of any frame, with its own checksum at its end.
const OF_WHOLE_FRAME: u32 = CRC_32_ISO_HDLC.residue ^ CRC_32_ISO_HDLC.xorout;
const REPLY_HEADER: usize = 4;
const CHECKSUM_BYTES: usize = 4;

/// With one byte in a thousand damaged, a full frame fails this often in a row less than once in a million.
const MOST_ATTEMPTS: u32 = 32;
const MOST_SILENCES: u32 = 4;
/// More than two full replies, and the time to carry a request out. A line that is loose may give bytes without end.
const MOST_BYTES_AWAITED: usize = 8 * MOST_BYTES;
/// Bytes pass to and from the link in pieces of this size.
const PIECE: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read = 0,
    Write = 1,
    /// A read that is carried out even if its number repeats. A board that has just started accepts nothing else.
    Greeting = 2,
}

#[derive(Clone, Copy)]
struct Request {
    kind: Kind,
    address: u32,
    words: usize,
}

enum Reply {
    Status(u8),
    Garbled,
    Silence,
}

#[derive(Debug)]
pub(super) struct Frames<L> {
    pub(super) link: L,
    number: u8,
    /// Of the request for a write, or else of the reply. It has room for that one's checksum.
    payload: [u8; MOST_BYTES + CHECKSUM_BYTES],
}

impl<L: Link> Frames<L> {
    pub(super) const fn new(link: L) -> Self {
        Self { link, number: 0, payload: [0; _] }
    }

    /// As [`Self::read`], for words that reading does not change. Each call begins with this.
    pub(super) async fn greet(&mut self, address: u32, bytes: usize) -> Result<&[u8], Error> {
        self.exchange(Request { kind: Kind::Greeting, address, words: bytes.div_ceil(4) }).await?;
        Ok(&self.payload[..bytes])
    }

    /// So many `bytes`, from the word at `address` on.
    pub(super) async fn read(&mut self, address: u32, bytes: usize) -> Result<&[u8], Error> {
        self.exchange(Request { kind: Kind::Read, address, words: bytes.div_ceil(4) }).await?;
        Ok(&self.payload[..bytes])
    }

    pub(super) async fn read_words<const N: usize>(&mut self, address: u32) -> Result<[u32; N], Error> {
        self.read(address, 4 * N).await.map(words)
    }

    /// Writes the `bytes` that `fill` gives, and zeros to the end of their last word.
    pub(super) async fn write(
        &mut self,
        address: u32,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Error> {
        self.payload[..bytes.next_multiple_of(4)].fill(0);
        fill(&mut self.payload[..bytes]);
        self.exchange(Request { kind: Kind::Write, address, words: bytes.div_ceil(4) }).await
    }

    pub(super) async fn write_words(&mut self, address: u32, words: &[u32]) -> Result<(), Error> {
        let fill = |bytes: &mut [u8]| {
            for (bytes, word) in bytes.chunks_mut(4).zip(words) {
                bytes.copy_from_slice(&word.to_le_bytes());
            }
        };
        self.write(address, 4 * words.len(), fill).await
    }

    async fn exchange(&mut self, request: Request) -> Result<(), Error> {
        self.number = self.number.wrapping_add(1);
        let mut silences = 0;
        for _ in 0..MOST_ATTEMPTS {
            self.send(request).await?;
            match self.receive(request).await? {
                Reply::Status(0) => return Ok(()),
                Reply::Status(1) => return Err(Error::Bus),
                Reply::Status(_) => return Err(Error::Interrupted),
                Reply::Garbled => {}
                Reply::Silence if silences + 1 < MOST_SILENCES => silences += 1,
                Reply::Silence => break,
            }
        }
        Err(Error::Link)
    }

    async fn send(&mut self, Request { kind, address, words }: Request) -> Result<(), Error> {
        let header = [[self.number, kind as u8, words as u8, 0], address.to_le_bytes()];
        let header = header.as_flattened();
        let payload = &self.payload[..if kind == Kind::Write { 4 * words } else { 0 }];
        let mut digest = CHECKSUM.digest();
        digest.update(header);
        digest.update(payload);
        let checksum = digest.finalize().to_le_bytes();

        // Of the two flags at the end, one may be lost.
        let (mut piece, mut length) = ([FLAG; PIECE], 1);
        for &byte in header.iter().chain(payload).chain(&checksum) {
            let is_escaped = byte == FLAG || byte == ESCAPE;
            let escaped: &[u8] = if is_escaped { &[ESCAPE, byte ^ ESCAPED_BIT] } else { &[byte] };
            piece[length..][..escaped.len()].copy_from_slice(escaped);
            length += escaped.len();
            if length + 4 > PIECE {
                self.link.send(&piece[..length]).await?;
                length = 0;
            }
        }
        piece[length..][..2].fill(FLAG);
        self.link.send(&piece[..length + 2]).await
    }

    /// Passes over the replies to earlier requests.
    async fn receive(&mut self, request: Request) -> Result<Reply, Error> {
        let is_read = request.kind != Kind::Write;
        let whole_length = REPLY_HEADER + if is_read { 4 * request.words } else { 0 } + CHECKSUM_BYTES;
        let (mut frame, mut awaited) = (Incoming::new(), 0);
        let mut piece = [0; PIECE];
        while awaited < MOST_BYTES_AWAITED {
            // On SPI each byte that is asked for takes its time, whether or not it is needed.
            let wanted = (whole_length.saturating_sub(frame.length) + 2).min(PIECE);
            let count = self.link.receive(&mut piece[..wanted]).await?;
            if count == 0 {
                break;
            }
            awaited += count;
            for &byte in &piece[..count] {
                if byte != FLAG {
                    frame.add(byte, if is_read { &mut self.payload } else { &mut [] });
                    continue;
                }
                let Incoming { header: [number, status, ..], length, digest, .. } =
                    core::mem::replace(&mut frame, Incoming::new());
                if length == 0 {
                    continue;
                }
                if length < REPLY_HEADER + CHECKSUM_BYTES || digest.finalize() != OF_WHOLE_FRAME {
                    return Ok(Reply::Garbled);
                }
                if number == self.number && (status != 0 || length == whole_length) {
                    return Ok(Reply::Status(status));
                }
            }
        }
        Ok(Reply::Silence)
    }
}

/// The part of a reply that has come.
struct Incoming {
    header: [u8; REPLY_HEADER],
    length: usize,
    is_escaped: bool,
    digest: crc::Digest<'static, u32>,
}

impl Incoming {
    fn new() -> Self {
        Self { header: [0; _], length: 0, is_escaped: false, digest: CHECKSUM.digest() }
    }

    /// What follows the header goes to `payload`, as far as that has room.
    fn add(&mut self, byte: u8, payload: &mut [u8]) {
        let was_escaped = core::mem::replace(&mut self.is_escaped, byte == ESCAPE);
        if self.is_escaped {
            return;
        }
        let byte = if was_escaped { byte ^ ESCAPED_BIT } else { byte };
        self.digest.update(&[byte]);
        let place = match self.length.checked_sub(REPLY_HEADER) {
            None => self.header.get_mut(self.length),
            Some(at) => payload.get_mut(at),
        };
        if let Some(place) = place {
            *place = byte;
        }
        self.length += 1;
    }
}

/// The first words of `bytes`.
pub(super) fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    core::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]))
}
