//! Random rounds that are written out one after another, as a macro leaves them, for a limit on area to roll back.
//!
//! The rounds differ in their constants and in the variables and elements that they use. Some leave a statement out.

use std::fmt::Write;

use fastrand::Rng;

use crate::trial::Trial;
use crate::{one_in, pick};

const VARIABLES: usize = 5;
const WORDS: usize = 16;

/// A part of an expression that may differ from round to round.
enum Term {
    /// It moves on by so many with each round.
    Variable {
        first: usize,
        stride: usize,
    },
    Element {
        array: &'static str,
        first: usize,
        stride: usize,
    },
    Constant {
        varies: bool,
    },
    Binary(&'static str, Box<Term>, Box<Term>),
    Rotated(Box<Term>, u32),
}

impl Term {
    fn place(random: &mut Rng) -> Self {
        let (first, stride) = (random.u8(..).into(), pick(random, &[0, 1, 1, 3]));
        match random.u8(..6) {
            0 => Self::Element { array: "data", first, stride },
            1 => Self::Element { array: "scratch", first, stride },
            _ => Self::Variable { first, stride },
        }
    }

    fn random(random: &mut Rng, depth: u32) -> Self {
        let inner = |random: &mut Rng| Box::new(Self::random(random, depth - 1));
        match random.u8(..8) {
            0 if depth == 0 => Self::Constant { varies: random.bool() },
            _ if depth == 0 => Self::place(random),
            0 | 1 => Self::Rotated(inner(random), random.u32(1..32)),
            _ => Self::Binary(pick(random, &["+", "+", "-", "^", "^", "|", "*"]), inner(random), inner(random)),
        }
    }

    fn text(&self, random: &mut Rng, round: usize) -> String {
        match self {
            Self::Variable { first, stride } => format!("v{}", (first + stride * round) % VARIABLES),
            Self::Element { array, first, stride } => format!("{array}[{}]", (first + stride * round) % WORDS),
            Self::Constant { varies } => format!("{}u", if *varies { random.u32(..) } else { 0x9e37_79b9 }),
            Self::Binary(operator, left, right) => {
                format!("({} {operator} {})", left.text(random, round), right.text(random, round))
            }
            Self::Rotated(word, amount) => format!("rotated({}, {amount})", word.text(random, round)),
        }
    }
}

struct Statement {
    condition: Option<Term>,
    target: Term,
    value: Term,
    /// The first round that has it.
    from: usize,
}

/// Some rounds, which may note a failure in `failed`.
fn rounds(random: &mut Rng) -> String {
    let rounds = random.u32(4..=24) as usize;
    let statement = |random: &mut Rng| Statement {
        condition: one_in(random, 5).then(|| Term::place(random)),
        target: Term::place(random),
        value: Term::random(random, 2),
        from: if one_in(random, 4) { random.u32(..rounds as u32) as usize } else { 0 },
    };
    let statements: Vec<Statement> = (0..random.u8(2..=5)).map(|_| statement(random)).collect();

    let check = one_in(random, 2).then(|| Term::place(random));
    let mut body = String::new();
    for round in 0..rounds {
        for Statement { condition, target, value, from } in &statements {
            if round < *from || one_in(random, 30) {
                continue;
            }
            let test = condition.as_ref().map(|it| format!("if ({} & 4) ", it.text(random, round))).unwrap_or_default();
            let (target, value) = (target.text(random, round), value.text(random, round));
            writeln!(body, "        {test}{target} += {value};").expect("a string has room");
        }
        if let Some(checked) = &check {
            writeln!(body, "        failed |= {} % 64 == {round};", checked.text(random, round))
                .expect("a string has room");
        }
    }
    body
}

pub(crate) fn generate(random: &mut Rng) -> Trial {
    let mut body = rounds(random);
    if random.bool() {
        body += "        if (failed) return v0;\n";
        body += &rounds(random);
    }
    let around = pick(random, &["", "if (count > 1)", "for (unsigned pass = 0; pass < count; pass++)"]);
    let extent = pick(random, &["*restrict data", "data[16]"]);
    let text = format!(
        r#"#include <stdio.h>

static unsigned rotated(unsigned word, int amount) {{ return word << amount | word >> (32 - amount); }}

unsigned kernel(unsigned {extent}, unsigned count) {{
    unsigned v0 = count, v1 = data[1], v2 = 7, v3 = data[3], v4 = ~count, scratch[{WORDS}];
    _Bool failed = 0;
    for (int i = 0; i < {WORDS}; i++) scratch[i] = data[(i + count) % {WORDS}];
    {around} {{
{body}    }}
    return failed ^ v0 ^ v1 ^ v2 ^ v3 ^ v4 ^ scratch[count % {WORDS}];
}}

int main(void) {{
    unsigned data[{WORDS}];
    for (int i = 0; i < {WORDS}; i++) data[i] = 2654435761u * (i + 1);
    for (unsigned count = 0; count < 4; count++) printf("%u\n", kernel(data, count));
    for (int i = 0; i < {WORDS}; i++) printf("%u\n", data[i]);
}}
"#
    );
    Trial::new(vec![("program.c", text)], "kernel")
}
