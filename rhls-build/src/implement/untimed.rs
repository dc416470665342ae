//! The limits on the clock that lie inside hard blocks, where nextpnr does not look.

use std::collections::HashMap;

use rhls_compiler::{ECP5_BLOCK_RAM_NS, ECP5_PRODUCT_NS};
use serde_json::Value;

use super::netlist::Netlist;

/// From the factors to the pins: of a product alone, and with the adder behind it. Both are from Project IceStorm's database.
const UP5K_PRODUCT_NS: f64 = 9.05;
const UP5K_SUM_NS: f64 = 10.84;

/// The shortest cycle that a block allows.
pub(super) struct Limit {
    pub(super) ns: f64,
    pub(super) cause: &'static str,
}

/// That of the slowest block. `arrivals` tells when the last input of each cell comes.
pub(super) fn slowest(netlist: &Netlist, arrivals: &HashMap<&str, f64>) -> Option<Limit> {
    let limits = netlist.cells().filter_map(|(name, cell)| {
        // nextpnr gives a cell of the iCE40 a new name as it packs it.
        let arrival = arrivals.get(format!("{name}_DSP").as_str()).or(arrivals.get(name));
        limit(cell, arrival.copied().unwrap_or(0.0))
    });
    limits.max_by(|left, right| left.ns.total_cmp(&right.ns))
}

fn limit(cell: &Value, arrival: f64) -> Option<Limit> {
    let parameter = |name: &str| cell["parameters"][name].as_str().unwrap_or_default();
    let is_set = |name: &str| parameter(name).contains('1');
    match cell["type"].as_str()? {
        "DP16KD" | "PDPW16KD" => Some(Limit { ns: ECP5_BLOCK_RAM_NS, cause: "a block RAM" }),
        "MULT18X18D"
            if ["REG_INPUTA_CLK", "REG_OUTPUT_CLK"].iter().all(|clock| parameter(clock).starts_with("CLK")) =>
        {
            Some(Limit { ns: ECP5_PRODUCT_NS, cause: "the multiplier of a DSP block" })
        }
        // nextpnr takes all its pins for those of registers.
        "SB_MAC16" => {
            let before = if is_set("A_REG") && is_set("B_REG") { 0.0 } else { arrival };
            let is_product_alone = parameter("TOPOUTPUT_SELECT").ends_with("11");
            let inside = if is_product_alone { UP5K_PRODUCT_NS } else { UP5K_SUM_NS };
            Some(Limit { ns: before + inside, cause: "the way to a DSP block and through it" })
        }
        _ => None,
    }
}
