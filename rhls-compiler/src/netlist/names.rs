//! Makes identifiers that Verilog, SystemVerilog and the C++ of a Verilated model all accept.

use std::collections::{HashMap, HashSet};

/// Separated by white space.
const RESERVED: &str = include_str!("reserved.txt");
const LONGEST: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Names {
    taken: HashSet<String>,
    counts: HashMap<String, u32>,
}

/// Letters and digits, with single underscores between runs of them.
fn plain(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut plain = words.join("_");
    if !plain.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        plain.insert(0, 'v');
    }
    plain.truncate(LONGEST);
    plain.trim_end_matches('_').to_owned()
}

impl Names {
    /// `name` itself if it will do; else, as in Vitis, with `_r` added.
    pub(crate) fn exact(&mut self, name: &str) -> String {
        let mut name = plain(name);
        if RESERVED.split_ascii_whitespace().any(|word| word == name) {
            name += "_r";
        }
        if self.taken.insert(name.clone()) { name } else { self.numbered(&name) }
    }

    /// Keeps `name` from being given out.
    pub(super) fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// `name` with a number, which no reserved word has.
    pub(crate) fn numbered(&mut self, name: &str) -> String {
        self.numbered_with_ending(name, "")
    }

    pub(super) fn numbered_with_ending(&mut self, name: &str, ending: &str) -> String {
        let name = plain(name);
        let count = self.counts.entry(name.clone()).or_default();
        loop {
            *count += 1;
            let candidate = format!("{name}_{count}{ending}");
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn keywords_clashes_and_odd_letters_get_other_names() {
        let mut names = Names::default();
        let given = ["a", "A", "a", "reg", "reg_r", "class", "__x__y", "größe", "9", ""].map(|name| names.exact(name));
        assert_eq!(given, ["a", "A", "a_1", "reg_r", "reg_r_1", "class_r", "x_y", "gr_e", "v9", "v"]);
        assert_eq!(names.numbered("a"), "a_2");
    }
}
