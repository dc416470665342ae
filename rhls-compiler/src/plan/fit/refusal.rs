//! Says why a kernel is not within its limits.

use std::cmp::Reverse;

use crate::base::{Diagnostic, Span};
use crate::device::Area;
use crate::estimate::AreaByLine;
use crate::ir::{Graph, Stated};
use crate::spec::Options;

/// The lines that a message names.
const MOST_LINES: usize = 3;

struct Resource {
    name: &'static str,
    of: fn(&Area) -> u64,
    option: &'static str,
    stated: Option<u64>,
    remedy: &'static str,
}

/// An error for each stated limit that `lines` pass together, and a warning for each of the device's own.
pub(crate) fn explain_excess(name: &str, graph: &Graph, lines: &AreaByLine, options: &Options) -> Vec<Diagnostic> {
    let (area, most) = (lines.to_be_placed(options.device), options.most_area());
    let mut messages = Vec::new();
    for Resource { name: resource, of, option, stated, remedy } in resources(options) {
        let (needed, limit) = (of(&area), of(&most));
        if needed <= limit {
            continue;
        }
        let needs = format!("`{name}` needs about {needed} {resource} at its smallest, {} more than", needed - limit);
        let mut message = match stated {
            Some(_) => Diagnostic::error(format!("{needs} the limit of {limit}")),
            None => Diagnostic::warning(format!("{needs} the {limit} that it can have on the device")),
        };
        for (span, part) in largest(lines, of) {
            message = message.at(span, format!("this line takes {part}"));
        }
        let mut remedies = vec![remedy.to_owned()];
        if option != "max-luts" && options.limits.luts.is_some() {
            remedies.push("raise `max-luts`, so that LUTs can stand in".to_owned());
        }
        if let Some(Stated { directive, .. }) = directive_for_speed(graph) {
            message = message.at(directive.span.clone(), "this asks for speed, and is built as stated");
            remedies.insert(0, format!("ask less of `{}`", directive.request.name()));
        } else if !graph.tables.unrolled.is_empty() {
            remedies.insert(0, "unroll less".to_owned());
        }
        if let Some((_, unplaced)) = lines.iter().find(|(span, area)| span.is_none() && 3 * of(area) > needed) {
            remedies.insert(0, format!("use fewer or simpler buses, whose adapters take {}", of(unplaced)));
        }
        let more = if stated.is_some() { "raise" } else { "for a larger part, choose its `device` or set" };
        messages.push(message.help(format!("{}; or {more} `{option}`", remedies.join(", or "))));
    }
    messages
}

fn resources(options: &Options) -> [Resource; 4] {
    let limits = options.limits;
    [
        Resource {
            name: "LUTs",
            of: |area| area.luts,
            option: "max-luts",
            stated: limits.luts,
            remedy: "use narrower types, or move part of the work to software",
        },
        Resource {
            name: if options.device.has_joint_cells() { "logic cells" } else { "flip-flops" },
            of: |area| area.ffs,
            option: "max-luts",
            stated: None,
            remedy: "partition fewer arrays, or lower the clock",
        },
        Resource {
            name: "DSP blocks",
            of: |area| area.dsps,
            option: "max-dsps",
            stated: limits.dsps,
            remedy: "use narrower factors",
        },
        Resource {
            name: "block RAMs",
            of: |area| area.brams,
            option: "max-brams",
            stated: limits.brams,
            remedy: "use smaller arrays, or pass them as arguments",
        },
    ]
}

fn largest(lines: &AreaByLine, of: fn(&Area) -> u64) -> Vec<(Span, u64)> {
    let mut parts: Vec<_> = lines.iter().filter_map(|(span, area)| Some((span?.clone(), of(area)))).collect();
    let total = of(&lines.total());
    parts.retain(|(_, part)| *part > total / 100);
    parts.sort_by_key(|(_, part)| Reverse(*part));
    parts.truncate(MOST_LINES);
    parts
}

/// The `pipeline` or `latency max` of the largest region that has one.
fn directive_for_speed(graph: &Graph) -> Option<&Stated> {
    let asks_speed = |stated: &&Stated| stated.directive.request.asks_for_speed();
    let regions = graph.live_regions().map(|region| &graph.regions[region]);
    let stated =
        regions.filter_map(|region| Some((region.nodes.len(), region.facts.directives.iter().find(asks_speed)?)));
    stated.max_by_key(|(size, _)| *size).map(|(_, stated)| stated)
}
