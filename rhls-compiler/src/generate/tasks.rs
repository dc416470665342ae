//! Tasks: the kernel, and each loop that runs beside the code after it. Each can wait without stopping the others.
//!
//! One signal, `run`, enables all the registers of a task. It falls while a memory port, a channel or another task keeps
//! it waiting.

use indexmap::IndexMap;

use super::{Generator, Net};
use crate::graph::MemoryKind;
use crate::logic::{Scope, Value};

pub(super) struct Task {
    pub(super) run: Net,
    /// High if all that the task needs in this cycle is there. Its requests may depend on that.
    pub(super) supplied: Net,
    /// High from its start to its end.
    busy: Net,
    needs: Vec<Net>,
    /// The other conditions for going on.
    pub(super) others: Vec<Net>,
    /// The conditions under which only another task can make it go on.
    pub(super) stuck: Vec<Net>,
}

impl Generator<'_> {
    pub(super) fn declare_tasks(&mut self) {
        let tables = &self.graph.tables;
        let mut memories = self.graph.operations().filter_map(|(_, op)| op.memory());
        let may_wait = !tables.channels.is_empty()
            || !self.schedule.tasks.is_empty()
            || self.abort.is_some()
            || memories.any(|memory| tables.memories[memory].kind == MemoryKind::Bus);
        for region in self.graph.live_regions() {
            let is_task = region == Scope::TOP || self.schedule.tasks.contains(region);
            self.task_of[region] = if is_task { region } else { self.task_of[self.graph.regions[region].parent] };
            if is_task {
                let [run, supplied] =
                    ["run", "supplied"].map(|name| if may_wait { self.net.wire(name, 1) } else { self.net.flag(true) });
                let busy = if region == Scope::TOP { self.net.flag(true) } else { self.flag_register("busy") };
                self.tasks.insert(
                    region,
                    Task { run, supplied, busy, needs: Vec::new(), others: Vec::new(), stuck: Vec::new() },
                );
            }
        }
    }

    pub(super) fn finish_tasks(&mut self) {
        for Task { run, supplied, needs, others, .. } in self.tasks.values_mut() {
            if self.net.bits(*run).is_some() {
                continue;
            }
            let has_all = self.net.all(needs);
            others.push(has_all);
            let goes_on = self.net.all(others);
            self.net.assign(*supplied, has_all);
            self.net.assign(*run, goes_on);
        }
    }

    pub(super) fn run_of(&self, region: Scope) -> Net {
        self.tasks[&self.task_of[region]].run
    }

    /// Stops `task` while it `wants` something that is `missing`, and gives the condition for that.
    pub(super) fn wait_while(&mut self, task: Scope, wants: Net, missing: Net) -> Net {
        let waits = self.net.and(wants, missing);
        self.tasks[&task].needs.push(self.net.not(waits));
        waits
    }

    /// High while any of `others` is in a task that runs beside `node`.
    pub(super) fn runs_beside(&mut self, others: &[Value], node: Value) -> Net {
        let around = |node: Value| {
            let outer = |task: &Scope| (*task != Scope::TOP).then(|| self.task_of[self.graph.regions[*task].parent]);
            std::iter::successors(Some(self.task_of[self.graph[node].scope]), outer)
        };
        let apart = |other: &Value| around(*other).take_while(|task| around(node).all(|own| own != *task)).last();
        let each: Vec<Net> = others.iter().filter_map(apart).map(|task| self.tasks[&task].busy).collect();
        self.net.any(&each)
    }

    fn by_task(&self, nodes: &[Value]) -> IndexMap<Scope, Vec<Value>> {
        let mut groups: IndexMap<Scope, Vec<Value>> = IndexMap::new();
        nodes.iter().for_each(|node| groups.entry(self.task_of[self.graph[*node].scope]).or_default().push(*node));
        groups
    }

    /// High when any of the effects `users` happens in a cycle that counts.
    pub(super) fn any_commits(&mut self, users: &[Value]) -> Net {
        let groups = self.by_task(users);
        let commits = |(task, users): (Scope, Vec<Value>)| {
            let (happens, run) = (self.any_happens(&users), self.run_of(task));
            self.net.and(happens, run)
        };
        let each: Vec<Net> = groups.into_iter().map(commits).collect();
        self.net.any(&each)
    }

    /// Makes the step that joins the task of `site` wait until `exit` has come. Gives the token that starts the task.
    pub(super) fn fork(&mut self, site: Value, exit: Net) -> Net {
        let (outer, join) = (self.graph[site].scope, self.schedule.slot(self.graph, site).finish);
        let (starts, busy, run) = (
            self.any_commits(&[site]),
            self.tasks[&self.graph.entered(site)].busy,
            self.run_of(self.graph.entered(site)),
        );
        let ends = self.net.and(exit, run);
        let changes = self.net.or(starts, ends);
        self.net.drive(busy, changes, starts);
        let waits = self.wait_while(self.task_of[outer], self.states[outer][join as usize], busy);
        self.tasks[&self.task_of[outer]].stuck.push(waits);
        self.tasks[&self.graph.entered(site)].stuck.push(self.net.not(busy));
        starts
    }
}
