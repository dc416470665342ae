//! Which effects others can watch while the kernel runs, so that their order matters.

use super::{Graph, MemoryId, Op};
use crate::base::logic::{Scope, Value};
use crate::spec::signature::Passing;

impl Graph {
    pub(crate) fn is_fence(&self, node: Value) -> bool {
        self.other(node) == Some(&Op::Fence)
    }

    /// Whether `node` must happen once, and in order with all other such nodes.
    pub(crate) fn is_volatile(&self, node: Value) -> bool {
        let Some(op) = self.other(node) else { return false };
        if let Some(memory) = op.memory() {
            return self.tables.memories[memory].is_volatile;
        }
        // A port that is no stream in the source is a volatile value with a handshake.
        let port = op.channel().and_then(|channel| self.tables.channels[channel].port());
        port.is_some_and(|object| self.tables.objects[object].passing() != Some(Passing::Stream))
    }

    /// Whether `node` is a fence, or an access that may not cross one.
    pub(crate) fn obeys_fences(&self, node: Value) -> bool {
        let Some(op) = self.other(node) else { return false };
        let is_outside = op.memory().is_some_and(|memory| self.tables.memories[memory].is_outside());
        is_outside || op.channel().is_some() || *op == Op::Fence
    }

    /// Whether the accesses of `memory` in the innermost loop `region` must stay as they are.
    pub(crate) fn pins_accesses(&self, region: Scope, memory: MemoryId) -> bool {
        let memory = &self.tables.memories[memory];
        memory.is_volatile || memory.is_outside() && self.regions[region].nodes.iter().any(|node| self.is_fence(*node))
    }
}
