//! Transformations that make parts of a kernel run at the same time.

pub(crate) mod arrays;
pub(crate) mod blocks;
pub(crate) mod calls;
pub(crate) mod captures;
pub(crate) mod decouple;
pub(crate) mod fetch;
mod ping_pong;
