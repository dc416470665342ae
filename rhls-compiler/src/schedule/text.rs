//! The schedule as text.

use std::fmt::{self, Write};

use super::{Body, Control, Resource, Schedule};
use crate::analysis::demand::{Cube, Literal};
use crate::base::logic::Scope;
use crate::ir::Graph;
use crate::ir::text::Names;

impl Schedule {
    pub(crate) fn text(&self, graph: &Graph) -> String {
        let mut printer = Printer { graph, names: Names::of(graph), text: String::new() };
        for region in graph.live_regions() {
            printer.region(region, self.body(region)).expect("writing to a string cannot fail");
        }
        printer.text
    }
}

struct Printer<'a> {
    graph: &'a Graph,
    names: Names<'a>,
    text: String,
}

impl Printer<'_> {
    fn region(&mut self, region: Scope, body: &Body) -> fmt::Result {
        self.heading(region, body)?;
        for (step, operations) in self.operations_by_step(region, body)?.iter().enumerate() {
            match &body.control {
                Control::Steps(steps) => {
                    let condition = self.condition(&steps[step].when);
                    writeln!(self.text, "  step {step}: {condition}")?;
                }
                Control::Pipeline(_) => writeln!(self.text, "  step {step}")?,
            }
            self.text += operations;
        }
        Ok(())
    }

    fn heading(&mut self, region: Scope, body: &Body) -> fmt::Result {
        let facts = &self.graph.regions[region].facts;
        write!(self.text, "{} in {}", self.names.region(region), facts.name)?;
        if let Some(span) = &facts.span {
            write!(self.text, " at {span}")?;
        }
        if let Some(pipeline) = body.pipeline() {
            write!(self.text, ", II {}, exit known in step {}", pipeline.interval, pipeline.exit)?;
            for cut in &pipeline.cuts {
                write!(self.text, ", may wait in step {cut}")?;
            }
        }
        if let Some(limit) = &body.limit {
            write!(self.text, " (limit: {limit})")?;
        }
        writeln!(self.text)
    }

    /// For each step, a line for each operation that starts in it.
    fn operations_by_step(&self, region: Scope, body: &Body) -> Result<Vec<String>, fmt::Error> {
        let mut steps = vec![String::new(); body.len() as usize];
        for &node in &self.graph.regions[region].nodes {
            let Some(slot) = body.slots.get(&node) else { continue };
            let lines = &mut steps[slot.start as usize];
            write!(lines, "    {}", self.names.node(node))?;
            if let Some(Resource::Port(_, copy) | Resource::Unit(_, copy)) = slot.resource {
                write!(lines, " [on {copy}, until {}]", slot.finish)?;
            }
            writeln!(lines)?;
        }
        Ok(steps)
    }

    fn condition(&self, when: &[Cube]) -> String {
        when.iter().map(|cube| self.cube(cube)).collect::<Vec<_>>().join(" | ")
    }

    fn cube(&self, cube: &[Literal]) -> String {
        if cube.is_empty() {
            return "always".to_owned();
        }
        cube.iter().map(|literal| self.literal(literal)).collect::<Vec<_>>().join(" & ")
    }

    fn literal(&self, literal: &Literal) -> String {
        let name = self.names.value(literal.value);
        if literal.holds { name } else { format!("!{name}") }
    }
}
