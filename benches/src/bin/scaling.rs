//! Measures how the time and memory of `cargo rhls synth` grow when a kernel grows tenfold.

use std::process::Command;

use rhls_build::internal::{Result, run, scratch, write};

/// A kind of kernel, the size of the smaller one, and its source at a size.
type Shape = (&'static str, u32, fn(u32) -> String);

const SHAPES: [Shape; 4] = [
    ("straight-line statements", 400, |count| {
        let body = repeat(count, |at| format!("x += (y ^ x >> {}) + {at}; y = y < x ? y + x : y ^ {at};", at % 13 + 1));
        format!("unsigned kernel(unsigned x, unsigned y) {{\n{body}return x ^ y; }}")
    }),
    ("loops", 30, |count| {
        let body = repeat(count, |at| format!("for (int i = 0; i < n; i++) a[i & 63] += b[(i + {at}) & 63] ^ {at};"));
        format!("void kernel(int a[64], int b[64], int n) {{\n{body}}}")
    }),
    ("arrays", 100, |count| {
        let body = repeat(count, |at| format!("static int m{at}[64]; m{at}[x & 63] = y; x += m{at}[y & 63]; y ^= x;"));
        format!("int kernel(int x, int y) {{\n{body}return x; }}")
    }),
    ("accesses of one array", 100, |count| {
        let body = repeat(count, |at| format!("a[(x + {at}) & 63] = x; x += a[x >> {} & 63];", at % 7));
        format!("void kernel(int a[64], int x) {{\n{body}}}")
    }),
];

fn repeat(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// Processor seconds and peak MiB, clang's included.
fn cost(source: &str) -> Result<[f64; 2]> {
    let folder = scratch()?;
    write(&folder.path().join("kernel.c"), source)?;
    let mut command = Command::new("time");
    command.current_dir(&folder).args(["--format", "%U %S %M"]).arg(rhls_tests::binary());
    let output = run(command.args(["synth", "kernel.c", "--top", "kernel", "-o", "."]))?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let figures = printed.lines().last().unwrap_or_default().split(' ').filter_map(|word| word.parse().ok());
    let [user, system, kibibytes] = figures.collect::<Vec<f64>>()[..] else { panic!("GNU time printed {printed}") };
    Ok([user + system, kibibytes / 1024.0])
}

fn main() -> Result<()> {
    println!("| kernel | seconds | ratio | MiB | ratio |\n|---|--:|--:|--:|--:|");
    for (name, count, source) in SHAPES {
        let ([time, memory], [more_time, more_memory]) = (cost(&source(count))?, cost(&source(10 * count))?);
        println!(
            "| {count} to {} {name} | {time:.1} to {more_time:.1} | {:.1} | {memory:.0} to {more_memory:.0} | {:.1} |",
            10 * count,
            more_time / time,
            more_memory / memory
        );
    }
    Ok(())
}
