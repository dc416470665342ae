//! The graph as text, which loses nothing and parses back. `docs/graph.md` describes it.
//!
//! A line is a declaration, a node, or the start or end of a region. What a declaration holds is written in RON, so a new
//! field of a table needs no code here.

mod line;
mod parse;
mod print;
mod references;

use ron::extensions::Extensions;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::parse::parse;
pub(crate) use self::print::Names;
use super::{ChannelId, FootprintId, MemoryId, ObjectId};

fn notation() -> ron::Options {
    let terse = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES;
    ron::Options::default().with_default_extension(terse)
}

/// The index of a row in one of the graph's tables, written as a letter and a number.
trait Id: Sized {
    fn parse(text: &str) -> Result<Self, String>;
}

macro_rules! id {
    ($name:ident, $letter:literal, $what:literal) => {
        impl Id for $name {
            fn parse(text: &str) -> Result<Self, String> {
                let number = text.strip_prefix($letter).and_then(|digits| digits.parse().ok());
                let id = number.filter(|number| *number < u32::MAX).map(Self::from_u32);
                id.ok_or_else(|| format!("`{text}` is not {} such as `{}0`", $what, $letter))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Id::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }
    };
}

id!(ObjectId, "o", "an object");
id!(MemoryId, "m", "a memory");
id!(ChannelId, "c", "a channel");
id!(FootprintId, "f", "a footprint");
