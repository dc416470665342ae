//! The files that take a kernel with a bus into other tools' projects.

mod c_header;
mod litex;
mod registers;
mod svd;

use std::collections::HashSet;

use rhls_compiler::interface::Interface;

/// How the name of each file that [`files`] may give ends, after the kernel's name.
pub const ENDINGS: [&str; 4] = ["_hw.h", ".svd", ".core", "_litex.py"];

/// The name and the text of each file that goes beside `NAME.v`.
pub fn files(name: &str, interface: &Interface) -> Vec<(String, String)> {
    let Some(shell) = &interface.shell else { return Vec::new() };
    let map = shell.control.as_ref().map(|control| registers::Map::new(interface, control));
    let has_bus = map.is_some() || !shell.masters.is_empty();
    let texts = [
        map.as_ref().map(c_header::text),
        map.as_ref().map(svd::text),
        Some(fusesoc(name, &interface.module)),
        has_bus.then(|| litex::text(name, interface, shell)),
    ];
    ENDINGS.iter().zip(texts).filter_map(|(ending, text)| Some((format!("{name}{ending}"), text?))).collect()
}

/// A string of YAML or Python, both of which read JSON's.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// An identifier of C and of SVD in upper case, which is not yet among `taken`.
fn constant(name: &str, taken: &mut HashSet<String>) -> String {
    let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_").to_uppercase();
    while !taken.insert(name.clone()) {
        name += "_R";
    }
    name
}

fn fusesoc(name: &str, module: &str) -> String {
    let file = quoted(&format!("{name}.v"));
    format!(
        r#"CAPI=2:
name: "rhls:kernels:{module}:0"
description: "The kernel {module}, written by rhls"
filesets:
  rtl:
    files: [{file}]
    file_type: verilogSource-2005
targets:
  default:
    filesets: [rtl]
    toplevel: "{module}"
"#
    )
}
