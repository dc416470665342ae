//! Reads a directive's text: a name, then words and `key=value` pairs in any order and letter case.

use super::Directive;
use super::grammar::{GRAMMARS, Grammar, UNSUPPORTED, Value};
use super::ledger::EntryId;
use super::settings::{Setting, Settings};
use crate::base::{Diagnostic, Span};

/// The arguments for a call of [`MARKER`](super::MARKER).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// The directive, with `?` in place of each integer.
    pub text: String,
    /// The variable whose address the call takes.
    pub variable: Option<String>,
    /// The expression for each `?`, which the source's compiler evaluates.
    pub integers: Vec<String>,
    /// Whether the directive marks its function as a kernel.
    pub is_top: bool,
}

impl Marker {
    /// Splits what follows `#pragma HLS`. The error is a warning that has no place yet.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let (grammar, mut settings) = read(text)?;
        let mut marker = Self {
            text: grammar.name.to_owned(),
            variable: settings.name("variable").filter(|name| !name.contains(',')),
            integers: Vec::new(),
            is_top: grammar.name == "top",
        };
        for Setting { key, value, .. } in settings.all {
            if grammar.keys.contains(&(key, Value::Integer)) {
                marker.text += &format!(" {key}=?");
                marker.integers.push(value);
            } else {
                marker.text += &format!(" {key}={value}");
            }
        }
        Ok(marker)
    }

    /// One for a `text` that cannot be parsed. The compiler warns of it, if a kernel reaches it.
    pub fn unparsed(text: &str) -> Self {
        Self { text: text.to_owned(), variable: None, integers: Vec::new(), is_top: false }
    }
}

impl Directive {
    /// Reads a directive whose integers are written out, such as `unroll factor=4`. The error is a warning.
    pub fn parse(text: &str, span: Option<Span>) -> Result<Self, Diagnostic> {
        let located = |warning: Diagnostic| warning.at(span.clone(), "ignored");
        let (grammar, mut settings) = read(text).map_err(located)?;
        let request = (grammar.meaning)(&mut settings).map_err(|cause| located(malformed(grammar, &cause)))?;
        let variable = settings.name("variable").or_else(|| settings.name("port"));
        let idle_options = settings.into_warnings().into_iter().map(located).collect();
        Ok(Self { request, variable, span, idle_options, entry: EntryId::default() })
    }
}

/// The one of `known` that `name` is likely a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let best = known.into_iter().min_by_key(|other| distance(name, other))?;
    (distance(name, best) <= name.len().max(best.len()).div_ceil(3)).then_some(best)
}

fn distance(first: &str, second: &str) -> usize {
    strsim::damerau_levenshtein(&first.to_lowercase(), &second.to_lowercase())
}

/// Advice on a name that is not among `known`: the nearest, or else all of them.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 20;
    let known: Vec<&str> = known.into_iter().collect();
    let any = || known.iter().copied().min_by_key(|other| distance(name, other)).filter(|_| known.len() > MOST_LISTED);
    match nearest(name, known.iter().copied()).or_else(any) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there is none to choose from".to_owned(),
        None => format!("the choices are `{}`", known.join("`, `")),
    }
}

fn malformed(grammar: &Grammar, cause: &str) -> Diagnostic {
    let keys: Vec<&str> = grammar.keys.iter().map(|(key, _)| *key).collect();
    Diagnostic::warning(format!("malformed `{}` directive: {cause}", grammar.name))
        .help(format!("its options are `{}`", keys.join("`, `")))
}

fn read(text: &str) -> Result<(&'static Grammar, Settings), Diagnostic> {
    let mut words = words(text).into_iter();
    let name = words.next().unwrap_or_default().to_lowercase();
    let Some(grammar) = GRAMMARS.iter().find(|grammar| grammar.name == name) else {
        return Err(if UNSUPPORTED.contains(&name.as_str()) {
            Diagnostic::warning(format!("the `{name}` directive is not supported")).help("remove it")
        } else {
            let known = GRAMMARS.iter().map(|grammar| grammar.name);
            Diagnostic::warning(format!("unknown directive `{name}`")).help(did_you_mean(&name, known))
        });
    };
    let mut settings = Settings::new(grammar.name);
    let mut words = words.peekable();
    while let Some(word) = words.next() {
        let (key, mut value) = setting(grammar, &word)?;
        // In `port=a,b` the comma joins names, and in `port=a,register` it parts options.
        let is_listed = |word: &String| {
            let follows_comma = text.split(',').skip(1).any(|rest| rest.trim_start().starts_with(word));
            follows_comma && !word.contains('=') && setting(grammar, word).is_err()
        };
        while let Some(name) = words.next_if(|word| ["port", "variable"].contains(&key) && is_listed(word)) {
            value += &format!(",{name}");
        }
        if settings.has(key) {
            return Err(malformed(grammar, &format!("`{key}` is given twice")));
        }
        settings.add(key, value);
    }
    Ok((grammar, settings))
}

fn setting(grammar: &Grammar, word: &str) -> Result<(&'static str, String), Diagnostic> {
    let (written, value) = word.split_once('=').map_or((word, None), |(key, value)| (key, Some(value)));
    let lower = written.to_lowercase();
    let choices = grammar.keys.iter().flat_map(|(key, kind)| {
        let words: &[&str] = if let Value::Choice(words) = kind { words } else { &[] };
        words.iter().map(move |word| (*key, *word))
    });
    let Some(&(key, kind)) = grammar.keys.iter().find(|(key, _)| *key == lower) else {
        let choice = choices.clone().find(|(_, word)| value.is_none() && *word == lower);
        if lower == "variable" {
            // In Rust, this is what a directive on a `let` or a parameter comes to.
            return Err(malformed(grammar, "it is not about a variable").help("put it on a loop or a function"));
        }
        return choice.map(|(key, word)| (key, word.to_owned())).ok_or_else(|| {
            let known = grammar.keys.iter().map(|(key, _)| *key).chain(choices.map(|(_, word)| word));
            malformed(grammar, &format!("unknown option `{written}`")).help(did_you_mean(written, known))
        });
    };
    let one_of = |words: &[&str], value: &str| {
        words.iter().find(|word| word.eq_ignore_ascii_case(value)).map(|word| (*word).to_owned()).ok_or_else(|| {
            malformed(grammar, &format!("`{key}` cannot be `{value}`")).help(did_you_mean(value, words.iter().copied()))
        })
    };
    let value = match (kind, value) {
        (Value::Flag, value) => one_of(&["true", "false"], value.unwrap_or("true"))?,
        (_, None | Some("")) => return Err(malformed(grammar, &format!("`{key}` needs a value"))),
        (Value::Choice(words), Some(value)) => one_of(words, value)?,
        // The source's compiler would drop the fraction.
        (Value::Integer, Some(value)) if value.parse().is_ok_and(|number: f64| number.fract() > 0.0) => {
            return Err(malformed(grammar, &format!("`{key}` must be a whole number, not `{value}`")));
        }
        (_, Some(value)) => value.trim_matches('"').to_owned(),
    };
    Ok((key, value))
}

/// Splits at spaces and commas, except within brackets and beside an operator: `factor = (N + 1) / 2` is one word.
fn words(text: &str) -> Vec<String> {
    const OPERATORS: &str = "=+-*/%<>&|^?:.";
    let mut words: Vec<String> = Vec::new();
    let (mut depth, mut gap, mut joins) = (0usize, false, false);
    for character in text.chars() {
        if depth == 0 && (character.is_whitespace() || character == ',' || character == ';') {
            gap = true;
            continue;
        }
        let operator = OPERATORS.contains(character);
        match words.last_mut() {
            Some(word) if !gap || joins || operator || character == '(' => word.push(character),
            _ => words.push(character.to_string()),
        }
        // `factor=?` and `instances=f<int>` are complete although they end in an operator.
        let complete = words.last().is_some_and(|word| {
            word.ends_with("=?") || (character == '>' && word.matches('<').count() == word.matches('>').count())
        });
        (gap, joins) = (false, operator && !complete);
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::super::{Hazard, Layout, Request, Split};
    use super::*;

    fn request(text: &str) -> Request {
        Directive::parse(text, None).unwrap().request
    }

    #[test]
    fn old_and_new_spellings_agree() {
        let cyclic = Request::ArrayPartition(Split { layout: Layout::Cyclic(4), dimension: 2 });
        assert_eq!(request("array_partition variable=a type=cyclic factor=4 dim=2"), cyclic);
        assert_eq!(request("ARRAY_PARTITION Variable = a CYCLIC dim=2 factor= 4\r"), cyclic);
        let hazard = Some(Hazard::ReadAfterWrite);
        let independent = Request::Dependence { intra: false, hazard, distance: None, dependent: false };
        assert_eq!(request("dependence variable=a inter RAW false"), independent);
        assert_eq!(request("dependence variable=a type=inter direction=raw dependent=false"), independent);
        assert_eq!(
            request("RESOURCE variable=a core=RAM_2P_BRAM"),
            request("bind_storage variable=a type=ram_2p impl=bram")
        );
    }

    #[test]
    fn markers_leave_expressions_to_the_compiler() {
        let marker = Marker::parse("Array_Partition factor = (N + 1) / 2 variable=Buf block dim=D").unwrap();
        assert_eq!(marker.text, "array_partition factor=? variable=Buf type=block dim=?");
        assert_eq!(marker.variable.as_deref(), Some("Buf"));
        assert_eq!(marker.integers, ["(N + 1)/2", "D"]);
    }

    #[test]
    fn mistakes_are_named() {
        let help = |text| Directive::parse(text, None).unwrap_err().help.unwrap();
        assert_eq!(help("pipelin"), "did you mean `pipeline`?");
        assert_eq!(help("unroll factr=2"), "did you mean `factor`?");
        assert_eq!(help("array_partition variable=a type=ciclic"), "did you mean `cyclic`?");
        for (text, cause) in [
            ("pipeline II=0", "at least 1"),
            ("pipeline II", "needs a value"),
            ("array_reshape variable=a block", "needs a `factor`"),
            ("latency min=3 max=2", "is above"),
            ("unroll factor=2 factor=4", "twice"),
            ("loop_merge", "not supported"),
        ] {
            assert!(Directive::parse(text, None).unwrap_err().message.contains(cause), "{text}");
        }
    }

    #[test]
    fn a_marker_means_what_its_directive_means() {
        let pieces = ["factor=2", "II = 3", "off", "variable=a", "cyclic", "dim=0", "max=7", "=", "(", ")", "é", "\""];
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..5000 {
            let mut text = GRAMMARS[random.usize(..GRAMMARS.len())].name.to_owned();
            for _ in 0..random.usize(..4) {
                text += &format!(" {}", pieces[random.usize(..pieces.len())]);
            }
            if let Ok(directive) = Directive::parse(&text, None) {
                let marker = Marker::parse(&text).unwrap();
                let filled = marker.integers.iter().fold(marker.text, |text, value| text.replacen('?', value, 1));
                assert_eq!(Directive::parse(&filled, None), Ok(directive), "{text}");
                accepted += 1;
            }
        }
        assert!(accepted > 400);
    }
}
