//! Random programs for dynamic scheduling: irregular nests, which share their arrays or are joined by streams.

use std::fmt::Write;

use fastrand::Rng;

use crate::trial::Trial;
use crate::{one_in, pick};

/// Above any index: a mask of at most 63, a counter and `n`.
const LENGTH: u32 = 128;

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
    /// Whose arrays the stage uses.
    owner: u32,
    /// The stream that it may write.
    output: Option<String>,
    counters: Vec<String>,
    names: u32,
}

pub(crate) fn generate(random: &mut Rng) -> Trial {
    let (count, has_streams) = (random.u32(1..=4), one_in(random, 2));
    let mut writer = Writer { random, text: String::new(), owner: 0, output: None, counters: Vec::new(), names: 0 };
    let mut input = (has_streams && one_in(writer.random, 2)).then(|| "in".to_owned());
    for stage in 0..count {
        // Stages that met at an array could not run together, and their stream would need room for every value.
        writer.owner = if has_streams { stage } else { writer.random.u32(..2) };
        writer.output = has_streams.then(|| if stage + 1 < count { format!("&s{stage}") } else { "out".to_owned() });
        writer.stage(stage, input);
        input = writer.output.clone();
    }
    let owners = || 0..count.max(2);
    let list = |each: &dyn Fn(u32) -> String| owners().map(each).collect::<String>();
    let parameters = list(&|k| format!("const unsigned *a{k}, const unsigned *b{k}, unsigned *c{k}, float *f{k}, "));
    let streams = list(&|k| format!("words s{k}; rhls_open(&s{k}, 2); unsigned local{k}[8] = {{0}};\n"));
    let arguments = list(&|k| format!("data[{k}][0], data[{k}][1], data[{k}][2], reals[{k}], "));
    let source = format!(
        "#include <rhls.h>
#include <stdio.h>
typedef RHLS_STREAM(unsigned) words;
void kernel(words *in, words *out, {parameters}unsigned n) {{
{streams}{body}}}
int main(void) {{
    static unsigned data[4][3][{LENGTH}], state = 1;
    static float reals[4][{LENGTH}];
    static words in, out;
    for (int call = 0; call < 3; call++) {{
        for (int i = 0; i < 4 * 3 * {LENGTH}; i++) {{
            data[i % 4][i / 4 % 3][i / 12] = (state = state * 1664525 + 1013904223) >> 12;
            if (i < 4 * {LENGTH}) reals[i % 4][i / 4] = state >> 24;
            if (i < 9 * call) rhls_write(&in, state >> 8);
        }}
        kernel(&in, &out, {arguments}call * 4);
        for (int i = 0; i < 4 * {LENGTH}; i++) printf(\"%u %a\\n\", data[i % 4][2][i / 4], reals[i % 4][i / 4]);
        while (!rhls_empty(&out)) printf(\"out: %u\\n\", rhls_read(&out));
    }}
}}
",
        body = writer.text
    );
    Trial::new(vec![("kernel.c", source)], "kernel")
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").expect("strings grow");
    }

    fn stage(&mut self, stage: u32, input: Option<String>) {
        self.line("{ unsigned x = 1, y = n; float sum = 0;");
        match input {
            Some(input) => {
                // Whether a port is empty depends on timing, so its values are counted.
                let has_more = if input == "in" { "left-- > 0".to_owned() } else { format!("!rhls_empty({input})") };
                self.line(&format!("for (int left = 2 * n; {has_more};) {{ x = rhls_read({input});"));
                let depth = self.random.u32(..4) / 3;
                self.body(depth);
                if one_in(self.random, 3) {
                    let condition = self.condition();
                    self.line(&format!("if ({condition} && {has_more}) y += rhls_read({input});"));
                }
                self.line("}");
            }
            None => {
                let depth = self.random.u32(..3);
                self.nest(depth);
            }
        }
        if one_in(self.random, 4) {
            self.nest(0);
        }
        if let Some(output) = self.output.clone() {
            self.line(&format!("rhls_write({output}, y);"));
        }
        self.line(&format!("c{0}[{stage}] += x ^ y; f{0}[1] += sum; }}", self.owner));
    }

    fn nest(&mut self, depth: u32) {
        self.names += 1;
        let (counter, first, last) = (format!("i{}", self.names), self.value(1), self.value(1));
        let header = match self.random.u32(..6) {
            0 => format!("{counter} = 0; {counter} < {}", self.random.u32(17..24 - 2 * depth)),
            1 => format!("{counter} = ({first}) & 3, end = ({last}) & 7; {counter} < end"),
            2 => format!("{counter} = 0; {counter} < n && {}", self.condition()),
            _ => format!("{counter} = 0; {counter} < n + {}", self.random.u32(..2)),
        };
        self.line(&format!("for (unsigned {header}; {counter}++) {{"));
        self.counters.push(counter);
        self.body(depth);
        self.counters.pop();
        self.line("}");
    }

    fn body(&mut self, depth: u32) {
        for _ in 0..self.random.u32(u32::from(depth == 0)..3) {
            self.statement();
        }
        if depth > 0 {
            for _ in 0..=self.random.u32(..4) / 3 {
                self.nest(depth - 1);
                if one_in(self.random, 2) {
                    self.statement();
                }
            }
        }
    }

    fn statement(&mut self) {
        let (owner, value, index) = (self.owner, self.value(2), self.index(1));
        let guard = if one_in(self.random, 2) { format!("if ({}) ", self.condition()) } else { String::new() };
        let statement = match (self.random.u32(..12), &self.output) {
            (0 | 1, _) => format!("c{owner}[{index}] += {value}"),
            (2, _) => format!("c{owner}[{index}] = {value}"),
            (3, _) => format!("f{owner}[{index}] += (float)(({value}) & 255)"),
            (4, _) => format!("sum += (float)(({value}) & 255)"),
            (5, _) => format!("y = y / ((({value}) & 3) + 1) + 77"),
            (6, _) => format!("local{owner}[({value}) & 7] += x"),
            (7, _) => format!("x = {value}"),
            (8..=10, Some(output)) => format!("rhls_write({output}, {value})"),
            _ => format!("y += {value}"),
        };
        self.line(&format!("{guard}{statement};"));
    }

    fn condition(&mut self) -> String {
        format!("(({}) & {})", self.value(1), pick(self.random, &[1, 2, 3, 7]))
    }

    /// With `n` in it, the array's extent is unknown, and it gets a memory port.
    fn index(&mut self, depth: u32) -> String {
        let counter = if self.counters.is_empty() { "0".to_owned() } else { pick(self.random, &self.counters) };
        let offset = if self.owner.is_multiple_of(2) { "n + " } else { "" };
        match self.random.u32(..4) {
            0 if depth > 0 => format!("{offset}(({}) & {})", self.value(depth), pick(self.random, &[1, 3, 15, 63])),
            1 => format!("{offset}(({counter} + {}) & 63)", self.random.u32(..3)),
            _ => format!("{offset}({counter} & 63)"),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        let owner = self.owner;
        match self.random.u32(..if depth == 0 { 3 } else { 12 }) {
            0 => pick(self.random, &["x", "x", "y"]).to_owned(),
            1 | 2 => self.counters.last().cloned().unwrap_or_else(|| "n".to_owned()),
            3 => format!("local{owner}[({}) & 7]", self.value(depth - 1)),
            4 | 5 => format!("{} {} {}", self.value(depth - 1), pick(self.random, &["+", "^", "*"]), self.value(depth)),
            _ => format!("{}{owner}[{}]", pick(self.random, &["a", "a", "b", "b", "c"]), self.index(depth - 1)),
        }
    }
}
