//! The pass `lower-min-max`: compare-and-select becomes minimum and maximum, and a clamp one `rhls.saturate` operator.
//!
//! A clamp as a minimum of a maximum compares twice in a row. The operator compares with both bounds at once, and for
//! floats needs no float comparator. It is an internal function, so that any consumer of the IR knows its meaning.

use std::cmp::Ordering;

use inkwell::llvm_sys::{LLVMFastMathNoNaNs as NO_NANS, LLVMFastMathNoSignedZeros as NO_SIGNED_ZEROS};
use inkwell::module::Module;

use crate::llvm::api::{Builder, Effects, IntPredicate, Linkage, ModuleExt, Opcode, RealPredicate, Slot, Ty, Value};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Signed,
    Unsigned,
    Float,
}

/// The minimum or maximum of two values.
#[derive(Clone, Copy, PartialEq)]
struct Extreme {
    order: Order,
    is_max: bool,
}

const INTRINSICS: [(&str, Extreme); 6] = [
    ("llvm.smin", Extreme { order: Order::Signed, is_max: false }),
    ("llvm.smax", Extreme { order: Order::Signed, is_max: true }),
    ("llvm.umin", Extreme { order: Order::Unsigned, is_max: false }),
    ("llvm.umax", Extreme { order: Order::Unsigned, is_max: true }),
    ("llvm.minnum", Extreme { order: Order::Float, is_max: false }),
    ("llvm.maxnum", Extreme { order: Order::Float, is_max: true }),
];

/// Rewrites every function. Debug records follow the values that replace theirs.
pub(crate) fn lower(module: &Module<'_>) {
    for function in module.definitions() {
        let steps: [&dyn Fn(Value) -> Option<Value>; 3] = [&from_select, &fold, &|value| saturate(module, value)];
        for step in steps {
            let mut replaced = Vec::new();
            for instruction in function.instructions() {
                if let Some(better) = step(instruction) {
                    replaced.extend(instruction.operands().into_iter().filter(|operand| operand.is_instruction()));
                    replaced.retain(|operand| *operand != instruction);
                    instruction.replace(better);
                }
            }
            remove_unused(replaced);
        }
    }
}

/// Deletes the comparisons and extremes that lost their last use.
fn remove_unused(mut candidates: Vec<Value>) {
    while let Some(value) = candidates.pop() {
        let is_pure = value.is(Opcode::LLVMICmp) || value.is(Opcode::LLVMFCmp) || as_extreme(value).is_some();
        if is_pure && value.is_instruction() && !value.is_used() {
            candidates.retain(|other| *other != value);
            candidates.extend(value.operands());
            value.erase();
        }
    }
}

fn as_extreme(value: Value) -> Option<(Extreme, Value, Value)> {
    let name = value.callee()?.name();
    let (_, extreme) =
        INTRINSICS.iter().find(|(stem, _)| name.rsplit_once('.').is_some_and(|(start, _)| start == *stem))?;
    let (left, right) = (value.operand(0), value.operand(1));
    let (left, right) = if left.is_constant() { (right, left) } else { (left, right) };
    // LLVM rewrites `smin(smax(x, 0), 255)` with `umin`. Between numbers that are not negative the orders agree.
    let is_natural = |bound: Value| bound.signed().is_some_and(|bound| bound >= 0);
    let is_floored =
        |(inner, _, floor): (Extreme, _, _)| inner.order == Order::Signed && inner.is_max && is_natural(floor);
    let as_signed = extreme.order == Order::Unsigned && is_natural(right) && as_extreme(left).is_some_and(is_floored);
    Some((if as_signed { Extreme { order: Order::Signed, ..*extreme } } else { *extreme }, left, right))
}

impl Extreme {
    fn build(self, builder: &Builder, left: Value, right: Value, flags: u32) -> Value {
        let (name, _) = INTRINSICS.iter().find(|(_, extreme)| *extreme == self).expect("all six are listed");
        let call = builder.intrinsic(name, &[left, right]);
        call.set_fast_math(flags);
        call
    }

    /// The result for two constants; none if one is no number.
    fn pick(self, left: Value, right: Value) -> Option<Value> {
        Some(if self.order.compare(left, right)?.is_gt() == self.is_max { left } else { right })
    }
}

impl Order {
    fn compare(self, left: Value, right: Value) -> Option<Ordering> {
        Some(match self {
            Order::Signed => left.signed()?.cmp(&right.signed()?),
            Order::Unsigned => left.unsigned()?.cmp(&right.unsigned()?),
            Order::Float => number(left)?.total_cmp(&number(right)?),
        })
    }
}

fn number(constant: Value) -> Option<f64> {
    constant.real().filter(|value| !value.is_nan())
}

fn is_never_nan(value: Value) -> bool {
    number(value).is_some()
        || value.fast_math() & NO_NANS != 0
        || matches!(value.opcode(), Some(Opcode::LLVMSIToFP | Opcode::LLVMUIToFP))
        || as_extreme(value).is_some_and(|(_, _, bound)| number(bound).is_some())
}

fn from_select(select: Value) -> Option<Value> {
    use {IntPredicate::*, RealPredicate::*};
    let [compare, then, otherwise] = *select.is(Opcode::LLVMSelect).then(|| select.operands())? else { return None };
    let (order, greater) = match compare.is_instruction().then(|| compare.opcode())?? {
        Opcode::LLVMICmp => match compare.int_predicate() {
            LLVMIntSLT | LLVMIntSLE => (Order::Signed, false),
            LLVMIntSGT | LLVMIntSGE => (Order::Signed, true),
            LLVMIntULT | LLVMIntULE => (Order::Unsigned, false),
            LLVMIntUGT | LLVMIntUGE => (Order::Unsigned, true),
            LLVMIntEQ | LLVMIntNE => return None,
        },
        Opcode::LLVMFCmp => match compare.real_predicate() {
            LLVMRealOLT | LLVMRealOLE | LLVMRealULT | LLVMRealULE => (Order::Float, false),
            LLVMRealOGT | LLVMRealOGE | LLVMRealUGT | LLVMRealUGE => (Order::Float, true),
            _ => return None,
        },
        _ => return None,
    };
    let (left, right) = (compare.operand(0), compare.operand(1));

    let in_order = stands_for(then, left, right, order) && otherwise == right;
    let swapped = then == right && stands_for(otherwise, left, right, order);
    if select.ty().scalar().is_pointer() || !(in_order || swapped) {
        return None;
    }
    let extreme = Extreme { order, is_max: greater == in_order };
    let mut flags = 0;
    if order == Order::Float {
        flags = (compare.fast_math() & NO_NANS) | select.fast_math();
        let stated = |key| select.function().tag(Slot::Function, key).as_deref() == Some("true");
        let no_nans = flags & NO_NANS != 0 || stated("no-nans-fp-math") || is_never_nan(left) && is_never_nan(right);
        // -0 and +0 compare equal, so the select gives a fixed one of its operands, but a minimum gives -0.
        let strict = matches!(compare.real_predicate(), LLVMRealOLT | LLVMRealULT | LLVMRealOGT | LLVMRealUGT);
        let on_tie = number(if strict { otherwise } else { then });
        let tie_agrees = on_tie.is_some_and(|zero| zero.is_sign_positive() == extreme.is_max);
        let never_ties = [left, right].iter().any(|value| number(*value).is_some_and(|value| value != 0.0));
        let is_unsigned =
            |value: Value| value.is_null() || matches!(value.opcode(), Some(Opcode::LLVMSIToFP | Opcode::LLVMUIToFP));
        let any_zero = (flags | compare.fast_math()) & NO_SIGNED_ZEROS != 0 || stated("no-signed-zeros-fp-math");
        if !no_nans || !(any_zero || tie_agrees || never_ties || is_unsigned(left) && is_unsigned(right)) {
            return None;
        }
        flags |= NO_NANS;
    }
    let chosen = if in_order { then } else { otherwise };
    Some(extreme.build(&Builder::before(select), chosen, right, flags))
}

/// Whether `value` compares with `bound` as `compared` does: it is the same, or in `x < lo ? lo : min(x, hi)`, limited
/// on the far side of the bound.
fn stands_for(value: Value, compared: Value, bound: Value, order: Order) -> bool {
    value == compared
        || as_extreme(value).is_some_and(|(inner, operand, limit)| {
            let beyond = if inner.is_max { Ordering::Less } else { Ordering::Greater };
            inner.order == order && operand == compared && order.compare(limit, bound) == Some(beyond)
        })
}

/// A value limited to a range whose ends are constants.
#[derive(Clone, Copy)]
struct Clamp {
    value: Value,
    low: Option<Value>,
    high: Option<Value>,
    /// The number of operations that it was written with.
    steps: usize,
    /// What a NaN becomes.
    from_nan: Option<Value>,
    /// The fast-math flags of the innermost operation.
    flags: u32,
}

/// Reads nested minima and maxima with constants as one clamp.
fn as_clamp(value: Value, order: Order) -> Clamp {
    let step = as_extreme(value)
        .filter(|(extreme, _, bound)| extreme.order == order && order.compare(*bound, *bound).is_some());
    let Some((extreme, operand, bound)) = step else {
        return Clamp { value, low: None, high: None, steps: 0, from_nan: None, flags: 0 };
    };
    let inner = as_clamp(operand, order);
    let limit = |end: Option<Value>| end.and_then(|end| extreme.pick(end, bound));
    let (low, high) = (limit(inner.low), limit(inner.high));
    let (low, high) = if extreme.is_max { (low.or(Some(bound)), high) } else { (low, high.or(Some(bound))) };
    let flags = if inner.steps == 0 { value.fast_math() } else { inner.flags };
    Clamp { low, high, steps: inner.steps + 1, from_nan: limit(inner.from_nan).or(Some(bound)), flags, ..inner }
}

impl Clamp {
    fn ignores_nan(&self) -> bool {
        self.value.ty().float_bits().is_none() || self.flags & NO_NANS != 0 || is_never_nan(self.value)
    }
}

/// Folds constants, and merges nested clamps.
fn fold(instruction: Value) -> Option<Value> {
    let (extreme, left, right) = as_extreme(instruction)?;
    if let Some(constant) = extreme.pick(left, right).or((left == right).then_some(left)) {
        return Some(constant);
    }
    let clamp = as_clamp(instruction, extreme.order);
    if clamp.low.is_some() && clamp.low == clamp.high {
        return clamp.low;
    }
    let mut ends: Vec<(bool, Value)> =
        [(true, clamp.low), (false, clamp.high)].into_iter().filter_map(|(is_max, end)| Some((is_max, end?))).collect();
    // The first operation decides what a NaN becomes.
    if clamp.from_nan == clamp.high {
        ends.reverse();
    }
    if clamp.steps <= ends.len() || !clamp.ignores_nan() && clamp.from_nan != Some(ends[0].1) {
        return None;
    }
    let builder = Builder::before(instruction);
    let limit = |value, (is_max, end)| Extreme { is_max, ..extreme }.build(&builder, value, end, clamp.flags);
    Some(ends.into_iter().fold(clamp.value, limit))
}

fn saturate(module: &Module<'_>, instruction: Value) -> Option<Value> {
    let order = as_extreme(instruction)?.0.order;
    let clamp = as_clamp(instruction, order);
    let (low, high, ty) = (clamp.low?, clamp.high?, instruction.ty());
    let builder = Builder::before(instruction);
    if order != Order::Float {
        return Some(builder.call(integer_operator(module, ty, order), &[clamp.value, low, high]));
    }
    let is_unit = low.is_null() && high.real() == Some(1.0) && (clamp.ignores_nan() || clamp.from_nan == Some(low));
    is_unit.then(|| builder.call(float_operator(module, ty), &[clamp.value]))
}

/// Finds or adds an operator, whose result `body` builds from the parameters.
fn operator(module: &Module<'_>, name: &str, ty: Ty, body: impl FnOnce(&Builder, &[Value]) -> Value) -> Value {
    module.function(name).filter(|function| function.content_type() == ty).unwrap_or_else(|| {
        let function = module.new_function(name, ty);
        function.set_linkage(Linkage::LLVMInternalLinkage);
        function.set_effects(Effects::None);
        function.add_flags(&["alwaysinline", "nounwind", "willreturn"]);
        let builder = Builder::at_end(function.add_block());
        builder.ret(Some(body(&builder, &function.parameters())));
        function
    })
}

/// `rhls.saturate.s32(x, low, high)`, and `u32` for unsigned order.
fn integer_operator(module: &Module<'_>, ty: Ty, order: Order) -> Value {
    let (letter, less) =
        if order == Order::Signed { ('s', IntPredicate::LLVMIntSLT) } else { ('u', IntPredicate::LLVMIntULT) };
    let name = format!("rhls.saturate.{letter}{}", ty.int_bits().expect("the bounds are integers"));
    operator(module, &name, ty.function(&[ty; 3], false), |builder, parameters| {
        let [value, low, high] = *parameters else { unreachable!("there are three parameters") };
        let capped = builder.select(builder.compare(less, high, value), high, value);
        builder.select(builder.compare(less, value, low), low, capped)
    })
}

/// `rhls.saturate.f32(x)`, which gives 0 for a NaN.
///
/// As unsigned integers, the floats from +0 to infinity are in order, and NaNs and negative numbers come after them.
fn float_operator(module: &Module<'_>, ty: Ty) -> Value {
    let bits = ty.float_bits().expect("the bounds are floats");
    operator(module, &format!("rhls.saturate.f{bits}"), ty.function(&[ty], false), |builder, parameters| {
        let encode = |value| builder.cast(Opcode::LLVMBitCast, value, module.int(bits));
        let above = |bound| builder.compare(IntPredicate::LLVMIntUGT, encode(parameters[0]), encode(ty.real(bound)));
        let capped = builder.select(above(1.0), ty.real(1.0), parameters[0]);
        builder.select(above(f64::INFINITY), ty.zero(), capped)
    })
}
