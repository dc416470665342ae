//! Refuses what is left after optimisation and cannot be hardware.

use inkwell::module::Module;
use rhls_llvm::versions::{OLDEST, UNKNOWN_OPCODE, UNKNOWN_TYPE, UNKNOWN_VALUE, remedy_for_newer};

use super::{FENCE, TRAP, blackbox, indirect, reachable, recursion};
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{Linkage, ModuleExt, Opcode, Ty, TyKind, Value, debug};
use crate::llvm::runtime::library::{self, RustService};
use crate::llvm::runtime::{console, heap, math, processes, streams};

/// The stems of the intrinsics that lowering builds.
const INTRINSICS: &str = "memcpy memmove memset smin smax umin umax abs ctpop ctlz cttz bswap bitreverse fshl fshr sadd \
    uadd ssub usub smul umul sshl ushl scmp ucmp sqrt fabs fma copysign floor ceil trunc round roundeven rint nearbyint \
    minnum maxnum minimum maximum minimumnum maximumnum is fptosi fptoui";

/// Refuses what a later LLVM has added. Whatever rhls made of it could be wrong.
fn refuse_unknown(module: &Module<'_>) -> Result<(), Diagnostic> {
    let is_unknown = |value: Value| {
        let ty = if value.is_variable() { value.content_type() } else { value.ty() };
        value.is(UNKNOWN_OPCODE) || value.kind() == UNKNOWN_VALUE || holds_unknown_type(ty)
    };
    let mut users = module.instructions().into_iter().chain(module.variables());
    let Some(found) = users.find(|it| is_unknown(*it) || it.operands().into_iter().any(is_unknown)) else {
        return Ok(());
    };
    let version = rhls_llvm::load().expect("there is a module").version;
    let text = found.print();
    let text = text.split(", !").next().unwrap_or_default().trim();
    let help = if version.major > OLDEST { remedy_for_newer() } else { "use integers, floats and pointers".to_owned() };
    let place = if found.is_variable() { debug::span(found) } else { debug::blame(found) };
    Err(Diagnostic::error(format!("rhls does not know this part of LLVM {version}: `{text}`")).at(place, "").help(help))
}

fn holds_unknown_type(ty: Ty) -> bool {
    match ty.sequence() {
        Some((element, _)) => holds_unknown_type(element),
        None => ty.kind() == UNKNOWN_TYPE || ty.is_sized() && ty.parts().into_iter().any(holds_unknown_type),
    }
}

pub(super) fn run(module: &Module<'_>) -> Result<(), Diagnostics> {
    refuse_unknown(module)?;
    let refusals = module.instructions().into_iter().filter_map(|instruction| {
        let (cause, help) = objection(module, instruction)?;
        Some(Diagnostic::error(cause).at(debug::blame(instruction), "").help(help))
    });
    let mut errors: Vec<Diagnostic> = Vec::new();
    for error in refusals.chain(recursion::objections(module)) {
        // One line of source often becomes many instructions with the same fault.
        let line = |error: &Diagnostic| error.labels.first().map(|(span, _)| (span.file.clone(), span.line));
        if !errors.iter().any(|other| other.message == error.message && line(other) == line(&error)) {
            errors.push(error);
        }
    }
    // Releasing memory is no further mistake where allocating it is refused.
    if errors.iter().any(|error| error.help.as_deref() == Some(USE_ARRAY)) {
        errors.retain(|error| error.help.as_deref() != Some(FREE_IN_SOFTWARE));
    }
    errors.sort_by_key(|error| error.labels.first().cloned());
    Diagnostics::check(errors)
}

/// Refuses tests of whether a weak symbol exists. Sorting the globals and numbering the functions would make them true.
pub(super) fn weak_symbols(entry: Value) -> Result<(), Diagnostics> {
    let is_weak = |it: &Value| it.is_declaration() && it.linkage() == Linkage::LLVMExternalWeakLinkage;
    let reached = reachable(vec![entry], &[]);
    let errors = reached.iter().copied().filter(is_weak).flat_map(|symbol| {
        let tests = symbol.users().into_iter().filter(|it| it.is(Opcode::LLVMICmp) && reached.contains(&it.function()));
        // An older clang makes the test a constant, which has no place of its own.
        let places = tests.filter_map(|test| debug::span(test).or_else(|| debug::span(test.function())));
        places.filter(|span| !debug::is_library(&span.file)).map(move |span| {
            Diagnostic::error(format!("hardware cannot tell whether the weak symbol `{}` exists", symbol.name()))
                .at(span, "tested here")
                .help("add the file that defines it, or test it in software and pass the result in")
        })
    });
    Diagnostics::check(errors.collect())
}

const USE_ARRAY: &str = "use an array of a fixed size, or pass the memory in as an argument";
const FREE_IN_SOFTWARE: &str = "release the memory in the caller";

/// The cause and the remedy.
fn objection(module: &Module<'_>, instruction: Value) -> Option<(String, &'static str)> {
    let fixed = |cause: &str, help| Some((cause.to_owned(), help));
    let is_odd_float = |value: &Value| {
        use TyKind::*;
        matches!(
            value.ty().kind(),
            LLVMBFloatTypeKind | LLVMX86_FP80TypeKind | LLVMFP128TypeKind | LLVMPPC_FP128TypeKind
        )
    };
    if let Some(value) = instruction.operands().into_iter().chain([instruction]).find(is_odd_float) {
        let name = if value.ty().kind() == TyKind::LLVMX86_FP80TypeKind {
            "long double".to_owned()
        } else {
            value.ty().print()
        };
        return Some((format!("the type `{name}` is not supported"), "use `float` or `double`"));
    }
    match instruction.opcode()? {
        Opcode::LLVMAlloca if !instruction.operand(0).is_constant() => {
            fixed("the size of this array is not known at compile time", USE_ARRAY)
        }
        Opcode::LLVMAlloca if instruction.block() != instruction.function().blocks()[0] => {
            fixed("`alloca` in a loop needs an unbounded stack", USE_ARRAY)
        }
        Opcode::LLVMIndirectBr | Opcode::LLVMCallBr => fixed("a computed `goto` is not supported", "use a `switch`"),
        _ if console::touches_format(instruction) => {
            fixed("hardware prints to `std::cout` only in the default format", "print with `printf`")
        }
        Opcode::LLVMVAArg => fixed(VARIADIC.0, VARIADIC.1),
        Opcode::LLVMFRem => fixed("`fmod` needs the libm module, which was not supplied", SUPPLY_LIBM),
        Opcode::LLVMCall if indirect::is_indirect_call(instruction) => fixed(
            "no function in the kernel can be the target of this call",
            "hardware cannot call software: choose the function inside the kernel",
        ),
        Opcode::LLVMCall => match instruction.callee() {
            Some(callee) => call_objection(module, instruction, callee),
            None => fixed("inline assembly cannot be hardware", "select the code's portable implementation"),
        },
        _ => None,
    }
}

const VARIADIC: (&str, &str) = ("variable argument lists are not supported", "pass an array and its length");
const SUPPLY_LIBM: &str = "compile through `rhls-build` or `cargo rhls`, which supply it";

fn call_objection(module: &Module<'_>, call: Value, callee: Value) -> Option<(String, &'static str)> {
    let name = callee.name();
    let intrinsic = callee.is_intrinsic().then(|| callee.stem());
    Some(match intrinsic.as_deref() {
        _ if !callee.is_declaration() && callee.content_type() == call.called_type() => return None,
        _ if !callee.is_declaration() => (
            format!("this call does not match the definition of `{}`", debug::source_name(callee)),
            "declare the function with the parameters and result of its definition",
        ),
        Some(stem) if INTRINSICS.split(' ').any(|known| known == stem) && !name.contains(".fix.") => return None,
        // Whatever they belong to is refused.
        Some("stacksave" | "va_end") => return None,
        Some("va_start" | "va_copy") => (VARIADIC.0.to_owned(), VARIADIC.1),
        _ if math::needs_libm(callee) => {
            (format!("`{name}` needs the libm module, which was not supplied"), SUPPLY_LIBM)
        }
        Some(_) => (format!("the intrinsic `{name}` is not supported"), "select the code's portable implementation"),
        None if name == TRAP
            || name == FENCE
            || streams::Use::of(call).is_some()
            || processes::Marker::of(call).is_some() =>
        {
            return None;
        }
        None if blackbox::instance(call).is_some() => return None,
        None if name == "printf" && !library::has_constant_format(module, call) => {
            ("the format of this `printf` is not a constant".to_owned(), "print each case with its own literal format")
        }
        None if name == "printf" && call.is_used() => {
            ("the result of printing is not known in hardware".to_owned(), "ignore the result")
        }
        None if name == "printf" => return None,
        None if heap::is_allocation(&name) || ["realloc", "aligned_alloc", "posix_memalign"].contains(&&*name) => {
            let name = if name.starts_with("_Z") { "new" } else { &name };
            (format!("`{name}` needs a heap, which hardware does not have"), USE_ARRAY)
        }
        None if heap::is_release(&name) || name.contains("___rust_dealloc") => {
            ("hardware cannot release heap memory".to_owned(), FREE_IN_SOFTWARE)
        }
        None => match RustService::of(&name) {
            Some(RustService::Print) => {
                ("hardware cannot print from Rust".to_owned(), "return the values and print in the caller")
            }
            Some(RustService::Heap) => {
                ("this allocates on the heap, which hardware does not have".to_owned(), USE_ARRAY)
            }
            None => (
                format!(
                    "the kernel calls `{}`, which has no definition that can become hardware",
                    debug::source_name(callee)
                ),
                "add the file that defines it, or call it in software and pass the result in",
            ),
        },
    })
}
