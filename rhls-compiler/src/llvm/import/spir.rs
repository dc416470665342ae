//! The built-in functions that IR from an OpenCL compiler leaves undefined, other than those of `<math.h>`.

use inkwell::module::Module;

use crate::llvm::api::{Builder, IntPredicate, Linkage, ModuleExt, Opcode, Slot, Value};
use crate::llvm::legalize::globals;

/// The work-item functions, each with the variable that it reads and its result for a dimension past the third.
const WORK_ITEM: [(&str, &str, i64); 2] =
    [("_Z13get_global_idj", "__rhls_global_id", 0), ("_Z15get_global_sizej", "__rhls_global_size", 1)];

/// The name in a mangled symbol such as `_Z3minii`, and the letters of its parameters.
pub(crate) fn demangle(symbol: &str) -> Option<(&str, &str)> {
    let mangled = symbol.strip_prefix("_Z")?;
    let rest = mangled.trim_start_matches(|character: char| character.is_ascii_digit());
    rest.split_at_checked(mangled[..mangled.len() - rest.len()].parse().ok()?)
}

/// Replaces the calls of `min`, `max`, `clamp` and `mad` whose arguments have one type.
pub(super) fn expand_built_ins(module: &Module<'_>) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        let symbol = function.name();
        let Some((name, parameters)) = demangle(&symbol) else { continue };
        // A vector is `Dv4_` and then its element.
        let element = parameters.strip_prefix("Dv").and_then(|rest| rest.split_once('_')).map_or(parameters, |it| it.1);
        let (min, max) = match element.chars().next() {
            Some('f' | 'd') => ("llvm.minnum", "llvm.maxnum"),
            Some('a' | 'c' | 's' | 'i' | 'l') => ("llvm.smin", "llvm.smax"),
            Some('h' | 't' | 'j' | 'm') => ("llvm.umin", "llvm.umax"),
            _ => continue,
        };
        for call in function.calls() {
            let (builder, arguments) = (Builder::before(call), call.arguments());
            let result = match (name, &arguments[..]) {
                _ if arguments.iter().any(|argument| argument.ty() != call.ty()) => continue,
                ("min", [_, _]) => builder.intrinsic(min, &arguments),
                ("max", [_, _]) => builder.intrinsic(max, &arguments),
                ("clamp", &[x, low, high]) => builder.intrinsic(min, &[builder.intrinsic(max, &[x, low]), high]),
                ("mad", &[a, b, c]) => builder.binary(Opcode::LLVMFAdd, builder.binary(Opcode::LLVMFMul, a, b), c),
                _ => continue,
            };
            call.replace(result);
        }
    }
}

/// How many dimensions of its range `kernel` asks about.
pub(super) fn dimensions(module: &Module<'_>, kernel: Value) -> usize {
    let reached = globals::reachable(vec![kernel], &[]);
    let calls = WORK_ITEM.iter().filter_map(|(symbol, ..)| module.function(symbol)).flat_map(Value::calls);
    let asked = calls.filter(|call| reached.contains(&call.function())).map(|call| call.operand(0).unsigned());
    asked.map(|dimension| dimension.map_or(3, |dimension| dimension.min(2) as usize + 1)).max().unwrap_or(0)
}

/// Puts in the place of `kernel` a function that also takes the size of each dimension, and runs every work-item.
pub(super) fn run_over_range(module: &Module<'_>, kernel: Value, dimensions: usize) -> Value {
    let (word, name) = (module.int(64), kernel.name());
    let own = kernel.parameters().len();
    let parameters: Vec<_> = kernel.parameters().into_iter().map(Value::ty).chain(vec![word; dimensions]).collect();
    kernel.set_name(&format!("__rhls_item_{name}"));
    let range = module.new_function(&name, module.void().function(&parameters, false));
    range.copy_abi(kernel);

    let [ids, sizes] = WORK_ITEM.map(|(symbol, variable, beyond)| define(module, symbol, variable, beyond));
    forget_purity(module);
    let mut builder = Builder::at_end(range.add_block());
    let mut after = range.add_block();
    Builder::at_end(after).ret(None);
    for dimension in (0..dimensions).rev() {
        let [test, body, step] = [(); 3].map(|()| range.add_block());
        let (size, index) = (range.parameters()[own + dimension], word.int(dimension as i64));
        let id = builder.element(word, ids, index);
        builder.store(size, builder.element(word, sizes, index));
        builder.store(word.zero(), id);
        builder.jump(test);
        builder = Builder::at_end(test);
        builder.branch(builder.compare(IntPredicate::LLVMIntULT, builder.load(word, id), size), body, after);
        builder = Builder::at_end(step);
        builder.store(builder.binary(Opcode::LLVMAdd, builder.load(word, id), word.int(1)), id);
        builder.jump(test);
        (builder, after) = (Builder::at_end(body), step);
    }
    builder.call(kernel, &range.parameters()[..own]).copy_abi(kernel);
    builder.jump(after);
    range
}

/// Gives a work-item function a body, once, and returns its variable.
fn define(module: &Module<'_>, symbol: &str, name: &str, beyond: i64) -> Value {
    module.variable(name).unwrap_or_else(|| {
        let word = module.int(64);
        let variable = module.new_variable(name, word.array(4));
        variable.set_initializer(Some(word.array_of(&[word.int(beyond); 4])));
        variable.set_linkage(Linkage::LLVMInternalLinkage);
        if let Some(function) = module.function(symbol).filter(|function| function.is_declaration()) {
            let builder = Builder::at_end(function.add_block());
            let index = builder.resize(function.parameters()[0], word, false);
            let address = builder.element(word, variable, builder.intrinsic("llvm.umin", &[index, word.int(3)]));
            builder.ret(Some(builder.resize(builder.load(word, address), function.result_type(), false)));
            function.set_linkage(Linkage::LLVMInternalLinkage);
            function.clear_debug_node();
        }
        variable
    })
}

/// OpenCL compilers say that the work-item functions read no memory, and so may their callers. Now they do.
fn forget_purity(module: &Module<'_>) {
    for function in module.definitions() {
        let calls = function.instructions().into_iter().filter(|it| it.callee().is_some_and(|f| !f.is_declaration()));
        calls.chain([function]).for_each(|value| value.remove_attribute(Slot::Function, "memory"));
    }
}
