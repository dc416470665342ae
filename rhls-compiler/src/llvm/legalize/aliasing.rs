//! Tells LLVM which arguments it may take to be apart.

use std::collections::BTreeSet;

use super::{escape, reachable};
use crate::ir::Aliasing;
use crate::llvm::api::{Slot, Value, debug};
use crate::spec::signature::{Kernel, Passing};

/// What is known of each argument. Nothing is assumed of those that `may_overlap`, by position.
pub(super) fn of_arguments(entry: Value, top: Value, kernel: &Kernel, may_overlap: &BTreeSet<usize>) -> Vec<Aliasing> {
    let restricted = restricted(entry, top, kernel);
    let mut all = Vec::new();
    for (position, (argument, parameter)) in kernel.arguments.iter().zip(entry.parameters()).enumerate() {
        all.push(if matches!(argument.passing, Passing::Value | Passing::Stream) {
            Aliasing::Never
        } else if argument.may_alias {
            Aliasing::Declared
        } else if kernel.is_rust() || restricted.contains(&parameter) {
            Aliasing::Never
        } else if may_overlap.contains(&position) {
            Aliasing::Possible
        } else {
            Aliasing::AssumedAbsent
        });
    }
    all
}

/// What is passed to the kernel's `restrict` parameters. Every compiler turns that word into `noalias`.
fn restricted(entry: Value, top: Value, kernel: &Kernel) -> Vec<Value> {
    // An OpenCL kernel is called by a loop over its range.
    let is_kernel = |it: &Value| *it == top || it.is_function() && debug::source_name(*it) == kernel.name;
    let mut found = Vec::new();
    for function in reachable(vec![entry], &[]).into_iter().filter(is_kernel) {
        for (position, parameter) in function.parameters().into_iter().enumerate() {
            if function.has_attribute(Slot::Parameter(position), "noalias") {
                found.extend(escape::objects(parameter));
            }
        }
    }
    found
}

/// Also says that the arguments passed by value can always be read.
pub(super) fn describe_arguments(entry: Value, kernel: &Kernel, aliasing: &[Aliasing]) {
    let arguments = kernel.arguments.iter().zip(aliasing).map(|(it, aliasing)| (&it.ty, it.passing, *aliasing));
    let result = kernel.result.iter().map(|ty| (ty, Passing::Value, Aliasing::Never));
    for (index, (ty, passing, aliasing)) in arguments.chain(result).enumerate() {
        let slot = Slot::Parameter(index);
        let is_apart = matches!(aliasing, Aliasing::Never | Aliasing::AssumedAbsent);
        // A linked structure can lead back to where it started.
        if passing == Passing::Value || is_apart && !ty.may_hold_pointer() {
            entry.add_attribute(slot, "noalias", 0);
        }
        // Rust's iterators use null for `None`, so their loops simplify only if no element can be at that address.
        if matches!(passing, Passing::Reference | Passing::Slice | Passing::Stream) || kernel.is_rust() {
            entry.add_attribute(slot, "nonnull", 0);
        }
        if passing == Passing::Value && ty.size() > 0 {
            entry.add_attribute(slot, "dereferenceable", ty.size());
        }
    }
}
