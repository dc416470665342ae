//! Reads an `hls_config.cfg`: lines of `KEY=VALUE`, in which a key may come more than once.

use std::path::{Path, PathBuf};

use rhls_compiler::{Diagnostic, Span};

use super::directive::Words;
use super::{Flags, Project, Role, flags, resolve};
use crate::error::Result;
use crate::files;

/// These are about Vitis's own steps and outputs.
const OF_THE_FLOW: [&str; 5] = ["flow_target", "package.", "vivado.", "csim.", "cosim."];

pub(super) fn read(path: &Path, project: &mut Project) -> Result<()> {
    let text = String::from_utf8_lossy(&files::read(path)?).into_owned();
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut reader = Reader { project, folder, of_design: Flags::default(), of_test_bench: Flags::default() };
    for (number, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let line = line.trim();
        let span = Span { file: path.to_string_lossy().into(), line: number as u32 + 1, column: 1 };
        if line.is_empty() || line.starts_with(['#', '[']) {
            continue;
        }
        let malformed = || Diagnostic::error("this is not `KEY=VALUE`").at(span.clone(), "");
        let (key, value) = line.split_once('=').ok_or_else(malformed)?;
        reader.set(key.trim().trim_start_matches("hls."), value.trim(), &span)?;
    }

    let Reader { project, of_design, of_test_bench, .. } = reader;
    for (files, common) in [(&project.design, of_design), (&project.test_bench.files, of_test_bench)] {
        for file in files {
            project.flags.entry(file.clone()).or_default().extend(common.clone());
        }
    }
    project.scripts.push(path.to_owned());
    Ok(())
}

struct Reader<'a> {
    project: &'a mut Project,
    folder: &'a Path,
    /// The flags of all files in either role.
    of_design: Flags,
    of_test_bench: Flags,
}

impl Reader<'_> {
    fn path(&self, name: &str) -> PathBuf {
        resolve(self.folder, name.trim())
    }

    fn set(&mut self, key: &str, value: &str, span: &Span) -> Result<(), Diagnostic> {
        match key {
            "part" => self.project.has_part = true,
            "clock" => self.project.set_clock(value, span)?,
            "syn.top" => self.project.top = Some((value.to_owned(), span.clone())),
            "syn.file" => self.project.add_file(self.path(value), Role::Design, Flags::default(), span)?,
            "tb.file" => self.project.add_file(self.path(value), Role::TestBench, Flags::default(), span)?,
            "syn.cflags" => self.of_design.extend(self.project.read_flags(value, self.folder, span)?),
            "tb.cflags" => self.of_test_bench.extend(self.project.read_flags(value, self.folder, span)?),
            "syn.file_cflags" | "tb.file_cflags" => {
                let (file, text) = value.split_once(',').unwrap_or((value, ""));
                let (file, flags) = (self.path(file), self.project.read_flags(text, self.folder, span)?);
                if key == "syn.file_cflags" || !self.project.design.contains(&file) {
                    self.project.flags.entry(file).or_default().extend(flags);
                }
            }
            "csim.argv" | "cosim.argv" => self.project.set_arguments(value, span)?,
            _ if OF_THE_FLOW.iter().any(|start| key.starts_with(start)) => {}
            _ => match key.strip_prefix("syn.directive.") {
                Some(name) => self.project.add_directive(name, Words::of_setting(flags::split(value, span)?), span),
                None => self.project.ignore(key, span),
            },
        }
        Ok(())
    }
}
