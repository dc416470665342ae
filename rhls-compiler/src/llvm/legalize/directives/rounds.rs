//! Gives the `pipeline` of a process's function to the loop that calls it for ever.

use inkwell::module::Module;

use super::{Directives, NUMBER};
use crate::llvm::api::{ModuleExt, Slot, Value};
use crate::llvm::legalize::unroll::PIPELINE;
use crate::llvm::runtime::processes;
use crate::spec::directive::Request;

impl Directives {
    pub(crate) fn pipeline_rounds(&self, module: &Module<'_>, entry: Value) {
        for (round, function) in processes::rounds(entry).into_iter().filter(|(round, _)| !round.has(NUMBER)) {
            let listed = function.tag(Slot::Function, NUMBER).unwrap_or_default();
            for number in listed.split_whitespace().filter_map(|number| number.parse::<usize>().ok()) {
                let Request::Pipeline { off, .. } = self.entries[number].directive.request else { continue };
                round.add(NUMBER, Some(module.int(32).int(number as i64)));
                if !off {
                    round.add(PIPELINE, None);
                }
            }
        }
    }
}
