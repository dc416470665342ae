//! When things happen: the steps of each region, the tasks that they belong to, and what makes either wait.

pub(super) mod calls;
mod deadlock;
pub(crate) mod hazards;
pub(crate) mod machine;
pub(crate) mod polling;
mod stalls;
mod states;
mod tasks;

pub(crate) use deadlock::Waits;
pub(crate) use states::States;
pub(crate) use tasks::Tasks;
