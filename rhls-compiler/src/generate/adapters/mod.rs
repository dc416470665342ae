//! Wraps the generated module, the core, in a top module with adapters for standard buses and handshakes.
//!
//! The core is right however its ports stall, so no adapter can change a result. The adapters are the Verilog in
//! `verilog/`; this code only chooses their parameters and connects them.

mod buffer;
mod call;
mod control;
mod free;
mod handshake;
mod identity;
mod lane;
mod map;
mod masters;
mod slave;
mod stream;
mod top;

use self::control::Registers;
use self::masters::Masters;
use self::top::{ModuleText, Top};
use crate::base::Diagnostic;
use crate::netlist::names::Names;
use crate::plan::ports::{Plan, Treatment};
use crate::spec::LlvmModule;
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::{Adapter, Address, Protocol, Shell};
use crate::spec::signature::Kernel;

/// What the core was made of, and what it has become.
pub(crate) struct Source<'a> {
    pub(crate) modules: &'a [LlvmModule],
    pub(crate) kernel: &'a Kernel,
    pub(crate) verilog: &'a str,
}

impl Plan<'_> {
    /// What the core's module is to be called.
    pub(crate) fn core_name(kernel: &Kernel) -> String {
        format!("{}_core", kernel.name)
    }

    /// Gives the Verilog that goes after the core's, and the interface of the new top module.
    pub(crate) fn wrap(&self, source: &Source<'_>, core: &Interface) -> Result<(String, Interface), Diagnostic> {
        let kernel = source.kernel;
        let mut top = Top::new(Names::default().exact(&kernel.name), core);
        let reset_low = self.uses_axi();
        top.clock_and_reset(reset_low);
        let mut registers = Registers::new(self, kernel, core)?;
        let mut outer = Interface { module: top.module.clone(), buses: Vec::new(), ..core.clone() };
        let Masters { masters, routes } = masters::build(self, &mut top, &mut outer.buses);

        for (index, (connection, member)) in outer.connections_mut().zip(&self.members).enumerate() {
            let adapter = match (member.treatment, &connection.hardware) {
                (Treatment::Slave, wires @ Hardware::Wires { .. }) => registers.value(&mut top, index, wires),
                (Treatment::Slave, ram @ Hardware::Ram { .. }) => registers.buffer(&mut top, index, ram),
                (Treatment::Pointer { in_register }, Hardware::Memory { address, bus }) => {
                    let address = if in_register {
                        Address::Register(registers.address(&mut top, index, address))
                    } else {
                        Address::Port(top.pass(address))
                    };
                    Adapter::Pointer { address, client: bus.and_then(|bus| routes[bus].client()) }
                }
                (Treatment::Handshake(_), Hardware::Stream { port: None }) => continue,
                (Treatment::Handshake(mode), Hardware::Stream { port: Some(port) }) => {
                    stream::build(&mut top, member, mode, port, self.protocol != Protocol::Free)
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
        let control = registers.finish(&mut top, source, &outer)?;
        let awaits = free::await_stream(self, &mut top, &outer)?;
        let error = call::build(self, &mut top, &mut outer);
        outer.shell = Some(Shell { reset_low, protocol: self.protocol, awaits, control, masters, error });
        let has_lut_ram = self.graph.tables.resources.has_lut_ram;
        let ModuleText { verilog, ports } =
            top.finish(has_lut_ram).map_err(|error| error.at(kernel.span.clone(), "in this kernel"))?;
        Ok((verilog, Interface { ports, ..outer }))
    }
}
