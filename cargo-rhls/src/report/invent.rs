//! Writes a test bench for sources that have no `main`: one call, with small positive numbers as inputs.

use std::fmt::Write;

use rhls_build::internal::{Result, Sources, hook_symbol, scratch, translate, write};
use rhls_compiler::LlvmModule;
use rhls_compiler::interface::{Direction, Hardware, Interface, StreamPort};
use rhls_compiler::shell::Adapter;
use rhls_compiler::signature::{Kernel, Passing, Type};

/// The length of a slice, and the value of an integer that is passed by value, since that is often a count.
const COUNT: u64 = 16;
/// How many values wait in a stream that the kernel reads.
const WAITING: u64 = 4096;
const MOST_BYTES: u64 = 1 << 24;

/// A C program that hands the co-simulator the bytes of each argument, or why there can be none.
pub(super) fn test_bench(kernel: &Kernel, interface: &Interface) -> Result<String, String> {
    let (mut source, mut slots) = ("#include <rhls.h>\n".to_owned(), String::new());
    let (mut filling, mut random) = (String::new(), fastrand::Rng::with_seed(1));
    for (at, (argument, connection)) in kernel.arguments.iter().zip(&interface.arguments).enumerate() {
        let (name, size) = (&argument.name, argument.ty.size());
        let elements = match (argument.passing, &connection.hardware) {
            (Passing::Stream, hardware) if is_input_stream(hardware) => WAITING,
            (Passing::Stream, _) => 0,
            (Passing::Array(length), _) => length,
            (Passing::Slice, _) => COUNT,
            (Passing::Value | Passing::Reference, _) | (_, Hardware::Wires { .. }) => 1,
            (_, Hardware::Ram { word_bytes, depth, .. }) => (u64::from(*word_bytes) * depth).div_ceil(size.max(1)),
            _ => return Err(format!("the extent of `{name}` is not known")),
        };
        if size.saturating_mul(elements) > MOST_BYTES {
            return Err(format!("`{name}` is too large to invent"));
        }
        let mut bytes = vec![0; (size * elements) as usize];
        let is_count = argument.passing == Passing::Value && matches!(argument.ty, Type::Int { .. });
        // Below the count, so that they can serve as indices; not zero, so that they can serve as divisors.
        let mut number = || if is_count { COUNT } else { random.u64(1..COUNT) };
        let whole = Type::Array { element: Box::new(argument.ty.clone()), length: elements };
        fill(&mut bytes, 0, &whole, &mut number).ok_or_else(|| format!("values for `{name}` cannot be invented"))?;
        let text: String = bytes.iter().map(|byte| format!("\\{byte:o}")).collect();
        let _ = writeln!(source, "static _Alignas(128) char argument{at}[] = \"{text}\";");
        if argument.passing == Passing::Stream {
            let _ = writeln!(source, "static struct __rhls_queue queue{at};");
            if elements > 0 {
                let _ = write!(filling, "__rhls_stream_write(&queue{at}, argument{at}, {}); ", bytes.len());
            }
            let _ = write!(slots, "&queue{at}, ");
        } else {
            let _ = write!(slots, "argument{at}, ");
        }
    }
    let (hook, result) = (hook_symbol(&kernel.name), kernel.result.as_ref().map_or(0, Type::size) + 1);
    Ok(format!(
        "{source}static _Alignas(128) char result[{result}];\nvoid {hook}(void **);\n\
         int main(void) {{ {filling}void *slots[] = {{{slots}result}}; {hook}(slots); }}\n"
    ))
}

fn is_input_stream(hardware: &Hardware) -> bool {
    matches!(
        hardware,
        Hardware::Stream { port: Some(StreamPort { direction: Direction::Input, .. }) }
            | Hardware::Adapter(Adapter::Stream { direction: Direction::Input, .. })
    )
}

/// Writes a value of `ty` at `offset`. Pointers, unions and enums with data have none that is sure to be valid.
fn fill(bytes: &mut [u8], offset: u64, ty: &Type, number: &mut impl FnMut() -> u64) -> Option<()> {
    let mut put = |value: &[u8]| bytes[offset as usize..][..value.len()].copy_from_slice(value);
    match ty {
        Type::Bool => put(&[number() as u8 & 1]),
        Type::Int { bits, signed, .. } => put(&[number().min((1 << (bits - u32::from(*signed)).min(7)) - 1) as u8]),
        // A number between 1 and 2.
        Type::Float { bits: 16 } => put(&(0x3c00 | number() as u16 & 0x3ff).to_le_bytes()),
        Type::Float { bits: 32 } => put(&(number() as f32 / 8.0).to_le_bytes()),
        Type::Float { .. } => put(&(number() as f64 / 8.0).to_le_bytes()),
        Type::Array { element, length } if element.size() > 0 => {
            (0..*length).try_for_each(|at| fill(bytes, offset + at * element.size(), element, number))?
        }
        Type::Struct { fields, .. } => {
            let mut whole = fields.iter().filter(|field| field.bit_field.is_none());
            whole.try_for_each(|field| fill(bytes, offset + field.bit_offset / 8, &field.ty, number))?
        }
        _ => return None,
    }
    Some(())
}

pub(super) fn compile(source: &str) -> Result<Vec<LlvmModule>> {
    let folder = scratch()?;
    let file = folder.path().join("invented.c");
    write(&file, source)?;
    Ok(translate(&Sources { files: vec![file], ..Sources::default() }, folder.path())?.modules)
}
