//! Builds the program that runs a kernel natively for the bindings.

use std::path::Path;
use std::process::Command;

use rhls_compiler::interface::{Interface, Processes};
use rhls_compiler::signature::{Kernel, Passing};
use rhls_compiler::{LlvmModule, host};

use crate::error::Result;
use crate::files;
use crate::sim::Toolkit;
use crate::tools::run;

pub(super) const PROGRAM: &str = "program";
/// The initial bytes of the shared globals, one after another.
pub(super) const GLOBALS: &str = "globals";

/// Writes [`PROGRAM`] and [`GLOBALS`] in `folder`.
pub(super) fn build(
    toolkit: &Toolkit,
    modules: &[LlvmModule],
    kernel: &Kernel,
    interface: &Interface,
    folder: &Path,
) -> Result<()> {
    files::write(&folder.join("kernel.o"), host::alone(modules, kernel, interface)?)?;
    files::write(&folder.join("unset.h"), rhls_templates::simulator::UNSET_HEADER)?;
    for (name, text) in rhls_templates::PROCESS_HEADERS {
        files::write(&folder.join(name), text)?;
    }
    files::write(&folder.join("kernel.h"), header(kernel, interface))?;
    files::write(&folder.join("native.c"), rhls_templates::NATIVE_PROGRAM)?;
    // The C++ driver links the library that virtual functions need.
    run(toolkit.driver().current_dir(folder).args(["-O1", "-w", "kernel.o", "-x", "c", "native.c", "-o", PROGRAM]))?;
    files::write(&folder.join(GLOBALS), run(Command::new(folder.join(PROGRAM)).arg("globals"))?.stdout)
}

fn header(kernel: &Kernel, Interface { globals, free_running, processes, .. }: &Interface) -> String {
    let (arguments, result) = (kernel.arguments.len(), kernel.arguments.len() + globals.len());
    let mut text = format!("enum {{ ARGUMENTS = {arguments}, GLOBALS = {} }};\n", globals.len());
    text += &format!("enum {{ FREE_RUNNING = {} }};\n", u8::from(*free_running));
    text += &format!("enum {{ HAS_STAGES = {} }};\n", u8::from(*processes == Some(Processes::Stages)));
    let by_value =
        kernel.arguments.iter().map(|argument| if argument.passing == Passing::Value { "1, " } else { "0, " });
    text += &format!("static const char is_value[] = {{{}0}};\n", String::from_iter(by_value));
    let mut regions = String::new();
    for (index, global) in globals.iter().enumerate() {
        text += &format!("extern char rhls_native_global{index}[];\n");
        regions += &format!("[{}] = {{rhls_native_global{index}, {}}}, ", arguments + index, global.ty.size());
    }
    text += &format!("static struct region regions[] = {{{regions}[{result}] = {{0}}}};\n");

    let passed = (0..arguments).chain(kernel.result.as_ref().map(|_| result));
    let (types, values): (Vec<_>, Vec<_>) = passed.map(|index| ("void *", format!("regions[{index}].address"))).unzip();
    text += &format!("void rhls_native_entry({});\n", types.join(", "));
    text + &format!("static void call_kernel(void) {{ rhls_native_entry({}); }}\n", values.join(", "))
}
