//! Settles the directives that only a schedule can meet.

use crate::base::Diagnostic;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, Stated};
use crate::operator::Operator;
use crate::plan::ports;
use crate::schedule::requests::{most_units, stated};
use crate::schedule::{Cause, Schedule};
use crate::spec::directive::{Directive, Ledger, Operation, OperatorStyle, Request};
use crate::transform::process::decouple::missed_buffers;

type Outcome = Result<(), Diagnostic>;

fn unmet(directive: &Directive, message: String, remedy: &str) -> Outcome {
    Err(Diagnostic::warning(message).at(directive.span.clone(), "requested here").help(remedy))
}

/// How the module around the core takes its calls.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    /// As the core does.
    Directly,
    OneAtATime,
    InStages,
}

pub(crate) fn after_schedule(graph: &Graph, schedule: &Schedule, calls: Calls, ledger: &mut Ledger) {
    Settler { schedule, calls }.settle(graph, ledger);
}

struct Settler<'a> {
    schedule: &'a Schedule,
    calls: Calls,
}

impl Settler<'_> {
    fn settle(&self, graph: &Graph, ledger: &mut Ledger) {
        let latencies = self.schedule.latencies(graph, &ports::surroundings(graph));
        let mut dataflows = Vec::new();
        for region in graph.live_regions() {
            for (request, stated) in stated(graph, region) {
                let directive = &stated.directive;
                let outcome = match *request {
                    Request::Pipeline { ii, off: false } => {
                        let wanted = ii.unwrap_or(1);
                        self.interval(region, wanted, directive).and_then(|()| match region {
                            Scope::TOP => self.interval_of_module(graph, wanted, latencies[region].whole, directive),
                            _ => Ok(()),
                        })
                    }
                    Request::Latency { max: Some(most), .. } => {
                        longest_latency(latencies[region].once, most, directive)
                    }
                    // The scheduler can always pad a region, and always keeps to its mode.
                    Request::Latency { max: None, .. } | Request::Schedule(_) => Ok(()),
                    Request::Allocation { limit, .. } => self.allocation(graph, directive, |node, operator| {
                        most_units(graph, graph[node].scope, operator) <= limit
                    }),
                    Request::BindOp { latency: Some(cycles), .. } => self.bound_latency(graph, cycles, stated),
                    Request::Dataflow => {
                        dataflows.push(directive);
                        continue;
                    }
                    _ => continue,
                };
                ledger.settle(directive, outcome);
            }
        }
        for ration in
            graph.tables.rations.iter().filter(|it| matches!(it.directive.request, Request::Allocation { .. }))
        {
            let outcome = self.allocation(graph, &ration.directive, |node, _| ration.covers(graph, node));
            ledger.settle(&ration.directive, outcome);
        }
        self.settle_dataflow(graph, &dataflows, ledger);
    }

    fn interval(&self, region: Scope, wanted: u32, directive: &Directive) -> Outcome {
        let body = self.schedule.body(region);
        let limit = body.limit.as_deref().unwrap_or("only a loop or the kernel itself can be pipelined");
        match body.pipeline() {
            Some(pipeline) if pipeline.interval == wanted => Ok(()),
            Some(pipeline) => unmet(
                directive,
                format!("cannot reach II={wanted}, only II={}; the limit is {limit}", pipeline.interval),
                &format!("{}; or request the II that is reached", remedy_for(body.blame.map(|it| it.cause))),
            ),
            None => unmet(
                directive,
                format!("cannot pipeline this: {limit}"),
                "pipeline the innermost loop instead, and let its calls be inlined",
            ),
        }
    }

    /// The core has the `wanted` interval, and a call takes at most `cycles` with its adapters.
    fn interval_of_module(&self, graph: &Graph, wanted: u32, cycles: Option<u64>, directive: &Directive) -> Outcome {
        let is_long_enough = cycles.is_some_and(|cycles| cycles <= wanted.into());
        if self.calls != Calls::OneAtATime || graph.tables.never_returns || is_long_enough {
            return Ok(());
        }
        let duration = cycles.map(|cycles| format!(", in up to {cycles} cycles")).unwrap_or_default();
        unmet(
            directive,
            format!("cannot reach II={wanted}: the module's adapters serve one call at a time{duration}"),
            "pipeline a loop over the values; if it runs for ever, read its settings through `volatile` pointers",
        )
    }

    /// `covers` tells the operations that it is about.
    fn allocation(&self, graph: &Graph, directive: &Directive, covers: impl Fn(Value, Operator) -> bool) -> Outcome {
        let Request::Allocation { operation, limit } = directive.request else { return Ok(()) };
        if operation.is_sum() {
            let message =
                format!("`{operation}` operations are not shared, since multiplexers would cost more than they save");
            return unmet(directive, message, "limit `mul`, a division or a floating-point operation");
        }
        // Operators of different widths, and those that fit one cycle, have units of their own.
        let mut units = Vec::new();
        for (node, op) in graph.operations() {
            let Op::Operator(operator) = *op else { continue };
            if operator.is_called(operation) && covers(node, operator) {
                let unit = self.schedule.slot(graph, node).resource.ok_or(node);
                if !units.contains(&unit) {
                    units.push(unit);
                }
            }
        }
        if units.len() <= limit as usize {
            return Ok(());
        }
        let remedy = "only operations of one type that take more than a cycle at this clock can share a unit";
        unmet(directive, format!("there are {} units for `{operation}`, not {limit}", units.len()), remedy)
    }

    fn bound_latency(&self, graph: &Graph, wanted: u32, stated: &Stated) -> Outcome {
        let directive = &stated.directive;
        let Request::BindOp { operation, implementation, .. } = directive.request else { return Ok(()) };
        let slots = stated.bound(graph).map(|node| self.schedule.slot(graph, node));
        match slots.map(|slot| slot.finish - slot.start).max() {
            Some(taken) if taken <= wanted => Ok(()),
            Some(taken) => {
                let message = format!("this `{operation}` needs {taken} cycles at this clock, not {wanted}");
                unmet(directive, message, "raise `latency`, or lower the clock")
            }
            None if operation == Operation::Multiply && implementation == Some(OperatorStyle::Fabric) => {
                let message = "a `mul` in fabric takes the cycles that its adders need".to_owned();
                unmet(directive, message, "leave `latency` out, or use `impl=dsp`")
            }
            None => Err(super::after_passes::no_operation(directive, operation)),
        }
    }

    /// Each of the `directives` holds for the whole kernel, so the first answers for its buffers.
    fn settle_dataflow(&self, graph: &Graph, directives: &[&Directive], ledger: &mut Ledger) {
        let Some(&first) = directives.first() else { return };
        let missed = missed_buffers(graph);
        for buffer in &missed {
            let object = &graph.tables.objects[buffer.object];
            let message = format!("`{}` cannot be a ping-pong buffer: {}", object.name, buffer.cause);
            let warning = Diagnostic::warning(message).at(first.span.clone(), "requested here");
            ledger.unmet(first, warning.at(buffer.place.clone(), "here").help(buffer.remedy));
        }
        for directive in directives {
            if self.schedule.tasks.is_empty() && missed.is_empty() && self.calls != Calls::InStages {
                let remedy = "remove it; or let the loops share only streams, and keep small ones with `unroll off`";
                ledger.unmet(directive, directive.ignored("no loop can run beside another", remedy));
            } else {
                ledger.met(directive);
            }
        }
    }
}

fn remedy_for(cause: Option<Cause>) -> &'static str {
    match cause {
        Some(Cause::Variable) => "lower the clock, do less between one value and the next, or feed an older one back",
        Some(Cause::Memory) => "lower the clock, or state a `dependence` if the iterations never meet",
        Some(Cause::Exit) => "lower the clock, or end the loop by a counter",
        Some(Cause::Resource) | None => "partition an array, widen a stream's values, or allow more units",
    }
}

fn longest_latency(cycles: Option<u64>, most: u32, directive: &Directive) -> Outcome {
    match cycles {
        Some(cycles) if cycles <= most.into() => Ok(()),
        Some(cycles) => {
            let message = format!("this may take {cycles} cycles, not at most {most}");
            unmet(directive, message, "lower the clock, or unroll and partition")
        }
        None => {
            let message = format!("cannot show that this takes at most {most} cycles");
            unmet(directive, message, "give each loop inside it a `loop_tripcount`")
        }
    }
}
