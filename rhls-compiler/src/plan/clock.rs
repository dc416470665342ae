//! Says when a design cannot meet its clock, and what rules that out.

use super::thresholds::SURELY_MISSED;
use crate::base::Diagnostic;
use crate::base::logic::Value;
use crate::device::timing::Timing;
use crate::estimate::timing::critical_path;
use crate::netlist::{Leaf, Netlist};
use crate::spec::Options;

/// A warning, unless the design `netlist` of `kernel` may meet the clock.
pub(crate) fn check(kernel: &str, netlist: &Netlist, timing: &Timing, options: &Options) -> Option<Diagnostic> {
    let path = critical_path(netlist, timing, options.device);
    let nets = path.nets.iter().filter(|(netlist, net)| netlist.pure(*net).is_none_or(|op| !op.is_wiring()));
    let nets: Vec<(&Netlist, Value)> =
        nets.copied().filter(|(netlist, net)| netlist.other(*net) != Some(&Leaf::Wire)).collect();
    let (first, last) = (nets.first()?, nets.last()?);
    let [start, end] = [first, last].map(|(netlist, net)| netlist.origin(*net));

    let mhz = timing.mhz_of(path.delay);
    let cannot = |most: f64, cause: String| {
        let clock = options.clock_mhz;
        Diagnostic::warning(format!(
            "`{kernel}` cannot meet {clock} MHz, but at most about {most:.0}; the limit is {cause}"
        ))
    };
    let is_too_slow = mhz < SURELY_MISSED * options.clock_mhz;
    if let Some((block, most)) = timing.slowest_block(path.has_block_ram, path.has_product)
        && most < if is_too_slow { mhz } else { options.clock_mhz }
    {
        return Some(cannot(most, format!("the inside of {block}")).help("lower the clock"));
    }
    if !is_too_slow {
        return None;
    }
    let cause = match start.name == end.name && first.1 == last.1 {
        true => format!("the recurrence through {}", start.name),
        false => format!("the way from {} to {}", start.name, end.name),
    };
    let end_span = end.span.filter(|span| Some(span) != start.span.as_ref());
    let warning = cannot(mhz, cause).at(start.span, "it starts here").at(end_span, "it ends here");
    Some(warning.help("lower the clock, or see with `cargo rhls impl --close` how near it comes"))
}
