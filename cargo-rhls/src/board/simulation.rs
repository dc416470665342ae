//! Builds the virtual board.

use std::path::Path;

use rhls_build::internal::{Result, build_program};

use super::system::{System, TOP};

pub(super) const PROGRAM: &str = "virtual-board";

/// `verilog` is the top level of `system`, as it is written or as Yosys has mapped it.
pub(super) fn build(system: &System, verilog: &[u8], baud: u32, cycles_in_bit: u32, program: &Path) -> Result<()> {
    let ports =
        |is_input: bool| system.tied_ports.iter().filter(move |it| it.is_input == is_input).map(|it| &it.port).zip(0..);
    let inputs: String = ports(true).map(|(port, bit)| format!("top.{port} = bits >> {bit} & 1; ")).collect();
    let outputs: String = ports(false).map(|(port, bit)| format!(" | uint64_t(top.{port}) << {bit}")).collect();
    let main = format!(
        "constexpr int BAUD = {baud}, CYCLES_IN_BIT = {cycles_in_bit};\n\
         void set_pins(Vtop& top, uint64_t bits) {{ {inputs}}}\n\
         uint64_t get_pins(Vtop& top) {{ return 0{outputs}; }}\n{}",
        include_str!("virtual_board.cpp")
    );
    build_program(verilog, TOP, &main, program)
}
