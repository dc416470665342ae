//! The `main` that calls a kernel, and prints its result and every array after each call.

use fastrand::Rng;

use super::syntax::Language::{self, C};
use super::syntax::Type;
use super::{Array, MAX_TRIPS, Scalar, Storage};
use crate::trial::OVERLAPS;
use crate::{one_in, pick};

/// How many calls have arguments that are apart. Those that overlap come last, since a trap ends the run.
const CALLS_APART: u32 = 5;
const CALLS_OVERLAPPING: u32 = 4;

/// Small values make indices collide and comparisons come out both ways; the others reach every bit.
const HELPERS: &str = r#"
static int call;

static uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static int64_t integer(void) {
    uint64_t power = (uint64_t)1 << (next() % 8 * 8 + 7), small = next() % 8;
    return call % 5 < 2 ? small - 2 * (call % 5) : call == 2 && next() % 2 ? power - small % 3 : next();
}

static double real(void) {
    static const double edges[] = {0.0, -0.0, 1e-40, -1e-310, 3e38, -1e308, 1.0 / 0.0, 0.0 / 0.0};
    return call == 3 && next() % 8 == 0 ? edges[next() % 8] : ((int)(next() % 200) - 60) / (call ? 7.0 : 8.0);
}

static void show_integer(const char *name, int index, long long value) { printf("%s[%d] = %lld\n", name, index, value); }

/* The sign and the payload of a NaN are not defined. */
static void show_real(const char *name, int index, double value) {
    printf("%s[%d] = %a\n", name, index, value == value ? value : __builtin_nan(""));
}
"#;

/// The parts of `main.c`.
#[derive(Default)]
struct Bench {
    declarations: String,
    before_call: String,
    after_call: String,
    parameters: Vec<String>,
    arguments: Vec<String>,
}

impl Bench {
    /// Defines an array, which is filled before each call and printed after it.
    fn define(&mut self, Array { name, ty, extents, storage, is_volatile }: &Array) {
        let class = if *storage == Storage::Global { "" } else { "static " };
        let qualifier = if *is_volatile { "volatile " } else { "" };
        self.declarations += &format!("{class}{qualifier}{};\n", C.declarator(name, *ty, extents));
        let length: u32 = extents.iter().product();
        let element = match extents[..] {
            [_, columns] => format!("{name}[i / {columns}][i % {columns}]"),
            _ => format!("{name}[i]"),
        };
        let (each, kind) = (format!("        for (int i = 0; i < {length}; i++)"), kind(*ty));
        self.before_call += &format!("{each} {element} = {kind}();\n");
        self.after_call += &format!("{each} show_{kind}(\"{name}\", i, {element});\n");
    }

    fn pass(&mut self, parameter: String, argument: String) {
        self.parameters.push(parameter);
        self.arguments.push(argument);
    }

    /// Makes one array of those that `share` it, and says where each lies in each call.
    fn pool(&mut self, random: &mut Rng, share: &[&Array]) {
        let (extent, count) = (share[0].extents[0], share.len() as u32);
        self.define(&Array { name: "pool".to_owned(), extents: vec![count * extent], ..share[0].clone() });
        for (index, array) in (0..).zip(share) {
            // Apart, they still touch, and come in either order.
            let apart = (0..CALLS_APART).map(|call| (index + call) % count * extent);
            let overlapping = (0..CALLS_OVERLAPPING).map(|_| pick(random, &[0, 0, 0, 1, 1, 2, 3, 7, MAX_TRIPS]));
            let starts: Vec<String> = apart.chain(overlapping).map(|start| start.to_string()).collect();
            self.declarations += &format!("static const int {}_start[] = {{{}}};\n", array.name, starts.join(", "));
        }
    }
}

fn kind(ty: Type) -> &'static str {
    if ty.is_float() { "real" } else { "integer" }
}

pub(super) fn write(random: &mut Rng, kernel_language: Language, arrays: &[Array], scalars: &[Scalar]) -> String {
    let mut bench = Bench::default();
    let pooled: Vec<&Array> = arrays.iter().filter(|array| array.storage == Storage::Overlapping).collect();
    if !pooled.is_empty() {
        bench.pool(random, &pooled);
    }
    for array in arrays {
        let Array { name, ty, extents, storage, .. } = array;
        let parameter = format!("{}{}", array.qualifier(), C.declarator(name, *ty, extents));
        match storage {
            Storage::Argument | Storage::Pointer => {
                bench.define(array);
                bench.pass(parameter, name.clone());
            }
            Storage::Overlapping => bench.pass(parameter, format!("pool + {name}_start[call]")),
            Storage::Global => bench.define(array),
            Storage::Local | Storage::Constant | Storage::Static => {}
        }
        if *storage == Storage::Pointer && kernel_language == Language::Rust {
            bench.pass("uintptr_t".to_owned(), extents[0].to_string());
        }
    }
    for Scalar { name, ty } in scalars {
        bench.before_call += &format!("        {} {name} = {}();\n", C.name(*ty), kind(*ty));
        bench.pass(C.name(*ty), name.clone());
    }
    let trips = format!("call % 5 == 0 ? {MAX_TRIPS} : call == 4 ? next() % 2 : next() % {MAX_TRIPS}");
    bench.pass("int32_t".to_owned(), trips);
    if !pooled.is_empty() {
        bench.pass("long".to_owned(), "0".to_owned());
    }
    if arrays.iter().any(|array| array.storage == Storage::Static) && !one_in(random, 4) {
        bench.declarations += "void rhls_reset(void);\n";
        bench.before_call += &format!("        if (call == {} || next() % 4 == 0) rhls_reset();\n", random.u32(1..4));
    }

    let Bench { declarations, before_call, after_call, parameters, arguments } = bench;
    let calls = CALLS_APART + if pooled.is_empty() { 0 } else { CALLS_OVERLAPPING };
    let (result, kind) = (C.name(scalars[0].ty), kind(scalars[0].ty));
    let (seed, parameters, arguments) = (random.u64(1..), parameters.join(", "), arguments.join(", "));
    format!(
        "#include <stdint.h>
#include <stdio.h>

{declarations}{result} kernel({parameters});

static uint64_t state = {seed}u;{HELPERS}
int main(void) {{
    for (; call < {calls}; call++) {{
{before_call}        printf(\"call %d%s\\n\", call + 1, call < {CALLS_APART} ? \"\" : \"{OVERLAPS}\");
        fflush(stdout);
        show_{kind}(\"result\", 0, kernel({arguments}));
{after_call}    }}
}}
"
    )
}
