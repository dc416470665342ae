//! Random regular nests, two to four deep and of odd sizes, with every kind of dependence between their statements.
//!
//! Some of their loops end at run time or make a triangle, and some nests are the stages of a chain.

use std::fmt::Write;

use fastrand::Rng;

use crate::trial::Trial;
use crate::{one_in, pick};

const ARRAYS: usize = 4;
/// The extent of every dimension. No index passes it.
const SIDE: i32 = 27;
/// How far an index may be from its counter.
const REACH: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Argument,
    /// With flat indices, and no declared extent.
    Pointer,
    Local,
    Constant,
}

struct Array {
    name: String,
    ty: &'static str,
    storage: Storage,
    dimensions: usize,
}

struct Counter {
    name: String,
    /// It counts from `REACH` up to below this.
    end: i32,
}

struct Writer<'a> {
    random: &'a mut Rng,
    /// What is computed in: `unsigned` or `float`.
    ty: &'static str,
    arrays: Vec<Array>,
    /// The arrays that the current nest may write. With few, most shapes are allowed.
    targets: Vec<usize>,
    /// Whether it accesses only neighbours of the element that its innermost loops are at.
    is_stencil: bool,
    counters: Vec<Counter>,
    scalars: Vec<String>,
    names: u32,
    text: String,
}

pub(crate) fn generate(random: &mut Rng) -> Trial {
    let ty = if one_in(random, 5) { "float" } else { "unsigned" };
    let arrays = (0..ARRAYS).map(|number| array(random, number, ty)).collect();
    let (counters, scalars) = (Vec::new(), vec!["total".to_owned()]);
    let mut writer = Writer {
        random,
        ty,
        arrays,
        targets: Vec::new(),
        is_stencil: false,
        counters,
        scalars,
        names: 0,
        text: String::new(),
    };
    if one_in(writer.random, 4) {
        writer.chain();
    }
    for _ in 0..writer.random.u32(1..=2) {
        let writable: Vec<usize> = (0..ARRAYS).filter(|it| writer.arrays[*it].storage != Storage::Constant).collect();
        writer.targets = (0..writer.random.u32(1..=2)).map(|_| pick(writer.random, &writable)).collect();
        writer.is_stencil = one_in(writer.random, 3);
        let depth = writer.random.u32(2..=4);
        let is_repeated = one_in(writer.random, 4);
        writer.text += if is_repeated { "for (unsigned round = 0; round <= seed / 4; round++) {\n" } else { "{\n" };
        writer.nest(depth, 6000);
        writer.text += "}\n";
    }
    Trial::new(vec![("program.c", writer.program())], "kernel")
}

fn array(random: &mut Rng, number: usize, computed: &'static str) -> Array {
    use Storage::*;
    let integers = ["unsigned char", "signed char", "unsigned short", "short", "unsigned"];
    Array {
        name: format!("a{number}"),
        ty: if computed == "float" { computed } else { pick(random, &integers) },
        storage: if number == 0 { Argument } else { pick(random, &[Argument, Argument, Pointer, Local, Constant]) },
        dimensions: pick(random, &[1, 2, 2, 2]),
    }
}

impl Array {
    fn length(&self) -> i32 {
        SIDE.pow(self.dimensions as u32)
    }

    fn declaration(&self) -> String {
        format!("{} {}{}", self.ty, self.name, format!("[{SIDE}]").repeat(self.dimensions))
    }

    /// A statement that does `action` for each `element`.
    fn for_each(&self, action: &str) -> String {
        let Self { name, ty, .. } = self;
        format!("for (int i = 0; i < {}; i++) {{ {ty} *element = ({ty} *){name} + i; {action}; }}\n", self.length())
    }
}

impl Writer<'_> {
    fn program(self) -> String {
        let (mut globals, mut parameters, mut arguments) = (String::new(), String::new(), String::new());
        let (mut locals, mut sums, mut fills, mut prints) =
            (String::new(), String::new(), String::new(), String::new());
        for array in &self.arrays {
            let Array { name, ty, storage, .. } = array;
            match storage {
                Storage::Constant => {
                    let values: String = (0..array.length()).map(|_| format!("{}, ", self.random.u8(..100))).collect();
                    writeln!(globals, "static const {} = {{{values}}};", array.declaration()).unwrap();
                }
                Storage::Local => {
                    locals +=
                        &format!("{};\n{}", array.declaration(), array.for_each("*element = (i * 7 + seed) % 100"));
                    sums += &array.for_each("total += *element * (i % 3)");
                }
                Storage::Argument | Storage::Pointer => {
                    let is_flat = *storage == Storage::Pointer;
                    parameters +=
                        &if is_flat { format!("{ty} *restrict {name}, ") } else { array.declaration() + ", " };
                    arguments += &format!("(void *){name}, ");
                    fills += &format!("static {};\n{}", array.declaration(), array.for_each("*element = noise()"));
                    prints += &array.for_each("show(*element)");
                }
            }
        }
        let Self { ty, text, .. } = self;
        format!(
            "#include <stdio.h>
{globals}{ty} kernel({parameters}unsigned seed) {{
{ty} total = 0;
{locals}{text}{sums}return total;
}}
static int noise(void) {{
    static unsigned state = 1;
    return (state = state * 1664525 + 1013904223) >> 25;
}}
static void show(double value) {{ value == value ? printf(\"%a\\n\", value) : puts(\"not a number\"); }}
int main(void) {{
for (int call = 0; call < 2; call++) {{
{fills}show(kernel({arguments}call * 5));
{prints}}}
}}
"
        )
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Nests that each read around an element of the array that the one before has written.
    fn chain(&mut self) {
        let mut source = self.random.u32(..ARRAYS as u32) as usize;
        let dimensions = self.arrays[source].dimensions;
        let suits = |array: &Array| array.storage != Storage::Constant && array.dimensions == dimensions;
        let writable: Vec<usize> = (0..ARRAYS).filter(|it| suits(&self.arrays[*it])).collect();
        self.is_stencil = true;
        for stage in 0..self.random.i32(2..=3).min(writable.len() as i32 * 2) {
            for _ in 0..dimensions {
                let (name, margin) = (self.fresh("i"), REACH + 2 * REACH * stage);
                let end = SIDE - margin - self.random.i32(0..2);
                writeln!(self.text, "for (int {name} = {margin}; {name} < {end}; {name}++)").unwrap();
                self.counters.push(Counter { name, end });
            }
            let terms: Vec<String> = (0..self.random.u32(1..=4)).map(|_| self.element(source)).collect();
            source = pick(self.random, &writable);
            self.targets = vec![source];
            self.assign(&format!("({}){}", self.ty, terms.join(" + ")));
            self.counters.clear();
        }
    }

    /// Its innermost statements run about `most_runs` times at the most.
    fn nest(&mut self, depth: u32, most_runs: i32) {
        if depth == 0 {
            return (0..pick(self.random, &[1, 1, 2])).for_each(|_| self.statement());
        }
        let longest = (most_runs / 3i32.pow(depth - 1)).clamp(3, SIDE - 2 * REACH);
        let trips = if one_in(self.random, 3) {
            self.random.i32(2..=longest.min(5))
        } else {
            self.random.i32(longest / 2..=longest)
        };
        let (name, end) = (self.fresh("i"), REACH + trips);
        let ty = pick(self.random, &["int", "int", "unsigned", "long", "short", "unsigned char"]);
        if one_in(self.random, 6) {
            writeln!(self.text, "for ({ty} {name} = {}; {name} >= {REACH}; {name}--) {{", end - 1).unwrap();
        } else {
            let (mut first, mut test) = (REACH.to_string(), format!("< {end}"));
            match (self.random.u32(..8), self.counters.last()) {
                (0 | 1, _) => test = format!("< ({ty})({end} - seed % {})", trips + 1),
                (2, Some(outer)) if outer.end <= end => test = format!("<= ({ty}){}", outer.name),
                (3, Some(outer)) => first.clone_from(&outer.name),
                _ => {}
            }
            writeln!(self.text, "for ({ty} {name} = {first}; {name} {test}; {name}++) {{").unwrap();
        }
        self.counters.push(Counter { name, end });

        let sum = (depth > 1 && one_in(self.random, 2)).then(|| self.fresh("sum"));
        if let Some(sum) = &sum {
            writeln!(self.text, "{} {sum} = seed;", self.ty).unwrap();
            self.scalars.push(sum.clone());
        } else if one_in(self.random, 6) {
            self.statement();
        }
        for _ in 0..if depth > 1 { pick(self.random, &[1, 1, 1, 2]) } else { 1 } {
            self.nest(depth - 1, most_runs / trips);
        }
        if let Some(sum) = sum {
            self.scalars.pop();
            self.assign(&sum);
        }
        self.counters.pop();
        self.text += "}\n";
    }

    fn statement(&mut self) {
        let mut value = self.operand();
        for _ in 0..self.random.u32(1..=if self.is_stencil { 12 } else { 3 }) {
            value = format!("({value} {} {})", pick(self.random, &["+", "+", "-", "*"]), self.operand());
        }
        if self.scalars.len() > 1 && !one_in(self.random, 5) || one_in(self.random, 8) {
            let sum = self.scalars.last().expect("there is a total");
            writeln!(self.text, "{sum} += {value};").unwrap();
        } else {
            self.assign(&value);
        }
    }

    fn assign(&mut self, value: &str) {
        if one_in(self.random, 8) {
            let tested = self.operand();
            write!(self.text, "if ({tested} > 12) ").unwrap();
        }
        let target = pick(self.random, &self.targets);
        let element = self.element(target);
        writeln!(self.text, "{element} {} {value};", pick(self.random, &["=", "+="])).unwrap();
    }

    fn operand(&mut self) -> String {
        let operand = match self.random.u32(..16) {
            0 => pick(self.random, &self.scalars),
            1 => self.counter().name.clone(),
            _ => {
                let array = self.random.u32(..ARRAYS as u32) as usize;
                self.element(array)
            }
        };
        format!("({}){operand}", self.ty)
    }

    fn counter(&mut self) -> &Counter {
        &self.counters[self.random.u32(..self.counters.len() as u32) as usize]
    }

    fn element(&mut self, array: usize) -> String {
        let dimensions = self.arrays[array].dimensions;
        let mut indices: Vec<String> = (0..dimensions).map(|_| self.index()).collect();
        if self.is_stencil && self.counters.len() >= dimensions {
            let innermost = &self.counters[self.counters.len() - dimensions..];
            indices = innermost.iter().map(|it| format!("{} + {}", it.name, self.random.i32(-REACH..=REACH))).collect();
        }
        let Array { name, storage, .. } = &self.arrays[array];
        match (storage, &indices[..]) {
            (Storage::Pointer, [row, column]) => format!("{name}[({row}) * {SIDE} + {column}]"),
            _ => format!("{name}[{}]", indices.join("][")),
        }
    }

    fn index(&mut self) -> String {
        let [(first, first_end), (second, second_end)] = [(); 2].map(|()| {
            let Counter { name, end } = self.counter();
            (name.clone(), *end)
        });
        match self.random.u32(..13) {
            12 => format!("(long){first} - (long)(seed % 3)"),
            0 => format!("{} - {first}", SIDE - 1),
            1 if 2 * first_end <= SIDE => format!("2 * {first} + {}", self.random.u32(..2)),
            2..=4 if first_end + second_end - 2 * REACH <= SIDE => format!("{first} + {second} - {}", 2 * REACH),
            5..=7 => format!("{first} + {}", self.random.i32(-REACH..=REACH)),
            _ => first,
        }
    }
}
