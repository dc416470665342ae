//! Prints a netlist as Verilog-2005, with the definitions of all that it instantiates.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;

use super::expression::{join, range};
use super::live::Live;
use super::module::{Design, ModuleWriter};
use super::origin::{Origin, Origins};
use super::{Definition, Netlist, adapter, cells, dsp_registers};
use crate::base::logic::{Pure, Scope, Value};
use crate::spec::Device;
use crate::spec::interface::{Direction, Port};

/// How many one-bit gates are written into one expression.
const MOST_GATES: u32 = 6;

pub(crate) struct Printed {
    pub(crate) text: String,
    /// What each of its nets stands for.
    pub(crate) origins: Origins,
}

pub(crate) fn print(netlist: &Netlist, device: Device) -> Printed {
    let version = env!("CARGO_PKG_VERSION");
    let header =
        format!("// Written by rhls {version}.\n`default_nettype none\n/* verilator lint_off DECLFILENAME */\n");
    let mut origins = Origins::new();
    let definitions = definitions(netlist, device, "", &mut origins);
    Printed { text: format!("{header}{definitions}\n`default_nettype wire\n"), origins }
}

/// `path` leads to the instance of `netlist`.
fn definitions(netlist: &Netlist, device: Device, path: &str, origins: &mut Origins) -> String {
    let (mut text, mut adapters) = (String::new(), Vec::new());
    for instance in netlist.instances.values() {
        match &instance.definition {
            Definition::Netlist(inner) => {
                text += &definitions(inner, device, &format!("{path}{}.", instance.name), origins)
            }
            Definition::Adapter(adapter) => {
                let origin = Origin { name: "a bus adapter".to_owned(), span: instance.origin.clone() };
                origins.insert(format!("{path}{}", instance.name), origin);
                adapters.push(adapter.name());
            }
        }
    }
    let own = own_modules(netlist, device, path, origins);
    if netlist.instances.is_empty() {
        return own;
    }
    let adapters = adapter::definitions(adapters, netlist.module_name(), device.resources().has_lut_ram());
    // An adapter has no use for some of its signals, depending on its parameters; and Vitis names a port `interrupt`.
    format!(
        "{text}\n/* verilator lint_save */\n/* verilator lint_off UNUSED */\n/* verilator lint_off SYMRSVDWORD */\n\
         {own}{adapters}\n/* verilator lint_restore */\n"
    )
}

/// The module itself, and one definition for each set of its scopes that are equal.
fn own_modules(netlist: &Netlist, device: Device, path: &str, origins: &mut Origins) -> String {
    let live = Live::of(netlist);
    let declared = nets_to_declare(netlist, &live);
    let kept_registers = if device == Device::Ice40Up5k { dsp_registers::to_keep(netlist) } else { HashSet::new() };
    let design = Design { netlist, live: &live, declared: &declared, kept_registers, device };

    let mut nets = netlist.by_module(&live);
    for print in &netlist.prints {
        nets.entry(print.scope).or_default();
    }
    let mut modules = BTreeMap::new();
    for (module, mut own) in nets {
        own.retain(|net| declared.contains(*net));
        modules.insert(module, ModuleWriter::new(&design, module, own));
    }
    let crossing: BTreeSet<Value> = modules.values().flat_map(ModuleWriter::foreign_reads).collect();
    let mut top = modules.remove(&Scope::TOP).expect("the top module");

    // From a module's text after its name, to that name.
    let mut definitions = IndexMap::<String, &str>::new();
    for (module, mut inner) in modules {
        let inputs = inner.foreign_reads();
        let (outputs, mut used): (Vec<Value>, Vec<Value>) = inner.own().iter().partition(|net| crossing.contains(net));
        if inputs.is_empty() && outputs.is_empty() {
            continue;
        }
        let (mut ports, mut connections) = (Vec::new(), Vec::new());
        for &net in &inputs {
            ports.push(inner.declaration(Some("input"), net));
            connections.push(format!(".{}({})", inner.name(net), top.read(net)));
        }
        for &net in &outputs {
            ports.push(inner.declaration(Some("output"), net));
            connections.push(format!(".{}({})", inner.name(net), top.name(net)));
        }
        used.extend(inputs);
        let own_name = &netlist.modules[module].name;
        let own_origins = inner.origins();
        let definition = *definitions.entry(inner.finish(&ports, &used)).or_insert(own_name);
        let instance = top.instantiate(definition, &join(&connections, ", "));
        origins.extend(own_origins.into_iter().map(|(name, origin)| (format!("{path}{instance}.{name}"), origin)));
    }
    origins.extend(top.origins().into_iter().map(|(name, origin)| (format!("{path}{name}"), origin)));

    let mut used = top.own().to_vec();
    used.extend(crossing.iter().filter(|net| netlist[**net].scope != Scope::TOP));
    let ports: Vec<String> = netlist.ports().iter().map(port).collect();
    let mut text = cells::preamble(netlist, &live);
    let _ = write!(text, "\nmodule {} {}", netlist.module_name(), top.finish(&ports, &used));
    for (definition, name) in definitions {
        let _ = write!(text, "\nmodule {name} {definition}");
    }
    text + &cells::product_definition(netlist, &live)
}

fn port(port: &Port) -> String {
    let direction = if port.direction == Direction::Input { "input" } else { "output" };
    format!("{direction} wire {}{}", range(port.width), port.name)
}

/// All nets but wiring, and gates that are used once. Those are written out where they are used.
fn nets_to_declare(netlist: &Netlist, live: &Live) -> EntitySet<Value> {
    let mut declared = EntitySet::new();
    let mut gates = SecondaryMap::<Value, u32>::new();
    for net in netlist.values().filter(|net| live.nets.contains(*net)) {
        let node = &netlist[net];
        let inner: u32 = node.inputs.iter().map(|input| gates[*input]).sum();
        let is_gate = node.width == 1 && matches!(netlist.pure(net), Some(Pure::And | Pure::Or)) && node.name.is_none();
        if netlist.pure(net).is_some_and(|op| op.is_wiring() || *op == Pure::Not) {
            gates[net] = inner;
        } else if is_gate && live.uses[net] == 1 && inner < MOST_GATES {
            gates[net] = inner + 1;
        } else {
            declared.insert(net);
        }
    }
    declared
}
