//! What the planner has made of each loop nest, in the terms of the source.

use serde::{Deserialize, Serialize};

use crate::base::Span;

/// A loop of the source with the loops inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// Why it has no more lanes, as a sentence.
    pub limit: String,
}

/// A loop that does several iterations at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unrolled {
    /// Where it starts.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// Its iterations in the source.
    pub trip_count: u64,
    /// How many of them run side by side.
    pub factor: u64,
}

/// A copy of an array inside the module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// The array.
    pub name: String,
    /// The memories that its elements are dealt out to.
    pub banks: u64,
}

impl Nest {
    /// One that is built as the source has it.
    pub(crate) fn plain(span: Option<Span>, limit: &str) -> Self {
        let (unrolled, buffers, line_buffers) = (Vec::new(), Vec::new(), Vec::new());
        Self { span, lanes: 1, unrolled, buffers, line_buffers, limit: limit.to_owned() }
    }

    /// Whether it has neither lanes nor buffers.
    pub fn is_plain(&self) -> bool {
        self.unrolled.is_empty() && self.buffers.is_empty() && self.line_buffers.is_empty()
    }
}
