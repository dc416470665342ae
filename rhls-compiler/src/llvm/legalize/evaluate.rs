//! Runs a part of the program at compile time. It becomes a kernel of its own, which the graph's interpreter runs.

use inkwell::context::Context;
use inkwell::module::Module;

use super::pointees::Pointees;
use super::{Variant, legalize};
use crate::ir::interpret::Interpreter;
use crate::llvm::api::{Builder, Layout, Linkage, ModuleExt, Ty, Value};
use crate::llvm::lower;
use crate::spec::signature::{Argument, Kernel, Passing, Type};
use crate::spec::{LlvmModule, Options};

const ENTRY: &str = "__rhls_evaluate";
/// Of all loops together. It bounds the time that code which never ends can take.
const MOST_ITERATIONS: u64 = 1 << 22;
const RECURSION_DEPTH: u32 = 64;

/// The bytes of each of `variables` once `functions` have been called in turn, with no meaningful arguments.
///
/// None if they need anything from outside, do not end well, or leave an address there. It uses `module` up.
pub(super) fn contents_after(
    module: &Module<'_>,
    functions: &[Value],
    variables: &[Value],
    optimize: bool,
) -> Option<Vec<Vec<u8>>> {
    for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
        global.set_linkage(Linkage::LLVMInternalLinkage);
    }
    let entry = module.new_function(ENTRY, module.void().function(&vec![module.pointer(); variables.len()], false));
    let builder = Builder::at_end(entry.add_block());
    for &function in functions {
        let arguments: Vec<Value> = function.parameters().iter().map(|parameter| parameter.ty().zero()).collect();
        builder.call(function, &arguments).copy_abi(function);
    }
    let sizes: Vec<u64> = variables.iter().map(|variable| module.layout().size(variable.content_type())).collect();
    for ((variable, argument), size) in variables.iter().zip(entry.parameters()).zip(&sizes) {
        builder.copy(argument, *variable, module.int(64).int(*size as i64), false);
    }
    builder.ret(None);
    module.run("globaldce");
    interpret(LlvmModule { name: ENTRY.to_owned(), bytes: module.bitcode() }, &kernel(&sizes), optimize)
}

/// The signature of the entry, whose arguments are arrays of these `sizes`.
fn kernel(sizes: &[u64]) -> Kernel {
    let argument = |(number, size): (usize, &u64)| Argument {
        passing: Passing::Array(*size),
        read_only: false,
        ..Argument::range_size(format!("contents{number}"), Type::Int { bits: 8, signed: false, size: 1 }, None)
    };
    Kernel {
        name: ENTRY.to_owned(),
        entry: ENTRY.to_owned(),
        symbol: Some(ENTRY.to_owned()),
        arguments: sizes.iter().enumerate().map(argument).collect(),
        result: None,
        span: None,
        directives: Vec::new(),
    }
}

/// Whether `kernel` is one that [`contents_after`] has made.
pub(super) fn is_evaluation(kernel: &Kernel) -> bool {
    kernel.entry == ENTRY
}

/// What a call of `kernel` leaves in its arguments.
fn interpret(program: LlvmModule, kernel: &Kernel, optimize: bool) -> Option<Vec<Vec<u8>>> {
    let context = Context::create();
    let options = Options { recursion_depth: Some(RECURSION_DEPTH), optimize, ..Options::default() };
    let prepared = legalize(&context, &[program], kernel, &options, &Variant::default()).ok()?;
    // The interpreter's addresses mean nothing in the hardware.
    let pointees = Pointees::of(&prepared.module);
    let holds_address = |argument: Value| !pointees.loaded(argument, false).is_empty();
    if !prepared.shared.is_empty() || prepared.module.function(ENTRY)?.parameters().into_iter().any(holds_address) {
        return None;
    }
    let graph = lower(&prepared, kernel).ok()?;
    crate::ir::layout::Layout::of(&graph).ok()?;
    let outside = graph.tables.objects.values().take(kernel.arguments.len());
    let arguments = outside.map(|object| vec![0; object.size.unwrap_or(0) as usize]).collect();
    let observed = Interpreter::new(&graph, MOST_ITERATIONS).call(arguments).ok()?;
    (observed.trap == 0).then_some(observed.objects)
}

/// The constant of type `ty` that memory holds as `bytes`. There is none for an address.
pub(super) fn constant(layout: Layout, ty: Ty, bytes: &[u8]) -> Option<Value> {
    let bytes = &bytes[..layout.size(ty) as usize];
    if bytes.iter().all(|byte| *byte == 0) {
        return Some(ty.zero());
    }
    if ty.int_bits().is_some() || ty.float_bits().is_some() {
        return Some(ty.number(bytes));
    }
    let mut members = Vec::new();
    if let Some((element, length)) = ty.sequence() {
        for index in 0..length {
            members.push(constant(layout, element, &bytes[(index * layout.size(element)) as usize..])?);
        }
    } else {
        for (index, field) in ty.parts().into_iter().enumerate() {
            members.push(constant(layout, field, &bytes[layout.field_offset(ty, index) as usize..])?);
        }
    }
    (!members.is_empty()).then(|| ty.aggregate(&members))
}
