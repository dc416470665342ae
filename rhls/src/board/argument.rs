//! The arguments of a call, as bytes in the layout that the kernel expects.

use crate::Value;
use crate::driver::Error;

/// Its bytes are read from the first on, and written so too.
pub trait Argument {
    /// How many bytes it has.
    fn length(&self) -> usize;

    /// The bytes of one element.
    fn element_size(&self) -> usize;

    /// Fills `bytes` with those from `at` on.
    fn read(&mut self, at: usize, bytes: &mut [u8]);

    /// Whether [`Self::write`] changes it.
    fn is_writable(&self) -> bool {
        false
    }

    /// Overwrites the bytes from `at` on. A stream gets them at its end.
    fn write(&mut self, _at: usize, _bytes: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    /// Takes so many bytes from the front of a stream.
    fn consume(&mut self, _bytes: usize) {}
}

/// Fills `bytes` with those of the elements from byte `at` on.
fn read<const SIZE: usize>(mut at: usize, mut bytes: &mut [u8], mut store: impl FnMut(usize, &mut [u8])) {
    while !bytes.is_empty() {
        let mut element = [0; SIZE];
        store(at / SIZE, &mut element);
        let (part, rest) = bytes.split_at_mut(bytes.len().min(SIZE - at % SIZE));
        part.copy_from_slice(&element[at % SIZE..][..part.len()]);
        (at, bytes) = (at + part.len(), rest);
    }
}

/// An element, while its bytes come.
#[derive(Debug)]
struct Partial<const SIZE: usize>([u8; SIZE]);

impl<const SIZE: usize> Partial<SIZE> {
    /// Gives each element that `bytes` complete to `take`, with its index.
    fn add<T: Value>(&mut self, at: usize, bytes: &[u8], mut take: impl FnMut(usize, T)) -> Result<(), Error> {
        for (at, &byte) in (at..).zip(bytes) {
            self.0[at % SIZE] = byte;
            if at % SIZE == SIZE - 1 {
                take(at / SIZE, T::load(&self.0).ok_or(Error::InvalidValue)?);
            }
        }
        Ok(())
    }
}

/// Values that the kernel only reads, each of `SIZE` bytes.
#[derive(Debug)]
pub struct Shared<'a, T, const SIZE: usize>(pub &'a [T]);

impl<T: Value, const SIZE: usize> Argument for Shared<'_, T, SIZE> {
    fn length(&self) -> usize {
        self.0.len() * SIZE
    }

    fn element_size(&self) -> usize {
        SIZE
    }

    fn read(&mut self, at: usize, bytes: &mut [u8]) {
        read::<SIZE>(at, bytes, |index, element| self.0[index].store(element));
    }
}

/// Values that it may write too.
#[derive(Debug)]
pub struct Exclusive<'a, T, const SIZE: usize>(&'a mut [T], Partial<SIZE>);

impl<'a, T, const SIZE: usize> Exclusive<'a, T, SIZE> {
    /// Borrows `values` for the call.
    pub fn new(values: &'a mut [T]) -> Self {
        Self(values, Partial([0; SIZE]))
    }
}

impl<T: Value, const SIZE: usize> Argument for Exclusive<'_, T, SIZE> {
    fn length(&self) -> usize {
        self.0.len() * SIZE
    }

    fn element_size(&self) -> usize {
        SIZE
    }

    fn read(&mut self, at: usize, bytes: &mut [u8]) {
        Shared::<T, SIZE>(self.0).read(at, bytes);
    }

    fn is_writable(&self) -> bool {
        true
    }

    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Error> {
        self.1.add(at, bytes, |index, value| self.0[index] = value)
    }
}

/// The bytes of the result.
#[derive(Debug)]
pub struct Returned<const SIZE: usize>(pub [u8; SIZE]);

impl<const SIZE: usize> Returned<SIZE> {
    /// Once the call has written them.
    pub fn value<T: Value>(&self) -> Result<T, Error> {
        T::load(&self.0).ok_or(Error::InvalidValue)
    }
}

impl<const SIZE: usize> Argument for Returned<SIZE> {
    fn length(&self) -> usize {
        SIZE
    }

    fn element_size(&self) -> usize {
        SIZE
    }

    fn read(&mut self, at: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.0[at..][..bytes.len()]);
    }

    fn is_writable(&self) -> bool {
        true
    }

    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Error> {
        self.0[at..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

/// A stream, in either direction.
#[cfg(not(target_os = "none"))]
pub struct Streamed<'a, T: Copy, const SIZE: usize>(&'a mut crate::Stream<T>, Partial<SIZE>);

#[cfg(not(target_os = "none"))]
impl<'a, T: Copy, const SIZE: usize> Streamed<'a, T, SIZE> {
    /// Borrows `stream` for the call.
    pub fn new(stream: &'a mut crate::Stream<T>) -> Self {
        Self(stream, Partial([0; SIZE]))
    }
}

#[cfg(not(target_os = "none"))]
impl<T: Value + Copy, const SIZE: usize> Argument for Streamed<'_, T, SIZE> {
    fn length(&self) -> usize {
        self.0.waiting().len() * SIZE
    }

    fn element_size(&self) -> usize {
        SIZE
    }

    fn read(&mut self, at: usize, bytes: &mut [u8]) {
        read::<SIZE>(at, bytes, |index, element| self.0.waiting()[index].store(element));
    }

    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Error> {
        self.1.add(at, bytes, |_, value| self.0.write(value))
    }

    fn consume(&mut self, bytes: usize) {
        for _ in 0..bytes / SIZE {
            self.0.read();
        }
    }
}
