//! Refuses a kernel that is too large, before the time and memory are spent on it.

use inkwell::module::Module;

use super::tuning::{KERNEL_LIMIT, STATIC_BYTES_LIMIT, UNROLL_LIMIT, WIDTH_LIMIT};
use super::{reachable, trip_count};
use crate::base::Diagnostic;
use crate::ir::LARGEST_MEMORY;
use crate::llvm::api::cfg::Loop;
use crate::llvm::api::{ModuleExt, Value, debug};

/// Folding a constant takes time that grows with the square of its width, so this comes before any optimisation.
pub(super) fn widths(entry: Value) -> Result<(), Diagnostic> {
    let excess = |value: Value| {
        let (lane, count) = value.ty().lanes().unwrap_or((value.ty(), 1));
        let bits = count * u64::from(lane.int_bits().or(lane.float_bits()).unwrap_or(1));
        (bits > WIDTH_LIMIT).then_some(bits)
    };
    let functions = reachable(vec![entry], &[]).into_iter().filter(|global| global.is_function());
    let mut instructions = functions.flat_map(Value::instructions);
    let found = instructions.find_map(|it| Some((it, it.operands().into_iter().chain([it]).find_map(excess)?)));
    found.map_or(Ok(()), |(instruction, bits)| {
        Err(Diagnostic::error(format!("a value of {bits} bits passes the limit of {WIDTH_LIMIT}"))
            .at(debug::blame(instruction), "")
            .help("use an array of narrower words"))
    })
}

/// The instructions that the kernel may still gain.
pub(super) struct Room(u64);

impl Room {
    pub(crate) fn of(module: &Module<'_>) -> Self {
        Self(KERNEL_LIMIT.saturating_sub(module.instructions().len() as u64))
    }

    /// Makes room for the instructions that unrolling `target` adds.
    pub(crate) fn take(&mut self, target: &Loop, added: u64) -> Result<(), Diagnostic> {
        self.0 = self.0.checked_sub(added).ok_or_else(|| {
            Diagnostic::error(format!(
                "unrolling this loop takes the kernel past the limit of {KERNEL_LIMIT} instructions"
            ))
            .at(debug::loop_span(target), "")
            .help("unroll fewer loops, or by a `factor`")
        })?;
        Ok(())
    }

    /// Makes room for unrolling all iterations of `targets`, each of which comes before those inside it.
    pub(super) fn take_nests(&mut self, module: &Module<'_>, targets: &[&Loop]) -> Result<(), Diagnostic> {
        let mut growth: Vec<(&Loop, u64)> = Vec::new();
        for &target in targets.iter().rev() {
            let inner = growth.iter().filter(|(other, _)| target.blocks.contains(&other.header));
            let size = target.instructions().count() as u64 + inner.map(|(_, added)| added).sum::<u64>();
            // A loop that passes the limit for one loop is left as it is, and reported later.
            let added = trip_count::up_to(module.layout(), target, UNROLL_LIMIT / size).map_or(0, |it| (it - 1) * size);
            self.take(target, added)?;
            growth.push((target, added));
        }
        Ok(())
    }
}

/// Checks the kernel as it is about to be lowered.
pub(crate) fn sizes(module: &Module<'_>) -> Result<(), Diagnostic> {
    if let Some(beyond) = module.instructions().into_iter().nth(KERNEL_LIMIT as usize) {
        return Err(Diagnostic::error(format!("the kernel passes the limit of {KERNEL_LIMIT} instructions"))
            .at(debug::blame(beyond), "reached here")
            .help("use loops and `inline off`, or split it into several kernels"));
    }
    let mut total = 0;
    for variable in module.variables().into_iter().filter(|variable| !variable.is_declaration()) {
        // One that is too large by itself has a message of its own.
        total += Some(module.layout().size(variable.content_type())).filter(|it| *it <= LARGEST_MEMORY).unwrap_or(0);
        if total > STATIC_BYTES_LIMIT {
            return Err(Diagnostic::error(format!(
                "the kernel's globals pass the limit of {STATIC_BYTES_LIMIT} bytes"
            ))
            .at(debug::span(variable), "reached here")
            .help("keep them in software, and pass the kernel slices or pointers"));
        }
    }
    Ok(())
}
