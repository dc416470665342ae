//! Gives each parameter whose type is one of `hls_directio.h` the protocol that the type names.

use rhls_compiler::directive::{Directive, Placed, Request};

use super::libclang::{Cursor, Type};
use super::stream_parts;

/// In the order of `hls::mode`.
const MODES: [&str; 4] = ["ap_hs", "ap_vld", "ap_ack", "ap_none"];

/// The directives that the type of the parameter `declaration` stands for.
pub(super) fn directives(declaration: Cursor, name: &str) -> Vec<Placed> {
    let streams = stream_parts::streams_of(declaration, name).unwrap_or_default();
    streams.iter().filter_map(|stream| directive(stream.ty, &stream.name, declaration)).collect()
}

fn directive(port: Type, name: &str, declaration: Cursor) -> Option<Placed> {
    let spelling = port.unqualified().spelling();
    let arguments = spelling.strip_prefix("hls::directio<")?.strip_suffix('>')?;
    // clang leaves out the default mode.
    let mode = arguments.rsplit_once(", ").and_then(|(_, last)| last.parse::<usize>().ok()).unwrap_or(0);
    let mut directive = Directive::parse(&format!("interface {}", MODES.get(mode)?), declaration.span()).ok()?;
    directive.variable = Some(name.to_owned());
    if let Request::Interface { tuning, .. } = &mut directive.request {
        tuning.is_direct = true;
    }
    Some(Placed { function: None, loop_: None, directive })
}
