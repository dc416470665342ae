//! Takes the kernels of one `Build` to Verilog, simulators and bindings. Each product is cached by its inputs.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rhls_compiler::report::Report;
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, LlvmModule, extract, host};
use serde::{Deserialize, Serialize};

use super::{DEFAULT_MAX_CYCLES, Job, native};
use crate::bindings::{self, Binding, Link, Native, Simulation};
use crate::cache::{Cache, digest};
use crate::cargo;
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::front_end::Program;
use crate::parallel::in_parallel;
use crate::sim::{Model, Toolkit};

#[derive(Serialize, Deserialize)]
struct Design {
    verilog: String,
    report: Report,
    warnings: Vec<Diagnostic>,
}

/// What the kernels of one build share.
struct Builder<'a> {
    job: &'a Job,
    program: &'a Program,
    output: &'a Path,
    cache: Cache,
    /// Stands for the compiler's version, since the compiler is part of the build script.
    script: (u64, SystemTime),
    llvm: rhls_llvm::Version,
    toolkit: Option<Toolkit>,
}

struct Built<'a> {
    binding: Binding<'a>,
    model: Option<Model>,
    warnings: Vec<Diagnostic>,
}

/// Builds the kernels, and with a `toolkit` their simulators.
pub(super) fn build(
    job: &Job,
    program: &Program,
    toolkit: Option<Toolkit>,
    cargo: &cargo::Environment,
    output: &Path,
) -> Result<()> {
    let script =
        std::env::current_exe().and_then(std::fs::metadata).and_then(|file| Ok((file.len(), file.modified()?)));
    let builder = Builder {
        job,
        program,
        output,
        cache: Cache::open(&cargo.cache_dir())?,
        script: script.cannot("read", Path::new("the build script"))?,
        llvm: crate::tools::load_llvm()?.version,
        toolkit,
    };
    let (mut kernels, mut models, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    let spare_jobs = cargo::spare_jobs(program.kernels.len() - 1);
    for built in in_parallel(&program.kernels, 1 + spare_jobs.len(), |kernel| builder.kernel(kernel)) {
        match built {
            Ok(Built { binding, model, warnings }) => {
                warnings.iter().for_each(cargo::warn);
                kernels.push(binding);
                models.extend(model);
            }
            Err(error) => errors.push(error),
        }
    }
    drop(spare_jobs);
    if let Some(error) = errors.into_iter().reduce(Error::followed_by) {
        return Err(error);
    }

    let link = |toolkit: &Toolkit| {
        // Two packages in one program may give their kernels the same name.
        let library = format!("rhls_{:x}", digest(output));
        cargo::search_libraries_in(output);
        toolkit.archive(&models, &library, output)?;
        Result::<_>::Ok(Link { library, system_libraries: toolkit.system_libraries() })
    };
    let link = builder.toolkit.as_ref().map(link).transpose()?;
    files::write(&output.join("bindings.rs"), bindings::generate(&kernels, link.as_ref()))
}

impl<'a> Builder<'a> {
    fn kernel(&self, kernel: &'a Kernel) -> Result<Built<'a>> {
        let needed = |all: &[LlvmModule]| {
            let mut modules = extract::connected(all, &kernel.entry)?;
            crate::libm::supply_libm(&mut modules, std::slice::from_ref(kernel)).map(|_| modules)
        };
        let modules = needed(&self.program.modules)?;
        let Design { verilog, report, mut warnings } = self.design(&modules, kernel)?;
        let modules = if self.program.software.is_empty() { modules } else { needed(&self.program.native_modules())? };
        let path = |extension: &str| self.output.join(format!("{}.{extension}", report.interface.module));
        let (verilog_path, report_path) = (path("v"), path("json"));
        files::write(&verilog_path, &verilog)?;
        files::write(&report_path, serde_json::to_string_pretty(&report).expect("a report is plain data") + "\n")?;

        for (name, text) in crate::export::files(&report.interface.module, &report.interface) {
            files::write(&self.output.join(name), text)?;
        }

        let rust = self.program.rust.iter().find(|description| description.name == kernel.name);
        warnings.extend(bindings::driver::check(kernel, rust, &report.interface).err());
        let model =
            self.toolkit.as_ref().map(|toolkit| toolkit.model(kernel, &report.interface, &verilog)).transpose()?;
        let simulation = |model: &Model| {
            let has_state = report.interface.is_concurrent() || host::has_statics(&modules, kernel)?;
            let needs_program = rust.is_none() || has_state || !report.interface.globals.is_empty();
            let native = needs_program.then(|| self.native(&modules, kernel, &report, path("native"), path("globals")));
            let Job { max_cycles, options, .. } = self.job;
            Result::<_>::Ok(Simulation {
                symbol: model.symbol.clone(),
                native: native.transpose()?,
                has_state,
                max_cycles: max_cycles.unwrap_or(DEFAULT_MAX_CYCLES),
                memory_latency: options.memory_latency,
            })
        };
        let simulation = model.as_ref().map(simulation).transpose()?;
        let id = bindings::kernel_id(kernel, &verilog, &report.interface);
        let binding = Binding { kernel, rust, interface: report.interface, id, verilog_path, report_path, simulation };
        Ok(Built { binding, model, warnings })
    }

    fn key(&self, modules: &[LlvmModule], rest: impl Serialize) -> u128 {
        let modules: Vec<_> = modules.iter().map(|module| (&module.name, &module.bytes)).collect();
        digest((self.script, self.llvm, modules, serde_json::to_string(&rest).expect("it is plain data")))
    }

    fn design(&self, modules: &[LlvmModule], kernel: &Kernel) -> Result<Design> {
        const FILE: &str = "design.json";
        let options = self.job.sources.options_of(self.program, kernel, &self.job.options);
        let folder = self.cache.entry("design", self.key(modules, (kernel, &options)), |folder| {
            let rhls_compiler::Design { verilog, report, warnings, .. } =
                rhls_compiler::compile(modules, kernel, &options)?;
            files::write(
                &folder.join(FILE),
                serde_json::to_vec(&Design { verilog, report, warnings }).expect("it is plain data"),
            )
        })?;
        let path = folder.join(FILE);
        serde_json::from_slice(&files::read(&path)?).map_err(std::io::Error::from).cannot("read", &path)
    }

    fn native(
        &self,
        modules: &[LlvmModule],
        kernel: &Kernel,
        report: &Report,
        program: PathBuf,
        globals: PathBuf,
    ) -> Result<Native> {
        let shared = &report.interface.globals;
        let key = self.key(modules, (kernel, shared, report.interface.free_running, report.interface.processes));
        let toolkit = self.toolkit.as_ref().expect("only a simulation needs the program");
        let folder = self
            .cache
            .entry("native", key, |folder| native::build(toolkit, modules, kernel, &report.interface, folder))?;
        for (from, to) in [(native::PROGRAM, &program), (native::GLOBALS, &globals)] {
            std::fs::copy(folder.join(from), to).cannot("write", to)?;
        }
        Ok(Native { program, initial_globals: globals })
    }
}
