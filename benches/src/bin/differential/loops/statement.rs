//! Loops, branches, exits and stores.

use super::syntax::Language;
use super::{Array, Counter, Generator, MAX_TRIPS, Storage};
use crate::pick;

impl Generator<'_> {
    fn block(&mut self, depth: u32) {
        for _ in 0..pick(self.random, &[1, 1, 2, 2, 3, 4]) {
            self.statement(depth);
        }
    }

    /// `depth` is how many more blocks may nest.
    pub(super) fn statement(&mut self, depth: u32) {
        match self.random.u32(..24) {
            0..=2 if depth > 0 => self.any_loop(depth),
            3..=5 if depth > 0 => self.branch(depth),
            6 if depth > 0 && self.one_in(2) => self.switch(depth),
            7 | 8 => self.exit(),
            9 if self.one_in(3) => self.print(),
            10..=14 => self.assign(),
            _ => self.store(),
        }
    }

    pub(super) fn any_loop(&mut self, depth: u32) {
        let language = self.language;
        self.loops += 1;
        let name = format!("i{}", self.loops);
        let outer = self.counters.last().cloned();
        let start = match &outer {
            Some(outer) if self.one_in(6) => outer.name.clone(),
            _ => pick(self.random, &[0, 0, 0, 0, 1, 2]).to_string(),
        };
        let (limit, end) = match (self.random.u32(..10), outer) {
            (0..=2, _) => (language.either("n", "n as usize").to_owned(), MAX_TRIPS),
            (3, Some(outer)) => (outer.name, outer.end),
            // The loop may change the data, so C too reads it only once.
            (4, _) if !self.is_affine => (self.data_below(8), 8),
            _ => {
                let end = pick(self.random, &[1, 2, 3, 4, 5, 8, 8, 11, MAX_TRIPS]);
                (end.to_string(), end)
            }
        };
        let head = self.head(&name, &start, &limit);
        let directives = self.loop_directives();
        for line in language.either([vec![head.clone()], directives.clone()], [directives, vec![head]]).concat() {
            self.line(line);
        }
        self.counters.push(Counter { name: name.clone(), end });
        // A perfect nest may be flattened.
        if depth > 1 && self.one_in(4) {
            self.any_loop(depth - 1)
        } else {
            self.block(depth - 1)
        }
        self.counters.pop();
        if language == Language::C {
            self.line(format!("next_{name}:;"));
        }
        self.line(language.either(format!("}} after_{name}:;"), "}".to_owned()));
    }

    fn head(&mut self, name: &str, start: &str, limit: &str) -> String {
        let (step, is_descending) = (pick(self.random, &[1, 1, 1, 1, 1, 2, 3]), self.one_in(6));
        if self.language == Language::Rust {
            let reversed = if is_descending { ".rev()" } else { "" };
            let stepped = if step > 1 { format!(".step_by({step})") } else { String::new() };
            return format!("'{name}: for {name} in ({start} as usize..{limit}){reversed}{stepped} {{");
        }
        if is_descending {
            return format!("for (int {name} = {limit} - 1; {name} >= (int){start}; {name} -= {step}) {{");
        }
        let ty = pick(self.random, &["int", "int", "int", "unsigned", "long", "uint8_t"]);
        let also = if self.one_in(6) && !self.is_affine { format!(" && {}", self.condition(1)) } else { String::new() };
        format!("for ({ty} {name} = {start}, end = {limit}; {name} < end{also}; {name} += {step}) {{")
    }

    fn loop_directives(&mut self) -> Vec<String> {
        let number = self.random.u32(2..=4);
        let (name, option) = match self.random.u32(..12) {
            _ if !self.has_directives => return Vec::new(),
            0 | 1 => ("unroll", format!("factor={number}")),
            2 => ("pipeline", format!("ii={}", number - 1)),
            3 => ("pipeline", "off".to_owned()),
            4 => ("loop_flatten", "off".to_owned()),
            _ => return Vec::new(),
        };
        vec![self.language.directive(name, &[option])]
    }

    fn branch(&mut self, depth: u32) {
        let condition = self.condition(1);
        self.line(format!("if {condition} {{"));
        self.block(depth - 1);
        if self.one_in(2) {
            self.line("} else {");
            self.block(depth - 1);
        }
        self.line("}");
    }

    fn switch(&mut self, depth: u32) {
        let (language, selector) = (self.language, self.data_below(5));
        self.line(format!("{} {selector} {{", language.either("switch", "match")));
        for case in ["0", "1", "3", "_"] {
            let label = if case == "_" { "default".to_owned() } else { format!("case {case}") };
            self.line(language.either(format!("{label}: {{"), format!("{case} => {{")));
            self.statement(depth - 1);
            if language == Language::C && !self.one_in(3) {
                self.line("break;");
            }
            self.line("}");
        }
        self.line("}");
    }

    fn exit(&mut self) {
        if self.counters.is_empty() || self.is_streaming || self.is_affine {
            return self.assign();
        }
        let (condition, Counter { name, .. }) = (self.condition(1), pick(self.random, &self.counters));
        let jump = match self.random.u32(..8) {
            0 => "return x0".to_owned(),
            1..=3 => self.language.either(format!("goto next_{name}"), format!("continue '{name}")),
            _ => self.language.either(format!("goto after_{name}"), format!("break '{name}")),
        };
        self.line(format!("if {condition} {{ {jump}; }}"));
    }

    fn print(&mut self) {
        if self.language == Language::C {
            let value = self.data_below(100);
            self.line(format!("printf(\"{}: %d\\n\", {value});", self.loops));
        }
    }

    fn assign(&mut self) {
        let scalar = pick(self.random, &self.scalars);
        let mut value = self.expression(scalar.ty, 2);
        if self.one_in(2) {
            value = self.language.binary(&scalar.name, "+", &value, scalar.ty);
        }
        self.line(format!("{} = {value};", scalar.name));
    }

    fn store(&mut self) {
        let (language, array) = (self.language, pick(self.random, &self.arrays));
        if array.storage == Storage::Constant {
            return self.assign();
        }
        let is_alike = |it: &&Array| it.ty == array.ty && it.extents.len() == 1 && it.storage != Storage::Constant;
        let other = self.arrays.iter().filter(is_alike).find(|it| it.name != array.name).cloned();
        let (mut place, mut value) = (self.element(&array), self.expression(array.ty, 2));
        match (self.random.u32(..16), other) {
            (0 | 1, Some(other)) if !self.is_affine => {
                let (condition, elsewhere, borrow) =
                    (self.condition(0), self.element(&other), language.either("&", "&mut "));
                place = format!(
                    "*{}",
                    language.select(&condition, &format!("{borrow}{place}"), &format!("{borrow}{elsewhere}"))
                );
            }
            (8, Some(other)) if array.storage == Storage::Overlapping && !other.is_volatile => {
                return self.move_elements(&array, &other);
            }
            (2, _) if array.extents.len() == 1 && !array.is_volatile && self.one_in(2) => {
                return self.move_elements(&array, &array);
            }
            (3..=7, _) => value = language.binary(&place, "+", &value, array.ty),
            _ => {}
        }
        self.line(format!("{place} = {value};"));
    }

    /// Copies a run-time number of elements between two places that may overlap. In Rust they are in one array.
    fn move_elements(&mut self, target: &Array, source: &Array) {
        let (name, half) = (&target.name, target.extents[0].min(source.extents[0]) / 2);
        let (to, from) = (self.index(half), self.index(half));
        let count = match self.is_affine {
            true if half >= MAX_TRIPS => "n".to_owned(),
            true => half.to_string(),
            false => self.data_below(half.min(7) + 1),
        };
        let c = format!("memmove(&{name}[{to}], &{}[{from}], {count} * sizeof *{name});", source.name);
        let rust = format!(
            "{{ let (to, from, count) = ({to}, {from}, {count}); {name}.copy_within(from..from + count, to); }}"
        );
        self.line(self.language.either(c, rust));
    }
}
