//! Runs a project's script in `tclsh`, and follows the commands that it has called.

use std::path::Path;

use rhls_compiler::{Diagnostic, Span};

use super::directive::Words;
use super::{Flags, Project, Role, cfg, resolve};
use crate::error::{IoContext, Result};
use crate::files;
use crate::tools::{self, Tool};

/// The separators that `record.tcl` writes.
const END_OF_RECORD: char = '\x1e';
const END_OF_FIELD: char = '\x1f';

/// One call of a command of Vitis.
struct Command<'a> {
    span: Span,
    folder: &'a Path,
    name: &'a str,
    words: &'a [&'a str],
}

impl Command<'_> {
    fn option(&self, name: &str) -> Option<&str> {
        self.words.iter().skip_while(|word| **word != name).nth(1).copied()
    }
}

pub(super) fn read(script: &Path, project: &mut Project) -> Result<()> {
    for record in run(script)?.split_terminator(END_OF_RECORD) {
        let fields: Vec<&str> = record.split(END_OF_FIELD).collect();
        let [file, line, folder, name, words @ ..] = &fields[..] else { continue };
        let (folder, line) = (Path::new(folder), line.parse().unwrap_or(1));
        let span = Span { file: resolve(folder, file).to_string_lossy().into(), line, column: 1 };
        follow(&Command { span, folder, name, words }, project)?;
    }
    Ok(())
}

/// The records of the commands that `script` calls, when it is run in its own folder.
fn run(script: &Path) -> Result<String> {
    let (scratch, script) = (files::scratch()?, std::path::absolute(script).cannot("find", script)?);
    let folder = std::path::absolute(scratch.path()).cannot("find", scratch.path())?;
    let (recorder, records) = (folder.join("record.tcl"), folder.join("records"));
    files::write(&recorder, rhls_templates::TCL_RECORDER)?;
    let mut tclsh = Tool::Tcl.command()?;
    tclsh.arg(&recorder).arg(&script).env("RHLS_TCL_RECORDS", &records);
    tools::run(tclsh.current_dir(script.parent().expect("it is a file")))?;
    Ok(String::from_utf8_lossy(&files::read(&records)?).into_owned())
}

fn follow(command: &Command, project: &mut Project) -> Result<()> {
    let Command { span, folder, name, words } = command;
    match (*name, words.last().copied()) {
        ("source", Some(file)) => project.scripts.push(resolve(folder, file)),
        ("apply_ini", Some(file)) => cfg::read(&resolve(folder, file), project)?,
        ("add_files", _) => add_files(command, project)?,
        ("set_top", Some(top)) => project.top = Some((top.to_owned(), span.clone())),
        ("set_part", _) => project.has_part = true,
        ("create_clock", _) => project.set_clock(command.option("-period").unwrap_or("10"), span)?,
        ("csim_design" | "cosim_design", _) => {
            if let Some(arguments) = command.option("-argv") {
                project.set_arguments(arguments, span)?;
            }
            if command.option("-ldflags").is_some() {
                project.ignore("-ldflags", span);
            }
        }
        _ => match name.strip_prefix("set_directive_") {
            Some(directive) => project.add_directive(directive, Words::of_command(words), span),
            None => project.ignore(name, span),
        },
    }
    Ok(())
}

fn add_files(command: &Command, project: &mut Project) -> Result<(), Diagnostic> {
    let Command { span, folder, .. } = command;
    let role = if command.words.contains(&"-tb") { Role::TestBench } else { Role::Design };
    let (mut flags, mut names) = (Flags::default(), Vec::new());
    let mut words = command.words.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-tb" => {}
            "-csimflags" if role == Role::Design => {
                words.next();
                project.ignore(word, span);
            }
            "-cflags" | "-csimflags" => flags.extend(project.read_flags(words.next().unwrap_or(""), folder, span)?),
            _ if word.starts_with('-') => project.ignore(word, span),
            _ => names.push(word),
        }
    }
    for name in names {
        project.add_file(resolve(folder, name), role, flags.clone(), span)?;
    }
    Ok(())
}
