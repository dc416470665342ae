//! Queues between the stages of a kernel, and between a kernel and the outside.

#[cfg(rhls_synthesis)]
mod hardware;
#[cfg(not(rhls_synthesis))]
mod software;

#[cfg(rhls_synthesis)]
use hardware::Queue;
#[cfg(not(rhls_synthesis))]
use software::Queue;

/// A first-in, first-out queue. In hardware, the loop that fills it and the loop that empties it run at the same time.
///
/// A kernel's parameter of type `&mut Stream<T>` is a FIFO port, which the kernel either reads or writes. A stream is
/// made from an iterator, and is one itself:
///
/// ```
/// use rhls::Stream;
///
/// #[rhls::kernel]
/// pub fn double(input: &mut Stream<u8>, output: &mut Stream<u16>, count: u32) {
///     for _ in 0..count {
///         output.write(2 * u16::from(input.read()));
///     }
/// }
///
/// # fn main() {
/// let (mut input, mut output) = (Stream::from_iter([1, 200]), Stream::new());
/// double(&mut input, &mut output, 2);
/// assert!(output.eq([2, 400]));
/// # }
/// ```
///
/// In software it has no bound and uses the heap, so on a target with no operating system it cannot be written.
pub struct Stream<T: Copy>(Queue<T>);

impl<T: Copy> Stream<T> {
    /// An empty stream that holds at least two values in hardware.
    #[inline(always)]
    pub fn new() -> Self {
        Self::with_depth(0)
    }

    /// An empty stream that holds at least `depth` values in hardware. It must be a constant, up to 65,536.
    #[inline(always)]
    pub fn with_depth(depth: usize) -> Self {
        Self(Queue::new(depth))
    }

    /// Adds a value. Hardware waits for room.
    #[inline(always)]
    pub fn write(&mut self, value: T) {
        self.0.write(value);
    }

    /// Takes the oldest value. Hardware waits for one.
    ///
    /// # Panics
    ///
    /// In software, if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn read(&mut self) -> T {
        self.0.read()
    }

    /// Adds a value, or gives it back if the stream [is full](Self::is_full).
    #[inline(always)]
    pub fn try_write(&mut self, value: T) -> Result<(), T> {
        if self.is_full() {
            return Err(value);
        }
        self.write(value);
        Ok(())
    }

    /// Takes the oldest value, unless the stream [is empty](Self::is_empty).
    #[inline(always)]
    pub fn try_read(&mut self) -> Option<T> {
        if self.is_empty() { None } else { Some(self.read()) }
    }

    /// For a port, whether no value is there now. For any other stream, whether all that was written has been read.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a port has no room now. No other stream is ever full.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.0.is_full()
    }

    /// The stream that is the port at `address`.
    #[cfg(rhls_synthesis)]
    #[inline(always)]
    pub(crate) fn port(address: *mut u8) -> Self {
        Self(Queue::port(address))
    }

    /// The values, the oldest first.
    #[cfg(all(feature = "sim", not(rhls_synthesis)))]
    pub(crate) fn to_vec(&self) -> std::vec::Vec<T> {
        self.waiting().iter().copied().collect()
    }

    #[cfg(all(feature = "board", not(target_os = "none"), not(rhls_synthesis)))]
    pub(crate) fn waiting(&self) -> &software::Values<T> {
        self.0.waiting()
    }
}

impl<T: Copy> Default for Stream<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy> core::fmt::Debug for Stream<T> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Stream").finish_non_exhaustive()
    }
}

/// Takes values until all that were written have been read.
///
/// A port has no such end, so hardware waits for each of its values. Bound the iteration, as with `take`, or it runs
/// for ever. [`Stream::try_read`] does not wait.
impl<T: Copy> Iterator for Stream<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        if self.0.has_ended() { None } else { Some(self.read()) }
    }
}

impl<T: Copy> Extend<T> for Stream<T> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.write(value));
    }
}

impl<T: Copy> FromIterator<T> for Stream<T> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut stream = Self::new();
        stream.extend(values);
        stream
    }
}

/// A value of a stream that carries packets. On an AXI4-Stream port, a field named `last` is `TLAST`.
pub trait Beat: Copy {
    /// Whether it ends its packet.
    fn is_last(&self) -> bool;
}

impl<T: Beat> Stream<T> {
    /// Reads the values of one packet, up to and with its last.
    ///
    /// ```
    /// #[derive(Clone, Copy, rhls::Value)]
    /// pub struct Byte {
    ///     pub data: u8,
    ///     pub last: bool,
    /// }
    ///
    /// impl rhls::Beat for Byte {
    ///     fn is_last(&self) -> bool {
    ///         self.last
    ///     }
    /// }
    ///
    /// let mut bytes = rhls::Stream::from_iter([false, true, true].map(|last| Byte { data: 7, last }));
    /// assert_eq!(bytes.packet().count(), 2);
    /// assert_eq!(bytes.packet().count(), 1);
    /// ```
    #[inline(always)]
    pub fn packet(&mut self) -> Packet<'_, T> {
        Packet { stream: self, has_ended: false }
    }
}

/// The iterator of [`Stream::packet`].
#[derive(Debug)]
pub struct Packet<'a, T: Copy> {
    stream: &'a mut Stream<T>,
    has_ended: bool,
}

impl<T: Beat> Iterator for Packet<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        if self.has_ended {
            return None;
        }
        let beat = self.stream.read();
        self.has_ended = beat.is_last();
        Some(beat)
    }
}

/// Reads of memory that are asked for in one loop and answered in another, so that many are on their way at once.
///
/// ```
/// #[rhls::kernel]
/// pub fn gather(table: &[u32], places: &[u16]) -> u32 {
///     let mut entries = rhls::Decoupled::new();
///     for &place in places {
///         entries.request(&table[usize::from(place)]);
///     }
///     places.iter().fold(0, |sum, _| sum ^ entries.response())
/// }
/// # fn main() {
/// assert_eq!(gather(&[1, 2, 4], &[2, 0]), 5);
/// # }
/// ```
#[derive(Debug)]
pub struct Decoupled<T: Copy>(Stream<T>);

impl<T: Copy> Decoupled<T> {
    /// Has room for as many reads as the planned memory latency needs.
    #[inline(always)]
    pub fn new() -> Self {
        Self(Stream::new())
    }

    /// Has room for at least `depth` reads, on their way or answered. It must be a constant, up to 65,536.
    #[inline(always)]
    pub fn with_depth(depth: usize) -> Self {
        Self(Stream::with_depth(depth))
    }

    /// Asks for the value that `place` has now.
    #[inline(always)]
    pub fn request(&mut self, place: &T) {
        self.0.write(*place);
    }

    /// The answer to the oldest request.
    ///
    /// # Panics
    ///
    /// In software, if every request has been answered.
    #[inline(always)]
    #[track_caller]
    pub fn response(&mut self) -> T {
        self.0.read()
    }
}

impl<T: Copy> Default for Decoupled<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}
