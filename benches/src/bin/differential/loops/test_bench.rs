//! The `main` that calls a kernel. It checks nothing: co-simulation does.

use super::syntax::Language::{self, C};
use super::{Array, MAX_TRIPS, Scalar, Storage};

/// Small values make indices collide and comparisons come out both ways; the others reach every bit.
const VALUES: &str = r"
static int call;

static uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static int64_t integer(void) {
    uint64_t power = (uint64_t)1 << (next() % 8 * 8 + 7), small = next() % 8;
    return call < 2 ? small - 2 * call : call == 2 && next() % 2 ? power - small % 3 : next();
}

static double real(void) {
    static const double edges[] = {0.0, -0.0, 1e-40, -1e-310, 3e38, -1e308, 1.0 / 0.0, 0.0 / 0.0};
    return call == 3 && next() % 8 == 0 ? edges[next() % 8] : ((int)(next() % 200) - 60) / (call ? 7.0 : 8.0);
}
";

pub(super) fn write(seed: u64, kernel_language: Language, arrays: &[Array], scalars: &[Scalar]) -> String {
    let value = |is_float| if is_float { "real()" } else { "integer()" };
    let (mut declarations, mut fills) = (String::new(), String::new());
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for Array { name, ty, extents, storage } in arrays {
        match storage {
            Storage::Argument | Storage::Pointer => {
                parameters.push(C.declarator(name, *ty, extents));
                arguments.push(name.clone());
            }
            Storage::Global => {}
            _ => continue,
        }
        let length: u32 = extents.iter().product();
        if *storage == Storage::Pointer && kernel_language == Language::Rust {
            parameters.push("uintptr_t".to_owned());
            arguments.push(length.to_string());
        }
        let class = if *storage == Storage::Global { "extern" } else { "static" };
        declarations += &format!("{class} {};\n", C.declarator(name, *ty, extents));
        let (element, value) = (C.name(*ty), value(ty.is_float()));
        fills += &format!("        for (int i = 0; i < {length}; i++) (({element} *){name})[i] = {value};\n");
    }
    parameters.extend(scalars.iter().map(|scalar| C.name(scalar.ty)));
    arguments.extend(scalars.iter().map(|scalar| value(scalar.ty.is_float()).to_owned()));
    let (result, parameters, arguments) = (C.name(scalars[0].ty), parameters.join(", "), arguments.join(", "));
    format!(
        "#include <stdint.h>

{declarations}{result} kernel({parameters}, int32_t);

static uint64_t state = {seed}u;{VALUES}
int main(void) {{
    for (; call < 5; call++) {{
{fills}        kernel({arguments}, call == 0 ? {MAX_TRIPS} : call == 4 ? next() % 2 : next() % {MAX_TRIPS});
    }}
}}
"
    )
}
