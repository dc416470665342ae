//! Errors and warnings: what went wrong, where, and what to do about it.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    /// The path, as the source's compiler was given it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1; 0 when unknown.
    pub column: u32,
}

impl Span {
    /// The same place without its column.
    pub(crate) fn whole_line(&self) -> Self {
        Self { column: 0, ..self.clone() }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// No hardware is produced.
    Error,
    /// The hardware is right, but perhaps not what was meant.
    Warning,
}

/// One message for the user.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// The places involved, the main one first, each with its part in the matter.
    pub labels: Vec<(Span, String)>,
    /// The remedy.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place or remedy yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), help: None }
    }

    /// A warning with no place or remedy yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Adds a place, if it is known: IR without debug information has none.
    #[must_use]
    pub fn at(mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> Self {
        self.labels.extend(span.into().map(|span| (span, label.into())));
        self
    }

    /// Sets the remedy.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// The text of the line of `span`, and the byte range of the word it points at.
fn excerpt(span: &Span) -> Option<(String, std::ops::Range<usize>)> {
    let bytes = std::fs::read(&*span.file).ok()?;
    let line = String::from_utf8_lossy(&bytes).lines().nth(span.line.checked_sub(1)? as usize)?.to_owned();
    let start = match span.column {
        0 => line.len() - line.trim_start().len(),
        column => line.floor_char_boundary(column as usize - 1),
    };
    let word = line[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - start);
    let end = line.ceil_char_boundary(start + word.max(1));
    Some((line, start..end))
}

/// Renders in the manner of rustc, quoting the source where the file can be read.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        for (index, (span, label)) in self.labels.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            group = match excerpt(span) {
                Some((line, word)) => {
                    let snippet = Snippet::source(line).path(&*span.file).line_start(span.line as usize);
                    group.element(snippet.annotation(kind.span(word).label(label)))
                }
                None => group
                    .element(Origin::path(&*span.file).line(span.line as usize))
                    .elements((!label.is_empty()).then(|| Level::NOTE.message(label))),
            };
        }
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// Everything that one stage found wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Fails if `found` is not empty.
    pub fn check(found: Vec<Diagnostic>) -> Result<(), Self> {
        if found.is_empty() { Ok(()) } else { Err(Self(Self::distinct(found))) }
    }

    /// `found` without the repeats that inlining and unrolling cause.
    pub(crate) fn distinct(found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        IndexSet::<_>::from_iter(found).into_iter().collect()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
