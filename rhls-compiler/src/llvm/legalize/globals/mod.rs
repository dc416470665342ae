//! Sorts global variables into constants, the kernel's own state, and ports.
//!
//! Only the kernel's own files are in the module, so a test bench has no say. This must come before optimisation: once
//! the software in those files is gone, a variable that only it writes looks like a constant.

pub(crate) mod constructors;
mod influence;
pub(super) mod outsiders;

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::Shared;
use super::escape::Uses;
use crate::llvm::api::{Linkage, ModuleExt, Value, debug};
use crate::llvm::import::extract::is_rust_symbol;
use crate::llvm::import::types;
use crate::spec::signature::{ENTRY_PREFIX, Kernel};

/// The functions and variables that `roots` refer to, directly or not, without passing through `barriers`.
pub(crate) fn reachable(roots: Vec<Value>, barriers: &[Value]) -> IndexSet<Value> {
    let mut seen: HashSet<Value> = barriers.iter().copied().collect();
    let (mut found, mut pending) = (IndexSet::new(), roots);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if value.is_function() {
            let operands = value.instructions().into_iter().flat_map(Value::operands);
            pending.extend(operands.filter(|operand| operand.is_constant()));
        } else {
            pending.extend(value.operands());
        }
        if value.is_function() || value.is_variable() {
            found.insert(value);
        }
    }
    found
}

/// Whether another object file could name it. Inline functions and templates are defined wherever they are used.
fn is_exported(global: Value) -> bool {
    use Linkage::{LLVMCommonLinkage, LLVMExternalLinkage, LLVMWeakAnyLinkage, LLVMWeakODRLinkage};
    matches!(global.linkage(), LLVMExternalLinkage | LLVMCommonLinkage | LLVMWeakAnyLinkage | LLVMWeakODRLinkage)
}

/// Whether `global` is a variable with a value here that may change.
pub(crate) fn is_mutable(global: Value) -> bool {
    // The front ends' own variables, such as OpenCL's work-item numbers, are set anew in each call.
    global.is_variable() && !global.is_declaration() && !global.is_read_only() && !global.name().starts_with("__rhls_")
}

pub(crate) fn is_entry(function: Value) -> bool {
    function.name().starts_with(ENTRY_PREFIX)
}

/// The entries of the kernels in `module`, other than `entry`.
fn other_entries(module: &Module<'_>, entry: Value) -> Vec<Value> {
    let mut entries = module.definitions();
    entries.retain(|function| *function != entry && is_entry(*function));
    entries
}

/// Where the variables that a kernel uses have gone.
pub(super) struct Sorted {
    pub(super) shared: Vec<Shared>,
    pub(crate) inside: Vec<Inside>,
}

/// A variable that software could change or watch in the source, but cannot in the hardware.
pub(super) struct Inside {
    symbol: String,
    /// Whether the kernel leaves it as it starts.
    is_constant: bool,
}

/// The code beside the kernel in its own files.
struct Software {
    /// The functions and variables that it uses.
    reached: IndexSet<Value>,
    /// Its functions that other files can call.
    exported: Vec<Value>,
}

impl Software {
    /// Software starts at whatever other files can name and the kernel does not use. Another kernel counts too.
    fn of(module: &Module<'_>, hardware: &IndexSet<Value>, entry: Value, top: Value) -> Self {
        let mut roots = [module.definitions(), module.variables(), module.aliases()].concat();
        // An alias is another name, as for a C++ constructor.
        let is_hardware = |global: &Value| hardware.contains(global) || hardware.contains(&global.aliased());
        roots.retain(|global| is_exported(*global) && !is_hardware(global));
        let exported = roots.clone();
        roots.extend(module.variable("llvm.global_dtors"));
        let mut reached = reachable(roots, &[entry, top]);
        // A kernel that calls this one has a copy of it.
        reached.extend(reachable(other_entries(module, entry), &[]));
        Self { reached, exported }
    }

    /// Whether it uses `variable`, and someone may write that.
    fn shares(&self, variable: Value, uses: &Uses) -> bool {
        let is_handed_out = uses.returned_from.iter().any(|function| self.exported.contains(function));
        self.reached.contains(&variable) && (uses.may_change() || is_handed_out)
    }
}

/// Whether a variable that other files can name is plainly there for them to set or to read.
fn is_meant_for_others(variable: Value, uses: &Uses) -> bool {
    if uses.is_stream {
        return false;
    }
    let starts_as_zero = variable.initializer().is_some_and(Value::is_null);
    let is_input = starts_as_zero && (uses.writers.is_empty() || uses.escapes);
    let is_output = uses.readers.is_empty() && !uses.writers.is_empty() && !uses.escapes;
    is_input || is_output
}

/// Whether a `volatile` or atomic variable is there for others to change or to watch during a call.
fn is_watched(variable: Value, uses: &Uses) -> bool {
    let is_ordered = uses.readers.iter().chain(&uses.writers).any(|access| access.is_volatile() || access.is_atomic());
    let is_one_sided = uses.readers.is_empty() || uses.writers.is_empty();
    // Rust needs an atomic for any static that it may change, and the whole crate shows who does.
    is_ordered && (is_exported(variable) || is_one_sided && !uses.escapes && !is_rust_symbol(&variable.name()))
}

/// The variables of `hardware` that are ports. `stated` are those that a directive names.
fn ports(module: &Module<'_>, kernel: &Kernel, entry: Value, top: Value, stated: &[Value]) -> IndexSet<Value> {
    let hardware = reachable(vec![entry], &[]);
    let software = Software::of(module, &hardware, entry, top);
    let is_whole_program = module.function("main") == Some(top);

    let (mut ports, mut exported_state, mut leaked) = (IndexSet::new(), Vec::new(), Vec::new());
    for variable in module.variables().into_iter().filter(|variable| hardware.contains(variable)) {
        if variable.is_declaration() || is_mutable(variable) && stated.contains(&variable) {
            ports.insert(variable);
        } else if is_mutable(variable) && !is_whole_program {
            let uses = Uses::of(variable);
            let is_for_others = is_exported(variable) && is_meant_for_others(variable, &uses);
            if is_for_others || is_watched(variable, &uses) || software.shares(variable, &uses) {
                ports.insert(variable);
            } else if uses.escapes || uses.returned_from.contains(&top) && uses.may_change() {
                leaked.push(variable);
            } else if is_exported(variable) && !uses.writers.is_empty() && !uses.is_stream {
                exported_state.push(variable);
            }
        }
    }
    // A sum that the kernel only adds to would vanish inside the module.
    exported_state.retain(|variable| !influence::reaches_output(*variable, &ports));
    ports.extend(exported_state);

    // Software can get hold of an address that the kernel returns or stores, if some type between them has room for one.
    let writable = kernel.arguments.iter().filter(|argument| !argument.read_only).map(|argument| argument.ty.clone());
    let defined = ports.iter().filter(|variable| !variable.is_declaration());
    let defined = defined.map(|variable| types::of_variable(module.layout(), *variable));
    if writable.chain(kernel.result.clone()).chain(defined).any(|ty| ty.may_hold_pointer()) {
        ports.extend(leaked);
    }
    ports
}

/// Makes the ports declarations, and everything else but `entry` internal. `top` is the kernel itself.
pub(super) fn sort(module: &Module<'_>, kernel: &Kernel, entry: Value, top: Value, stated: &[Value]) -> Sorted {
    module.forget_used();
    let ports = ports(module, kernel, entry, top, stated);
    module.variable("llvm.global_dtors").into_iter().for_each(Value::delete);

    let hardware = reachable(vec![entry], &[]);
    let mut sorted = Sorted { shared: Vec::new(), inside: Vec::new() };
    for variable in module.variables().into_iter().filter(|variable| hardware.contains(variable)) {
        if ports.contains(&variable) {
            let ty = types::of_variable(module.layout(), variable);
            sorted.shared.push(Shared { symbol: variable.name(), name: debug::source_name(variable), ty });
        } else if is_mutable(variable) {
            let is_constant = !Uses::of(variable).may_change();
            if is_constant {
                variable.set_read_only();
            }
            sorted.inside.push(Inside { symbol: variable.name(), is_constant });
        }
    }
    for global in [module.globals(), module.aliases()].concat() {
        if ports.contains(&global) {
            global.set_initializer(None);
            global.set_linkage(Linkage::LLVMExternalLinkage);
        } else if global != entry && !global.is_declaration() {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    sorted
}
