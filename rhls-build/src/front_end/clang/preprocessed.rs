//! Finds `#pragma HLS` in the output of `clang -E`, where lines are joined, `_Pragma` is resolved and comments are gone.

use std::ops::Range;

use rhls_compiler::Span;

/// One `#pragma HLS` line.
#[derive(Debug, PartialEq)]
pub(super) struct Pragma {
    /// The line without its end, in the preprocessed text.
    pub(super) bytes: Range<usize>,
    /// What follows `HLS`.
    pub(super) text: String,
    pub(super) span: Span,
    pub(super) place: Place,
}

/// What a statement in place of a pragma would do to the code around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// Nothing.
    BetweenStatements,
    /// It would become the body of the `for`, `if` or label in front.
    BeforeBody,
    /// It would part the `{` at this offset from its head.
    BeforeBrace(usize),
}

/// What follows `#pragma HLS`, or its older spelling `#pragma AP`, if `line` is such a pragma.
pub(super) fn pragma_text(line: &[u8]) -> Option<String> {
    let rest = String::from_utf8_lossy(line.trim_ascii_start().strip_prefix(b"#pragma")?);
    let rest = rest.trim();
    let (name, text) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    (name.eq_ignore_ascii_case("HLS") || name.eq_ignore_ascii_case("AP")).then(|| text.trim().to_owned())
}

pub(super) fn pragmas(text: &[u8]) -> Vec<Pragma> {
    let mut found: Vec<Pragma> = Vec::new();
    let mut span = Span { file: "".into(), line: 1, column: 0 };
    let (mut start, mut code_before, mut placed) = (0, b"".as_slice(), 0);
    for line in text.split(|byte| *byte == b'\n') {
        let trimmed = line.trim_ascii();
        if let Some(next) = line_marker(line) {
            span = next;
            start += line.len() + 1;
            continue;
        }
        if let Some(text) = pragma_text(line) {
            let bytes = start..start + line.len();
            found.push(Pragma { bytes, text, span: span.clone(), place: Place::BetweenStatements });
        } else if !trimmed.is_empty() && !trimmed.starts_with(b"#") {
            for pragma in &mut found[placed..] {
                pragma.place = place(code_before, trimmed[0], start + line.len() - line.trim_ascii_start().len());
            }
            (code_before, placed) = (trimmed, found.len());
        }
        span.line = span.line.saturating_add(1);
        start += line.len() + 1;
    }
    found
}

fn place(code_before: &[u8], next: u8, next_offset: usize) -> Place {
    let last_word = code_before.rsplit(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next();
    let ends_function_head = matches!(last_word, Some(b"const" | b"noexcept"));
    match (code_before.last(), next) {
        (Some(b';' | b'{' | b'}') | None, _) | (_, b'}') => Place::BetweenStatements,
        (last, b'{') if last == Some(&b')') || ends_function_head => Place::BeforeBrace(next_offset),
        _ => Place::BeforeBody,
    }
}

/// Reads `# 12 "file.c" 1`.
fn line_marker(line: &[u8]) -> Option<Span> {
    let rest = str::from_utf8(line.strip_prefix(b"# ")?).ok()?;
    let (number, rest) = rest.split_once(" \"")?;
    let mut quoted = rest.rsplit_once('"')?.0.as_bytes();
    let mut file = Vec::new();
    loop {
        let (byte, rest) = match quoted {
            [] => break,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                (((a & 7) << 6) | ((b & 7) << 3) | (c & 7), rest)
            }
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', b'n', rest @ ..] => (b'\n', rest),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        file.push(byte);
        quoted = rest;
    }
    Some(Span { file: String::from_utf8_lossy(&file).into(), line: number.parse().ok()?, column: 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pragmas_know_their_line_and_place() {
        let text = b"# 7 \"d\\303\\251j\\\\a.c\" 2\nfor (;;)\n#pragma hls a\n\n#pragma HLS b\nx++;\n#pragma HLSL c\n\
                     #pragma HLS\nwhile (x)\n#pragma HLS d\n  { }";
        let found = pragmas(text);
        let summary: Vec<_> =
            found.iter().map(|pragma| (pragma.text.as_str(), pragma.span.line, pragma.place)).collect();
        let expected = [
            ("a", 8, Place::BeforeBody),
            ("b", 10, Place::BeforeBody),
            ("", 13, Place::BetweenStatements),
            ("d", 15, Place::BeforeBrace(text.len() - 3)),
        ];
        assert_eq!(summary, expected);
        assert_eq!(&*found[0].span.file, "déj\\a.c");
    }

    #[test]
    fn any_text_gives_ranges_that_hold_pragmas() {
        let pieces: [&[u8]; 12] =
            [b"\n", b"\n#pragma HLS ", b"# ", b"4294967295", b" \"", b"\\", b"\"", b"\xff", b")", b"{", b" ", b"\r"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: Vec<u8> = (0..12).flat_map(|_| pieces[random.usize(..pieces.len())]).copied().collect();
            for pragma in pragmas(&text) {
                assert_eq!(pragma_text(&text[pragma.bytes]), Some(pragma.text));
                if let Place::BeforeBrace(offset) = pragma.place {
                    assert_eq!(text[offset], b'{');
                }
            }
        }
    }
}
