//! The register map for firmware in C.

use std::collections::HashSet;

use rhls_compiler::shell::{DataLayout, NamedType};
use rhls_compiler::signature::Type;

use super::constant;
use super::registers::{Map, Register};

pub(super) fn text(Map { name: kernel, control, registers }: &Map<'_>) -> String {
    let mut text =
        format!("/* Written by rhls. Offsets are in bytes. */\n#ifndef {kernel}_HW_H\n#define {kernel}_HW_H\n");
    if let Some(id) = control.id {
        text +=
            &format!("\n/* What GIE_ID reads in a bitstream with this very kernel. */\n#define {kernel}_ID {id:#x}u\n");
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
    if let Some(layout) = &control.layout {
        text += &layout_checks(kernel, layout);
        let mut taken = HashSet::new();
        for named in &layout.structs {
            text += &struct_check(kernel, named, &mut taken);
        }
    }
    text + "\n#endif\n"
}

/// Assertions that fail where C lays data out otherwise than the hardware does.
fn layout_checks(kernel: &str, layout: &DataLayout) -> String {
    let DataLayout { pointer_bytes, long_bytes, long_long_align, double_align, .. } = layout;
    format!(
        r#"
/* The hardware has the data layout of one processor, and would misread the memory of another. */
#ifndef __ASSEMBLER__
#include <stddef.h>
#if defined(__cplusplus) && __cplusplus >= 201103L
#define {kernel}_REQUIRE(holds, message) static_assert(holds, message)
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define {kernel}_REQUIRE(holds, message) _Static_assert(holds, message)
#else
#define {kernel}_REQUIRE(holds, message) extern char {kernel}_has_another_layout[(holds) ? 1 : -1]
#endif
#define {kernel}_REMEDY "; build the kernel for this processor with `cargo rhls synth --target TRIPLE`"
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the hardware is little-endian, and this processor is not"
#endif
struct {kernel}_long_long_layout {{ char first; long long second; }};
struct {kernel}_double_layout {{ char first; double second; }};
{kernel}_REQUIRE(sizeof(void *) == {pointer_bytes}, "the hardware has pointers of {pointer_bytes} bytes" {kernel}_REMEDY);
{kernel}_REQUIRE(sizeof(long) == {long_bytes}, "the hardware has a long of {long_bytes} bytes" {kernel}_REMEDY);
{kernel}_REQUIRE(offsetof(struct {kernel}_long_long_layout, second) == {long_long_align},
    "the hardware aligns a long long to {long_long_align} bytes" {kernel}_REMEDY);
{kernel}_REQUIRE(offsetof(struct {kernel}_double_layout, second) == {double_align},
    "the hardware aligns a double to {double_align} bytes" {kernel}_REMEDY);
#endif
"#
    )
}

/// A macro that checks the firmware's own definition of a struct, which a header cannot name by itself.
fn struct_check(kernel: &str, NamedType { name, ty }: &NamedType, taken: &mut HashSet<String>) -> String {
    let mut conditions = vec![format!("sizeof(type) == {}", ty.size())];
    member_offsets(ty, "", 0, &mut conditions);
    let label = constant(name, taken);
    format!(
        "\n/* Fails to compile unless `type` is laid out as the hardware has it. */\n\
         #define {kernel}_CHECK_{label}(type) {kernel}_REQUIRE( \\\n    {}, \\\n    \
         #type \" has another layout in the hardware\")\n",
        conditions.join(" && \\\n    ")
    )
}

/// Adds a condition for each member of `ty`, which is at `base` and whose members' names start with `path`.
fn member_offsets(ty: &Type, path: &str, base: u64, conditions: &mut Vec<String>) {
    let Type::Struct { fields, .. } = ty else { return };
    for field in fields {
        // C cannot take the offset of a bit-field, nor of a member of a Rust tuple.
        let is_named = field.name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        if field.bit_field.is_some() || !is_named {
            continue;
        }
        let (member, offset) = (format!("{path}{}", field.name), base + field.bit_offset / 8);
        conditions.push(format!("offsetof(type, {member}) == {offset}"));
        if field.ty.size() > 0 {
            conditions.push(format!("sizeof(((type *)0)->{member}) == {}", field.ty.size()));
        }
        member_offsets(&field.ty, &format!("{member}."), offset, conditions);
    }
}
