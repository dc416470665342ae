//! One call of a kernel on a board: its arguments go there, its streams are served, and its results come back.

use crc::{CRC_64_XZ, Crc, NoTable};

use super::argument::Argument;
use super::directory::{ENTRY_BYTES, Entry, PLACE_BYTES, Place, entry_address, trap_address};
use super::frames::MOST_BYTES;
use super::{Board, Link};
use crate::driver::control::{self, DONE, GLOBAL_ENABLE, START};
use crate::driver::{Error, Trap};

/// The bytes that the queue of a stream holds.
const QUEUE_BYTES: usize = 1024;
/// Of each argument in the board's memory. None is at address 0.
const ALIGNMENT: usize = 64;

/// What a write of a kernel's watch asks for. The first two stop any kernel that an earlier call has left running.
const BEGIN: u32 = 0;
const RESET: u32 = 1;
/// A lasting kernel is reset by the next call, unless this has ended the last.
const FINISH: u32 = 2;
/// The flags of the watch.
const IS_RUNNING: u32 = 1;
const IS_QUIET: u32 = 2;

static CHECKSUM: Crc<u64, NoTable> = Crc::<u64, NoTable>::new(&CRC_64_XZ);
static UNKNOWN_TRAP: Trap = Trap { message: "the kernel has trapped", file: "", line: 0 };

/// What a program knows of a kernel.
#[derive(Debug)]
pub struct Kernel {
    /// A hash of its signature and its circuit.
    pub id: u64,
    /// The places where it can stop early.
    pub traps: &'static [Trap],
}

/// An argument or the result, during a call.
pub struct Slot<'a> {
    argument: &'a mut dyn Argument,
    place: Place,
    /// Its first byte in the board's memory.
    in_memory: usize,
    /// The bytes of a stream that have passed the link.
    moved: usize,
}

impl<'a> Slot<'a> {
    /// The board will say where `argument` goes.
    pub fn new(argument: &'a mut dyn Argument) -> Self {
        Self { argument, place: Place::Nowhere, in_memory: 0, moved: 0 }
    }
}

impl<L: Link> Board<L> {
    /// `slots` has one for each of the kernel's arguments, and then one for its result.
    #[doc(hidden)]
    pub async fn call(&mut self, kernel: &Kernel, slots: &mut [Slot<'_>]) -> Result<(), Error> {
        let entry = self.find(kernel, slots).await?;
        allocate(entry, slots)?;
        if entry.never_returns && self.changes_kept_values(slots).await? {
            self.frames.write_words(entry.watch(), &[RESET]).await?;
        }
        self.frames.write_words(entry.watch(), &[BEGIN]).await?;
        let [first_cycle, flags] = self.frames.read_words(entry.watch()).await?;
        let [status, _id, _enables, pending] = self.frames.read_words(entry.control).await?;
        // The watch learns of a call's end from the interrupt. This enables that, and toggles off what is pending.
        self.frames.write_words(entry.control + GLOBAL_ENABLE / 4, &[1, 1, pending]).await?;
        if entry.never_returns && status & DONE != 0 {
            self.check(kernel, status).await?;
        }

        for slot in &mut *slots {
            self.upload(slot).await?;
        }
        let goes_on = flags & IS_RUNNING != 0;
        if !goes_on {
            self.frames.write_words(entry.control, &[START]).await?;
        }
        self.serve(entry, slots, if goes_on { first_cycle } else { 0 }).await?;
        let [status] = self.frames.read_words(entry.control).await?;
        if !entry.never_returns || status & DONE != 0 {
            self.check(kernel, status).await?;
        }
        for slot in slots {
            self.download(entry, slot).await?;
        }
        if entry.is_lasting {
            self.frames.write_words(entry.watch(), &[FINISH]).await?;
        }
        Ok(())
    }

    /// Gives the statics of `kernel` their initial values, and empties its streams.
    #[doc(hidden)]
    pub async fn reset_kernel(&mut self, kernel: &Kernel) -> Result<(), Error> {
        let entry = self.find(kernel, &mut []).await?;
        self.frames.write_words(entry.watch(), &[RESET]).await
    }

    /// Also finds the places of `slots`.
    async fn find(&mut self, kernel: &Kernel, slots: &mut [Slot<'_>]) -> Result<Entry, Error> {
        let bytes = ENTRY_BYTES + PLACE_BYTES * slots.len();
        // No board is built with a kernel that has more arguments.
        if bytes > MOST_BYTES {
            return Err(Error::WrongInterface);
        }
        let (entry, places) = self.frames.greet(entry_address(kernel.id), bytes).await?.split_at(ENTRY_BYTES);
        for (slot, place) in slots.iter_mut().zip(places.chunks(PLACE_BYTES)) {
            slot.place = Place::read(place);
        }
        Entry::read(entry, kernel.id).ok_or(Error::WrongInterface)
    }

    /// Whether the call has other values than those that a running kernel took as it started. Both are read back, since a
    /// register may have fewer bits than its value.
    async fn changes_kept_values(&mut self, slots: &mut [Slot<'_>]) -> Result<bool, Error> {
        for slot in slots {
            if let Place::Window { input: Some(address), bytes, is_kept: true, .. } = slot.place {
                let before = self.checksum(address, bytes).await?;
                self.send(slot, address, bytes).await?;
                if self.checksum(address, bytes).await? != before {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn checksum(&mut self, address: u32, bytes: usize) -> Result<u64, Error> {
        let mut digest = CHECKSUM.digest();
        for at in (0..bytes).step_by(MOST_BYTES) {
            digest.update(self.frames.read(address + at as u32 / 4, MOST_BYTES.min(bytes - at)).await?);
        }
        Ok(digest.finalize())
    }

    /// Fails unless `status` is that of a call that has returned.
    async fn check(&mut self, kernel: &Kernel, status: u32) -> Result<(), Error> {
        let Some(site) = control::trap_site(status)? else { return Ok(()) };
        let [number] = match trap_address(kernel.id, site) {
            Some(address) => self.frames.read_words(address).await?,
            None => [0],
        };
        Err(Error::Trap(kernel.traps.get((number as usize).wrapping_sub(1)).unwrap_or(&UNKNOWN_TRAP)))
    }

    async fn upload(&mut self, slot: &mut Slot<'_>) -> Result<(), Error> {
        match slot.place {
            Place::Window { input: Some(address), bytes, .. } => self.send(slot, address, bytes).await,
            Place::Memory { register, words } => {
                self.frames.write_words(register, &[slot.in_memory as u32, 0][..words]).await?;
                self.send(slot, slot.in_memory as u32 / 4, slot.argument.length()).await
            }
            // A kernel that asks whether its input is empty then finds as much as there is room for.
            Place::InputStream { address, size } => self.fill(slot, address, size).await.map(drop),
            _ => Ok(()),
        }
    }

    async fn download(&mut self, entry: Entry, slot: &mut Slot<'_>) -> Result<(), Error> {
        match slot.place {
            Place::Window { output: Some(address), bytes, has_flag, is_signed, .. } if slot.argument.is_writable() => {
                if has_flag && self.frames.read_words(address + bytes.div_ceil(4) as u32).await? == [0] {
                    return Ok(());
                }
                let last = self.fetch(slot, address, bytes).await?;
                // A wide integer has no registers for the words that only extend it.
                let extension = if is_signed && last >= 0x80 { 0xff } else { 0 };
                (bytes..slot.argument.element_size()).try_for_each(|at| slot.argument.write(at, &[extension]))
            }
            Place::Memory { .. } if slot.argument.is_writable() => {
                self.fetch(slot, slot.in_memory as u32 / 4, slot.argument.length()).await.map(drop)
            }
            Place::InputStream { address, .. } => {
                let [unread] = if entry.is_lasting { [0] } else { self.frames.read_words(address).await? };
                slot.argument.consume(slot.moved.saturating_sub(unread as usize));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Writes the first `bytes` of an argument to the words from `address` on.
    async fn send(&mut self, slot: &mut Slot<'_>, address: u32, bytes: usize) -> Result<(), Error> {
        for at in (0..bytes).step_by(MOST_BYTES) {
            let fill = |payload: &mut [u8]| slot.argument.read(at, payload);
            self.frames.write(address + at as u32 / 4, MOST_BYTES.min(bytes - at), fill).await?;
        }
        Ok(())
    }

    /// The reverse of [`Self::send`]. Gives the last byte.
    async fn fetch(&mut self, slot: &mut Slot<'_>, address: u32, bytes: usize) -> Result<u8, Error> {
        let mut last = 0;
        for at in (0..bytes).step_by(MOST_BYTES) {
            let payload = self.frames.read(address + at as u32 / 4, MOST_BYTES.min(bytes - at)).await?;
            slot.argument.write(at, payload)?;
            last = payload[payload.len() - 1];
        }
        Ok(last)
    }

    /// Moves the values of the streams until the call has ended. The watch was at `cycle` when that began.
    async fn serve(&mut self, entry: Entry, slots: &mut [Slot<'_>], mut cycle: u32) -> Result<(), Error> {
        // The wait for a long input is the link's time, and not the kernel's.
        let mut last_input = 0;
        self.cycles = 0;
        loop {
            let [now, flags] = self.frames.read_words(entry.watch()).await?;
            self.cycles += u64::from(now.wrapping_sub(cycle));
            cycle = now;
            let has_returned = flags & IS_RUNNING == 0;
            let has_ended = if entry.is_lasting {
                (has_returned || entry.never_returns) && flags & IS_QUIET != 0
            } else {
                has_returned
            };

            let mut has_moved = false;
            for slot in &mut *slots {
                has_moved |= match slot.place {
                    Place::InputStream { address, size } if entry.is_lasting || !has_returned => {
                        let has_sent = self.fill(slot, address, size).await?;
                        last_input = if has_sent { self.cycles } else { last_input };
                        has_sent
                    }
                    Place::OutputStream { address, size } => self.drain(slot, address, size).await?,
                    _ => false,
                };
            }
            if has_ended && !has_moved {
                return Ok(());
            }
            if self.cycles - last_input > self.max_cycles && (entry.is_lasting || !has_ended) {
                self.frames.write_words(entry.watch(), &[RESET]).await?;
                return Err(Error::Timeout);
            }
        }
    }

    /// Sends as many elements as the queue at `address` has room for, and gives whether there were any.
    async fn fill(&mut self, slot: &mut Slot<'_>, address: u32, size: usize) -> Result<bool, Error> {
        let unsent = slot.argument.length() - slot.moved;
        if unsent == 0 {
            return Ok(false);
        }
        let [held] = self.frames.read_words(address).await?;
        let room = QUEUE_BYTES.saturating_sub(held as usize);
        let bytes = unsent.min(room).min(MOST_BYTES) / size * size;
        for (window, length) in queue_windows(address, bytes) {
            self.frames.write(window, length, |payload| slot.argument.read(slot.moved, payload)).await?;
            slot.moved += length;
        }
        Ok(bytes > 0)
    }

    /// Takes elements from the queue at `address`, and gives whether there were any.
    async fn drain(&mut self, slot: &mut Slot<'_>, address: u32, size: usize) -> Result<bool, Error> {
        let [held] = self.frames.read_words(address).await?;
        let bytes = (held as usize).min(MOST_BYTES) / size * size;
        for (window, length) in queue_windows(address, bytes) {
            slot.argument.write(slot.moved, self.frames.read(window, length).await?)?;
            slot.moved += length;
        }
        Ok(bytes > 0)
    }
}

/// Where to move so many `bytes` of a queue, and how many there. It has a window for each number of bytes in a word.
fn queue_windows(queue: u32, bytes: usize) -> impl Iterator<Item = (u32, usize)> {
    let windows = [(4, bytes / 4 * 4), (bytes as u32 % 4, bytes % 4)];
    windows.into_iter().filter(|(_, length)| *length > 0).map(move |(in_word, length)| (queue + 256 * in_word, length))
}

/// Lays out the arguments that go to the board's memory, and checks that the others fill their windows.
fn allocate(entry: Entry, slots: &mut [Slot<'_>]) -> Result<(), Error> {
    let mut end = ALIGNMENT;
    for slot in slots {
        let fits = match slot.place {
            Place::Window { bytes, .. } => slot.argument.length() >= bytes,
            Place::Memory { .. } => {
                slot.in_memory = end.next_multiple_of(ALIGNMENT);
                end = slot.in_memory.saturating_add(slot.argument.length());
                end <= entry.memory_bytes as usize
            }
            _ => true,
        };
        if !fits {
            return Err(Error::UnsuitableBuffer);
        }
    }
    Ok(())
}
