//! Tasks: the kernel, and each loop that runs beside the code after it. Each can wait without stopping the others.
//!
//! One signal, `run`, enables all the registers of a task. It falls while a memory port, a channel or another task keeps
//! it waiting.

use indexmap::{IndexMap, IndexSet};

use crate::base::bits::Bits;
use crate::base::logic::{Scope, Value};
use crate::generate::scheduled::ScheduledGraph;
use crate::generate::{Net, flags};
use crate::ir::MemoryKind;
use crate::netlist::Netlist;

/// Any region of a task may stand for it in these methods.
pub(crate) struct Tasks<'a> {
    graph: &'a ScheduledGraph<'a>,
    tasks: IndexMap<Scope, Task>,
    /// The enable of each pipelined loop that may wait.
    flows: IndexMap<Scope, Net>,
}

struct Task {
    run: Net,
    supplied: Net,
    busy: Net,
    /// A register that falls a cycle after any of these is high.
    unhindered: Option<Net>,
    hindrances: Vec<Net>,
    needs: IndexSet<Need>,
}

/// A condition for a task to run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Need {
    is_met: Net,
    /// The region in whose steps it can fail. None if it can anywhere.
    region: Option<Scope>,
    /// Whether it holds back the task's requests too.
    is_supply: bool,
}

impl<'a> Tasks<'a> {
    pub(crate) fn declare(net: &mut Netlist, graph: &'a ScheduledGraph<'a>, can_abort: bool) -> Self {
        let mut accessed = graph.operations().filter_map(|(_, op)| op.memory());
        let uses_bus = accessed.any(|memory| graph.tables.memories[memory].kind == MemoryKind::Bus);
        let may_wait = !graph.tables.channels.is_empty() || graph.has_forks() || can_abort || uses_bus;

        let always = net.flag(true);
        let (mut tasks, mut flows) = (IndexMap::new(), IndexMap::new());
        for region in graph.live_regions() {
            if graph.task_of(region) == region {
                let run = if may_wait { net.wire("run", 1) } else { always };
                let supplied = if may_wait { net.wire("supplied", 1) } else { always };
                let busy = if region == Scope::TOP { always } else { flags::declare(net, "busy") };
                let (hindrances, needs) = Default::default();
                tasks.insert(region, Task { run, supplied, busy, unhindered: None, hindrances, needs });
            }
            if may_wait && region != Scope::TOP && graph.pipeline(region).is_some() {
                flows.insert(region, net.wire("flows", 1));
            }
        }
        Self { graph, tasks, flows }
    }

    fn task(&self, region: Scope) -> &Task {
        &self.tasks[&self.graph.task_of(region)]
    }

    fn task_mut(&mut self, region: Scope) -> &mut Task {
        &mut self.tasks[&self.graph.task_of(region)]
    }

    /// The outermost region of each task.
    pub(crate) fn all(&self) -> Vec<Scope> {
        self.tasks.keys().copied().collect()
    }

    pub(crate) fn count(&self) -> usize {
        self.tasks.len()
    }

    /// The enable of all the task's registers.
    pub(crate) fn run(&self, region: Scope) -> Net {
        self.task(region).run
    }

    /// An enable that is as good as `run` in `region`. In a pipelined loop it has only that loop's causes.
    pub(crate) fn run_in(&self, region: Scope) -> Net {
        self.flows.get(&region).copied().unwrap_or(self.task(region).run)
    }

    /// High if all that the task needs in this cycle is there. Its requests may depend on that.
    pub(crate) fn supplied(&self, region: Scope) -> Net {
        self.task(region).supplied
    }

    /// High from the task's start to its end.
    pub(crate) fn busy(&self, region: Scope) -> Net {
        self.task(region).busy
    }

    /// Stops the task while a step of `region` `wants` something that is `missing`, and gives the condition for that.
    pub(crate) fn wait_while(&mut self, net: &mut Netlist, region: Scope, wants: Net, missing: Net) -> Net {
        let waits = net.and(wants, missing);
        let need = Need { is_met: net.not(waits), region: Some(region), is_supply: true };
        self.task_mut(region).needs.insert(need);
        waits
    }

    /// Stops all tasks, wherever they are, unless `condition` is high.
    pub(crate) fn all_run_only_if(&mut self, condition: Net) {
        for task in self.tasks.values_mut() {
            task.needs.insert(Need { is_met: condition, region: None, is_supply: true });
        }
    }

    /// Stops the task in each cycle after `hindrance` is high. Gives when it is stopped for such a reason.
    pub(crate) fn stop_after(&mut self, net: &mut Netlist, region: Scope, hindrance: Net) -> Net {
        let task = self.task_mut(region);
        task.hindrances.push(hindrance);
        let unhindered = *task.unhindered.get_or_insert_with(|| net.reset_register("unhindered", Bits::ones(1)));
        net.not(unhindered)
    }

    /// Stops the task unless `condition` is high, but does not hold back its requests. It can be low only in `region`.
    pub(crate) fn run_only_if(&mut self, region: Scope, condition: Net) {
        self.task_mut(region).needs.insert(Need { is_met: condition, region: Some(region), is_supply: false });
    }

    /// High while any of `others` is in a task that runs beside `node`.
    pub(crate) fn runs_beside(&self, net: &mut Netlist, others: &[Value], node: Value) -> Net {
        let own = self.enclosing(node);
        let mut each = Vec::new();
        for &other in others {
            let outermost_apart = self.enclosing(other).into_iter().take_while(|task| !own.contains(task)).last();
            if let Some(task) = outermost_apart {
                each.push(self.busy(task));
            }
        }
        net.any(&each)
    }

    /// The task of `node`, the one that starts that, and so on up to the kernel.
    fn enclosing(&self, node: Value) -> Vec<Scope> {
        let graph = self.graph;
        let mut task = graph.task_of(graph[node].scope);
        let mut tasks = vec![task];
        while task != Scope::TOP {
            task = graph.task_of(graph.regions[task].parent);
            tasks.push(task);
        }
        tasks
    }

    /// Drives `run` and `supplied`. No reason to wait may come later.
    pub(crate) fn drive(&mut self, net: &mut Netlist) {
        for task in self.tasks.values_mut() {
            let never_waits = net.bits(task.run).is_some();
            if never_waits {
                continue;
            }
            if let Some(unhindered) = task.unhindered {
                let is_hindered = net.any(&task.hindrances);
                let next = net.not(is_hindered);
                flags::drive_always(net, unhindered, next);
                task.needs.insert(Need { is_met: unhindered, region: None, is_supply: true });
            }
            let (is_supplied, runs) = (task.all_met(net, |need| need.is_supply), task.all_met(net, |_| true));
            net.assign(task.supplied, is_supplied);
            net.assign(task.run, runs);
        }
        for (&region, &wire) in &self.flows {
            let flows = self.task(region).all_met(net, |need| need.region.is_none_or(|its| its == region));
            net.assign(wire, flows);
        }
    }
}

impl Task {
    fn all_met(&self, net: &mut Netlist, counts: impl Fn(&Need) -> bool) -> Net {
        let each: Vec<Net> = self.needs.iter().filter(|need| counts(need)).map(|need| need.is_met).collect();
        net.all(&each)
    }
}
