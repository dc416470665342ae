//! All that differs between the versions of LLVM.
//!
//! `llvm-sys` declares the enums of LLVM 22, and another number in one would be undefined behaviour. So the functions that
//! return a kind are defined here, and translate it. A kind that rhls does not know becomes one that it refuses.
//!
//! | since | change |
//! |---|---|
//! | 23 | `br` has two opcodes, by whether it has a condition. |
//! | 23 | There is a byte type. The kind of its constants is numbered among the others, which moves those after it. |
//! | 23 | `gvn` has no parameter `pre` for both scalars and loads. |
//! | 23 | Even a forced inlining needs both functions to name the same processor. The compiler removes those names. |
//! | 23 | The values of a variable that `sroa` need not split have no `.sroa` in their names. The compiler reads both. |

#![allow(non_snake_case)]

use std::ffi::{CString, c_uint};
use std::mem::transmute;
use std::ptr::null_mut;

use llvm_sys::debuginfo::LLVMMetadataKind;
use llvm_sys::prelude::{LLVMMetadataRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMOpcode, LLVMTypeKind, LLVMValueKind};

use crate::api::Functions;
use crate::loaded;

/// The major version whose C API rhls is written for.
pub const OLDEST: u32 = 22;
/// The last major version that this file covers. A later one is used too, for as long as it has what rhls needs.
pub const NEWEST: u32 = 23;

/// What an opcode that rhls does not know turns into. No module has such an instruction.
pub const UNKNOWN_OPCODE: LLVMOpcode = LLVMOpcode::LLVMUserOp1;
/// What a kind of type that rhls does not know turns into. Only a target gives such a type a meaning.
pub const UNKNOWN_TYPE: LLVMTypeKind = LLVMTypeKind::LLVMTargetExtTypeKind;
/// What a kind of value that rhls does not know turns into. No operand is such a value.
pub const UNKNOWN_VALUE: LLVMValueKind = LLVMValueKind::LLVMMemoryUseValueKind;

/// Every pass that rhls runs, with its parameters. A version after [`OLDEST`] is asked for each as it is loaded.
pub const PASSES: &[&str] = &[
    "adce",
    "always-inline",
    "bdce",
    "constmerge",
    "constraint-elimination",
    "correlated-propagation",
    "deadargelim",
    "default<O0>",
    "default<O1>",
    "dse",
    "early-cse",
    "early-cse<memssa>",
    "expand-reductions",
    "fix-irreducible",
    "function-attrs",
    "globaldce",
    "globalopt",
    "gvn<no-pre>",
    "indvars",
    "instcombine<no-verify-fixpoint;max-iterations=2>",
    "instsimplify",
    "invalidate<aa>",
    "ipsccp<no-func-spec>",
    "jump-threading",
    "licm<allowspeculation>",
    "licm<no-allowspeculation>",
    "loop-deletion",
    "loop-instsimplify",
    "loop-rotate",
    "loop-simplify",
    "loop-simplifycfg",
    "loop-unroll-full",
    "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>",
    "lower-atomic",
    "lower-constant-intrinsics",
    "lower-expect",
    "lower-invoke",
    "lower-switch",
    "mem2reg",
    "memcpyopt",
    "mergefunc",
    "msan<kernel;recover>",
    "reg2mem",
    "require<globals-aa>",
    "scalarizer",
    "sccp",
    "simplifycfg<no-speculate-blocks>",
    "simplifycfg<switch-range-to-icmp>",
    "simplifycfg<switch-range-to-icmp;hoist-common-insts>",
    "sroa<modify-cfg>",
    "sroa<preserve-cfg>",
    "strip-dead-debug-info",
    "strip-dead-prototypes",
    "tailcallelim",
    "unreachableblockelim",
];

/// The options that passes do not take as parameters. The C API does not say if a later LLVM lacks one; without it, the
/// hardware is larger or slower, but computes the same.
pub const OPTIONS: &[&str] = &[
    // The upgrade ends the process when it meets an invalid module.
    "-disable-auto-upgrade-debug-info",
    // No closed forms of loops, and no exit test in a wider type.
    "-replexitval=never",
    "-disable-lftr",
    "-indvars-widen-indvars=false",
    // Threading a jump copies the block that it skips.
    "-jump-threading-threshold=4",
    "-licm-force-thread-model-single",
    // Only marked loops are unrolled, and even those only up to a size.
    "-unroll-threshold=1",
    "-unroll-allow-peeling=false",
    "-unroll-max-iteration-count-to-analyze=0",
    "-pragma-unroll-full-max-iterations=0",
    // With the leftover iterations in front, nothing would show that the unrolled loop lands on its bound.
    "-unroll-runtime-epilog",
];

/// The size in instructions up to which LLVM unrolls a loop that is marked.
pub const UNROLL_THRESHOLD: u64 = 100_000;

/// `pipeline` as the LLVM of this `major` version spells it.
pub fn spelling(pipeline: &str, major: u32) -> String {
    if major >= 23 { pipeline.replace("gvn<no-pre>", "gvn<no-scalar-pre;no-load-pre>") } else { pipeline.to_owned() }
}

/// What to do when an LLVM has something that rhls does not know, or lacks something that it needs.
pub fn remedy_for_newer() -> String {
    format!("update rhls, or choose a Rust with LLVM {OLDEST} to {NEWEST}, as with `rustup override set 1.95`")
}

pub(crate) fn has_pass(api: &Functions, pass: &str) -> bool {
    let pass = CString::new(pass).expect("a name has no NUL");
    // SAFETY: each object is made here, and disposed of once.
    unsafe {
        let context = (api.LLVMContextCreate)();
        let module = (api.LLVMModuleCreateWithNameInContext)(c"".as_ptr(), context);
        let options = (api.LLVMCreatePassBuilderOptions)();
        let error = (api.LLVMRunPasses)(module, pass.as_ptr(), null_mut(), options);
        if !error.is_null() {
            (api.LLVMDisposeErrorMessage)((api.LLVMGetErrorMessage)(error));
        }
        (api.LLVMDisposePassBuilderOptions)(options);
        (api.LLVMContextDispose)(context);
        error.is_null()
    }
}

/// How the kinds of value are numbered. They have no fixed numbers in the C API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbering {
    WithoutBytes,
    WithBytes,
}

impl Numbering {
    /// Asks for the kinds of two constants, of which the second comes after all that rhls tells apart.
    pub(crate) fn measure(api: &Functions) -> Option<Self> {
        // SAFETY: the constants are used only while their context lives.
        let kinds = unsafe {
            let context = (api.LLVMContextCreate)();
            let ty = (api.LLVMIntTypeInContext)(context, 8);
            let kinds = [(api.LLVMConstNull)(ty), (api.LLVMGetPoison)(ty)].map(|value| (api.LLVMGetValueKind)(value));
            (api.LLVMContextDispose)(context);
            kinds
        };
        let expected = [LLVMValueKind::LLVMConstantIntValueKind, LLVMValueKind::LLVMPoisonValueKind];
        let fits = |numbering: &Self| kinds.map(|kind| numbering.value_kind(kind)) == expected;
        [Self::WithoutBytes, Self::WithBytes].into_iter().find(fits)
    }

    fn value_kind(self, number: c_uint) -> LLVMValueKind {
        const BYTE: c_uint = LLVMValueKind::LLVMConstantIntValueKind as c_uint + 1;
        let number = match self {
            Self::WithBytes if number == BYTE => return UNKNOWN_VALUE,
            Self::WithBytes if number > BYTE => number - 1,
            _ => number,
        };
        if number > LLVMValueKind::LLVMConstantPtrAuthValueKind as c_uint {
            return UNKNOWN_VALUE;
        }
        // SAFETY: the enum has every number up to that one.
        unsafe { transmute::<c_uint, LLVMValueKind>(number) }
    }
}

fn opcode(number: c_uint) -> LLVMOpcode {
    match number {
        // SAFETY: the enum has each of these numbers.
        1..=5 | 7..=69 => unsafe { transmute::<c_uint, LLVMOpcode>(number) },
        70 | 71 => LLVMOpcode::LLVMBr,
        _ => UNKNOWN_OPCODE,
    }
}

fn type_kind(number: c_uint) -> LLVMTypeKind {
    match number {
        // SAFETY: the enum has each of these numbers.
        0..=14 | 16..=20 => unsafe { transmute::<c_uint, LLVMTypeKind>(number) },
        _ => UNKNOWN_TYPE,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMGetInstructionOpcode(instruction: LLVMValueRef) -> LLVMOpcode {
    // SAFETY: the caller's promise, here and below.
    opcode(unsafe { (loaded().functions.LLVMGetInstructionOpcode)(instruction) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMGetConstOpcode(constant: LLVMValueRef) -> LLVMOpcode {
    // SAFETY: as above.
    opcode(unsafe { (loaded().functions.LLVMGetConstOpcode)(constant) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMGetTypeKind(ty: LLVMTypeRef) -> LLVMTypeKind {
    // SAFETY: as above.
    type_kind(unsafe { (loaded().functions.LLVMGetTypeKind)(ty) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMGetValueKind(value: LLVMValueRef) -> LLVMValueKind {
    let llvm = loaded();
    // SAFETY: as above.
    llvm.numbering.value_kind(unsafe { (llvm.functions.LLVMGetValueKind)(value) })
}

/// rhls only asks whether metadata is a location.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMGetMetadataKind(metadata: LLVMMetadataRef) -> LLVMMetadataKind {
    // SAFETY: as above.
    let number = unsafe { (loaded().functions.LLVMGetMetadataKind)(metadata) };
    if number == LLVMMetadataKind::LLVMDILocationMetadataKind as c_uint {
        LLVMMetadataKind::LLVMDILocationMetadataKind
    } else {
        LLVMMetadataKind::LLVMMDTupleMetadataKind
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_of_later_versions_are_translated_or_marked() {
        assert_eq!([2, 70, 71].map(opcode), [LLVMOpcode::LLVMBr; 3]);
        assert_eq!([8, 72].map(opcode), [LLVMOpcode::LLVMAdd, UNKNOWN_OPCODE]);
        assert_eq!([8, 22].map(type_kind), [LLVMTypeKind::LLVMIntegerTypeKind, UNKNOWN_TYPE]);
        assert_eq!(Numbering::WithoutBytes.value_kind(19), LLVMValueKind::LLVMConstantFPValueKind);
        assert_eq!(Numbering::WithBytes.value_kind(20), LLVMValueKind::LLVMConstantFPValueKind);
        assert_eq!(Numbering::WithBytes.value_kind(29), UNKNOWN_VALUE);
    }

    #[test]
    fn a_pass_that_is_missing_is_noticed() {
        let api = &loaded().functions;
        for pass in PASSES {
            assert!(has_pass(api, &spelling(pass, loaded().version.major)), "{pass}");
        }
        assert!(!has_pass(api, "sroa<renamed-since>") && !has_pass(api, "removed-since"));
    }
}
