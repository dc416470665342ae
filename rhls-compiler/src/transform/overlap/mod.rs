//! Makes a kernel right for pointers that overlap, although each has a memory port of its own.
//!
//! The fast build takes them to be apart. There are three ways to make up for that, and `plan::overlap` chooses among them:
//! fences that keep the source's order, a test at the start of the call that falls back on such a build, and a watch on
//! the ports that traps.

mod bounds;
mod extents;
pub(crate) mod fences;
pub(crate) mod rivals;
mod terms;
pub(crate) mod versions;
