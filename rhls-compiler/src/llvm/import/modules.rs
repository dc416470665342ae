//! What the front ends and the command line ask of LLVM modules.

use inkwell::context::Context;

pub use super::kernels::add_entries;
use super::{annotations, link};
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::llvm::api::{ModuleExt, debug};
use crate::llvm::legalize::{globals, indirect, min_max};
use crate::llvm::runtime::math;
use crate::spec::directive::{MARKER, did_you_mean};
use crate::spec::signature::Kernel;
use crate::spec::{LlvmModule, Options};

pub use crate::llvm::legalize::blackbox::verilog_module;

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

/// Whether one of `kernels` uses a math function, such as `exp`, that `modules` do not define.
pub fn needs_libm(modules: &[LlvmModule], kernels: &[Kernel]) -> Result<bool, Diagnostics> {
    let context = Context::create();
    for kernel in kernels {
        let module = link::link_kernel(&context, modules, &kernel.entry)?;
        let mut reached = globals::reachable(Vec::from_iter(module.function(&kernel.entry)), &[]);
        reached.extend(globals::reachable(globals::constructors::touching(&module, &reached), &[]));
        if reached.into_iter().any(|global| global.is_function() && math::needs_libm(global)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where a module that clang has compiled has its functions and its directives.
#[derive(Clone, Debug)]
pub struct Places {
    /// Of the functions that it defines.
    pub functions: Vec<Span>,
    /// Of the directives in them. Those in code that can never run are missing.
    pub directives: Vec<Span>,
}

/// Reads the [`Places`] of `source`.
pub fn places(source: &LlvmModule) -> Result<Places, Diagnostics> {
    let context = Context::create();
    let module = link::parse(&context, source)?;
    Ok(Places {
        functions: module.definitions().into_iter().filter_map(debug::span).collect(),
        directives: module.calls_of(MARKER).filter_map(debug::span).collect(),
    })
}
