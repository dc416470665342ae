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
mod pragma;
mod preprocessed;
mod select;
mod shim;
mod signature;
mod stream_parts;
mod types;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rhls_compiler::{Diagnostic, LlvmModule};

use self::command::{Clang, command};
use self::libclang::{Cursor, Unit};
use super::{Language, Program, Sources};
use crate::error::{Error, IoContext, Result};
use crate::{files, tools};

/// A source file that is known to compile.
struct Source {
    path: PathBuf,
    language: Language,
    /// The command line that compiles it, all but the action.
    arguments: Vec<OsString>,
    unit: Unit,
    /// Whether it or one of its headers may hold `#pragma HLS`. Only then is it worth preprocessing apart.
    may_have_pragmas: bool,
}

pub(super) fn translate(paths: &[&Path], sources: &Sources, work_dir: &Path) -> Result<Program> {
    let clang = Clang::new(sources, work_dir)?;
    let mut program = Program::default();
    let parsed = paths.iter().map(|path| parse(path, &clang, sources, &mut program)).collect::<Result<Vec<_>>>()?;
    let chosen = select::kernels(&parsed, &sources.tops, &mut program.functions)?;
    for (source, functions) in parsed.iter().zip(chosen) {
        let ending = ending(source, &functions, sources, &mut program)?;
        let bytes = compile(source, &ending, &clang, work_dir, &mut program.warnings)?;
        program.modules.push(clang.finish(LlvmModule { name: source.path.display().to_string(), bytes })?);
    }
    Ok(program)
}

fn parse(path: &Path, clang: &Clang, sources: &Sources, program: &mut Program) -> Result<Source> {
    let (path, language) = (command::operand(path), Language::of(path)?);
    let mut arguments = clang.arguments(language);
    arguments.push(path.clone().into());
    let in_clangs_words = |otherwise| tools::run(command(&arguments).arg("-fsyntax-only")).err().unwrap_or(otherwise);

    let unit = Unit::parse(&arguments).map_err(in_clangs_words)?;
    let mut warnings = Vec::new();
    for complaint in unit.complaints() {
        if complaint.is_error {
            return Err(in_clangs_words(Diagnostic::error(complaint.message).at(complaint.span, "").into()));
        }
        // The headers of rhls warn of a call in the only way that they can.
        let own = complaint.message.split_once(" is deprecated: ").map(|it| it.1).filter(|it| it.starts_with("rhls "));
        warnings.push(Diagnostic::warning(own.unwrap_or(&complaint.message)).at(complaint.span, ""));
    }
    for warning in warnings {
        // Several files may include one header.
        if !program.warnings.contains(&warning) {
            program.warnings.push(warning);
        }
    }

    clang.check_locals(&unit)?;

    let mut may_have_pragmas = sources.defines.iter().any(|define| pragma::may_be_in(define.as_bytes()));
    for file in unit.files() {
        may_have_pragmas = may_have_pragmas || pragma::may_be_in(&files::read(&file)?);
        program.files_read.push(file);
    }
    Ok(Source { path, language, arguments, unit, may_have_pragmas })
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
        arguments.extend(["-ivfsoverlay".into(), overlay(&source.path, &ending.text, scratch.path())?.into()]);
    }
    if source.may_have_pragmas {
        let after = clang.arguments_after_preprocessing(source.language);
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

/// Writes a file system overlay in which `path` has `ending` appended. Unlike a copy of the file, it leaves names,
/// lines and the search for headers as they are.
fn overlay(path: &Path, ending: &str, scratch: &Path) -> Result<PathBuf> {
    let absolute = |path: &Path| {
        let absolute = std::path::absolute(path).cannot("find", path)?.into_os_string();
        absolute.into_string().map_err(|path| Error::new(format!("the path `{}` is not UTF-8", path.display())))
    };
    let (extended, overlay) = (scratch.join("extended"), scratch.join("overlay.json"));
    // Two line ends, in case the last line is continued.
    files::write(&extended, [&files::read(path)?, b"\n\n".as_slice(), ending.as_bytes()].concat())?;
    let file =
        serde_json::json!({ "type": "file", "name": absolute(path)?, "external-contents": absolute(&extended)? });
    let description = serde_json::json!({ "version": 0, "use-external-names": false, "roots": [file] });
    files::write(&overlay, description.to_string())?;
    Ok(overlay)
}
