//! The register map for firmware in C.

use super::registers::{Map, Register};

pub(super) fn text(Map { name: kernel, control, registers }: &Map<'_>) -> String {
    let mut text =
        format!("/* Written by rhls. Offsets are in bytes. */\n#ifndef {kernel}_HW_H\n#define {kernel}_HW_H\n");
    if let Some(id) = control.id {
        text +=
            &format!("\n/* What GIE_ID reads in a bitstream with this interface. */\n#define {kernel}_ID {id:#x}u\n");
    }
    for Register { name, meaning, window, fields, .. } in registers {
        text += &format!("\n/* {meaning}. */\n#define {kernel}_ADDR_{name} {:#04x}u\n", window.offset);
        text += &format!("#define {kernel}_BYTES_{name} {}u\n", window.bytes);
        for (field, first, width, meaning) in *fields {
            let mask = u32::MAX >> (32 - width) << first;
            text += &format!("#define {kernel}_MASK_{name}_{field} {mask:#x}u /* {meaning}. */\n");
            if *width > 1 {
                text += &format!("#define {kernel}_SHIFT_{name}_{field} {first}\n");
            }
        }
    }
    text + "\n#endif\n"
}
