//! What the front ends and the command line ask of LLVM modules.

use inkwell::context::Context;

pub use super::kernels::add_entries;
use super::{annotations, globals, indirect, link, math, min_max};
use crate::directive::did_you_mean;
use crate::llvm::ir::ModuleExt;
use crate::signature::Kernel;
use crate::{Diagnostic, Diagnostics, LlvmModule, Options};

pub use super::blackbox::verilog_module;

/// The passes that [`opt`] knows.
pub const PASSES: [&str; 3] = ["annotations-to-attributes", "clone-indirect-functions", "lower-min-max"];

/// Runs the named [`PASSES`] in order, and returns the module as text.
pub fn opt(source: &LlvmModule, passes: &[String], options: &Options) -> Result<String, Diagnostics> {
    let context = Context::create();
    let module = link::parse(&context, source)?;
    for pass in passes {
        match pass.as_str() {
            "annotations-to-attributes" => _ = annotations::to_attributes(&module),
            "clone-indirect-functions" => {
                if options.direct_calls_only {
                    indirect::forbid(&module)?;
                }
                indirect::choose_targets(&module);
                indirect::clone_for_direct_callers(&module);
            }
            "lower-min-max" => min_max::lower(&module),
            _ => {
                return Err(Diagnostic::error(format!("unknown pass `{pass}`"))
                    .help(did_you_mean(pass, PASSES))
                    .into());
            }
        }
        assert_eq!(module.fault(), None, "`{pass}` broke the module");
    }
    Ok(module.print_to_string().to_string_lossy().into_owned())
}

/// Links `modules` into bitcode that runs as software, with the math functions that hardware has.
pub fn native(modules: &[LlvmModule]) -> Result<Vec<u8>, Diagnostics> {
    let context = Context::create();
    let module = link::link(&context, modules)?;
    link::make_native(&context, &module);
    Ok(module.bitcode())
}

/// Whether one of `kernels` uses a math function, such as `exp`, that `modules` do not define.
pub fn needs_libm(modules: &[LlvmModule], kernels: &[Kernel]) -> Result<bool, Diagnostics> {
    let context = Context::create();
    let module = link::link(&context, modules)?;
    let entries = kernels.iter().filter_map(|kernel| module.function(&kernel.entry)).collect();
    Ok(globals::reachable(entries, &[]).into_iter().any(|global| global.is_function() && math::needs_libm(global)))
}
