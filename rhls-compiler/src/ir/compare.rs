//! Checks that no pass changes what the kernel computes, by interpreting the graph after each.

use crate::ir::interpret::{Interpreter, Observed, Stop};
use crate::ir::{Graph, Origin, Owner};
use crate::spec::signature::{Passing, Type};

const MOST_ITERATIONS: u64 = 2_000_000;
/// The elements behind a pointer of unknown extent.
const ELEMENTS: u64 = 4096;

/// Remembers what the first graph that it sees computes.
#[derive(Default)]
pub(crate) struct Comparison {
    expected: Option<Result<Vec<Observed>, Stop>>,
}

impl Comparison {
    /// Panics if `graph`, the result of `pass`, computes something else.
    pub(crate) fn check(&mut self, pass: &str, graph: &Graph) {
        match &self.expected {
            None => self.expected = Some(observe(graph)),
            Some(Ok(expected)) => match observe(graph) {
                Ok(found) => assert!(found == *expected, "`{pass}` changes the result of this graph:\n{graph}"),
                Err(stop) => panic!("after `{pass}`, this graph stops with {stop:?}:\n{graph}"),
            },
            Some(Err(_)) => {}
        }
    }

    /// The calls that were compared, or why there were none.
    pub(crate) fn calls(&self) -> Result<&[Observed], &Stop> {
        self.expected.as_ref().expect("a graph has been seen").as_deref()
    }
}

/// Two calls, so that state that lasts is seen too; one if nothing from outside can make them differ.
fn observe(graph: &Graph) -> Result<Vec<Observed>, Stop> {
    let outside: Vec<_> = graph.tables.objects.values().filter(|object| object.passing().is_some()).collect();
    let is_result = |origin: &Origin| matches!(origin, Origin::Outside { owner: Owner::Result, .. });
    let calls = if outside.iter().all(|object| is_result(&object.origin)) { 1 } else { 2 };
    let (mut interpreter, mut seed) = (Interpreter::new(graph, MOST_ITERATIONS), 1);
    let call = |_| {
        let objects = outside.iter().map(|object| {
            let Origin::Outside { ty, .. } = &object.origin else { unreachable!("the caller's") };
            let mut bytes = vec![0; object.size.unwrap_or(ELEMENTS * ty.size().max(1)) as usize];
            if !is_result(&object.origin) {
                bytes.chunks_exact_mut(ty.size().max(1) as usize).for_each(|element| invent(ty, element, &mut seed));
            }
            bytes
        });
        let mut observed = interpreter.call(objects.collect())?;
        // The callee may change its copy of an argument, and a trap leaves no result.
        for (bytes, object) in observed.objects.iter_mut().zip(&outside) {
            if object.passing() == Some(Passing::Value) && (observed.trap != 0 || !is_result(&object.origin)) {
                bytes.clear();
            }
        }
        Ok(observed)
    };
    (0..calls).map(call).collect()
}

/// Fills in a value of `ty` with numbers small enough to serve as lengths and indices.
fn invent(ty: &Type, bytes: &mut [u8], seed: &mut u32) {
    *seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let small = (*seed >> 29) as u8 + 1;
    match ty {
        Type::Bool | Type::Int { bits: 0..5, .. } => bytes[0] = small & 1,
        Type::Int { .. } | Type::Opaque { .. } => bytes[0] = small,
        // Numbers about 1.
        Type::Float { bits: 16 } => bytes.copy_from_slice(&(0x3c00 + 37 * i16::from(small)).to_le_bytes()),
        Type::Float { bits: 32 } => bytes.copy_from_slice(&(f32::from(small) / 3.0).to_le_bytes()),
        Type::Float { .. } => bytes.copy_from_slice(&(f64::from(small) / 3.0).to_le_bytes()),
        Type::Pointer { .. } => {}
        Type::Array { element, .. } => {
            bytes.chunks_exact_mut(element.size().max(1) as usize).for_each(|part| invent(element, part, seed));
        }
        Type::Struct { fields, .. } => {
            for field in fields.iter().filter(|field| field.bit_field.is_none() && field.ty.size() > 0) {
                invent(&field.ty, &mut bytes[(field.bit_offset / 8) as usize..][..field.ty.size() as usize], seed);
            }
        }
    }
}
