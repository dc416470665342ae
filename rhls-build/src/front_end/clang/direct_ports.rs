//! Gives each parameter whose type is one of `hls_directio.h` the protocol that the type names.

use clang_sys::CXType_Record;
use rhls_compiler::directive::{Directive, Placed, Request};

use super::libclang::Cursor;

/// In the order of `hls::mode`.
const MODES: [&str; 4] = ["ap_hs", "ap_vld", "ap_ack", "ap_none"];

/// The directive that the type of the parameter `declaration` stands for, if it does.
pub(super) fn directive(declaration: Cursor, name: &str) -> Option<Placed> {
    let port = Some(declaration.ty().canonical().pointee()).filter(|port| port.kind() == CXType_Record)?;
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
