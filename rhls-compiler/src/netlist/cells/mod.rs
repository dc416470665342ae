//! The hard blocks of an ECP5 with their inner registers, which Yosys does not infer.
//!
//! Each instance has a twin in plain Verilog, which all tools but Yosys get.

pub(crate) mod block_ram;

use super::expression::join;
use super::live::Live;
use super::{Leaf, Netlist, Style};
use crate::base::logic::Value;
use crate::device::TILE;
use crate::device::timing::BlockProduct;

/// Where it is defined, the cells stand in place of their twins.
const MACRO: &str = "RHLS_ECP5_CELLS";

impl Netlist {
    /// The low `width` bits of the product of two factors that fit a DSP block, after one of its registers or two.
    pub(crate) fn block_product(
        &mut self,
        block: BlockProduct,
        enable: Value,
        factors: [Value; 2],
        width: u32,
    ) -> Value {
        let [left, right] = factors.map(|factor| self.extend(block.is_signed, factor, TILE));
        let product = self.unique(Leaf::Product(block), 2 * TILE, &[enable, left, right]);
        self.name(product, "product");
        self.extend(block.is_signed, product, width)
    }
}

/// What defines [`MACRO`], if `netlist` has any cell.
pub(super) fn preamble(netlist: &Netlist, live: &Live) -> String {
    let has_ram = live.rams.iter().any(|ram| netlist.rams[ram].style == Style::RegisteredBlock);
    if !has_ram && !has_product(netlist, live) {
        return String::new();
    }
    format!("\n`ifdef YOSYS\n`ifndef RHLS_PORTABLE\n`define {MACRO}\n`endif\n`endif\n")
}

fn has_product(netlist: &Netlist, live: &Live) -> bool {
    live.nets.iter().any(|net| matches!(netlist.other(net), Some(Leaf::Product(_))))
}

/// The module that each product of `netlist` is an instance of, if there is any.
pub(super) fn product_definition(netlist: &Netlist, live: &Live) -> String {
    if !has_product(netlist, live) {
        return String::new();
    }
    let mut pins = Vec::new();
    for (bus, width) in [('a', TILE), ('b', TILE), ('p', 2 * TILE)] {
        pins.extend((0..width).map(|bit| format!(".{}{bit}({bus}[{bit}])", bus.to_ascii_uppercase())));
    }
    pins.extend((0..TILE).map(|bit| format!(".C{bit}(1'b0)")));
    let source = include_str!("product.v").replace("DATA_PINS", &join(&pins, ", "));
    format!("\n{}", source.replace("rhls__product", &product_module(netlist)))
}

pub(super) fn product_module(netlist: &Netlist) -> String {
    format!("{}__product", netlist.module_name())
}
