//! Whole modules: reading, linking and running passes.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::llvm_sys::target::LLVMGetModuleDataLayout;
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::module::Module;
use rhls_llvm::versions::{OPTIONS, UNROLL_THRESHOLD};

use super::{Layout, Ty, Value, c_string, list, message};

/// Sets those of LLVM's options that exist only for the whole process. One of them is about reading modules.
fn configure() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let threshold = format!("-pragma-unroll-threshold={UNROLL_THRESHOLD}");
        let owned: Vec<CString> = [&["rhls", &threshold], OPTIONS].concat().into_iter().map(c_string).collect();
        let raw: Vec<_> = owned.iter().map(|option| option.as_ptr()).collect();
        unsafe { LLVMParseCommandLineOptions(raw.len() as i32, raw.as_ptr(), c"".as_ptr()) }
    });
}

/// Runs `action` and returns the errors that LLVM reports meanwhile, which would otherwise end the process.
pub(super) fn catching<T>(context: LLVMContextRef, action: impl FnOnce() -> T) -> (T, Vec<String>) {
    extern "C" fn record(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
        if matches!(unsafe { LLVMGetDiagInfoSeverity(info) }, LLVMDiagnosticSeverity::LLVMDSError) {
            unsafe { (*errors.cast::<Vec<String>>()).push(message(LLVMGetDiagInfoDescription(info))) };
        }
    }
    let mut errors = Vec::<String>::new();
    unsafe { LLVMContextSetDiagnosticHandler(context, Some(record), (&raw mut errors).cast()) };
    let result = action();
    unsafe { LLVMContextSetDiagnosticHandler(context, None, null_mut()) };
    (result, errors)
}

/// Reads text or bitcode. The error is LLVM's message.
pub(crate) fn parse<'ctx>(context: &'ctx Context, name: &str, bytes: &[u8]) -> Result<Module<'ctx>, String> {
    configure();
    let name = c_string(name);
    let buffer =
        unsafe { LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), name.as_ptr()) };
    let (mut module, mut error) = (null_mut(), null_mut());
    let (failed, _) =
        catching(context.raw(), || unsafe { LLVMParseIRInContext2(context.raw(), buffer, &mut module, &mut error) });
    unsafe { LLVMDisposeMemoryBuffer(buffer) };
    if failed == 0 { Ok(unsafe { Module::new(module) }) } else { Err(message(error)) }
}

/// Moves the contents of `source` into `target`. The error is LLVM's message.
pub(crate) fn link_into<'ctx>(target: &Module<'ctx>, source: Module<'ctx>) -> Result<(), String> {
    // LLVM frees the source, whether or not it succeeds.
    let source = std::mem::ManuallyDrop::new(source);
    let (failed, errors) =
        catching(context(target), || unsafe { LLVMLinkModules2(target.as_mut_ptr(), source.as_mut_ptr()) });
    if failed == 0 { Ok(()) } else { Err(errors.join("\n")) }
}

pub(super) fn context(module: &Module<'_>) -> LLVMContextRef {
    unsafe { LLVMGetModuleContext(module.as_mut_ptr()) }
}

fn run_passes(
    module: &Module<'_>,
    passes: &str,
    run: impl FnOnce(&CString, LLVMPassBuilderOptionsRef) -> LLVMErrorRef,
) {
    debug_assert_eq!(unlisted_pass(passes), None, "a later LLVM must be asked for each pass");
    let options = unsafe { LLVMCreatePassBuilderOptions() };
    let version = rhls_llvm::load().expect("there is a module").version;
    let spelt = c_string(&rhls_llvm::versions::spelling(passes, version.major));
    let (error, _) = catching(context(module), || run(&spelt, options));
    unsafe { LLVMDisposePassBuilderOptions(options) };
    if !error.is_null() {
        let raw = unsafe { LLVMGetErrorMessage(error) };
        let cause = unsafe { std::ffi::CStr::from_ptr(raw) }.to_string_lossy().into_owned();
        unsafe { LLVMDisposeErrorMessage(raw) };
        panic!("LLVM rejects the passes `{passes}`: {cause}");
    }
}

/// A pass of `pipeline` that `rhls-llvm` does not know of.
fn unlisted_pass(pipeline: &str) -> Option<&str> {
    let is_nesting = |word: &str| ["", "cgscc", "function", "loop", "loop-mssa"].contains(&word);
    pipeline.split([',', '(', ')']).find(|word| !is_nesting(word) && !rhls_llvm::versions::PASSES.contains(word))
}

/// A module in terms of [`Value`] and [`Ty`].
pub(crate) trait ModuleExt {
    fn functions(&self) -> Vec<Value>;
    /// The functions that have a body.
    fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }
    /// The instructions of all functions.
    fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }
    /// The functions, then the variables.
    fn globals(&self) -> Vec<Value> {
        [self.functions(), self.variables()].concat()
    }
    fn variables(&self) -> Vec<Value>;
    fn aliases(&self) -> Vec<Value>;
    fn function(&self, name: &str) -> Option<Value>;
    /// The direct calls of the function of this name, if there is one.
    fn calls_of(&self, name: &str) -> impl Iterator<Item = Value> {
        self.function(name).into_iter().flat_map(Value::calls)
    }
    fn variable(&self, name: &str) -> Option<Value>;
    /// Adds a declaration. LLVM changes the name if it is taken.
    fn new_function(&self, name: &str, ty: Ty) -> Value;
    /// The function of this name, which is added if there is none.
    fn declared(&self, name: &str, ty: Ty) -> Value {
        self.function(name).unwrap_or_else(|| self.new_function(name, ty))
    }
    fn new_variable(&self, name: &str, ty: Ty) -> Value;
    /// Replaces a function by a declaration of it.
    fn drop_body(&self, function: Value) -> Value;
    /// Deletes the lists that keep unused functions and variables alive.
    fn forget_used(&self) {
        for name in ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"] {
            self.variable(name).into_iter().for_each(Value::delete);
        }
    }
    fn layout(&self) -> Layout;
    fn void(&self) -> Ty;
    fn pointer(&self) -> Ty;
    fn int(&self, bits: u32) -> Ty;
    fn double(&self) -> Ty;
    fn structure(&self, fields: &[Ty]) -> Ty;
    /// Runs a pipeline in the syntax of `opt`. There is no target, so no pass is tuned for a processor.
    fn run(&self, passes: &str);
    fn run_on(&self, function: Value, passes: &str);
    fn bitcode(&self) -> Vec<u8>;
    /// What LLVM's verifier objects to.
    fn fault(&self) -> Option<String>;
}

impl ModuleExt for Module<'_> {
    fn functions(&self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstFunction(self.as_mut_ptr()) }, LLVMGetNextFunction).map(Value).collect()
    }

    fn variables(&self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstGlobal(self.as_mut_ptr()) }, LLVMGetNextGlobal).map(Value).collect()
    }

    fn aliases(&self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstGlobalAlias(self.as_mut_ptr()) }, LLVMGetNextGlobalAlias).map(Value).collect()
    }

    fn function(&self, name: &str) -> Option<Value> {
        Value::new(unsafe { LLVMGetNamedFunctionWithLength(self.as_mut_ptr(), name.as_ptr().cast(), name.len()) })
    }

    fn variable(&self, name: &str) -> Option<Value> {
        Value::new(unsafe { LLVMGetNamedGlobalWithLength(self.as_mut_ptr(), name.as_ptr().cast(), name.len()) })
    }

    fn new_function(&self, name: &str, ty: Ty) -> Value {
        Value(unsafe { LLVMAddFunction(self.as_mut_ptr(), c_string(name).as_ptr(), ty.0) })
    }

    fn new_variable(&self, name: &str, ty: Ty) -> Value {
        Value(unsafe { LLVMAddGlobal(self.as_mut_ptr(), ty.0, c_string(name).as_ptr()) })
    }

    fn drop_body(&self, function: Value) -> Value {
        let (name, declaration) = (function.name(), self.new_function("", function.content_type()));
        declaration.set_convention(function.convention());
        function.replace_uses(declaration);
        function.delete();
        declaration.set_name(&name);
        declaration
    }

    fn layout(&self) -> Layout {
        Layout(unsafe { LLVMGetModuleDataLayout(self.as_mut_ptr()) })
    }

    fn void(&self) -> Ty {
        Ty(unsafe { LLVMVoidTypeInContext(context(self)) })
    }

    fn pointer(&self) -> Ty {
        Ty(unsafe { LLVMPointerTypeInContext(context(self), 0) })
    }

    fn int(&self, bits: u32) -> Ty {
        Ty(unsafe { LLVMIntTypeInContext(context(self), bits) })
    }

    fn double(&self) -> Ty {
        Ty(unsafe { LLVMDoubleTypeInContext(context(self)) })
    }

    fn structure(&self, fields: &[Ty]) -> Ty {
        let mut raw: Vec<_> = fields.iter().map(|ty| ty.0).collect();
        Ty(unsafe { LLVMStructTypeInContext(context(self), raw.as_mut_ptr(), raw.len() as u32, 0) })
    }

    fn run(&self, passes: &str) {
        run_passes(self, passes, |text, options| unsafe {
            LLVMRunPasses(self.as_mut_ptr(), text.as_ptr(), null_mut(), options)
        });
    }

    fn run_on(&self, function: Value, passes: &str) {
        run_passes(self, passes, |text, options| unsafe {
            LLVMRunPassesOnFunction(function.0, text.as_ptr(), null_mut(), options)
        });
    }

    fn bitcode(&self) -> Vec<u8> {
        let buffer = unsafe { inkwell::llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.as_mut_ptr()) };
        let bitcode = unsafe { super::bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)) };
        unsafe { LLVMDisposeMemoryBuffer(buffer) };
        bitcode
    }

    fn fault(&self) -> Option<String> {
        let mut error = null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let broken = unsafe { LLVMVerifyModule(self.as_mut_ptr(), action, &mut error) } != 0;
        Some(message(error)).filter(|_| broken)
    }
}
