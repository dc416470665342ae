//! Corrections to the delays that the scheduler plans with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::Span;

/// How much slower than planned a kernel's logic has been after place and route, in picoseconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Corrections {
    /// For all of it.
    pub margin_ps: u32,
    /// Beyond that, for the lines of these [keys](Self::key).
    pub lines_ps: BTreeMap<String, u32>,
}

impl Corrections {
    /// `fir.c:12`, which is the same from whichever folder the file is compiled.
    pub fn key(place: &Span) -> String {
        let file = std::path::Path::new(&*place.file).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), place.line)
    }

    pub(crate) fn of(&self, place: Option<&Span>) -> u32 {
        let place = place.filter(|_| !self.lines_ps.is_empty());
        place.and_then(|place| self.lines_ps.get(&Self::key(place))).copied().unwrap_or(0)
    }
}
