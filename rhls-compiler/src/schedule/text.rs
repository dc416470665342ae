//! The schedule as text.

use std::fmt::Write;

use super::{Control, Resource, Schedule};
use crate::analysis::demand::Cube;
use crate::graph::Graph;

fn condition(when: &[Cube]) -> String {
    let cube = |cube: &Cube| {
        let literals: Vec<String> =
            cube.iter().map(|it| format!("{}{}", if it.holds { "" } else { "!" }, it.value)).collect();
        if literals.is_empty() { "always".to_owned() } else { literals.join(" & ") }
    };
    when.iter().map(cube).collect::<Vec<_>>().join(" | ")
}

impl Schedule {
    pub(crate) fn text(&self, graph: &Graph) -> String {
        let mut text = String::new();
        for region in graph.live_regions() {
            let (body, facts) = (self.body(region), &graph.regions[region].facts);
            let place = facts.span.as_ref().map(|span| format!(" at {span}")).unwrap_or_default();
            let _ = write!(text, "{region} in {}{place}", facts.name);
            if let Control::Pipeline(pipeline) = &body.control {
                let _ = write!(text, ", II {}, exit known in step {}", pipeline.interval, pipeline.exit);
                pipeline.cuts.iter().for_each(|cut| _ = write!(text, ", may wait in step {cut}"));
            }
            let _ =
                writeln!(text, "{}", body.limit.as_ref().map(|limit| format!(" (limit: {limit})")).unwrap_or_default());
            let mut lines = vec![String::new(); body.len() as usize];
            for (node, slot) in
                graph.regions[region].nodes.iter().filter_map(|node| Some((*node, body.slots.get(node)?)))
            {
                let line = &mut lines[slot.start as usize];
                let _ = write!(line, "    {}", graph.describe(node));
                let _ = match slot.resource {
                    Some(Resource::Port(_, copy) | Resource::Unit(_, copy)) => {
                        writeln!(line, " [on {copy}, until {}]", slot.finish)
                    }
                    _ => writeln!(line),
                };
            }
            for (step, line) in lines.iter().enumerate() {
                let _ = match &body.control {
                    Control::Steps(steps) => write!(text, "  step {step}: {}\n{line}", condition(&steps[step].when)),
                    Control::Pipeline(_) => write!(text, "  step {step}\n{line}"),
                };
            }
        }
        text
    }
}
