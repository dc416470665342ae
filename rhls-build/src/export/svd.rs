//! The register map as CMSIS-SVD. Its names are identifiers and its descriptions are fixed, so nothing needs escaping.

use super::registers::{Field, Map, Register};

fn field((name, first, width, meaning): &Field) -> String {
    format!(
        "            <field><name>{name}</name><description>{meaning}</description>\
         <bitOffset>{first}</bitOffset><bitWidth>{width}</bitWidth></field>\n"
    )
}

fn register(Register { name, meaning, window, is_writable, fields }: &Register) -> String {
    let (array, index) = match window.bytes.div_ceil(4) {
        1 => (String::new(), ""),
        words => (format!("<dim>{words}</dim><dimIncrement>4</dimIncrement>"), "[%s]"),
    };
    let (offset, access) = (window.offset, if *is_writable { "read-write" } else { "read-only" });
    let fields: String = fields.iter().map(field).collect();
    let fields = if fields.is_empty() { fields } else { format!("          <fields>\n{fields}          </fields>\n") };
    format!(
        "        <register>
          {array}<name>{name}{index}</name><description>{meaning}</description>
          <addressOffset>{offset:#x}</addressOffset><access>{access}</access>
{fields}        </register>\n"
    )
}

pub(super) fn text(Map { name, control, registers }: &Map<'_>) -> String {
    let (size, registers) = (1_u64 << control.address_bits, registers.iter().map(register).collect::<String>());
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<device schemaVersion="1.3" xmlns:xs="http://www.w3.org/2001/XMLSchema-instance" xs:noNamespaceSchemaLocation="CMSIS-SVD.xsd">
  <name>{name}</name>
  <version>1</version>
  <description>Written by rhls. Set the base address to where the system has the kernel.</description>
  <addressUnitBits>8</addressUnitBits>
  <width>32</width>
  <size>32</size>
  <resetValue>0</resetValue>
  <resetMask>0xffffffff</resetMask>
  <peripherals>
    <peripheral>
      <name>{name}</name>
      <description>The control bus of a kernel</description>
      <baseAddress>0x40000000</baseAddress>
      <addressBlock><offset>0</offset><size>{size:#x}</size><usage>registers</usage></addressBlock>
      <registers>
{registers}      </registers>
    </peripheral>
  </peripherals>
</device>
"#
    )
}
