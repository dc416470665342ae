//! The register map, as a C header and an SVD file both list it.

use std::collections::HashSet;

use rhls_compiler::interface::{Hardware, Interface};
use rhls_compiler::shell::{Adapter, Address, ControlBus, Shell, Window};

use super::constant;

/// A name, the first bit, the width and what it means.
pub(super) type Field = (&'static str, u32, u32, &'static str);

const CONTROL: &[Field] = &[
    ("AP_START", 0, 1, "Write 1 to start a call"),
    ("AP_DONE", 1, 1, "A call has ended; reading clears it, or with ap_ctrl_chain AP_CONTINUE"),
    ("AP_IDLE", 2, 1, "No call is running"),
    ("AP_READY", 3, 1, "The arguments may change; reading clears it"),
    ("AP_CONTINUE", 4, 1, "Write 1 to let a kernel with ap_ctrl_chain go on"),
    ("AUTO_RESTART", 7, 1, "Start another call after each that succeeds"),
    ("INTERRUPT", 9, 1, "The level of the interrupt"),
    ("ABORT", 10, 1, "Write 1 to end the call early"),
    ("BUS_ERROR", 11, 1, "The last call got an error response"),
    ("ORDER_ERROR", 12, 1, "The last call accessed a streamed array out of order"),
    ("ABORTED", 13, 1, "The last call was aborted"),
    ("TRAP", 16, 16, "The trap site of the last call, or 0"),
];
const ID: Field = ("ID", 1, 31, "A hash of the kernel");
const GLOBAL: &[Field] = &[("ENABLE", 0, 1, "Lets the interrupt rise"), ID];
const EVENTS: &[Field] = &[("AP_DONE", 0, 1, "A call has ended"), ("AP_READY", 1, 1, "The arguments may change")];
const FLAGS: &[Field] = &[("AP_VLD", 0, 1, "The call has stored the value; reading clears it")];

pub(super) struct Register {
    pub(super) name: String,
    pub(super) meaning: &'static str,
    pub(super) window: Window,
    pub(super) is_writable: bool,
    pub(super) fields: &'static [Field],
}

pub(super) struct Map<'a> {
    /// The module's.
    pub(super) name: String,
    pub(super) control: &'a ControlBus,
    pub(super) registers: Vec<Register>,
}

impl<'a> Map<'a> {
    pub(super) fn new(interface: &Interface, control: &'a ControlBus) -> Self {
        let (mut registers, mut taken) = (Vec::new(), HashSet::new());
        let mut add = |name: &str, meaning, window, is_writable, fields| {
            registers.push(Register { name: constant(name, &mut taken), meaning, window, is_writable, fields });
        };
        let word = |offset| Window { offset, bytes: 4 };
        if interface.shell.as_ref().is_some_and(Shell::is_commanded) {
            add("AP_CTRL", "Control and status", word(0), true, CONTROL);
            add("GIE", "Global interrupt enable", word(4), true, GLOBAL);
            add("IER", "Interrupt enables", word(8), true, EVENTS);
            add("ISR", "Pending interrupts; writing 1 toggles a bit", word(12), true, EVENTS);
        } else if control.id.is_some() {
            add("GIE", "The ID alone, since the kernel starts by itself", word(4), false, &[ID]);
        }
        if let Some(window) = control.result {
            add("AP_RETURN", "The result", window, false, &[]);
        }
        for connection in interface.connections() {
            let (Hardware::Adapter(adapter), name) = (&connection.hardware, &connection.name) else { continue };
            match *adapter {
                Adapter::Registers { input, output, .. } => {
                    let (before, after) = if input.and(output).is_some() { ("_i", "_o") } else { ("", "") };
                    input.inspect(|window| add(&format!("{name}{before}_data"), "An input", *window, true, &[]));
                    if let Some(window) = output {
                        add(&format!("{name}{after}_data"), "An output", window, false, &[]);
                        add(&format!("{name}{after}_ctrl"), "Its flags", word(window.end()), false, FLAGS);
                    }
                }
                Adapter::Buffer { window, .. } => add(&format!("{name}_base"), "An array", window, true, &[]),
                Adapter::Pointer { address: Address::Register(window), .. } => {
                    add(&format!("{name}_data"), "An address in memory", window, true, &[]);
                }
                _ => {}
            }
        }
        Self { name: interface.module.to_uppercase(), control, registers }
    }
}
