//! The thresholds of inlining and unrolling, and the limits past which a kernel is refused.

use super::ir::{Opcode, Value};

/// A function that costs no more is always inlined: a call and its multiplexers would cost as much.
pub(super) const SMALL_FUNCTION: u64 = 40;
/// A function is also inlined if its further copies together cost no more.
pub(super) const CHEAP_COPIES: u64 = 120;
/// A function without loops that costs no more is inlined into an innermost loop, which can then be pipelined.
pub(super) const FUNCTION_IN_LOOP: u64 = 1500;

/// Without a directive, a loop is unrolled if it has no more iterations, and they together cost at most [`SMALL_LOOP`].
pub(super) const SMALL_TRIP_COUNT: u64 = 16;
pub(super) const SMALL_LOOP: u64 = 128;

/// The most instructions that unrolling one loop may give.
pub(super) const UNROLL_LIMIT: u64 = 100_000;
/// The most instructions that inlining may give one function.
pub(super) const INLINE_LIMIT: u64 = 500_000;
/// The most rounds of inlining and unrolling. Each unrolls one level of a nest of small loops.
pub(super) const ROUNDS: usize = 12;

/// A rough measure of an instruction's hardware: 1 for an adder.
pub(super) fn cost(instruction: Value) -> u64 {
    use Opcode::*;
    let by_constant = || instruction.operand(1).is_constant();
    match instruction.opcode().expect("an instruction has an opcode") {
        LLVMTrunc | LLVMZExt | LLVMSExt | LLVMBitCast | LLVMAddrSpaceCast | LLVMFreeze | LLVMPtrToInt
        | LLVMIntToPtr | LLVMExtractValue | LLVMInsertValue | LLVMPHI | LLVMAlloca | LLVMRet | LLVMUnreachable
        | LLVMBr => 0,
        LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr if by_constant() => 0,
        LLVMMul if by_constant() => 2,
        LLVMLoad | LLVMStore | LLVMShl | LLVMLShr | LLVMAShr | LLVMFCmp => 3,
        LLVMMul => 8,
        LLVMFAdd | LLVMFSub | LLVMFMul | LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI => 20,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem if by_constant() => 8,
        LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMFDiv => 40,
        LLVMCall => match instruction.called().name().split('.').collect::<Vec<_>>()[..] {
            ["llvm", "lifetime" | "assume" | "experimental", ..] => 0,
            ["llvm", "sqrt" | "fma", ..] => 40,
            ["llvm", "memcpy" | "memmove" | "memset", ..] => 10,
            _ => 2,
        },
        _ => 1,
    }
}
