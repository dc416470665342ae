//! Wraps the generated module, the core, in a top module with adapters for standard buses and handshakes.
//!
//! The core is right however its ports stall, so no adapter can change a result. The adapters are the Verilog in
//! `netlist/adapter`; this code only chooses their parameters and connects them.

mod buffer;
mod call;
mod control;
mod free;
mod handshake;
pub(crate) mod identity;
mod lane;
mod map;
mod masters;
mod slave;
mod stream;
mod top;

use self::control::Registers;
use self::masters::Masters;
use self::top::Top;
use super::Module;
use crate::base::Diagnostic;
use crate::netlist::Netlist;
use crate::plan::ports::{Plan, Treatment};
use crate::schedule::Schedule;
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::{Adapter, Address, Protocol, Shell};
use crate::spec::signature::Kernel;
use crate::spec::{Device, LlvmModule};

/// What the core was made of, and what it has become.
pub(crate) struct Source<'a> {
    pub(crate) modules: &'a [LlvmModule],
    pub(crate) kernel: &'a Kernel,
    pub(crate) device: Device,
    pub(crate) schedule: &'a Schedule,
    pub(crate) core: Netlist,
}

impl Plan<'_> {
    /// What the core's module is to be called.
    pub(crate) fn core_name(kernel: &Kernel) -> String {
        format!("{}_core", kernel.name)
    }

    /// Gives the new top module, given the interface of the `core`.
    pub(crate) fn wrap(&self, source: Source<'_>, core: &Interface) -> Result<Module, Diagnostic> {
        let kernel = source.kernel;
        let reset_low = self.uses_axi();
        let mut net = if reset_low { Netlist::with_low_reset(&kernel.name) } else { Netlist::new(&kernel.name) };
        net.span = kernel.span.clone();
        let mut top = Top::new(net, core);
        let mut registers = Registers::new(self, &mut top, kernel)?;
        let mut outer = Interface { module: top.net.module_name().to_owned(), buses: Vec::new(), ..core.clone() };
        let Masters { masters, routes } = masters::build(self, source.schedule, &mut top, &mut outer.buses);

        for (index, (connection, member)) in outer.connections_mut().zip(&self.members).enumerate() {
            top.net.span = member.object.span.clone().or(kernel.span.clone());
            let adapter = match (member.treatment, &connection.hardware) {
                (Treatment::Slave, wires @ Hardware::Wires { .. }) => registers.value(&mut top, index, wires),
                (Treatment::Slave, ram @ Hardware::Ram { .. }) => registers.buffer(&mut top, index, ram),
                (Treatment::Pointer { in_register }, Hardware::Memory { address, bus }) => {
                    let address = if in_register {
                        Address::Register(registers.address(&mut top, index, address))
                    } else {
                        top.pass(address);
                        Address::Port(address.clone())
                    };
                    Adapter::Pointer { address, client: bus.and_then(|bus| routes[bus].client()) }
                }
                (Treatment::Handshake(_), Hardware::Stream { port: None }) => continue,
                (Treatment::Handshake(mode), Hardware::Stream { port: Some(port) }) => {
                    // A core whose calls overlap waits for its outputs by itself.
                    let is_awaited = self.protocol != Protocol::Free && !core.calls_overlap;
                    stream::build(&mut top, member, mode, port, is_awaited)
                }
                (Treatment::Handshake(_), Hardware::Wires { input: Some(port), .. }) if self.starts_when_valid() => {
                    handshake::take_directly(&mut top, port)
                }
                (Treatment::Handshake(mode), hardware) => {
                    handshake::check_fences(self, member, hardware, core)?;
                    handshake::build(&mut top, member, mode, hardware)
                }
                _ => {
                    top.pass_all(&connection.hardware);
                    if let Hardware::Memory { bus, .. } = &mut connection.hardware {
                        *bus = bus.and_then(|bus| routes[bus].port());
                    }
                    continue;
                }
            };
            connection.hardware = Hardware::Adapter(adapter);
        }
        top.net.span = kernel.span.clone();
        let control = registers.finish(&mut top, &source, &outer)?;
        let awaits = free::await_stream(self, &mut top, &outer)?;
        let error = call::build(self, &mut top, &mut outer);
        outer.shell = Some(Shell { reset_low, protocol: self.protocol, awaits, control, masters, error });
        let netlist = top.finish(source.core).map_err(|error| error.at(kernel.span.clone(), "in this kernel"))?;
        Ok(Module { interface: Interface { ports: netlist.ports(), ..outer }, netlist })
    }
}
