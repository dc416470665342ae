//! Measures how the time and memory of `cargo rhls` grow when a kernel grows tenfold.

use std::process::Command;

use rhls_build::internal::{Result, run, scratch, write};

/// A kind of kernel.
struct Shape {
    /// What there is more of in the larger one.
    counted: &'static str,
    smaller: u32,
    subcommand: &'static str,
    source: fn(u32) -> String,
}

const SHAPES: [Shape; 8] = [
    Shape { counted: "straight-line statements", smaller: 400, subcommand: "synth", source: statements },
    Shape { counted: "calls in a chain", smaller: 90, subcommand: "synth", source: calls },
    Shape { counted: "loops", smaller: 30, subcommand: "synth", source: loops },
    Shape { counted: "arrays", smaller: 100, subcommand: "synth", source: arrays },
    Shape { counted: "accesses of one array", smaller: 100, subcommand: "synth", source: accesses },
    Shape { counted: "ping-pong stages", smaller: 40, subcommand: "synth", source: stages },
    Shape { counted: "taps of a pipelined FIR filter", smaller: 64, subcommand: "synth", source: taps },
    Shape { counted: "bytes of a constant table, in `cosim`", smaller: 104_858, subcommand: "cosim", source: table },
];

fn repeat(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn statements(count: u32) -> String {
    let body = repeat(count, |at| format!("x += (y ^ x >> {}) + {at}; y = y < x ? y + x : y ^ {at};", at % 13 + 1));
    format!("unsigned kernel(unsigned x, unsigned y) {{\n{body}return x ^ y; }}")
}

fn calls(count: u32) -> String {
    let link = |at| format!("static unsigned f{}(unsigned x) {{ return f{at}((x ^ x >> 3) + {at}); }}", at + 1);
    let chain = repeat(count, link);
    format!(
        "static unsigned f0(unsigned x) {{ return x; }}
        {chain}
        unsigned kernel(unsigned x) {{ return f{count}(x); }}"
    )
}

fn loops(count: u32) -> String {
    let body = repeat(count, |at| format!("for (int i = 0; i < n; i++) a[i & 63] += b[(i + {at}) & 63] ^ {at};"));
    format!("void kernel(int a[64], int b[64], int n) {{\n{body}}}")
}

fn arrays(count: u32) -> String {
    let body = repeat(count, |at| format!("static int m{at}[64]; m{at}[x & 63] = y; x += m{at}[y & 63]; y ^= x;"));
    format!("int kernel(int x, int y) {{\n{body}return x; }}")
}

fn accesses(count: u32) -> String {
    let body = repeat(count, |at| format!("a[(x + {at}) & 63] = x; x += a[x >> {} & 63];", at % 7));
    format!("void kernel(int a[64], int x) {{\n{body}}}")
}

fn stages(count: u32) -> String {
    let body = repeat(count, |at| format!("int t{0}[16]; EACH(t{0}[i] = t{at}[15 - i] + {at});", at + 1));
    format!(
        r#"#define EACH(statement) for (int i = 0; i < 16; i++) {{ _Pragma("HLS unroll off") statement; }}
        void kernel(const int in[8][16], int out[8][16]) {{
            #pragma HLS dataflow
            for (int row = 0; row < 8; row++) {{
                int t0[16];
                EACH(t0[i] = in[row][i]);
                {body}
                EACH(out[row][i] = t{count}[15 - i]);
            }}
        }}"#
    )
}

fn taps(count: u32) -> String {
    format!(
        "void kernel(const short in[1024], const short weights[{count}], int out[1024]) {{
            short window[{count}] = {{0}};
            for (int i = 0; i < 1024; i++) {{
                #pragma HLS pipeline
                for (int tap = {count} - 1; tap > 0; tap--) window[tap] = window[tap - 1];
                window[0] = in[i];
                int sum = 0;
                for (int tap = 0; tap < {count}; tap++) sum += window[tap] * weights[tap];
                out[i] = sum;
            }}
        }}"
    )
}

fn table(count: u32) -> String {
    let bytes = repeat(count, |at| format!("{},", at.wrapping_mul(2_654_435_761) >> 24));
    format!(
        "static const unsigned char table[{count}] = {{{bytes}}};
        unsigned kernel(unsigned at) {{ return table[at]; }}
        int main(void) {{ for (unsigned at = 0; at < {count}; at += 1009) kernel(at); }}"
    )
}

/// Of the whole command, with the tools that it runs.
struct Cost {
    processor_seconds: f64,
    peak_mebibytes: f64,
}

fn cost(shape: &Shape, count: u32) -> Result<Cost> {
    let folder = scratch()?;
    write(&folder.path().join("kernel.c"), (shape.source)(count))?;
    let mut command = Command::new("time");
    command.current_dir(&folder).args(["--format", "%U %S %M"]).arg(rhls_tests::binary());
    let output = run(command.args([shape.subcommand, "kernel.c", "--top", "kernel", "-o", "."]))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let figures = printed.lines().last().unwrap_or_default().split(' ').filter_map(|word| word.parse().ok());
    let [user, system, kibibytes] = figures.collect::<Vec<f64>>()[..] else { panic!("GNU time printed {printed}") };
    Ok(Cost { processor_seconds: user + system, peak_mebibytes: kibibytes / 1024.0 })
}

fn main() -> Result<()> {
    println!("| kernel | seconds | ratio | MiB | ratio |\n|---|--:|--:|--:|--:|");
    for shape in &SHAPES {
        let (few, many) = (shape.smaller, 10 * shape.smaller);
        let (small, large) = (cost(shape, few)?, cost(shape, many)?);
        println!(
            "| {few} to {many} {} | {:.1} to {:.1} | {:.1} | {:.0} to {:.0} | {:.1} |",
            shape.counted,
            small.processor_seconds,
            large.processor_seconds,
            large.processor_seconds / small.processor_seconds,
            small.peak_mebibytes,
            large.peak_mebibytes,
            large.peak_mebibytes / small.peak_mebibytes,
        );
    }
    Ok(())
}
