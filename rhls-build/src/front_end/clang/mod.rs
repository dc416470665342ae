//! The front end of C, C++ and OpenCL C.
//!
//! libclang reads the declarations, because IR and debug information both lose the 16 of `int a[16]`. Then clang
//! compiles each file with the shims of its kernels at the end.

mod alias;
mod bases;
mod command;
mod direct_ports;
mod libclang;
mod opencl;
mod overlay;
mod pragma;
mod preprocessed;
mod select;
mod shim;
mod signature;
mod stream_parts;
mod types;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, LlvmModule};
use tempfile::TempDir;

use self::command::{Clang, HARDWARE_MACRO, View, command};
use self::libclang::{Cursor, Unit};
use super::{Language, Program, Sources};
use crate::error::{Error, IoContext, Result};
use crate::{files, tools};

/// A source file that is known to compile.
struct Source {
    path: PathBuf,
    language: Language,
    view: View,
    /// The command line that compiles it, all but the action.
    arguments: Vec<OsString>,
    unit: Unit,
    /// Whether it or one of its headers may hold `#pragma HLS`. Only then is it worth preprocessing apart.
    may_have_pragmas: bool,
    /// `arguments` may name files in it.
    _overlay: TempDir,
}

pub(super) fn translate(paths: &[&Path], sources: &Sources, work_dir: &Path) -> Result<Program> {
    let clang = Clang::new(sources, work_dir)?;
    let mut program = translate_as(View::Hardware, paths, &clang, sources, work_dir)?;
    let lacks_test_bench = program.modules.len() < paths.len();
    if sources.wants_software && (lacks_test_bench || tells_views_apart(&program.files_read)?) {
        let software = translate_as(View::Software, paths, &clang, sources, work_dir)?;
        check_signatures(&program.kernels, &software.kernels)?;
        program.files_read.extend(software.files_read);
        program.functions.extend(software.functions);
        program.software = software.modules;
    }
    Ok(program)
}

fn tells_views_apart(files: &[PathBuf]) -> Result<bool> {
    for file in files {
        if pragma::words(&files::read(file)?).any(|word| word == HARDWARE_MACRO.as_bytes()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The hardware gets the very bytes that the software passes.
fn check_signatures(in_hardware: &[Kernel], in_software: &[Kernel]) -> Result<(), Diagnostic> {
    let shape = |kernel: &Kernel| {
        let arguments: Vec<_> = kernel.arguments.iter().map(|it| (it.ty.clone(), it.passing)).collect();
        (kernel.name.clone(), arguments, kernel.result.clone())
    };
    let differs = |kernel: &&Kernel| in_software.iter().all(|other| shape(other) != shape(kernel));
    let Some(kernel) = in_hardware.iter().find(differs) else { return Ok(()) };
    Err(Diagnostic::error(format!("software has no `{}` with the types that the hardware has", kernel.name))
        .at(kernel.span.clone(), format!("this is the kernel under `{HARDWARE_MACRO}`"))
        .help(format!("declare it alike with and without that macro, or pass `-D{HARDWARE_MACRO}` for both")))
}

fn translate_as(view: View, paths: &[&Path], clang: &Clang, sources: &Sources, work_dir: &Path) -> Result<Program> {
    let mut program = Program::default();
    let mut parsed = Vec::new();
    for path in paths {
        let mut parse_as = |view| parse(path, view, clang, sources, work_dir, &mut program);
        match parse_as(view) {
            Ok(source) => parsed.push(source),
            // A test bench may use what the kernel's headers hide from the hardware, which then takes nothing from it.
            Err(error) if view == View::Hardware => {
                if !parse_as(View::Software).is_ok_and(|source| select::is_test_bench(&source, sources)) {
                    return Err(error);
                }
            }
            Err(error) => return Err(error),
        }
    }
    let chosen = select::kernels(&parsed, &sources.tops, &mut program.functions)?;
    for (source, functions) in parsed.iter().zip(chosen) {
        let ending = ending(source, &functions, sources, &mut program)?;
        let bytes = compile(source, &ending, clang, work_dir, &mut program.warnings)?;
        program.modules.push(clang.finish(LlvmModule { name: source.path.display().to_string(), bytes })?);
    }
    Ok(program)
}

/// Parses with rhls's headers in place of any copies of Xilinx's, and adds the options for that to `arguments`.
fn parse_without_copies(arguments: &mut Vec<OsString>, scratch: &Path) -> Result<Unit> {
    let (plain, mut replacements) = (arguments.clone(), Vec::new());
    loop {
        let unit = Unit::parse(arguments).map_err(|error| in_clangs_words(arguments, error))?;
        let known = replacements.len();
        for file in unit.files() {
            if replacements.iter().all(|(other, _)| *other != file) {
                replacements.extend(overlay::in_place_of_copy(&file).map(|contents| (file, contents)));
            }
        }
        if replacements.len() == known {
            return Ok(unit);
        }
        *arguments = [&plain[..], &overlay::options(&replacements, scratch)?].concat();
    }
}

fn in_clangs_words(arguments: &[OsString], otherwise: Error) -> Error {
    tools::run(command(arguments).arg("-fsyntax-only")).err().unwrap_or(otherwise)
}

fn parse(
    path: &Path,
    view: View,
    clang: &Clang,
    sources: &Sources,
    work_dir: &Path,
    program: &mut Program,
) -> Result<Source> {
    let (flags, language) = (sources.flags.get(path).cloned().unwrap_or_default(), Language::of(path)?);
    let path = command::operand(path);
    let mut arguments = clang.arguments(language, view, &flags);
    arguments.push(path.clone().into());
    let scratch = tempfile::tempdir_in(work_dir).cannot("create a folder in", work_dir)?;
    // The standard headers that `hls_stream.h` brings take longer than most kernels, so they come only if they are missed.
    let all_includes = arguments.clone();
    arguments.push("-D__RHLS_FEW_INCLUDES".into());
    let mut unit = parse_without_copies(&mut arguments, scratch.path())?;
    if language == Language::Cpp && unit.complaints().iter().any(|complaint| complaint.is_error) {
        arguments = all_includes;
        unit = parse_without_copies(&mut arguments, scratch.path())?;
    }

    let mut warnings = Vec::new();
    for complaint in unit.complaints() {
        if complaint.is_error {
            return Err(in_clangs_words(
                &arguments,
                Diagnostic::error(complaint.message).at(complaint.span, "").into(),
            ));
        }
        // The headers of rhls warn of a call in the only way that they can.
        let own = complaint.message.split_once(" is deprecated: ").map(|it| it.1).filter(|it| it.starts_with("rhls "));
        warnings.push(Diagnostic::warning(own.unwrap_or(&complaint.message)).at(complaint.span, ""));
    }
    for file in unit.files().into_iter().filter(|file| overlay::is_named_as_vitis(file)) {
        warnings.extend(overlay::warn_unless_copy(&file)?);
    }
    for warning in warnings {
        // Several files may include one header.
        if !program.warnings.contains(&warning) {
            program.warnings.push(warning);
        }
    }

    clang.check_locals(&unit)?;

    let mut may_have_pragmas =
        sources.defines.iter().chain(&flags.defines).any(|define| pragma::may_be_in(define.as_bytes()));
    for file in unit.files().into_iter().filter(|file| !overlay::is_named_as_vitis(file)) {
        may_have_pragmas = may_have_pragmas || pragma::may_be_in(&files::read(&file)?);
        program.files_read.push(file);
    }
    Ok(Source { path, language, view, arguments, unit, may_have_pragmas, _overlay: scratch })
}

/// What rhls adds to a source file.
#[derive(Default)]
struct Ending {
    /// Compiled after its last line.
    text: String,
    options: Vec<String>,
}

/// Adds the kernels that `functions` are to `program`, and writes their shims.
fn ending(source: &Source, functions: &[Cursor], sources: &Sources, program: &mut Program) -> Result<Ending> {
    let mut ending = Ending::default();
    let is_opencl = source.language == Language::OpenCl;
    if is_opencl {
        ending.text += &opencl::define_built_ins(&source.unit);
    }
    let aliases = pragma::mentioning(source, "alias")?;
    program.warnings.extend(alias::misplaced(&aliases, functions));
    for &function in functions {
        let name = function.name();
        if is_opencl {
            ending.options.push(format!("-D{name}={}", opencl::work_item_symbol(&name)));
        }
        let described = signature::kernel(function).and_then(|mut kernel| {
            alias::apply(&aliases, function, &mut kernel)?;
            let callee = if is_opencl {
                opencl::run_over_range(function, &mut kernel)?
            } else {
                shim::callee(function, &kernel, source.language)
            };
            Ok((kernel, callee))
        });
        match described {
            Ok((kernel, callee)) => {
                ending.text += &format!("#undef {name}\n");
                ending.text += &shim::write(&kernel, &callee, source.language, sources.stubs && sources.wants(&name));
                program.kernels.push(kernel);
            }
            Err(errors) if sources.wants(&name) => return Err(errors.into()),
            Err(_) => {}
        }
    }
    Ok(ending)
}

/// The bitcode of `source` with its ending.
fn compile(
    source: &Source,
    ending: &Ending,
    clang: &Clang,
    work_dir: &Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir_in(work_dir).cannot("create a folder in", work_dir)?;
    let mut arguments = source.arguments.clone();
    arguments.extend(ending.options.iter().map(Into::into));
    if !ending.text.is_empty() {
        // Two line ends, in case the last line is continued.
        let extended = [&files::read(&source.path)?, b"\n\n".as_slice(), ending.text.as_bytes()].concat();
        arguments.extend(overlay::options(&[(source.path.clone(), extended)], scratch.path())?);
    }
    if source.may_have_pragmas {
        let after = clang.arguments_after_preprocessing(source.language, source.view);
        if let Some(bitcode) = pragma::compile(source, &arguments, &after, scratch.path(), warnings)? {
            return Ok(bitcode);
        }
    }
    bitcode(&arguments)
}

/// Runs the command line `arguments` for its bitcode. libclang has given the warnings already.
fn bitcode(arguments: &[OsString]) -> Result<Vec<u8>> {
    Ok(tools::run(command(arguments).args(["-w", "-c", "-emit-llvm", "-o", "-"]))?.stdout)
}
