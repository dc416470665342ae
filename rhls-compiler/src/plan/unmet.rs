//! Warns of the directives that a schedule does not meet.

use crate::base::logic::Scope;
use crate::base::{Diagnostic, Span};
use crate::ir::{Graph, Op, Stated};
use crate::operator::Operator;
use crate::schedule::requests::{most_units, stated};
use crate::schedule::{Control, Schedule};
use crate::spec::directive::Request;

fn unmet(message: String, span: &Option<Span>) -> Diagnostic {
    Diagnostic::warning(message).at(span.clone(), "requested here")
}

impl Schedule {
    /// A warning for each directive that the schedule does not meet, and each channel that may fill for good.
    pub(crate) fn unmet_requests(&self, graph: &Graph) -> Vec<Diagnostic> {
        let (latencies, mut warnings) = (self.latencies(graph), Vec::new());
        for region in graph.live_regions() {
            warnings.extend_from_slice(&self.body(region).warnings);
            for (request, stated) in stated(graph, region) {
                let warning = match request {
                    Request::Pipeline { ii, off: false } => self.unmet_interval(region, ii.unwrap_or(1), stated),
                    Request::Latency { max: Some(most), .. } => unmet_latency(latencies[region].once, *most, stated),
                    Request::Allocation { function: false, instances, limit } => {
                        self.unmet_allocation(graph, instances, *limit, stated)
                    }
                    Request::BindOp { .. } => self.unmet_binding(graph, stated),
                    _ => None,
                };
                warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            }
        }
        warnings
    }

    fn unmet_interval(&self, region: Scope, wanted: u32, stated: &Stated) -> Option<Diagnostic> {
        let (body, span) = (self.body(region), &stated.directive.span);
        let limit = body.limit.as_deref().unwrap_or("only a loop or the kernel itself can be pipelined");
        match &body.control {
            Control::Pipeline(pipeline) if pipeline.interval == wanted => None,
            Control::Pipeline(pipeline) => Some(
                unmet(format!("cannot reach II={wanted}, only II={}; the limit is {limit}", pipeline.interval), span)
                    .help("lower the clock, partition the array, or state a `dependence`; or request the II that is reached"),
            ),
            Control::Steps(_) => Some(unmet(format!("cannot pipeline this: {limit}"), span).help("pipeline the innermost loop instead")),
        }
    }

    fn unmet_allocation(&self, graph: &Graph, name: &str, limit: u32, stated: &Stated) -> Option<Diagnostic> {
        let span = &stated.directive.span;
        if !Operator::is_name(name) {
            let message =
                format!("`{name}` operations are not shared, since multiplexers would cost more than they save");
            return Some(unmet(message, span).help("limit `mul`, a division or a floating-point operation"));
        }
        // Operators of different widths, and those that fit one cycle, have units of their own.
        let mut units = Vec::new();
        for (node, op) in graph.operations() {
            if matches!(op, Op::Operator(it) if it.is_called(name) && most_units(graph, graph[node].scope, *it) <= limit)
            {
                let unit = self.slot(graph, node).resource.ok_or(node);
                units.extend(Some(unit).filter(|unit| !units.contains(unit)));
            }
        }
        (units.len() > limit as usize).then(|| {
            unmet(format!("there are {} units for `{name}`, not {limit}", units.len()), span)
                .help("only operations of one type that take more than a cycle at this clock can share a unit")
        })
    }

    fn unmet_binding(&self, graph: &Graph, stated: &Stated) -> Option<Diagnostic> {
        let (Request::BindOp { operation, implementation, latency }, span) =
            (&stated.directive.request, &stated.directive.span)
        else {
            return None;
        };
        let is_known = |name: &str| {
            name == "auto"
                || name == "fabric" && !operation.ends_with("mul")
                || operation == "mul" && ["dsp", "fabric"].contains(&name)
        };
        if let Some(name) = implementation.as_ref().filter(|name| !is_known(name)) {
            let message = format!("there is no `{name}` implementation of `{operation}`");
            return Some(unmet(message, span).help("`mul` can be `dsp` or `fabric`; leave `impl` out for the others"));
        }
        let bound = graph.regions.values().flat_map(|region| &region.nodes).filter(|node| stated.binds(graph, **node));
        let taken = bound.map(|node| self.slot(graph, *node)).map(|slot| slot.finish - slot.start).max();
        match (taken, *latency) {
            (Some(taken), Some(wanted)) if taken > wanted => Some(
                unmet(format!("this `{operation}` needs {taken} cycles at this clock, not {wanted}"), span)
                    .help("raise `latency`, or lower the clock"),
            ),
            (None, Some(_)) if operation == "mul" && implementation.as_deref() == Some("fabric") => Some(
                unmet("a `mul` in fabric takes the cycles that its adders need".to_owned(), span)
                    .help("leave `latency` out, or use `impl=dsp`"),
            ),
            (None, Some(_)) => Some(
                unmet(format!("no `{operation}` is left to compute this variable"), span).help("remove the directive"),
            ),
            _ => None,
        }
    }
}

fn unmet_latency(cycles: Option<u64>, most: u32, stated: &Stated) -> Option<Diagnostic> {
    let (message, help) = match cycles {
        Some(cycles) if cycles <= most.into() => return None,
        Some(cycles) => {
            (format!("this may take {cycles} cycles, not at most {most}"), "lower the clock, or unroll and partition")
        }
        None => (
            format!("cannot show that this takes at most {most} cycles"),
            "give each loop inside it a `loop_tripcount`",
        ),
    };
    Some(unmet(message, &stated.directive.span).help(help))
}
