//! The processor that a module was compiled for.

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::targets::{TargetMachine, TargetTriple};

use crate::llvm::api;
use crate::spec::LlvmModule;

/// What a module states about its processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleTarget {
    /// As LLVM spells it. It may be empty.
    pub triple: String,
    /// LLVM's data layout string. It may be empty.
    pub data_layout: String,
}

impl ModuleTarget {
    /// `None` if LLVM has no back end for `triple`.
    pub fn named(triple: &str) -> Option<Self> {
        let triple = TargetMachine::normalize_triple(&TargetTriple::create(&triple.replace('\0', "")));
        let layout = api::machine(&triple, OptimizationLevel::None)?.get_target_data().get_data_layout();
        Some(Self {
            triple: triple.as_str().to_string_lossy().into_owned(),
            data_layout: layout.as_str().to_string_lossy().into_owned(),
        })
    }
}

impl LlvmModule {
    /// `None` if the module cannot be read, which compiling it explains.
    pub fn target(&self) -> Option<ModuleTarget> {
        let context = Context::create();
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let module = api::parse(&context, &self.name, bytes).ok()?;
        let triple = module.get_triple().as_str().to_string_lossy().into_owned();
        let data_layout = module.get_data_layout().as_str().to_string_lossy().into_owned();
        Some(ModuleTarget { triple, data_layout })
    }
}
