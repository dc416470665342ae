//! A loop that fills a stream and one that empties it, which may run at the same time.

use super::{Counter, Generator, MAX_TRIPS};
use crate::pick;

impl Generator<'_> {
    /// The stream holds every value, so that the loops may also share arrays and variables.
    pub(super) fn stream(&mut self) {
        let (language, target) = (self.language, pick(self.random, &self.scalars));
        let (name, element) = (format!("s{}", self.loops), language.name(target.ty));
        self.line(language.either(
            format!("RHLS_STREAM({element}) {name}; rhls_open(&{name}, {MAX_TRIPS});"),
            format!("let mut {name} = rhls::Stream::<{element}>::with_depth({MAX_TRIPS});"),
        ));
        let limit = pick(self.random, &[language.either("n", "n as usize"), "11"]);
        self.streaming_loop(limit, |generator| {
            let value = generator.expression(target.ty, 2);
            language.either(format!("rhls_write(&{name}, {value});"), format!("{name}.write({value});"))
        });
        let read = language.either(format!("rhls_read(&{name})"), format!("{name}.read()"));
        self.streaming_loop(limit, |_| {
            format!("{} = {};", target.name, language.binary(&target.name, "+", &read, target.ty))
        });
    }

    fn streaming_loop(&mut self, limit: &str, transfer: impl Fn(&mut Self) -> String) {
        self.loops += 1;
        let name = format!("i{}", self.loops);
        let c = format!("for (int {name} = 0; {name} < {limit}; {name}++) {{");
        self.line(self.language.either(c, format!("for {name} in 0usize..{limit} {{")));
        self.counters.push(Counter { name, end: MAX_TRIPS });
        self.is_streaming = true;
        for is_transfer in [false, true, false] {
            if is_transfer {
                let line = transfer(self);
                self.line(line);
            } else if self.one_in(2) {
                self.statement(1);
            }
        }
        self.is_streaming = false;
        self.counters.pop();
        self.line("}");
    }
}
