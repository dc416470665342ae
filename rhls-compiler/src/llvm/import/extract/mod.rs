//! Finds the part of a program that one kernel needs, so that an edit elsewhere does not rebuild it.

mod statics;

use std::collections::HashSet;

use inkwell::context::Context;
use inkwell::module::Module;

pub(crate) use self::statics::check as check_statics;
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{self, Linkage, ModuleExt, Slot, Value};
use crate::llvm::legalize::is_mutable;
use crate::spec::LlvmModule;
use crate::spec::signature::ENTRY_PREFIX;

/// `#[rhls::kernel]` exports a description beside each entry function. Their symbols differ only in the prefix.
const DESCRIPTION: &str = "__rhls_kernel_";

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
    let described = module.variables().into_iter().filter_map(|variable| {
        let entry = format!("{ENTRY_PREFIX}{}", variable.name().strip_prefix(DESCRIPTION)?);
        Some((entry, variable.initializer()?.raw_data()?))
    });
    let described: Vec<(String, Vec<u8>)> = described.collect();

    for function in module.functions().into_iter().filter(|function| is_cut_off(*function)) {
        let mut kept = vec!["noreturn", "cold", "nounwind"];
        kept.retain(|name| function.has_attribute(Slot::Function, name));
        module.drop_body(function).add_flags(&kept);
    }
    statics::note_shared(&module, &described);
    // C can name these, so the rules of its globals apply. Several kernels may bring a copy.
    let is_unmangled = |it: &Value| is_mutable(*it) && !it.is_local() && !is_rust_symbol(&it.name());
    let unmangled: Vec<String> = module.variables().into_iter().filter(is_unmangled).map(Value::name).collect();
    keep_only(&module, |symbol| symbol.starts_with(ENTRY_PREFIX));

    let split = |(entry, description): (String, Vec<u8>)| {
        let part = module.clone();
        keep_only(&part, |symbol| symbol == entry);
        for variable in unmangled.iter().filter_map(|symbol| part.variable(symbol)) {
            variable.set_linkage(Linkage::LLVMWeakODRLinkage);
        }
        number_constants(&part);
        let bytes = without_checksums(&part.print_to_string().to_string()).into_bytes();
        let complete =
            !part.functions().into_iter().any(is_missing) && !part.variables().into_iter().any(is_undefined_rust);
        RustKernel { description, module: LlvmModule { name: entry.clone(), bytes }, entry, complete }
    };
    Ok(described.into_iter().map(split).collect())
}

/// The module that defines `symbol`, and each module that a chain of symbols links to it in either direction.
pub fn connected(modules: &[LlvmModule], symbol: &str) -> Result<Vec<LlvmModule>, Diagnostics> {
    let context = Context::create();
    let (mut tables, mut defined) = (Vec::<Vec<String>>::new(), HashSet::new());
    for module in modules {
        let parsed = parse(&context, module)?;
        let mut visible = parsed.globals();
        visible.retain(|global| !global.is_local() && global.linkage() != Linkage::LLVMAppendingLinkage);
        defined.extend(visible.iter().filter(|global| !global.is_declaration()).map(|global| global.name()));
        tables.push(visible.into_iter().map(Value::name).collect());
    }

    let mut reached = HashSet::from([symbol]);
    let mut chosen = vec![false; modules.len()];
    while let Some(index) = (0..modules.len())
        .find(|&index| !chosen[index] && tables[index].iter().any(|name| reached.contains(name.as_str())))
    {
        chosen[index] = true;
        reached.extend(tables[index].iter().filter(|name| defined.contains(*name)).map(String::as_str));
    }
    Ok(modules.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(module, _)| module.clone()).collect())
}

fn link<'ctx>(context: &'ctx Context, modules: &[LlvmModule]) -> Result<Module<'ctx>, Diagnostics> {
    let linked = parse(context, &modules[0])?;
    for module in &modules[1..] {
        let failed = |error| Diagnostic::error(format!("cannot link `{}`: {error}", module.name));
        api::link_into(&linked, parse(context, module)?).map_err(failed)?;
    }
    Ok(linked)
}

fn parse<'ctx>(context: &'ctx Context, module: &LlvmModule) -> Result<Module<'ctx>, Diagnostics> {
    api::parse(context, &module.name, &module.bytes)
        .map_err(|error| Diagnostic::error(format!("cannot read the LLVM IR of `{}`: {error}", module.name)).into())
}

/// The standard library's panics and unwinding. `cold` tells them from `unreachable_unchecked`.
fn is_cut_off(function: Value) -> bool {
    let symbol = function.name();
    // The first form is the legacy mangling, and the second the end of a crate's name in v0.
    let in_crate = |name: &str| symbol.starts_with(&format!("_ZN{name}")) || symbol.contains(&format!("_{name}"));
    let is_panic = ["noreturn", "cold"].iter().all(|name| function.has_attribute(Slot::Function, name));
    (is_panic && ["4core", "3std", "5alloc"].into_iter().any(in_crate)) || symbol.ends_with("rust_eh_personality")
}

/// Whether `function` is Rust that is declared but not defined, and that hardware may need.
fn is_missing(function: Value) -> bool {
    let symbol = function.name();
    // Panics mention formatting code, but it runs only under `core::fmt::write`.
    let only_formats = symbol.contains("3fmt") && !symbol.contains("3fmt5write");
    is_undefined_rust(function) && !only_formats && !is_cut_off(function)
}

fn is_undefined_rust(global: Value) -> bool {
    global.is_declaration() && is_rust_symbol(&global.name())
}

/// Whether rustc mangled `symbol`. Its legacy scheme is C++'s, but always ends in a hash of 16 digits.
pub(crate) fn is_rust_symbol(symbol: &str) -> bool {
    let hash = symbol.strip_prefix("_ZN").and_then(|path| path.strip_suffix('E')?.rsplit_once("17h"));
    symbol.starts_with("_R") || hash.is_some_and(|(_, hash)| hash.len() == 16)
}

/// Removes all that the symbols which `is_root` accepts do not reach.
fn keep_only(module: &Module<'_>, is_root: impl Fn(&str) -> bool) {
    for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
        match global.linkage() {
            Linkage::LLVMAppendingLinkage if global.name() != "llvm.global_ctors" => global.delete(),
            Linkage::LLVMAppendingLinkage | Linkage::LLVMPrivateLinkage => {}
            _ if is_root(&global.name()) => {}
            _ => global.set_linkage(Linkage::LLVMInternalLinkage),
        }
    }
    module.run("globaldce,strip-dead-debug-info");
}

/// rustc names a nameless constant by a hash or a count of its whole crate, which an edit to another kernel changes.
fn number_constants(module: &Module<'_>) {
    for (index, global) in module.variables().into_iter().filter(|global| !global.is_declaration()).enumerate() {
        let old = global.name();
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
