//! Finds a kernel's own files, which alone decide its hardware.
//!
//! They are the file that defines it, and each file that defines a function or a variable that it uses. A test bench's
//! variables do not count: with the bench or without it, the kernel only declares them.

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use crate::base::Diagnostic;
use crate::llvm::api::{Linkage, ModuleExt, Value, debug};
use crate::llvm::legalize::globals::constructors;
use crate::llvm::legalize::{blackbox, reachable};
use crate::llvm::runtime::math;

/// Whether each of `modules` is one of the own files of the kernel whose entry has the symbol `entry`.
pub(crate) fn own(modules: &[Module<'_>], entry: &str) -> Result<Vec<bool>, Diagnostic> {
    let Some(home) = modules.iter().position(|module| definition(module, entry).is_some()) else {
        // The caller reports that.
        return Ok(vec![true; modules.len()]);
    };
    let kernels = kernel_symbols(&modules[home], entry);
    let mut search = Search {
        modules,
        is_bench: modules.iter().enumerate().map(|(at, module)| at != home && is_bench(module, &kernels)).collect(),
        is_own: modules.iter().map(|module| math::is_libm(module) || blackbox::has_verilog(module)).collect(),
        used: IndexSet::from([entry.to_owned()]),
        used_before_main: IndexSet::new(),
    };
    search.is_own[home] = true;
    while search.is_own.contains(&false) && search.extend() {}
    search.check_weak_functions()?;
    Ok(search.is_own)
}

/// What `module` defines under a name that other files can use.
pub(crate) fn definition(module: &Module<'_>, name: &str) -> Option<Value> {
    let alias = || module.aliases().into_iter().find(|alias| alias.name() == name);
    let found = module.function(name).or_else(|| module.variable(name)).or_else(alias)?;
    (!found.is_declaration() && !found.is_local()).then_some(found)
}

/// Whether a definition wins over any other of its name.
pub(crate) fn is_strong(global: Value) -> bool {
    !global.is_declaration() && global.linkage() == Linkage::LLVMExternalLinkage
}

/// The names by which other files can call the kernel.
fn kernel_symbols(home: &Module<'_>, entry: &str) -> HashSet<String> {
    let instructions = home.function(entry).into_iter().flat_map(Value::instructions);
    instructions.filter_map(Value::callee).filter(|callee| is_strong(*callee)).map(Value::name).collect()
}

fn is_bench(module: &Module<'_>, kernels: &HashSet<String>) -> bool {
    definition(module, "main").is_some() || kernels.iter().any(|name| module.function(name).is_some())
}

struct Search<'a, 'ctx> {
    modules: &'a [Module<'ctx>],
    is_bench: Vec<bool>,
    is_own: Vec<bool>,
    /// The symbols that the kernel uses.
    used: IndexSet<String>,
    /// Those that the constructors of its variables use.
    used_before_main: IndexSet<String>,
}

impl Search<'_, '_> {
    /// Follows the symbols through the files found so far. Says whether that has led to more of either.
    fn extend(&mut self) -> bool {
        let before = self.size();
        for (at, module) in self.modules.iter().enumerate() {
            if self.is_own[at] && !math::is_libm(module) {
                self.follow(module);
            }
        }
        for name in self.used.clone() {
            self.resolve(&name, true);
        }
        for name in self.used_before_main.clone() {
            self.resolve(&name, false);
        }
        self.size() > before
    }

    /// Fails if a test bench replaces a weak function, since the kernel would then be another with it than without.
    fn check_weak_functions(&self) -> Result<(), Diagnostic> {
        for name in &self.used {
            let defined = |is_bench: bool| {
                let files = self.modules.iter().enumerate().filter(move |(at, _)| self.is_bench[*at] == is_bench);
                files.filter_map(|(_, module)| definition(module, name)).filter(|found| found.is_function())
            };
            let weak = defined(false).find(|function| function.linkage() == Linkage::LLVMWeakAnyLinkage);
            if let (Some(weak), Some(strong)) = (weak, defined(true).find(|function| is_strong(*function))) {
                let message = format!("a test bench replaces `{}`, which the kernel uses", debug::source_name(weak));
                return Err(Diagnostic::error(message)
                    .at(debug::span(strong), "this would change the hardware")
                    .at(debug::span(weak), "the kernel's own, which is weak")
                    .help("move the replacement to a file of its own, and give that to `synth` too"));
            }
        }
        Ok(())
    }

    fn size(&self) -> usize {
        self.used.len() + self.used_before_main.len() + self.is_own.iter().filter(|is_own| **is_own).count()
    }

    fn follow(&mut self, module: &Module<'_>) {
        let defined = |names: &IndexSet<String>| -> Vec<Value> {
            names.iter().filter_map(|name| definition(module, name)).collect()
        };
        let visible = |globals: &IndexSet<Value>| -> Vec<String> {
            globals.iter().filter(|global| !global.is_local()).map(|global| global.name()).collect()
        };
        let in_kernel = reachable(defined(&self.used), &[]);
        let mut roots = defined(&self.used_before_main);
        roots.extend(constructors::touching(module, &in_kernel));
        self.used.extend(visible(&in_kernel));
        self.used_before_main.extend(visible(&reachable(roots, &[])));
    }

    /// Adds the file whose definition of `name` a linker would take. Only a call by the kernel can add a test bench.
    fn resolve(&mut self, name: &str, is_used_by_kernel: bool) {
        let mut weak = Vec::new();
        let mut is_resolved = false;
        for (at, module) in self.modules.iter().enumerate() {
            let Some(found) = definition(module, name) else { continue };
            if self.is_bench[at] && !self.is_own[at] && (found.is_variable() || !is_used_by_kernel) {
                continue;
            }
            if is_strong(found) {
                self.is_own[at] = true;
            }
            is_resolved |= self.is_own[at];
            weak.push(at);
        }
        if !is_resolved && let Some(first) = weak.first() {
            self.is_own[*first] = true;
        }
    }
}
