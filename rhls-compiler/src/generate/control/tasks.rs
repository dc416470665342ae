//! Tasks: the kernel, and each loop that runs beside the code after it. Each can wait without stopping the others.
//!
//! One signal, `run`, enables all the registers of a task. It falls while a memory port, a channel or another task keeps
//! it waiting.

use indexmap::IndexMap;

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
}

struct Task {
    run: Net,
    supplied: Net,
    flows: Net,
    busy: Net,
    /// A register that falls a cycle after any of these is high.
    unhindered: Option<Net>,
    hindrances: Vec<Net>,
    /// The conditions for `supplied` that can fail only while none of its loops is running.
    needs_between_loops: Vec<Net>,
    /// The other conditions for `supplied`.
    needs: Vec<Net>,
    /// The further conditions for `run`, which may depend on `supplied`.
    late_needs: Vec<Net>,
    /// Such conditions that can fail only in the kernel's last step.
    needs_to_return: Vec<Net>,
}

impl<'a> Tasks<'a> {
    pub(crate) fn declare(net: &mut Netlist, graph: &'a ScheduledGraph<'a>, can_abort: bool) -> Self {
        let mut accessed = graph.operations().filter_map(|(_, op)| op.memory());
        let uses_bus = accessed.any(|memory| graph.tables.memories[memory].kind == MemoryKind::Bus);
        let may_wait = !graph.tables.channels.is_empty() || graph.has_forks() || can_abort || uses_bus;

        let always = net.flag(true);
        let mut tasks = IndexMap::new();
        for region in graph.live_regions().filter(|region| graph.task_of(*region) == *region) {
            let run = if may_wait { net.wire("run", 1) } else { always };
            let supplied = if may_wait { net.wire("supplied", 1) } else { always };
            let busy = if region == Scope::TOP { always } else { flags::declare(net, "busy") };
            let flows = if may_wait { net.wire("flows", 1) } else { always };
            let [hindrances, needs_between_loops, needs, late_needs, needs_to_return] = Default::default();
            let task = Task {
                run,
                supplied,
                flows,
                busy,
                unhindered: None,
                hindrances,
                needs_between_loops,
                needs,
                late_needs,
                needs_to_return,
            };
            tasks.insert(region, task);
        }
        Self { graph, tasks }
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

    /// An enable that is as good as `run` in `region`. In a pipelined loop it has fewer causes.
    pub(crate) fn run_in(&self, region: Scope) -> Net {
        let is_pipelined_loop = region != Scope::TOP && self.graph.pipeline(region).is_some();
        if is_pipelined_loop { self.task(region).flows } else { self.task(region).run }
    }

    /// High if all that the task needs in this cycle is there. Its requests may depend on that.
    pub(crate) fn supplied(&self, region: Scope) -> Net {
        self.task(region).supplied
    }

    /// High from the task's start to its end.
    pub(crate) fn busy(&self, region: Scope) -> Net {
        self.task(region).busy
    }

    /// Stops the task while it `wants` something that is `missing`, and gives the condition for that.
    pub(crate) fn wait_while(&mut self, net: &mut Netlist, region: Scope, wants: Net, missing: Net) -> Net {
        let waits = net.and(wants, missing);
        let goes_on = net.not(waits);
        self.task_mut(region).needs.push(goes_on);
        waits
    }

    /// As [`Self::wait_while`], in a step of a list: to join another task, or to return.
    pub(crate) fn wait_between_loops(&mut self, net: &mut Netlist, region: Scope, wants: Net, missing: Net) -> Net {
        let waits = net.and(wants, missing);
        let goes_on = net.not(waits);
        self.task_mut(region).needs_between_loops.push(goes_on);
        waits
    }

    /// Stops the task in each cycle after `hindrance` is high. Gives when it is stopped for such a reason.
    pub(crate) fn stop_after(&mut self, net: &mut Netlist, region: Scope, hindrance: Net) -> Net {
        let task = self.task_mut(region);
        task.hindrances.push(hindrance);
        let unhindered = *task.unhindered.get_or_insert_with(|| net.reset_register("unhindered", Bits::ones(1)));
        net.not(unhindered)
    }

    /// Stops the task unless `condition` is high, but does not hold back its requests.
    pub(crate) fn run_only_if(&mut self, region: Scope, condition: Net) {
        self.task_mut(region).late_needs.push(condition);
    }

    /// As [`Self::run_only_if`], for a `condition` that is high in all steps but the kernel's last.
    pub(crate) fn return_only_if(&mut self, condition: Net) {
        self.task_mut(Scope::TOP).needs_to_return.push(condition);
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
                task.needs.push(unhindered);
            }
            let [in_loops, between_loops, late] =
                [&task.needs, &task.needs_between_loops, &task.late_needs].map(|needs| net.all(needs));
            let (is_supplied, flows) = (net.and(in_loops, between_loops), net.and(in_loops, late));
            let may_return = net.all(&task.needs_to_return);
            let runs = net.all(&[flows, between_loops, may_return]);
            net.assign(task.supplied, is_supplied);
            net.assign(task.flows, flows);
            net.assign(task.run, runs);
        }
    }
}
