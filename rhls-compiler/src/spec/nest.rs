//! What the planner has made of each loop nest, in the terms of the source.

use serde::{Deserialize, Serialize};

use crate::base::Span;

/// A loop of the source with the loops inside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Nest {
    /// Where its outermost loop starts.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// The most copies that the body of any of its loops has.
    pub lanes: u64,
    /// The loops that do several iterations at once.
    pub unrolled: Vec<Unrolled>,
    /// The arrays that it works on in copies of its own.
    pub buffers: Vec<Buffer>,
    /// The arrays that it reads through line buffers.
    pub line_buffers: Vec<String>,
    /// The loop that it goes through a tile at a time, and the iterations of a tile.
    #[serde(default)]
    pub tile: Option<Iterations>,
    /// The loops of run-time length, each with the most iterations for which the lanes are used.
    #[serde(default)]
    pub built_for: Vec<Iterations>,
    /// Where the later nests start that have been fused with it.
    #[serde(default)]
    pub fused: Vec<Span>,
    /// Why it has no more lanes, as a sentence.
    pub limit: String,
}

/// A loop that does several iterations at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unrolled {
    /// Where it starts.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// Its iterations in the source, or the most of those.
    pub trip_count: u64,
    /// How many of them run side by side.
    pub factor: u64,
}

/// A number of iterations of a loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Iterations {
    /// Where the loop starts.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// How many.
    pub iterations: u64,
}

/// A copy of an array inside the module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// The array.
    pub name: String,
    /// The memories that its elements are dealt out to, with any copies of those.
    pub banks: u64,
}

impl Nest {
    /// One that is built as the source has it.
    pub(crate) fn plain(span: Option<Span>, limit: &str) -> Self {
        Self { span, lanes: 1, limit: limit.to_owned(), ..Self::default() }
    }

    /// Whether it has neither lanes nor buffers, nor another order.
    pub fn is_plain(&self) -> bool {
        self.unrolled.is_empty()
            && self.buffers.is_empty()
            && self.line_buffers.is_empty()
            && self.tile.is_none()
            && self.fused.is_empty()
    }
}
