//! Turns `#pragma HLS`, which clang drops, into calls of the compiler's marker function.
//!
//! As a call, a directive has its variable looked up and its numbers evaluated by clang, in the right scope and for
//! each instance of a template.

use std::ffi::OsString;
use std::path::Path;

use rhls_compiler::directive::{MARKER, Marker};
use rhls_compiler::{Diagnostic, LlvmModule, Span, modules};

use super::command::command;
use super::libclang::{Cursor, Unit};
use super::preprocessed::{self, Place, Pragma};
use super::signature::functions;
use super::{Source, bitcode};
use crate::error::Result;
use crate::front_end::Language;
use crate::{files, tools};

/// Stands between the expressions whose macros are expanded together.
const SEPARATOR: &str = "__rhls_next";

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
}

/// Whether a file could contribute to a `#pragma HLS`, directly or through a macro.
pub(super) fn may_be_in(text: &[u8]) -> bool {
    words(text).any(|word| word.eq_ignore_ascii_case(b"HLS") || word == b"AP")
        || text.windows(10).any(|it| it.eq_ignore_ascii_case(b"pragma ap "))
}

fn preprocess(arguments: &[OsString], options: &[&str]) -> Result<Vec<u8>> {
    Ok(tools::run(command(arguments).args(["-w", "-E"]).args(options))?.stdout)
}

/// The pragmas of `source`, or none if they cannot hold `word`. That saves running the preprocessor.
pub(super) fn mentioning(source: &Source, word: &str) -> Result<Vec<Pragma>> {
    for file in source.unit.files().iter().filter(|_| source.may_have_pragmas) {
        let text = files::read(file)?;
        if words(&text).any(|other| other.eq_ignore_ascii_case(word.as_bytes())) {
            return Ok(preprocessed::pragmas(&preprocess(&source.arguments, &[])?));
        }
    }
    Ok(Vec::new())
}

/// Where `source` says `#pragma HLS top`.
pub(super) fn tops(source: &Source) -> Result<Vec<Span>> {
    let pragmas = mentioning(source, "top")?;
    let is_top = |pragma: &Pragma| Marker::parse(&pragma.text).is_ok_and(|marker| marker.is_top);
    Ok(pragmas.into_iter().filter(is_top).map(|pragma| pragma.span).collect())
}

/// A pragma on its way to becoming a call.
struct Call {
    /// Its position among all pragmas.
    number: usize,
    pragma: Pragma,
    marker: Marker,
    /// A constant expression, without which the directive does not count.
    condition: Option<String>,
}

/// Splits `if (CONDITION) DIRECTIVE`.
fn split_condition(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.trim_start().split_at_checked(2)?;
    let (rest, mut depth) = (rest.trim_start(), 0);
    let closes = |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    };
    (word.eq_ignore_ascii_case("if") && rest.starts_with('(')).then(|| Some(rest.split_at(rest.find(closes)? + 1)))?
}

/// The bitcode of the file that `arguments` compile, or nothing if it has no directive. `after` is the command line for
/// its preprocessed form.
pub(super) fn compile(
    source: &Source,
    arguments: &[OsString],
    after: &[OsString],
    scratch: &Path,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Vec<u8>>> {
    let text = preprocess(arguments, &[])?;
    let mut calls = Vec::new();
    for (number, pragma) in preprocessed::pragmas(&text).into_iter().enumerate() {
        let (condition, directive) = split_condition(&pragma.text).unzip();
        let condition = condition.map(str::to_owned);
        match Marker::parse(directive.unwrap_or(&pragma.text)) {
            Ok(marker) => calls.push(Call { number, pragma, marker, condition }),
            // It is part of the signature.
            Err(_) if super::alias::options(&pragma).is_some() => {}
            Err(_) => {
                let marker = Marker::unparsed(directive.unwrap_or(&pragma.text));
                calls.push(Call { number, pragma, marker, condition });
            }
        }
    }
    expand_macros(&mut calls, arguments, scratch)?;

    let rewritten = scratch.join("rewritten");
    let after = [after, &[rewritten.clone().into()]].concat();
    while !calls.is_empty() {
        let (code, starts) = rewrite(&text, &calls, source.language);
        files::write(&rewritten, code)?;
        let error = match bitcode(&after) {
            Ok(bytes) => {
                let module = LlvmModule { name: source.path.display().to_string(), bytes };
                warnings.extend(unreachable(source, &calls, &module)?);
                return Ok(Some(module.bytes));
            }
            Err(error) => error,
        };
        // The file compiled without the calls, so the last one before the first error is at fault.
        let complaint = Unit::parse(&after)?.complaints().into_iter().find(|complaint| complaint.is_error);
        let blamed = complaint.and_then(|it| Some((starts.iter().rposition(|start| *start <= it.offset)?, it.message)));
        let Some((index, cause)) = blamed else { return Err(error) };
        // Without its address the compiler looks for the variable by name, and suggests the nearest.
        if calls[index].marker.variable.take().is_none() {
            warnings.push(
                Diagnostic::warning(format!("cannot use this directive: {cause}"))
                    .at(calls.remove(index).pragma.span, "ignored")
                    .help("put it among the statements of a function, with constants for its numbers"),
            );
        }
    }
    Ok(None)
}

/// A warning for each call that clang has left out of a function, because no way leads to it.
fn unreachable(source: &Source, calls: &[Call], module: &LlvmModule) -> Result<Vec<Diagnostic>> {
    let places = modules::places(module)?;
    let is_compiled = |function: &Cursor| places.functions.iter().any(|start| function.contains(start));
    let mut warnings = Vec::new();
    for Call { pragma, .. } in calls.iter().filter(|call| call.condition.is_none() && !call.marker.is_top) {
        let is_same_line = |kept: &Span| {
            kept.line == pragma.span.line
                && Path::new(&*kept.file).file_name() == Path::new(&*pragma.span.file).file_name()
        };
        if places.directives.iter().any(is_same_line) {
            continue;
        }
        // In a template, the code may be for other arguments.
        let is_around = |function: &&Cursor| function.contains(&pragma.span) && !function.is_template();
        if functions(source.unit.root()).iter().filter(is_around).any(is_compiled) {
            warnings.push(
                Diagnostic::warning("this directive is in code that can never run")
                    .at(pragma.span.clone(), "ignored")
                    .help("put it first in the body of its loop or function"),
            );
        }
    }
    Ok(warnings)
}

/// `clang -E` leaves macros in pragmas as they are. This runs it on only the definitions and the pragmas' values.
fn expand_macros(calls: &mut [Call], arguments: &[OsString], scratch: &Path) -> Result<()> {
    fn expressions(call: &mut Call) -> impl Iterator<Item = &mut String> {
        call.marker.variable.iter_mut().chain(&mut call.marker.integers).chain(&mut call.condition)
    }
    if calls.iter_mut().flat_map(expressions).all(|expression| expression.parse::<i64>().is_ok()) {
        return Ok(());
    }
    let mut input = Vec::new();
    let (mut pending, mut number) = (calls.iter_mut().peekable(), 0);
    let mut expanded = Vec::new();
    for line in preprocess(arguments, &["-dD"])?.split_inclusive(|byte| *byte == b'\n') {
        if line.starts_with(b"#define ") || line.starts_with(b"#undef ") {
            input.extend(line);
        } else if preprocessed::pragma_text(line).is_some() {
            for expression in pending.next_if(|call| call.number == number).into_iter().flat_map(expressions) {
                // An open bracket would take in the following lines. Left alone, it fails in its own call.
                if expression.matches('(').count() == expression.matches(')').count() {
                    input.extend(format!("{SEPARATOR} {expression} ;\n").bytes());
                    expanded.push(expression);
                }
            }
            number += 1;
        }
    }
    let path = scratch.join("values.c");
    files::write(&path, input)?;
    // A macro used with the wrong number of arguments fails here. Unexpanded, it is reported with its pragma's line.
    if let Ok(output) = preprocess(&[arguments[0].clone(), path.into()], &["-P", "-undef"]) {
        for (expression, value) in expanded.into_iter().zip(String::from_utf8_lossy(&output).split(SEPARATOR).skip(1)) {
            *expression = value.trim().trim_end_matches(';').replace('\n', " ");
        }
    }
    Ok(())
}

/// `text` with the calls in place of their pragmas, and the offset of each call.
fn rewrite(text: &[u8], calls: &[Call], language: Language) -> (Vec<u8>, Vec<usize>) {
    let mut code = declaration(language).into_bytes();
    let mut text = text.to_vec();
    let (mut starts, mut copied) = (Vec::new(), 0);
    for Call { pragma, marker, condition, .. } in calls {
        code.extend(&text[copied..pragma.bytes.start]);
        copied = pragma.bytes.end;
        starts.push(code.len());
        let mut call = expression(marker, language);
        if let Some(condition) = condition {
            call = format!("__builtin_choose_expr(!!{condition}, {call}, (void)0)");
        }
        let statement = match pragma.place {
            Place::BeforeBody => format!("if ({call}, 0) {{}} else"),
            Place::BeforeBrace(offset) if text[offset] == b'{' => {
                text[offset] = b' ';
                format!("{{ {call};")
            }
            Place::BeforeBrace(_) | Place::BetweenStatements => format!("{call};"),
        };
        code.extend(statement.bytes());
    }
    code.extend(&text[copied..]);
    (code, starts)
}

fn declaration(language: Language) -> String {
    let (linkage, space) = match language {
        Language::Cpp => ("extern \"C\"", ""),
        Language::OpenCl => ("#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable\n", "__constant"),
        _ => ("", ""),
    };
    format!("{linkage} void {MARKER}({space} const char *, const void *, ...) __attribute__((__nothrow__));\n")
}

fn expression(marker: &Marker, language: Language) -> String {
    let text: String = marker.text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
    let address = marker.variable.as_ref().map_or("0".to_owned(), |name| format!("__builtin_addressof({name})"));
    let integer = if language == Language::OpenCl { "long" } else { "long long" };
    let integers: String = marker.integers.iter().map(|value| format!(", ({integer})({value})")).collect();
    let call = format!("{MARKER}(\"{text}\", (const void *){address}{integers})");
    // A constexpr function must stay one.
    if language == Language::Cpp { format!("(__builtin_is_constant_evaluated() ? (void)0 : {call})") } else { call }
}
