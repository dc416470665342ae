//! Keeps the source's order between rival ports, with a fence wherever one of them takes over from another.
//!
//! ```text
//! for (i = 0; i < n; i++)          for (i = 0; i < n; i++) {
//!     to[i] = from[i] + 1;             fence; x = from[i]; fence; to[i] = x + 1;
//!                                  }
//! ```

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::rivals::Rivals;
use crate::analysis::points_to::PointsTo;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Request {
    pub(super) port: MemoryId,
    pub(super) writes: bool,
}

impl Request {
    /// What `node` asks of a port that has a rival, in a graph whose memory is still bytes.
    pub(super) fn of(graph: &Graph, points_to: &PointsTo, rivals: &Rivals, node: Value) -> Option<Self> {
        let writes = match graph.other(node)? {
            Op::Read(_) => false,
            Op::Write(_) => true,
            _ => return None,
        };
        Some(Self { port: rivals.port_of(points_to.get(graph[node].inputs[1]))?, writes })
    }

    pub(super) fn conflicts_with(self, other: Self, rivals: &Rivals) -> bool {
        (self.writes || other.writes) && rivals.are_rivals(self.port, other.port)
    }
}

type Requests = BTreeSet<Request>;

/// `graph` has bytes for its memory, and no copies.
pub(crate) fn insert(graph: &Graph, rivals: &Rivals) -> Graph {
    let mut fencing = Fencing {
        points_to: PointsTo::of(graph),
        rivals,
        inside: SecondaryMap::new(),
        pending: Requests::new(),
        outer: Vec::new(),
    };
    fencing.collect(graph, Scope::TOP);
    rebuild(graph, &mut fencing)
}

struct Fencing<'a> {
    points_to: PointsTo,
    rivals: &'a Rivals,
    /// The requests of each region, and of those that it enters.
    inside: SecondaryMap<Scope, Requests>,
    /// Those that may have been made since the last fence.
    pending: Requests,
    /// What was pending outside each region that is being built.
    outer: Vec<Requests>,
}

impl Fencing<'_> {
    fn requests(&self, graph: &Graph, node: Value) -> Requests {
        match graph.other(node).and_then(Op::region) {
            Some(body) => self.inside[body].clone(),
            None => Request::of(graph, &self.points_to, self.rivals, node).into_iter().collect(),
        }
    }

    fn collect(&mut self, graph: &Graph, region: Scope) {
        for &node in &graph.regions[region].nodes {
            if let Some(body) = graph.first_entered(node) {
                self.collect(graph, body);
            }
            let requests = self.requests(graph, node);
            self.inside[region].extend(requests);
        }
    }
}

impl Rewrite for Fencing<'_> {
    fn before(&mut self, rebuilder: &mut Rebuilder, node: Value) {
        let requests = self.requests(rebuilder.old, node);
        if requests.iter().any(|next| self.pending.iter().any(|earlier| next.conflicts_with(*earlier, self.rivals))) {
            rebuilder.new.span.clone_from(&rebuilder.old[node].span);
            let always = rebuilder.new.flag(true);
            rebuilder.new.unique(Op::Fence, 0, &[always]);
            self.pending.clear();
        }
        self.pending.extend(requests);
    }

    /// What came before a region has been fenced off from all of it, so only its own earlier iterations are pending.
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let earlier = if rebuilder.old.is_loop(region) { self.inside[region].clone() } else { Requests::new() };
        self.outer.push(std::mem::replace(&mut self.pending, earlier));
    }

    fn end(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        self.pending = self.outer.pop().expect("pushed by `begin`");
        Vec::new()
    }
}
