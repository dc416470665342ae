//! Takes one line of a graph's text apart.

use serde::de::DeserializeOwned;

use super::{Id, notation};

/// What is left of a line. Each method takes something from its start, after any spaces.
#[derive(Clone, Copy)]
pub(super) struct Line<'a>(pub(super) &'a str);

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '\''
}

impl<'a> Line<'a> {
    /// Whether nothing but a comment is left.
    pub(super) fn is_over(self) -> bool {
        let rest = self.0.trim_start();
        rest.is_empty() || rest.starts_with("//")
    }

    /// The next word, without taking it. It is empty if a sign comes next.
    pub(super) fn peek(self) -> &'a str {
        let rest = self.0.trim_start();
        &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())]
    }

    pub(super) fn word(&mut self, what: &str) -> Result<&'a str, String> {
        let word = self.peek();
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.0 = &self.0.trim_start()[word.len()..];
        Ok(word)
    }

    /// Takes the word or sign `token`, if it comes next.
    pub(super) fn take(&mut self, token: &str) -> bool {
        let is_part_of_word = token.ends_with(is_in_word) && self.peek() != token;
        let Some(rest) = self.0.trim_start().strip_prefix(token).filter(|_| !is_part_of_word) else { return false };
        self.0 = rest;
        true
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn number(&mut self) -> Result<u32, String> {
        let before = *self;
        self.word("a number")?.parse().map_err(|_| before.expected("a number"))
    }

    pub(super) fn id<T: Id>(&mut self) -> Result<T, String> {
        T::parse(self.word("a row of a table")?)
    }

    /// A value in RON.
    pub(super) fn data<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let mut reader =
            ron::Deserializer::from_str_with_options(self.0, &notation()).map_err(|error| error.code.to_string())?;
        let value = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
        self.0 = reader.remainder();
        Ok(value)
    }

    pub(super) fn expected(self, what: &str) -> String {
        match self.0.split_whitespace().next() {
            Some(found) => format!("expected {what}, not `{found}`"),
            None => format!("expected {what} before the end of the line"),
        }
    }
}
