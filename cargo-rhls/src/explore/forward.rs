//! Keeps the shared options as words too, to hand them on to each design's commands.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

use crate::shared::Shared;

/// The options that a design sets for itself, or that only concern the search.
const KEPT: [&str; 6] = ["config", "clock_mhz", "schedule", "budget", "emit", "json"];

pub(super) struct Forwarded {
    pub(super) shared: Shared,
    pub(super) words: Vec<OsString>,
}

impl FromArgMatches for Forwarded {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let mut words = Vec::new();
        for option in Shared::augment_args(Command::new("")).get_arguments() {
            let id = option.get_id().as_str();
            if KEPT.contains(&id) || matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let name =
                option.get_long().map(|long| format!("--{long}")).or(option.get_short().map(|it| format!("-{it}")));
            for value in matches.get_raw(id).into_iter().flatten() {
                words.push(match &name {
                    Some(name) if option.get_action().takes_values() => {
                        [format!("{name}=").into(), value.to_owned()].join("".as_ref())
                    }
                    Some(name) => name.into(),
                    None if value.as_encoded_bytes().starts_with(b"-") => std::path::Path::new(".").join(value).into(),
                    None => value.to_owned(),
                });
            }
        }
        Ok(Self { shared: Shared::from_arg_matches(matches)?, words })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl Args for Forwarded {
    fn augment_args(command: Command) -> Command {
        Shared::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Shared::augment_args_for_update(command)
    }
}
