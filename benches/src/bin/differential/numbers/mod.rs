//! Random arithmetic on `ap_int` and `ap_fixed`, in C++.
//!
//! Each statement has its twin for the plain build on the same line, so that leaving a line out changes both alike.

mod expression;
mod format;

use fastrand::Rng;

use self::format::Format;
use crate::trial::Trial;
use crate::{one_in, pick};

const PRELUDE: &str = include_str!("prelude.h");
/// The elements of each array, and the iterations of the kernel's loop.
const LENGTH: u32 = 8;

/// Small values and extreme ones come first, then any.
const VALUES: &str = "
static uint64_t next(int call) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    uint64_t small = state % 8 - 3;
    return call == 0 ? small : call == 1 ? small + ((uint64_t)1 << (state >> 8) % 64) : state;
}
";

#[derive(Clone)]
struct Variable {
    name: String,
    format: Format,
}

struct Generator<'a> {
    random: &'a mut Rng,
    /// Those that an expression may read. At least one is an integer.
    variables: Vec<Variable>,
}

pub(crate) fn generate(random: &mut Rng) -> Trial {
    let mut inputs = Vec::new();
    for index in 0..random.u32(2..=3) {
        inputs.push(Variable { name: format!("a{index}"), format: Format::random_integer(random, 64) });
    }
    let mut locals = Vec::new();
    for index in 0..random.u32(3..=6) {
        let format = if one_in(random, 2) { Format::random_fixed(random) } else { Format::random_integer(random, 90) };
        locals.push(Variable { name: format!("x{index}"), format });
    }
    let elements = inputs.iter().map(|input| Variable { name: format!("{}[i]", input.name), ..*input });
    let mut generator = Generator { random, variables: elements.chain(locals.iter().cloned()).collect() };

    let mut body = String::new();
    for Variable { name, format } in &locals {
        body += &format!("    NUMBER({}) {name} = 0;\n", format.name());
    }
    body += &format!("    for (int i = 0; i < {LENGTH}; i++) {{\n");
    for local in &locals {
        body += &format!("        {}\n", generator.assignment(local));
    }
    for _ in 0..generator.random.u32(1..=5) {
        let local = pick(generator.random, &locals);
        body += &format!("        {}\n", generator.statement(&local));
    }
    for (index, Variable { name, format }) in locals.iter().enumerate() {
        let (width, target) = (format.width, format!("out[i][{index}]"));
        let plain = format!("{target} = wrap({name}, {width}, false)");
        body += &format!("        EITHER(({target} = ap_uint<{width}>({name}.range())), ({plain}));\n");
    }
    body += "    }\n";

    let source = program(generator.random.u64(1..), &inputs, locals.len(), &body);
    Trial::new(vec![("kernel.cpp", source), ("prelude.h", PRELUDE.to_owned())], "kernel")
}

impl Generator<'_> {
    fn assignment(&mut self, Variable { name, format }: &Variable) -> String {
        let value = self.value_for(*format, 2);
        // The assignment itself converts.
        let vitis = value.vitis.clone();
        format!("EITHER(({name} = {vitis}), ({name} = {}));", value.to(*format).plain)
    }

    fn statement(&mut self, variable: &Variable) -> String {
        let Variable { name, format: Format { width, is_signed, point } } = variable;
        if point.is_some() || one_in(self.random, 2) {
            let condition = self.condition(1);
            return format!("if (EITHER({}, {})) {}", condition.vitis, condition.plain, self.assignment(variable));
        }
        let lowest = self.random.u32(..*width);
        let highest = self.random.u32(lowest..*width);
        let part = Format::integer(highest - lowest + 1, false);
        let bits = self.value_for(part, 1).to(part);
        let plain = format!("wrap(with_bits({name}, {lowest}, {}, {}), {width}, {is_signed})", part.width, bits.plain);
        format!("EITHER(({name}.range({highest}, {lowest}) = {}), ({name} = {plain}));", bits.vitis)
    }
}

/// The kernel with this body, and a `main` that prints the bits of its `outputs` in each iteration.
fn program(seed: u64, inputs: &[Variable], outputs: usize, body: &str) -> String {
    let (mut parameters, mut arguments, mut arrays, mut fills) =
        (String::new(), String::new(), String::new(), String::new());
    for Variable { name, format } in inputs {
        let Format { width, is_signed, .. } = format;
        let array = format!("NUMBER({}) {name}[{LENGTH}]", format.name());
        parameters += &format!("{array}, ");
        arguments += &format!("{name}, ");
        arrays += &format!("static {array};\n");
        fills += &format!("{name}[i] = EITHER(next(call), wrap(next(call), {width}, {is_signed}));\n");
    }
    let out = format!("NUMBER(ap_uint<96>) out[{LENGTH}][{outputs}]");
    // `main` is not indented, which keeps the reducer from changing it.
    format!(
        "#include \"prelude.h\"

void kernel({parameters}{out}) {{
{body}}}

static uint64_t state = {seed}u;{VALUES}
int main() {{
{arrays}static {out};
for (int call = 0; call < 4; call++) {{
for (int i = 0; i < {LENGTH}; i++) {{
{fills}}}
kernel({arguments}out);
for (int i = 0; i < {LENGTH}; i++)
for (int k = 0; k < {outputs}; k++)
printf(\"call %d: x%d in iteration %d: %llx %016llx\\n\", call, k, i, (unsigned long long)(out[i][k] >> 64), (unsigned long long)out[i][k]);
}}
}}
"
    )
}
