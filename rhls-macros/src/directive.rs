//! Turns directive attributes into the marker statements that the compiler reads.
//!
//! The compiler checks the options, so that a mistake gets the same message as in `#pragma HLS`.

use proc_macro::{Delimiter, Group, Ident, TokenStream, TokenTree};

use crate::syntax::{Attribute, Function, attributes, variable};
use crate::tokens::{
    Error, Result, ToTokens, as_group, code, is_punct, is_word, plain_name, regroup, respan, split_at_commas,
};

/// The directives that need no `rhls::` in front. Plain `inline` is Rust's own.
const NAMES: &[&str] = &[
    "allocation",
    "array_partition",
    "array_reshape",
    "bind_op",
    "bind_storage",
    "blackbox",
    "dataflow",
    "dependence",
    "interface",
    "latency",
    "loop_flatten",
    "loop_tripcount",
    "pipeline",
    "schedule",
    "unroll",
];

/// The options whose value is a word. Any other takes a constant expression.
const WORD_OPTIONS: &[&str] = &[
    "bundle",
    "class",
    "core",
    "direction",
    "impl",
    "instances",
    "mode",
    "module",
    "name",
    "offset",
    "op",
    "register_mode",
    "storage_impl",
    "storage_type",
    "style",
    "type",
];

/// The text by which the compiler knows a marker of [`announcements`].
const ANNOUNCEMENT: &str = "(written)";

/// Those that a statement can have, for the loop that is hidden in its chain of iterators.
const OF_CHAINS: &[&str] = &["loop_flatten", "loop_tripcount", "pipeline", "unroll"];
/// What the text of such a directive starts with, and the marker that ends its statement.
const CHAIN: &str = "(chain) ";
const END_OF_CHAIN: &str = "(end)";

/// Replaces each directive on the function, its parameters, its loops and its `let` statements.
pub(crate) fn lower(function: &mut Function) -> Result<()> {
    let mut statements = markers(&mut function.attributes, None)?;
    for parameter in &mut function.parameters {
        let variable = parameter.variable();
        if variable.is_none() && parameter.attributes.iter().any(is_directive) {
            return Err(Error::new(parameter.span(), "a parameter with a directive needs a plain name"));
        }
        statements.extend(markers(&mut parameter.attributes, variable.as_ref())?);
    }
    statements.extend(announcements(function.body.stream()));
    function.body = prepend(statements, &function.body)?;
    Ok(())
}

/// A marker for each directive among `tokens` that says only where it is written.
///
/// rustc drops the real marker if no way leads to it. The compiler warns of those that it then misses.
fn announcements(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut rest, mut output) = (&tokens[..], TokenStream::new());
    while !rest.is_empty() {
        let (found, after) = attributes(rest);
        // What `cfg` leaves out is no part of the program, and only a parser could tell where that ends.
        if found.iter().any(|attribute| attribute.path.first().is_some_and(|name| name.to_string() == "cfg")) {
            break;
        }
        for name in found.iter().filter(|attribute| is_directive(attribute)).filter_map(|it| it.path.last()) {
            let text = ANNOUNCEMENT.to_owned();
            output.extend(respan(code!("::rhls::__directive!($text, []);", text), name.span()));
        }
        if let Some(TokenTree::Group(group)) = after.first() {
            output.extend(announcements(group.stream()));
        }
        rest = after.get(1..).unwrap_or_default();
    }
    output
}

fn is_directive(attribute: &Attribute) -> bool {
    let path: Vec<String> = attribute.path.iter().map(Ident::to_string).collect();
    match path.as_slice() {
        [name] => NAMES.contains(&name.as_str()),
        [prefix, name] => prefix == "rhls" && name != "kernel" && name != "directives",
        _ => false,
    }
}

/// Takes the directives out of `attributes`. `subject` is the variable that they stand on.
fn markers(attributes: &mut Vec<Attribute>, subject: Option<&Ident>) -> Result<TokenStream> {
    attributes.extract_if(.., |attribute| is_directive(attribute)).map(|found| marker(&found, subject, "")).collect()
}

/// Takes the directives about a loop out of the `attributes` of a statement.
fn markers_of_chain(attributes: &mut Vec<Attribute>) -> Result<TokenStream> {
    let is_of_chain = |it: &mut Attribute| {
        is_directive(it) && it.path.last().is_some_and(|name| OF_CHAINS.contains(&name.to_string().as_str()))
    };
    attributes.extract_if(.., is_of_chain).map(|found| marker(&found, None, CHAIN)).collect()
}

fn marker(attribute: &Attribute, subject: Option<&Ident>, prefix: &str) -> Result<TokenStream> {
    let name = attribute.path.last().expect("a directive has a name");
    let mut text = format!("{prefix}{name}");
    let mut subject = subject.cloned();
    let mut integers = Vec::new();
    for option in split_at_commas(&attribute.arguments) {
        match option {
            [TokenTree::Ident(word)] => text += &format!(" {}", plain_name(word)),
            [TokenTree::Ident(key), equals, value @ ..] if is_punct(equals, '=') && !value.is_empty() => {
                let (key, word) = (plain_name(key).to_lowercase(), plain_name(&value.tokens()));
                if (key == "variable" || key == "port") && word != "return" {
                    subject = Some(variable(value).ok_or_else(|| Error::new(value[0].span(), "expected a variable"))?);
                } else if WORD_OPTIONS.contains(&key.as_str()) || ["true", "false", "return"].contains(&word.as_str()) {
                    text += &format!(" {key}={word}");
                } else {
                    text += &format!(" {key}=?");
                    integers.push(code!(", $value", value));
                }
            }
            _ => {
                let span = option.first().map_or(name.span(), TokenTree::span);
                return Err(Error::new(span, "expected `word` or `key = value`, with commas between options"));
            }
        }
    }
    if let Some(subject) = &subject {
        text +=
            &format!(" {}={}", if name.to_string() == "interface" { "port" } else { "variable" }, plain_name(subject));
    }
    // The marker's place in the source is what warnings about the directive point to.
    Ok(respan(code!("::rhls::__directive!($text, [$subject] $integers);", text, subject, integers), name.span()))
}

/// `block` with `statements` first and its own directives replaced.
fn prepend(statements: TokenStream, block: &Group) -> Result<Group> {
    let tokens: Vec<TokenTree> = block.stream().into_iter().collect();
    let is_inner_attribute = |chunk: &&[TokenTree]| is_punct(&chunk[0], '#') && is_punct(&chunk[1], '!');
    let (inner, rest) = tokens.split_at(3 * tokens.chunks_exact(3).take_while(is_inner_attribute).count());
    let mut new =
        Group::new(Delimiter::Brace, code!("$inner $statements $rest", inner, statements, rest = walk(rest)?));
    new.set_span(block.span());
    Ok(new)
}

fn walk(mut tokens: &[TokenTree]) -> Result<TokenStream> {
    let mut output = TokenStream::new();
    while let Some((token, after_token)) = tokens.split_first() {
        let (mut found, statement) = attributes(tokens);
        let Some(span) = found.iter().find(|attribute| is_directive(attribute)).map(|first| first.path[0].span())
        else {
            output.extend([match token {
                // Rebuilding a group blurs the places of its brackets in rustc's messages.
                TokenTree::Group(group) if group.to_string().contains('#') => {
                    regroup(group, walk(&group.stream().into_iter().collect::<Vec<_>>())?)
                }
                _ => token.clone(),
            }]);
            tokens = after_token;
            continue;
        };
        let (end, replaced) = if let Some(end) = loop_body(statement) {
            let block = as_group(&statement[end], Delimiter::Brace).expect("a loop's body is a block");
            (end, TokenTree::from(prepend(markers(&mut found, None)?, block)?).tokens())
        } else {
            let misplaced = || {
                Error::new(
                    span,
                    "a directive goes on a function, a parameter, a loop, or a `let` of one variable; one about a loop also on a statement with `;`",
                )
            };
            let end = end_of_statement(statement).ok_or_else(misplaced)?;
            let of_chain = markers_of_chain(&mut found)?;
            let name = let_name(statement);
            if name.is_none() && found.iter().any(is_directive) {
                return Err(misplaced());
            }
            let mut after = markers(&mut found, name.as_ref())?;
            if !of_chain.is_empty() {
                after.extend(code!("::rhls::__directive!($text, []);", text = END_OF_CHAIN.to_owned()));
            }
            output.extend(of_chain);
            (end, code!("; $after", after))
        };
        output.extend([found.tokens(), walk(&statement[..end])?, replaced]);
        tokens = &statement[end + 1..];
    }
    Ok(output)
}

/// The name, if `tokens` start with `let name`.
fn let_name(tokens: &[TokenTree]) -> Option<Ident> {
    let pattern_end = tokens.iter().position(|token| matches!(token, TokenTree::Punct(_)))?;
    variable(tokens.get(1..pattern_end).filter(|_| is_word(&tokens[0], "let"))?)
}

/// The index of the semicolon, unless `tokens` start with a statement that needs none.
fn end_of_statement(tokens: &[TokenTree]) -> Option<usize> {
    let first = tokens.first()?;
    let has_block = ["if", "match", "unsafe"].iter().any(|word| is_word(first, word))
        || as_group(first, Delimiter::Brace).is_some();
    tokens.iter().position(|token| is_punct(token, ';')).filter(|_| !has_block)
}

/// If `tokens` start with a loop: the index of its body, which is the first block that its header has no use for.
fn loop_body(tokens: &[TokenTree]) -> Option<usize> {
    let start = if is_punct(tokens.first()?, '\'') { 3 } else { 0 };
    if !["for", "while", "loop"].iter().any(|word| tokens.get(start).is_some_and(|token| is_word(token, word))) {
        return None;
    }
    let (mut blocks_owed, mut in_pattern) = (0, false);
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token {
            TokenTree::Ident(word) => match word.to_string().as_str() {
                "for" => (blocks_owed, in_pattern) = (blocks_owed + 1, true),
                "let" => in_pattern = true,
                "in" => in_pattern = false,
                "else" if is_word(tokens.get(index + 1)?, "if") => {}
                "while" | "loop" | "if" | "else" | "match" => blocks_owed += 1,
                _ => {}
            },
            TokenTree::Punct(_) if is_punct(token, '=') && !is_punct(&tokens[index - 1], '.') => in_pattern = false,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && !in_pattern => {
                let is_operand = match &tokens[index - 1] {
                    TokenTree::Punct(operator) => !".?>".contains(operator.as_char()),
                    other => ["in", "while", "if", "match", "unsafe", "const"].iter().any(|word| is_word(other, word)),
                };
                blocks_owed -= usize::from(!is_operand);
                if blocks_owed == 0 {
                    return Some(index);
                }
            }
            _ => {}
        }
    }
    None
}
