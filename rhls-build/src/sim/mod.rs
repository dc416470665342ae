//! Builds simulators: Verilator turns Verilog into C++, which is compiled beside the engine in `rhls-templates`.

mod shell;
mod tables;
mod waveforms;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use rhls_compiler::Diagnostic;
use rhls_compiler::interface::{Hardware, Interface};
use rhls_compiler::signature::Kernel;

use crate::cache::{Cache, digest};
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::tools::{Tool, run, stdout};

pub use waveforms::{Waveforms, check_fst, fst_installation};

const HOST: &str = env!("RHLS_HOST");
const OBJECT: &str = "object.o";
/// How far a kernel's C++ is optimised, unless CXXFLAGS says. More costs compile time and gains little.
const MODEL_OPTIMIZATION: u32 = 1;

/// Verilator, a C++ compiler, and a cache of what they have built.
pub(crate) struct Toolkit {
    cache: Cache,
    waveforms: Waveforms,
    /// Verilator's headers and runtime.
    verilator_include: PathBuf,
    build: cc::Build,
    compiler: cc::Tool,
    /// The folder of the engine's files.
    engine: PathBuf,
    /// A digest of all that every product depends on.
    identity: u128,
}

/// The simulator of one kernel.
pub(crate) struct Model {
    /// The `rhls_simulator` that the object defines. It follows from the contents, so two kernels never clash.
    pub(crate) symbol: String,
    object: PathBuf,
}

impl Toolkit {
    /// Finds the tools. Unless `waveforms` are stated, they are FST where its libraries are installed, and else VCD.
    pub(crate) fn new(cache_dir: &Path, waveforms: Option<Waveforms>) -> Result<Self> {
        let verilator_include = verilator_include()?;
        let verilator_version = files::read(&verilator_include.join("verilated_config.h"))?;
        let (build, compiler) = compiler()?;
        let compiler_version = stdout(compiler.to_command().arg("--version")).map_err(missing_compiler)?;

        let find_fst = || waveforms::find_fst_headers(&compiler, &verilator_include);
        if waveforms == Some(Waveforms::Fst) {
            find_fst()?;
        }
        let waveforms = waveforms.unwrap_or_else(|| if find_fst().is_ok() { Waveforms::Fst } else { Waveforms::Vcd });

        let cache = Cache::open(cache_dir)?;
        let sources = [rhls_templates::simulator::FILES, rhls_templates::PROCESS_HEADERS].concat();
        let engine = cache.entry("sources", digest(&sources), |folder| {
            sources.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text))
        })?;
        let tools = (&verilator_include, verilator_version, compiler.path(), compiler.args(), compiler_version);
        let identity = digest((tools, &engine, waveforms));
        Ok(Self { cache, waveforms, verilator_include, build, compiler, engine, identity })
    }

    /// Builds the simulator of `verilog`, whose top module has `interface`.
    pub(crate) fn model(&self, kernel: &Kernel, interface: &Interface, verilog: impl AsRef<[u8]>) -> Result<Model> {
        let verilog = verilog.as_ref();
        let wrapper = tables::wrapper(kernel, interface);
        let flags = [self.verilator_flags(tables::WRAPPER), vec!["-DRHLS_PROBES"]].concat();
        let unnamed_tables = tables::tables(kernel, interface, "", "");
        let key = digest((self.identity, verilog, &wrapper, unnamed_tables, &flags));
        let (class, symbol) = (format!("V{key:032x}"), format!("rhls_model_{key:032x}"));

        let header = self.precompiled_header()?;
        let folder = self.cache.entry("model", key, |folder| {
            // Relative names keep this machine's paths out of messages, and spaces away from Verilator.
            let module_file = format!("{}.v", interface.module);
            let work = folder.join("work");
            files::write(&work.join(&module_file), verilog)?;
            files::write(&work.join("rhls-bench.v"), &wrapper)?;
            let mut verilator = Tool::Verilator.command()?;
            run(verilator.current_dir(&work).args(&flags).args(["--prefix", &class, &module_file, "rhls-bench.v"]))?;

            let unit = work.join("unit.cpp");
            files::write(&unit, includes(&work)? + &tables::tables(kernel, interface, &class, &symbol))?;
            let mut compile = self.compile();
            run(compile.arg("-include").arg(&header).arg("-c").arg(&unit).arg("-o").arg(folder.join(OBJECT)))?;
            std::fs::remove_dir_all(&work).cannot("remove", &work)
        })?;
        Ok(Model { symbol, object: folder.join(OBJECT) })
    }

    /// Writes the static library `name` in `directory`, with all that `models` need but the
    /// [system's libraries](Self::system_libraries).
    pub(crate) fn archive(&self, models: &[Model], name: &str, directory: &Path) -> Result<()> {
        let mut objects = self.runtime()?;
        objects.extend(models.iter().map(|model| model.object.clone()));
        let folder = self.cache.entry("library", digest(&objects), |folder| {
            run(self.build.get_archiver().arg("crs").arg(folder.join("all.a")).args(named_apart(&objects, folder)?))
                .map(drop)
        })?;
        files::write(&directory.join(format!("lib{name}.a")), files::read(&folder.join("all.a"))?)
    }

    /// What must be linked after a simulator.
    pub(crate) fn system_libraries(&self) -> Vec<&'static str> {
        let standard_library = if cfg!(any(target_vendor = "apple", target_os = "freebsd")) { "c++" } else { "stdc++" };
        let mut libraries = vec![standard_library];
        // Verilator's runtime asks whether atomics are lock-free, which an older clang leaves to this library.
        libraries.extend((self.compiler.is_like_clang() && cfg!(target_os = "linux")).then_some("atomic"));
        if self.waveforms == Waveforms::Fst {
            libraries.extend(waveforms::fst_libraries(&self.verilator_include));
        }
        libraries
    }

    /// Links `program`, an object with `main` whose calls of the kernel are intercepted, into `executable`.
    pub(crate) fn link_cosimulation(&self, program: &Path, model: &Model, executable: &Path) -> Result<()> {
        let mut link = self.compiler.to_command();
        link.arg(program).arg(&model.object).arg(self.object("cosim.cpp", "-O1")?).args(self.runtime()?);
        link.arg(self.object("profile.cpp", "-O1")?);
        link.args(self.system_libraries().iter().map(|name| format!("-l{name}")));
        run(link.args(["-pthread", "-o"]).arg(executable)).map(drop)
    }

    /// The C++ compiler, without the options for C++.
    pub(crate) fn driver(&self) -> Command {
        Command::new(self.compiler.path())
    }

    fn verilator_flags<'a>(&self, top: &'a str) -> Vec<&'a str> {
        let mut flags = vec!["--cc", "--Mdir", ".", "--top-module", top, "--no-timing"];
        flags.extend(["-Wno-fatal", "-Wno-lint", "-Wno-style", "--x-assign", "unique", "--x-initial", "unique"]);
        // The compiler takes much more than twice as long over a function that is twice as long.
        flags.extend(["--output-split-cfuncs", "2000", "--output-split", "0"]);
        if self.waveforms != Waveforms::Off {
            flags.push(if self.waveforms == Waveforms::Fst { "--trace-fst" } else { "--trace" });
            // Without these, a port could be missing from the waveform.
            flags.extend(["--trace-underscore", "--trace-max-width", "65536"]);
        }
        flags
    }

    fn compile(&self) -> Command {
        let mut command = self.compiler.to_command();
        command.args(["-pipe", "-w"]).arg(format!("-DVM_TRACE={}", u8::from(self.waveforms != Waveforms::Off)));
        command.args((self.waveforms == Waveforms::Fst).then_some("-DVM_TRACE_FST=1"));
        for folder in [&self.engine, &self.verilator_include, &self.verilator_include.join("vltstd")] {
            command.arg("-I").arg(folder);
        }
        command
    }

    /// A header with its compiled form beside it, where `-include` looks for that.
    fn precompiled_header(&self) -> Result<PathBuf> {
        let folder = self.cache.entry("header", self.identity, |folder| {
            let header = folder.join("prefix.h");
            files::write(&header, "#include \"verilator.h\"\n")?;
            let compiled = folder.join(if self.compiler.is_like_clang() { "prefix.h.pch" } else { "prefix.h.gch" });
            run(self.compile().args(["-x", "c++-header"]).arg(&header).arg("-o").arg(compiled)).map(drop)
        })?;
        Ok(folder.join("prefix.h"))
    }

    /// What every simulator links with.
    fn runtime(&self) -> Result<Vec<PathBuf>> {
        std::thread::scope(|scope| {
            let verilator = scope.spawn(|| self.object("runtime.cpp", "-O1"));
            let engine = self.object("engine.cpp", "-O2");
            Ok(vec![engine?, verilator.join().expect("building does not panic")?])
        })
    }

    fn object(&self, source: &str, optimization: &str) -> Result<PathBuf> {
        let folder = self.cache.entry("object", digest((self.identity, source, optimization)), |folder| {
            run(self
                .compile()
                .args([optimization, "-c"])
                .arg(self.engine.join(source))
                .arg("-o")
                .arg(folder.join(OBJECT)))
            .map(drop)
        })?;
        Ok(folder.join(OBJECT))
    }
}

/// Builds `executable` from `main`, which is C++ that drives the module `top` of `verilog` as the class `Vtop`.
pub fn build_program(verilog: &[u8], top: &str, main: &str, executable: &Path) -> Result<()> {
    let toolkit = Toolkit::new(&crate::cache::user_cache()?, Some(Waveforms::Off))?;
    let (header, runtime) = (toolkit.precompiled_header()?, toolkit.object("runtime.cpp", "-O1")?);
    let folder = toolkit.cache.entry("program", digest((toolkit.identity, verilog, top, main)), |folder| {
        let work = folder.join("work");
        files::write(&work.join("design.v"), verilog)?;
        let mut verilator = Tool::Verilator.command()?;
        verilator.current_dir(&work).args(toolkit.verilator_flags(top)).args(["-DSYNTHESIS", "--prefix", "Vtop"]);
        run(verilator.arg("design.v"))?;

        let (unit, object) = (work.join("unit.cpp"), work.join(OBJECT));
        files::write(&unit, includes(&work)? + main)?;
        run(toolkit.compile().arg("-include").arg(&header).arg("-c").arg(&unit).arg("-o").arg(&object))?;
        let mut link = toolkit.compiler.to_command();
        link.arg(&object).arg(&runtime).args(toolkit.system_libraries().iter().map(|name| format!("-l{name}")));
        run(link.args(["-pthread", "-o"]).arg(folder.join("program")))?;
        std::fs::remove_dir_all(&work).cannot("remove", &work)
    })?;
    // A program that is running cannot be overwritten.
    files::remove(executable)?;
    std::fs::copy(folder.join("program"), executable).cannot("write", executable).map(drop)
}

/// The stream arguments whose `empty` or `full` the kernel asks for, as in "`a` or `b`", if there are any.
pub(crate) fn tested_streams(kernel: &Kernel, interface: &Interface) -> Option<String> {
    let mut names = Vec::new();
    for connection in shell::View::of(kernel, interface).interface.arguments {
        if matches!(connection.hardware, Hardware::Stream { port: Some(port) } if port.tested) {
            names.push(format!("`{}`", connection.name));
        }
    }
    (!names.is_empty()).then(|| names.join(" or "))
}

/// The folder of Verilator's headers and runtime.
fn verilator_include() -> Result<PathBuf> {
    let root = stdout(Tool::Verilator.command()?.args(["--getenv", "VERILATOR_ROOT"]))?;
    Ok(Path::new(root.trim_end()).join("include"))
}

fn compiler() -> Result<(cc::Build, cc::Tool)> {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").host(HOST).target(HOST).opt_level(MODEL_OPTIMIZATION).debug(false).warnings(false);
    build.cargo_metadata(false).cargo_warnings(false).inherit_rustflags(false);
    // Each clock edge passes through a dozen tiny functions of Verilator's.
    build.flag("-fno-semantic-interposition").flag("-finline-functions").flag("-finline-small-functions");
    let compiler = build.try_get_compiler().map_err(missing_compiler)?;
    Ok((build, compiler))
}

/// The first line that the C++ compiler prints about its version. `CXX` may name it with arguments, or behind a wrapper.
pub fn compiler_version() -> Result<String> {
    let printed = stdout(compiler()?.1.to_command().arg("--version")).map_err(missing_compiler)?;
    Ok(printed.lines().next().unwrap_or_default().to_owned())
}

fn missing_compiler(cause: impl ToString) -> Error {
    let conclusion = Diagnostic::error("simulation needs a C++ compiler").help(Tool::Cxx.remedy());
    Error::quoting(&cause.to_string(), conclusion)
}

/// Directives that include every C++ file in `folder`.
fn includes(folder: &Path) -> Result<String> {
    let names: std::io::Result<Vec<OsString>> =
        folder.read_dir().cannot("read", folder)?.map(|entry| Ok(entry?.file_name())).collect();
    let mut names = names.cannot("read", folder)?;
    names.retain(|name| Path::new(name).extension().is_some_and(|extension| extension == "cpp"));
    names.sort();
    Ok(names.iter().map(|name| format!("#include \"{}\"\n", name.display())).collect())
}

/// Copies `objects` into `folder` under distinct names, which the members of an archive need.
fn named_apart(objects: &[PathBuf], folder: &Path) -> Result<Vec<PathBuf>> {
    let copy = |(index, object): (usize, &PathBuf)| {
        let copy = folder.join(format!("{index}.o"));
        std::fs::copy(object, &copy).cannot("write", &copy)?;
        Ok(copy)
    };
    objects.iter().enumerate().map(copy).collect()
}
