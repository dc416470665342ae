//! The thresholds of the inlining and unrolling that LLVM does, and the limits past which a kernel is refused.

use crate::device::work;
use crate::llvm::api::{Opcode, Value};
use crate::spec::Device;

/// What is copied without a directive.
#[derive(Clone, Copy)]
pub(crate) struct Copying {
    /// A function that costs no more is always inlined.
    pub(super) function: u64,
    /// A loop is unrolled if all its iterations together cost no more.
    pub(super) whole_loop: u64,
}

impl Copying {
    /// A call and its multiplexers would cost about as much as such a function, and take a step.
    pub(crate) const USUAL: Self = Self { function: 40, whole_loop: 128 };
    /// The copies take no more area than the multiplexers of the calls, or the counter and the ports of the loop.
    pub(super) const LEAST: Self = Self { function: 12, whole_loop: 24 };
}

/// A function of more instructions is not small, even if they are mostly wiring.
pub(super) const SMALL_FUNCTION_INSTRUCTIONS: u64 = 320;
/// A function that costs no more is inlined into the others of its cycle of calls, whose tail calls can then be a loop.
pub(super) const FUNCTION_IN_CYCLE: u64 = 1500;

/// Without a directive, a loop of more iterations is not unrolled.
pub(super) const SMALL_TRIP_COUNT: u64 = 16;

/// A loop of more iterations keeps its own `pipeline`, although it is inside another.
pub(super) const OVERRULED_TRIP_COUNT: u64 = 256;

/// Loops of up to [`REGISTER_TRIP_COUNT`] iterations are unrolled, and functions inlined, if that puts an array of no
/// more bytes in registers.
pub(super) const REGISTER_ARRAY_BYTES: u64 = 128;
pub(super) const REGISTER_TRIP_COUNT: u64 = 32;

/// What that may add to the kernel's cost: roughly a quarter of the device. One array may take half of it.
pub(super) fn register_budget(device: Device) -> u64 {
    match device {
        Device::Ecp5_85k | Device::Xc7 => 2400,
        Device::Ecp5_45k => 1200,
        Device::Ecp5_25k | Device::Gw2ar18 => 600,
        Device::Gw1nr9 | Device::Ice40Hx8k | Device::Ice40Up5k => 100,
    }
}

/// The most instructions that unrolling one loop may give.
pub(super) const UNROLL_LIMIT: u64 = rhls_llvm::versions::UNROLL_THRESHOLD;
/// The most instructions that inlining may give one function.
pub(super) const INLINE_LIMIT: u64 = 500_000;
/// The most instructions of a whole kernel, once it is inlined and unrolled.
pub(super) const KERNEL_LIMIT: u64 = 250_000;
/// The most bits of one integer or vector.
pub(super) const WIDTH_LIMIT: u64 = 4096;
/// The most bytes of all the kernel's own globals.
pub(super) const STATIC_BYTES_LIMIT: u64 = 128 << 20;
/// The most rounds of inlining and unrolling. Each unrolls one level of a nest of small loops.
pub(crate) const ROUNDS: usize = 12;

/// A rough measure of an instruction's hardware: 1 for an adder.
pub(super) fn cost(instruction: Value) -> u64 {
    use Opcode::*;
    let by_constant = || instruction.operand(1).is_constant();
    match instruction.opcode().expect("an instruction has an opcode") {
        LLVMTrunc | LLVMZExt | LLVMSExt | LLVMBitCast | LLVMAddrSpaceCast | LLVMFreeze | LLVMPtrToInt
        | LLVMIntToPtr | LLVMExtractValue | LLVMInsertValue | LLVMPHI | LLVMAlloca | LLVMRet | LLVMUnreachable
        | LLVMBr => 0,
        LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr if by_constant() => 0,
        LLVMMul if by_constant() => work::PRODUCT_BY_CONSTANT,
        LLVMLoad | LLVMStore => work::ACCESS,
        LLVMShl | LLVMLShr | LLVMAShr => work::SHIFTER,
        LLVMFCmp => work::FLOAT_COMPARISON,
        LLVMMul => work::PRODUCT,
        LLVMFAdd | LLVMFSub | LLVMFMul | LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI => work::FLOAT_OPERATION,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem if by_constant() => work::QUOTIENT_BY_CONSTANT,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMFDiv => work::DIVIDER,
        LLVMCall => match instruction.called().name().split('.').collect::<Vec<_>>()[..] {
            ["llvm", "lifetime" | "assume" | "experimental", ..] => 0,
            ["llvm", "sqrt" | "fma", ..] => work::DIVIDER,
            ["llvm", "memcpy" | "memmove" | "memset", ..] => work::COPY,
            _ => work::OTHER,
        },
        _ => 1,
    }
}
