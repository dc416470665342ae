//! Processes: the parts of a kernel that the source runs at the same time.
//!
//! A process is a loop of one iteration with a [`Role`]. Its node starts it, and the nodes after that do not wait for it.
//! Only channels join it to them. It ends with the region around it at the latest, unless it is a lasting one.

use serde::{Deserialize, Serialize};

use super::{Facts, Graph, Op, Question};
use crate::base::Span;
use crate::base::logic::{Scope, Value};
use crate::spec::interface::Processes;

/// After so many polls with no value moved, processes count as idle. `rhls/processes.h` has the same figure.
pub(crate) const IDLE_POLLS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// No process itself, but the code that spawns some. It ends when they all have.
    Scope,
    /// A process of the scope around it.
    Spawned,
    /// An `hls::task`. The first call starts it, with the values that it then has, and it runs until a reset.
    Task,
    /// A stage of a kernel without start and done. It is like a task, but each call gives it new values.
    Stage,
}

impl Role {
    /// Whether it goes on after the call.
    pub(crate) fn is_lasting(self) -> bool {
        matches!(self, Self::Task | Self::Stage)
    }

    pub(crate) fn kind(self) -> Processes {
        match self {
            Self::Scope | Self::Spawned => Processes::Scoped,
            Self::Task => Processes::Tasks,
            Self::Stage => Processes::Stages,
        }
    }
}

impl Facts {
    /// Those of a loop of one iteration, which only groups its nodes.
    pub(crate) fn block(name: String, span: Option<Span>) -> Self {
        Self { name, span, trip_count: Some(1), is_counted: true, is_block: true, ..Self::default() }
    }

    pub(crate) fn is_process(&self) -> bool {
        self.role.is_some_and(|role| role != Role::Scope)
    }

    pub(crate) fn is_lasting(&self) -> bool {
        self.role.is_some_and(Role::is_lasting)
    }
}

impl Graph {
    /// The innermost process that `region` is part of, or else the kernel.
    pub(crate) fn process_of(&self, region: Scope) -> Scope {
        self.outwards_from(region).find(|it| self.regions[*it].facts.is_process()).unwrap_or(Scope::TOP)
    }

    pub(crate) fn lasting_process_of(&self, region: Scope) -> Option<Scope> {
        self.outwards_from(region).find(|it| self.regions[*it].facts.is_lasting())
    }

    pub(crate) fn starts_process(&self, node: Value) -> bool {
        self.other(node).and_then(Op::region).is_some_and(|body| self.regions[body].facts.is_process())
    }

    /// Whether `region` is, or has in it, a process or a scope.
    pub(crate) fn holds_process(&self, region: Scope) -> bool {
        self.tables.processes.is_some() && self.nest(region).into_iter().any(|it| self.regions[it].facts.role.is_some())
    }

    /// Whether `node` asks if a queue is full. That keeps room for the pushes of earlier iterations, and so may pass them.
    pub(crate) fn allows_for_pushes(&self, node: Value) -> bool {
        matches!(self.other(node), Some(Op::Test(channel, Question::Full)) if self.tables.channels[*channel].is_own())
    }

    /// Whether `node` tests a channel as it is at that moment, and so sees time.
    pub(crate) fn is_poll(&self, node: Value) -> bool {
        matches!(self.other(node), Some(Op::Test(channel, _))
            if self.tables.channels[*channel].port().is_some() || self.tables.between_processes.contains(channel))
    }
}
