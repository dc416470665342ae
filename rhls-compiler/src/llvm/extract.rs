//! Finds the part of a program that one kernel needs, so that an edit elsewhere does not rebuild it.

use std::collections::HashSet;
use std::ptr::null_mut;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::comdat::LLVMSetComdat;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPasses;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, FunctionValue, GlobalValue};

use crate::{Diagnostic, Diagnostics, LlvmModule};

/// `#[rhls::kernel]` exports a description and an entry function, whose symbols differ only in these prefixes.
const DESCRIPTION: &str = "__rhls_kernel_";
const ENTRY: &str = "__rhls_entry_";

/// One function marked `#[rhls::kernel]`.
#[derive(Clone, Debug)]
pub struct RustKernel {
    /// What the attribute recorded, as JSON.
    pub description: Vec<u8>,
    /// The symbol of its entry function.
    pub entry: String,
    /// That function and all that it reaches, short of the standard library's panics.
    pub module: LlvmModule,
    /// False if it uses compiled code of the standard library that was not among the crates.
    pub complete: bool,
}

/// Links the crates of a Rust program, of which there must be at least one, and splits it by kernel.
pub fn rust_kernels(crates: &[LlvmModule]) -> Result<Vec<RustKernel>, Diagnostics> {
    let context = Context::create();
    let module = link(&context, crates)?;
    let described = module.get_globals().filter_map(|global| {
        let entry = format!("{ENTRY}{}", name(global).strip_prefix(DESCRIPTION)?);
        Some((entry, global.get_initializer()?.into_array_value().as_const_string()?.to_vec()))
    });
    let described: Vec<(String, Vec<u8>)> = described.collect();

    for function in module.get_functions().filter(|function| is_cut_off(*function)).collect::<Vec<_>>() {
        replace_by_declaration(&module, function);
    }
    keep_only(&module, |symbol| symbol.starts_with(ENTRY));

    let split = |(entry, description): (String, Vec<u8>)| {
        let part = module.clone();
        keep_only(&part, |symbol| symbol == entry);
        number_constants(&part);
        let bytes = without_checksums(&part.print_to_string().to_string()).into_bytes();
        let complete = !part.get_functions().any(is_missing) && !part.get_globals().any(is_undefined_rust);
        RustKernel { description, module: LlvmModule { name: entry.clone(), bytes }, entry, complete }
    };
    Ok(described.into_iter().map(split).collect())
}

/// The module that defines `symbol`, and each module that a chain of symbols links to it in either direction.
pub fn connected(modules: &[LlvmModule], symbol: &str) -> Result<Vec<LlvmModule>, Diagnostics> {
    let context = Context::create();
    let mut tables = Vec::new();
    for module in modules {
        let parsed = parse(&context, module)?;
        let visible = symbols(&parsed).filter(|global| {
            !matches!(global.get_linkage(), Linkage::Internal | Linkage::Private | Linkage::Appending)
        });
        tables.push(visible.map(|global| (name(global), global.is_declaration())).collect::<Vec<_>>());
    }
    let defined: HashSet<&str> = tables.iter().flatten().filter(|entry| !entry.1).map(|entry| &*entry.0).collect();

    let mut reached = HashSet::from([symbol]);
    let mut chosen = vec![false; modules.len()];
    while let Some(index) = (0..modules.len())
        .find(|&index| !chosen[index] && tables[index].iter().any(|entry| reached.contains(&*entry.0)))
    {
        chosen[index] = true;
        reached.extend(tables[index].iter().map(|entry| &*entry.0).filter(|name| defined.contains(name)));
    }
    Ok(modules.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(module, _)| module.clone()).collect())
}

/// Bitcode to compile natively, which exports only the symbols of `renames`, under their new names. A variable that is
/// only declared gets zeros.
pub fn native(modules: &[LlvmModule], renames: &[(&str, String)]) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = link(&context, modules)?;
    for (symbol, new_name) in renames {
        let global = symbols(&module).find(|global| name(*global) == *symbol).expect("the compiler found the symbol");
        if let (true, Ok(ty)) = (global.is_declaration(), BasicTypeEnum::try_from(global.get_value_type())) {
            global.set_initializer(&ty.const_zero());
        }
        global.set_linkage(Linkage::External);
        global.set_name(new_name);
        // SAFETY: the global is alive, and null removes its comdat.
        unsafe { LLVMSetComdat(global.as_value_ref(), null_mut()) };
    }
    keep_only(&module, |symbol| renames.iter().any(|(_, name)| name == symbol));
    Ok(module.write_bitcode_to_memory().as_slice().to_vec())
}

fn link<'ctx>(context: &'ctx Context, modules: &[LlvmModule]) -> Result<Module<'ctx>, Diagnostics> {
    let linked = parse(context, &modules[0])?;
    for module in &modules[1..] {
        let failed = |error| Diagnostic::error(format!("cannot link `{}`: {error}", module.name));
        linked.link_in_module(parse(context, module)?).map_err(failed)?;
    }
    Ok(linked)
}

fn parse<'ctx>(context: &'ctx Context, module: &LlvmModule) -> Result<Module<'ctx>, Diagnostics> {
    context
        .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(&module.bytes, &module.name))
        .map_err(|error| Diagnostic::error(format!("cannot read the LLVM IR of `{}`: {error}", module.name)).into())
}

fn symbols<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = GlobalValue<'ctx>> {
    module.get_functions().map(FunctionValue::as_global_value).chain(module.get_globals())
}

fn name(global: GlobalValue<'_>) -> String {
    global.get_name().to_string_lossy().into_owned()
}

fn attribute(function: FunctionValue<'_>, name: &str) -> Option<Attribute> {
    function.get_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name))
}

/// The standard library's panics and unwinding. `cold` tells them from `unreachable_unchecked`.
fn is_cut_off(function: FunctionValue<'_>) -> bool {
    let symbol = name(function.as_global_value());
    // The first form is the legacy mangling, and the second the end of a crate's name in v0.
    let in_crate = |name: &str| symbol.starts_with(&format!("_ZN{name}")) || symbol.contains(&format!("_{name}"));
    let is_panic = attribute(function, "noreturn").is_some() && attribute(function, "cold").is_some();
    (is_panic && ["4core", "3std", "5alloc"].into_iter().any(in_crate)) || symbol.ends_with("rust_eh_personality")
}

/// Whether `function` is Rust that is declared but not defined, and that hardware may need.
fn is_missing(function: FunctionValue<'_>) -> bool {
    let symbol = name(function.as_global_value());
    // Panics mention formatting code, but it runs only under `core::fmt::write`.
    let only_formats = symbol.contains("3fmt") && !symbol.contains("3fmt5write");
    is_undefined_rust(function.as_global_value()) && !only_formats && !is_cut_off(function)
}

fn is_undefined_rust(global: GlobalValue<'_>) -> bool {
    global.is_declaration() && is_rust_symbol(&name(global))
}

/// Whether rustc mangled `symbol`. Its legacy scheme is C++'s, but always ends in a hash of 16 digits.
pub(crate) fn is_rust_symbol(symbol: &str) -> bool {
    let hash = symbol.strip_prefix("_ZN").and_then(|path| path.strip_suffix('E')?.rsplit_once("17h"));
    symbol.starts_with("_R") || hash.is_some_and(|(_, hash)| hash.len() == 16)
}

fn replace_by_declaration<'ctx>(module: &Module<'ctx>, function: FunctionValue<'ctx>) {
    let symbol = name(function.as_global_value());
    function.as_global_value().set_name("replaced");
    let declaration = module.add_function(&symbol, function.get_type(), None);
    declaration.set_call_conventions(function.get_call_conventions());
    for kept in ["noreturn", "cold", "nounwind"].into_iter().filter_map(|name| attribute(function, name)) {
        declaration.add_attribute(AttributeLoc::Function, kept);
    }
    function.replace_all_uses_with(declaration);
}

/// Removes all that the symbols which `is_root` accepts do not reach.
fn keep_only(module: &Module<'_>, is_root: impl Fn(&str) -> bool) {
    for global in symbols(module).filter(|global| !global.is_declaration()).collect::<Vec<_>>() {
        if global.get_linkage() == Linkage::Appending {
            if name(global) != "llvm.global_ctors" {
                // SAFETY: nothing refers to lists such as `llvm.used`.
                unsafe { global.delete() };
            }
        } else if !is_root(&name(global)) && global.get_linkage() != Linkage::Private {
            global.set_linkage(Linkage::Internal);
            // SAFETY: the global is alive, and null removes its comdat.
            unsafe { LLVMSetComdat(global.as_value_ref(), null_mut()) };
        }
    }
    let (passes, options) = (c"globaldce,strip-dead-debug-info", PassBuilderOptions::create());
    // SAFETY: the module and the options are alive, and these passes need no target machine.
    let error = unsafe { LLVMRunPasses(module.as_mut_ptr(), passes.as_ptr(), null_mut(), options.as_mut_ptr()) };
    assert!(error.is_null(), "LLVM knows these passes");
}

/// rustc names a nameless constant by a hash or a count of its whole crate, which an edit to another kernel changes.
fn number_constants(module: &Module<'_>) {
    for (index, global) in module.get_globals().filter(|global| !global.is_declaration()).enumerate() {
        let old = name(global);
        if let Some(kind) = ["anon.", "alloc_", "vtable."].into_iter().find(|kind| old.starts_with(kind)) {
            global.set_name(&format!("{kind}n{index}"));
        }
    }
}

/// A file's checksum changes with any edit, even one to another kernel.
fn without_checksums(text: &str) -> String {
    let strip = |line: &str| match line.split_once(", checksumkind: ") {
        Some((file, _)) if line.starts_with('!') => format!("{file})\n"),
        _ => format!("{line}\n"),
    };
    text.lines().map(strip).collect()
}
