//! Shrinks a program that fails, by leaving out options, statements and the heads of blocks.

use std::path::Path;

use rhls_build::internal::Result;

use crate::trial::{Failure, Kind, Trial, Verdict};

/// The smallest trial found that fails as `trial` does, and its failure.
pub(crate) fn reduce(trial: Trial, failure: Failure, binary: &Path) -> Result<(Trial, Failure)> {
    let mut best = Best { trial, failure, binary };
    // What is declared early can go only after its uses.
    while best.drop_statements()? {}
    for index in (0..best.trial.options.len()).rev() {
        let mut candidate = best.trial.clone();
        candidate.options.remove(index);
        best.offer(candidate)?;
    }
    Ok((best.trial, best.failure))
}

struct Best<'a> {
    trial: Trial,
    failure: Failure,
    binary: &'a Path,
}

impl Best<'_> {
    /// Takes `candidate` if it fails in the same way.
    fn offer(&mut self, mut candidate: Trial) -> Result<bool> {
        let Verdict::Failed(failure) = candidate.run(self.binary)? else { return Ok(false) };
        if cause(&failure) != cause(&self.failure) {
            return Ok(false);
        }
        (self.trial, self.failure) = (candidate, failure);
        Ok(true)
    }

    /// Goes over the kernel's file once, outer statements first. Returns whether it got shorter.
    fn drop_statements(&mut self) -> Result<bool> {
        let (mut first, mut shrunk) = (0, false);
        loop {
            let text = self.trial.files[0].1.clone();
            let lines: Vec<&str> = text.lines().collect();
            if first >= lines.len() {
                return Ok(shrunk);
            }
            let mut taken = false;
            for kept in without_statement(&lines, first) {
                let mut candidate = self.trial.clone();
                candidate.files[0].1 = kept.join("\n") + "\n";
                candidate.expected = None;
                taken = taken || self.offer(candidate)?;
            }
            shrunk |= taken;
            first += usize::from(!taken);
        }
    }
}

/// What stays the same while a program shrinks.
fn cause(failure: &Failure) -> (Kind, String) {
    // The place of a panic; the words of a message before the first name or number in it.
    let end = |character: char| match failure.kind {
        Kind::Crash => character == ' ',
        _ => character == '`' || character.is_ascii_digit(),
    };
    (failure.kind, failure.summary.split(end).next().unwrap_or_default().to_owned())
}

/// `lines` without the statement that starts at `first`, and then, if that is a block, with only its contents.
fn without_statement<'a>(lines: &[&'a str], first: usize) -> Vec<Vec<&'a str>> {
    // Functions and globals are left out by the compiler once nothing uses them, so trying them is wasted time.
    let line = lines[first];
    if !line.starts_with(' ') || line.trim_start().starts_with('}') || line.contains("transparent_crc") {
        return Vec::new();
    }
    let opens_below = !line.ends_with([';', '{', '}']) && lines.get(first + 1).is_some_and(|next| next.trim() == "{");
    let head = first + usize::from(opens_below);
    let mut depth = 0;
    let balanced = |line: &&str| {
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        depth <= 0
    };
    let Some(last) = lines[head..].iter().position(balanced).map(|offset| head + offset) else { return Vec::new() };
    let (before, after) = (&lines[..first], &lines[last + 1..]);
    let contents = (last > head + 1).then(|| [before, &lines[head + 1..last], after].concat());
    [[before, after].concat()].into_iter().chain(contents).collect()
}

#[cfg(test)]
mod tests {
    use super::without_statement;

    #[test]
    fn a_block_goes_whole_or_leaves_its_contents() {
        let lines = ["f() {", " for (;;)", " {", "  if (a) {", "   b;", "  }", " }", " c;", "}"];
        let candidates = |first| without_statement(&lines, first).iter().map(|kept| kept.concat()).collect::<Vec<_>>();
        assert_eq!(candidates(1), ["f() { c;}", "f() {  if (a) {   b;  } c;}"]);
        assert_eq!(candidates(4), ["f() { for (;;) {  if (a) {  } } c;}"]);
        assert!(candidates(0).is_empty() && candidates(5).is_empty());
    }
}
