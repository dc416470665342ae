//! Random networks of processes, with feedback.
//!
//! Each process has a step, which uses each of its streams for one message. The plain build calls the steps in turn, round
//! after round. That cannot deadlock, since a stream that leads backwards is first read some rounds late, and each has room
//! for all that is then under way. So the network cannot either, and any timing must give the same values.

use std::fmt::Write;

use fastrand::Rng;

use crate::trial::Trial;
use crate::{one_in, pick};

/// The most values that follow the count in a message of varying length.
const LONGEST_MESSAGE: usize = 3;

const PRELUDE: &str = r#"#include <stdio.h>
#ifdef __RHLS__
#include <hls_task.h>
template <int DEPTH> using queue = hls::stream<unsigned, DEPTH>;
typedef hls::stream<unsigned> port;
#define WHILE(condition) while (condition)
#else
struct port {
    unsigned values[1024], oldest = 0, end = 0;
    bool empty() { return oldest == end; }
    unsigned read() { return empty() ? __builtin_trap(), 0 : values[oldest++ % 1024]; }
    void write(unsigned value) { values[end++ % 1024] = value; }
};
template <int DEPTH> using queue = port;
#define WHILE(condition)
#endif
struct state {
    unsigned round, x, y, table[16];
};
"#;

/// How the source makes processes of the steps.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A scope that ends after a number of rounds.
    Finite,
    /// A scope that never ends.
    Endless,
    Tasks,
    /// `dataflow` under `ap_ctrl_none`.
    Stages,
}

struct Stream {
    from: usize,
    to: usize,
    /// The rounds by which its reader lags.
    lag: usize,
    has_varying_length: bool,
}

impl Stream {
    fn depth(&self) -> usize {
        (self.lag + 1) * if self.has_varying_length { LONGEST_MESSAGE + 1 } else { 1 }
    }
}

struct Network {
    form: Form,
    processes: usize,
    /// The first ones are a chain through all processes.
    streams: Vec<Stream>,
}

pub(crate) fn generate(random: &mut Rng) -> Trial {
    let network = Network::random(random);
    let mut text = PRELUDE.to_owned();
    for process in 0..network.processes {
        text += &network.step(random, process);
    }
    text += &network.kernel(random);
    text += &network.main(random);
    Trial::new(vec![("kernel.cpp", text)], "kernel")
}

fn below(random: &mut Rng, end: usize) -> usize {
    random.u32(..end as u32) as usize
}

fn expression(random: &mut Rng) -> String {
    let constant = random.u32(1..1000);
    match random.u32(..8) {
        0 => format!("s.x * (s.y | {constant})"),
        1 => "s.table[s.x & 15] + s.y".to_owned(),
        2 => "s.x / ((s.y & 7) + 1)".to_owned(),
        3 => "(unsigned)((float)(s.x & 1023) * 1.5f)".to_owned(),
        4 => format!("(s.x < s.y ? s.x + {constant} : s.y >> 3)"),
        5 => "s.x".to_owned(),
        _ => format!("(s.x ^ s.y >> {}) + {constant}", random.u32(..9)),
    }
}

fn computation(random: &mut Rng) -> String {
    match random.u32(..4) {
        0 => format!("s.table[s.y & 15] = {};", expression(random)),
        1 => format!("for (unsigned i = 0; i < (s.x & 3); i++) s.y += {};", expression(random)),
        _ => format!("s.y = {};", expression(random)),
    }
}

fn receive(random: &mut Rng, name: &str, lag: usize, has_varying_length: bool) -> String {
    // A port has no size.
    let is_empty = if name != "input" && one_in(random, 3) { "size() == 0" } else { "empty()" };
    let poll = if one_in(random, 5) { format!("WHILE({name}.{is_empty}); ") } else { String::new() };
    let message = if has_varying_length {
        format!("for (unsigned left = {name}.read(); left > 0; left--) s.x = s.x * 3 + {name}.read();")
    } else {
        format!("s.x {} {name}.read();", pick(random, &["+=", "^=", "= s.y -"]))
    };
    format!("if (s.round >= {lag}) {{ {poll}{message} }}")
}

fn send(random: &mut Rng, name: &str, has_varying_length: bool) -> String {
    // Most values depend on all that has come, so that a fault anywhere shows at the output.
    let value = if one_in(random, 8) { "7".to_owned() } else { format!("{} + s.x * 5 + s.y", expression(random)) };
    let poll = if one_in(random, 6) { format!("WHILE({name}.full()); ") } else { String::new() };
    let message = match (has_varying_length, one_in(random, 4)) {
        (true, _) => format!(
            "{name}.write(s.x & {LONGEST_MESSAGE}); for (unsigned i = 0; i < (s.x & {LONGEST_MESSAGE}); i++) {name}.write({value} + i);"
        ),
        (false, true) => format!("if ((s.x & 1) && (s.y & 2)) {name}.write({value}); else {name}.write(s.x ^ s.y);"),
        (false, false) => format!("{name}.write({value});"),
    };
    poll + &message
}

impl Network {
    fn random(random: &mut Rng) -> Self {
        let processes = 2 + below(random, 4);
        let mut ends: Vec<(usize, usize)> = (1..processes).map(|to| (to - 1, to)).collect();
        for _ in 0..1 + below(random, 4) {
            ends.push((below(random, processes), below(random, processes)));
        }
        let stream = |(from, to): (usize, usize)| {
            let lag = if to > from { 0 } else { 1 + below(random, 6) };
            Stream { from, to, lag, has_varying_length: one_in(random, 4) }
        };
        let streams = ends.into_iter().map(stream).collect();
        Self { form: pick(random, &[Form::Finite, Form::Endless, Form::Tasks, Form::Stages]), processes, streams }
    }

    /// The streams of a process. One that leads back to it is listed once.
    fn names(&self, process: usize) -> Vec<String> {
        let own = self.streams.iter().enumerate().filter(|(_, it)| it.from == process || it.to == process);
        let ports = [(process == 0, "input"), (process + 1 == self.processes, "output")];
        let ports = ports.into_iter().filter(|(is_own, _)| *is_own).map(|(_, name)| name.to_owned());
        own.map(|(number, _)| format!("q{number}")).chain(ports).collect()
    }

    fn step(&self, random: &mut Rng, process: usize) -> String {
        let mut statements = Vec::new();
        for (number, stream) in self.streams.iter().enumerate().skip(self.processes - 1) {
            if stream.to == process {
                statements.push(receive(random, &format!("q{number}"), stream.lag, stream.has_varying_length));
            }
            if stream.from == process {
                statements.push(send(random, &format!("q{number}"), stream.has_varying_length));
            }
        }
        statements.extend((0..below(random, 3)).map(|_| computation(random)).collect::<Vec<_>>());
        random.shuffle(&mut statements);

        // Along the chain a process reads before it writes, so no output comes before its input.
        let first = match process.checked_sub(1) {
            Some(chain) => receive(random, &format!("q{chain}"), 0, self.streams[chain].has_varying_length),
            None => receive(random, "input", 0, false),
        };
        let last = match process + 1 < self.processes {
            true => send(random, &format!("q{process}"), self.streams[process].has_varying_length),
            false => send(random, "output", false),
        };
        let position = below(random, statements.len() + 1);
        statements.insert(position, first);
        statements.insert(position + 1 + below(random, statements.len() - position), last);

        let (names, body) = (self.names(process), statements.join("\n    "));
        let parameters = names.iter().map(|name| format!("port &{name}")).collect::<Vec<_>>().join(", ");
        let arguments = names.join(", ");
        format!(
            "static void step{process}(state &s, {parameters}) {{\n    {body}\n    s.y += ++s.round * 77;\n}}\n\
             void stage{process}({parameters}) {{\n    static state s;\n    step{process}(s, {arguments});\n}}\n"
        )
    }

    fn kernel(&self, random: &mut Rng) -> String {
        let mut order: Vec<usize> = (0..self.processes).collect();
        let each = |order: &[usize], line: &dyn Fn(usize, String) -> String| -> String {
            order.iter().map(|process| format!("    {}\n", line(*process, self.names(*process).join(", ")))).collect()
        };
        let in_turn = each(&order, &|process, names| format!("stage{process}({names});"));
        let steps_in_turn = each(&order, &|process, names| format!("step{process}(states[{process}], {names});"));
        random.shuffle(&mut order);

        let mut text = "void kernel(port &input, port &output, unsigned rounds) {\n".to_owned();
        if one_in(random, 2) {
            text += "#pragma HLS interface axis port=input\n#pragma HLS interface axis port=output\n";
        }
        let storage = if self.form == Form::Finite { "" } else { "static " };
        for (number, stream) in self.streams.iter().enumerate() {
            writeln!(text, "    {storage}queue<{}> q{number};", stream.depth()).expect("it is a string");
        }
        let spawns = |header: &str| {
            let spawn = |process, names| {
                format!("auto run{process} = [&] {{ state s = {{}}; {header} step{process}(s, {names}); }};")
            };
            let starts =
                each(&order[1..], &|process, _| format!("rhls_spawn(call<decltype(run{process})>, &run{process});"));
            let own = order[0];
            each(&order, &spawn)
                + &format!(
                    "    auto all = [&] {{\n{starts}    run{own}(); }};\n    rhls_scope(call<decltype(all)>, &all);\n"
                )
        };
        let while_fed = format!("    while (!input.empty()) {{\n{in_turn}    }}\n");
        let (concurrent, plain) = match self.form {
            Form::Finite => (
                spawns("while (s.round < rounds)"),
                format!(
                    "    state states[{}] = {{}};\n    while (rounds--) {{\n{steps_in_turn}    }}\n",
                    self.processes
                ),
            ),
            Form::Endless => (spawns("for (;;)"), while_fed),
            Form::Tasks => {
                (each(&order, &|process, names| format!("HLS_TASK task{process}(stage{process}, {names});")), while_fed)
            }
            Form::Stages => {
                (format!("#pragma HLS interface ap_ctrl_none port=return\n#pragma HLS dataflow\n{in_turn}"), in_turn)
            }
        };
        let call = "template <class F> static void call(void *function) { (*(F *)function)(); }\n";
        format!("{call}{text}#ifdef __RHLS__\n{concurrent}#else\n{plain}#endif\n}}\n")
    }

    fn main(&self, random: &mut Rng) -> String {
        let calls = match self.form {
            Form::Finite => "kernel(input, output, rounds);",
            Form::Endless | Form::Tasks => "kernel(input, output, 0);",
            Form::Stages => "for (unsigned i = 0; i < rounds; i++) kernel(input, output, 0);",
        };
        let (seed, first, second) = (random.u32(..), random.u32(1..40), random.u32(1..40));
        format!(
            "int main() {{
    static port input, output;
    const unsigned lengths[] = {{{first}, 1, {second}}};
    unsigned seed = {seed}u;
    for (unsigned rounds : lengths) {{
        for (unsigned i = 0; i < rounds; i++) input.write((seed = seed * 1664525 + 1013904223) >> 8);
        {calls}
        for (unsigned i = 0; i < rounds; i++) printf(\"%u\\n\", output.read());
    }}
}}
"
        )
    }
}
