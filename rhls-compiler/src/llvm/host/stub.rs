//! Builds the functions that turn parameters into an array of pointers, and back.

use inkwell::module::Module;

use super::{Symbols, call_runtime};
use crate::llvm::api::{Builder, ModuleExt, Slot, Value};
use crate::spec::signature::{Kernel, Passing};

/// Defines [`Symbols::stub`] for a kernel whose parameters are its arguments, one for one, after any `sret`.
pub(super) fn build(module: &Module<'_>, native: Value, kernel: &Kernel, symbols: &Symbols) -> Value {
    let stub = module.new_function(symbols.stub, native.content_type());
    stub.copy_abi(native);
    let builder = Builder::at_end(stub.add_block());
    let parameters = stub.parameters();
    let first = parameters.len() - kernel.arguments.len();

    let mut slots = Vec::new();
    for ((index, &parameter), argument) in parameters.iter().enumerate().skip(first).zip(&kernel.arguments) {
        if argument.passing == Passing::Value && !stub.has_attribute(Slot::Parameter(index), "byval") {
            let ty = parameter.ty();
            // Memory holds a whole number of bytes.
            let whole = |bits: u32| builder.resize(parameter, module.int(bits.next_multiple_of(8)), false);
            let copy = builder.alloca(ty);
            builder.store(ty.int_bits().map_or(parameter, whole), copy);
            slots.push(copy);
        } else {
            slots.push(builder.pointer_cast(parameter, module.pointer()));
        }
    }
    let returned = native.result_type();
    let result = (!returned.is_void()).then(|| builder.alloca(returned));
    slots.extend(parameters[..first].iter().map(|&sret| builder.pointer_cast(sret, module.pointer())).chain(result));

    let array_type = module.pointer().array(slots.len() as u64);
    let array = builder.alloca(array_type);
    builder.store(builder.aggregate(array_type, &slots), array);
    call_runtime(module, &builder, symbols.hook, &[array]);
    builder.ret(result.map(|slot| builder.load_padded(returned, slot)));
    stub
}

/// Defines `void name(void **slots)`, which calls `entry` with the elements of `slots`.
pub(super) fn call_with_slots(module: &Module<'_>, entry: Value, name: &str) {
    let function = module.new_function(name, module.void().function(&[module.pointer()], false));
    let (builder, slots) = (Builder::at_end(function.add_block()), function.parameters()[0]);
    let argument = |(index, parameter): (i64, Value)| {
        let slot = builder.element(module.pointer(), slots, module.int(64).int(index));
        builder.pointer_cast(builder.load(module.pointer(), slot), parameter.ty())
    };
    let arguments: Vec<Value> = (0..).zip(entry.parameters()).map(argument).collect();
    builder.call(entry, &arguments).copy_abi(entry);
    builder.ret(None);
}
