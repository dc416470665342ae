//! The functions of `<math.h>`, whether they arrive as calls or as intrinsics.
//!
//! Those that IEEE 754 defines exactly become intrinsics, which lowering builds as operators. The others are compiled
//! from the `libm` crate, which `rhls-build` adds as one more module.

use inkwell::llvm_sys::{
    LLVMFastMathAllowContract, LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc,
};
use inkwell::module::Module;

use super::complex;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Ty, Value};
use crate::llvm::import::spir;

/// What the symbols of the libm module start with; the C name follows.
pub(super) const LIBM_PREFIX: &str = "__rhls_libm_";

/// The functions that the libm module defines, each for `double` and, with an `f` appended, for `float`.
const LIBM_FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim \
    fmod frexp hypot ldexp lgamma log log10 log1p log2 modf nextafter pow remainder sin sinh tan tanh tgamma";

/// C's name, LLVM's, and the number of operands.
const EXACT: &[(&str, &str, usize)] = &[
    ("ceil", "llvm.ceil", 1),
    ("copysign", "llvm.copysign", 2),
    ("fabs", "llvm.fabs", 1),
    ("floor", "llvm.floor", 1),
    ("fma", "llvm.fma", 3),
    ("fmax", "llvm.maxnum", 2),
    ("fmin", "llvm.minnum", 2),
    ("nearbyint", "llvm.nearbyint", 1),
    ("rint", "llvm.rint", 1),
    ("round", "llvm.round", 1),
    ("roundeven", "llvm.roundeven", 1),
    ("sqrt", "llvm.sqrt", 1),
    ("trunc", "llvm.trunc", 1),
];

/// Those that round and convert to an integer.
const TO_INTEGER: &[(&str, &str)] =
    &[("lround", "llvm.round"), ("llround", "llvm.round"), ("lrint", "llvm.rint"), ("llrint", "llvm.rint")];

pub(crate) fn is_libm(module: &Module<'_>) -> bool {
    module.function(&format!("{LIBM_PREFIX}exp")).is_some_and(|function| !function.is_declaration())
}

fn suffix(ty: Ty) -> Option<&'static str> {
    ty.float_bits().filter(|bits| *bits > 16).map(|bits| if bits == 32 { "f" } else { "" })
}

/// The name, without any `f`, of the math function that a declaration may be, and its float type.
///
/// It may be C's function, LLVM's intrinsic or OpenCL's overloaded built-in.
fn identify(function: Value) -> Option<(String, Ty)> {
    let first = *function.content_type().parts().get(1).filter(|_| function.is_declaration())?;
    let ty = first.scalar();
    let (name, suffix) = (function.name(), suffix(ty)?);
    let stem = if let Some(intrinsic) = name.strip_prefix("llvm.") {
        intrinsic.split('.').next()?
    } else if let Some((built_in, _)) = spir::demangle(&name) {
        built_in
    } else {
        name.strip_suffix(suffix)?
    };
    Some((stem.to_owned(), ty))
}

/// The symbol in the libm module that stands for a declared function.
fn libm_symbol(function: Value) -> Option<String> {
    let (stem, ty) = identify(function)?;
    let stem = if stem == "scalbn" { "ldexp" } else { &stem };
    LIBM_FUNCTIONS.split(' ').any(|name| name == stem).then(|| Some(format!("{LIBM_PREFIX}{stem}{}", suffix(ty)?)))?
}

/// Whether `function` is, or has an instruction that needs, a part of the libm module.
pub(crate) fn needs_libm(function: Value) -> bool {
    libm_symbol(function).is_some()
        || complex::is_runtime_function(function)
        || function.instructions().iter().any(|instruction| instruction.is(Opcode::LLVMFRem))
}

/// As [`redirect`], for software. Each call still goes to the C library too, which may set `errno`.
pub(crate) fn redirect_keeping_errno(module: &Module<'_>) {
    let mut calls = Vec::new();
    for function in module.functions().into_iter().filter(|it| !it.is_intrinsic() && libm_symbol(*it).is_some()) {
        // OpenCL's built-ins are in no library.
        if spir::demangle(&function.name()).is_none() {
            calls.extend(function.calls().into_iter().map(|call| (call, function)));
        }
    }
    calls.retain(|(call, function)| call.called_type() == function.content_type() && call.ty().lanes().is_none());
    redirect(module);
    for (call, function) in calls.into_iter().filter(|(call, function)| call.called() != *function) {
        Builder::before(call).call(function, &call.arguments());
    }
    replace_exact(module, |function| spir::demangle(&function.name()).is_some());
}

/// Fixes the results that C and LLVM leave open, for hardware and software alike.
pub(crate) fn redirect(module: &Module<'_>) {
    // LLVM would use these liberties in one way for hardware and in another for software.
    let liberties =
        LLVMFastMathAllowReassoc | LLVMFastMathAllowReciprocal | LLVMFastMathAllowContract | LLVMFastMathApproxFunc;
    for instruction in module.instructions() {
        instruction.set_fast_math(instruction.fast_math() & !liberties);
    }
    for fused in module.functions().into_iter().filter(|function| function.name().starts_with("llvm.fmuladd.")) {
        for call in fused.calls() {
            let builder = Builder::before(call);
            let product = builder.binary(Opcode::LLVMFMul, call.operand(0), call.operand(1));
            call.replace(builder.binary(Opcode::LLVMFAdd, product, call.operand(2)));
        }
    }
    if !is_libm(module) {
        return;
    }
    for function in module.definitions() {
        let is_math = |value: &Value| value.is(Opcode::LLVMFRem) || value.callee().and_then(libm_symbol).is_some();
        if function.instructions().iter().any(|value| value.ty().sequence().is_some() && is_math(value)) {
            function.remove_attribute(Slot::Function, "optnone");
            module.run_on(function, "scalarizer");
        }
        for remainder in function.instructions().into_iter().filter(|value| value.is(Opcode::LLVMFRem)) {
            if let Some(fmod) = suffix(remainder.ty()).and_then(|f| module.function(&format!("{LIBM_PREFIX}fmod{f}"))) {
                remainder.replace(Builder::before(remainder).call(fmod, &remainder.operands()));
            }
        }
    }
    for function in module.functions() {
        let Some(replacement) = libm_symbol(function).and_then(|symbol| module.function(&symbol)) else { continue };
        if function.content_type() == replacement.content_type() {
            function.replace_uses(replacement);
        } else if let [pair, _] = function.content_type().parts()[..]
            && let [_, second] = pair.parts()[..]
        {
            function.calls().into_iter().for_each(|call| call_with_second_result(call, replacement, second));
        }
    }
}

/// Makes -0 less than +0 for `fmin` and `fmax`, as it is in hardware. A processor would give either.
pub(crate) fn order_zeros(module: &Module<'_>) {
    for function in module.functions() {
        let ordered = match function.name().rsplit_once('.') {
            Some(("llvm.minnum", _)) => "llvm.minimumnum",
            Some(("llvm.maxnum", _)) => "llvm.maximumnum",
            _ => continue,
        };
        for call in function.calls() {
            call.replace(Builder::before(call).intrinsic(ordered, &call.arguments()));
        }
    }
}

/// `llvm.frexp` and `llvm.modf` return a pair where C stores through a pointer.
fn call_with_second_result(call: Value, replacement: Value, second: Ty) {
    let slot = call.function().add_local(second);
    let builder = Builder::before(call);
    let first = builder.call(replacement, &[call.operand(0), slot]);
    call.replace(builder.aggregate(call.ty(), &[first, builder.load(second, slot)]));
}

/// Turns calls of the exact functions into intrinsics.
pub(crate) fn use_intrinsics(module: &Module<'_>) {
    replace_exact(module, |_| true);
}

fn replace_exact(module: &Module<'_>, is_chosen: impl Fn(&Value) -> bool) {
    for function in module.functions().into_iter().filter(is_chosen) {
        let Some((stem, _)) = identify(function) else { continue };
        let exact = EXACT.iter().find(|(name, ..)| *name == stem && !function.is_intrinsic());
        let rounding = TO_INTEGER.iter().find(|(name, _)| *name == stem);
        let ty = function.content_type().parts()[1];
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::LLVMCall)) {
            let (builder, arguments) = (Builder::before(call), call.arguments());
            let takes = |count: usize| arguments.len() == count && arguments.iter().all(|value| value.ty() == ty);
            if let Some((_, intrinsic, _)) = exact.filter(|(.., count)| takes(*count) && call.ty() == ty) {
                call.replace(builder.intrinsic(intrinsic, &arguments));
            } else if let Some((_, intrinsic)) = rounding.filter(|_| takes(1) && call.ty().int_bits().is_some()) {
                call.replace(builder.cast(Opcode::LLVMFPToSI, builder.intrinsic(intrinsic, &arguments), call.ty()));
            }
        }
    }
}
