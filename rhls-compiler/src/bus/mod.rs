//! Wraps the generated module, the core, in a top module with adapters for standard buses and handshakes.
//!
//! The core is right however its ports stall, so no adapter can change a result. The adapters are the Verilog in
//! `verilog/`; this code only chooses their parameters and connects them.

mod buffer;
mod call;
mod control;
mod description;
mod handshake;
mod lane;
mod masters;
mod plan;
mod slave;
mod stream;
mod timing;
mod top;

pub use description::{Adapter, Address, Client, ControlBus, Family, Lane, Master, Protocol, Shell, Signal, Window};
pub(crate) use plan::Plan;

use self::control::Registers;
use self::plan::Treatment;
use self::top::Top;
use crate::Diagnostic;
use crate::interface::{Hardware, Interface};
use crate::netlist::names::Names;
use crate::signature::Kernel;

impl Plan<'_> {
    /// What the core's module is to be called.
    pub(crate) fn core_name(kernel: &Kernel) -> String {
        format!("{}_core", kernel.name)
    }

    /// Gives the Verilog that goes after the core's, and the interface of the new top module.
    pub(crate) fn wrap(&self, kernel: &Kernel, core: &Interface) -> Result<(String, Interface), Diagnostic> {
        let mut top = Top::new(Names::default().exact(&kernel.name), core);
        let reset_low = self.uses_axi();
        top.clock_and_reset(reset_low);
        let mut registers = Registers::new(self, kernel)?;
        let mut outer = Interface { module: top.module.clone(), buses: Vec::new(), ..core.clone() };
        let (masters, routes) = masters::build(self, &mut top, &mut outer.buses);

        for (connection, member) in outer.connections_mut().zip(&self.members) {
            let adapter = match (member.treatment, &connection.hardware) {
                (Treatment::Slave, Hardware::Wires { input, output, output_valid }) => registers.value(
                    &mut top,
                    member,
                    input.as_deref(),
                    output.as_deref().zip(output_valid.as_deref()),
                )?,
                (Treatment::Slave, ram @ Hardware::Ram { .. }) => registers.buffer(member, ram),
                (Treatment::Pointer { in_register }, Hardware::Memory { address, bus }) => Adapter::Pointer {
                    address: match in_register {
                        true => Address::Register(registers.address(&mut top, member, address)?),
                        false => Address::Port(top.pass(address)),
                    },
                    client: bus.and_then(|bus| routes[bus].client()),
                },
                (Treatment::Handshake(_), Hardware::Stream { port: None }) => continue,
                (Treatment::Handshake(mode), Hardware::Stream { port: Some(port) }) => {
                    stream::build(&mut top, member, mode, port, self.protocol != Protocol::Free)
                }
                (Treatment::Handshake(mode), hardware) => handshake::build(&mut top, member, mode, hardware),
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
        let control = registers.finish(&mut top, kernel, &mut outer)?;
        let error = call::build(self, &mut top, &mut outer);
        outer.shell = Some(Shell { reset_low, protocol: self.protocol, control, masters, error });
        let (verilog, ports) = top.finish().map_err(|error| error.at(kernel.span.clone(), "in this kernel"))?;
        Ok((verilog, Interface { ports, ..outer }))
    }
}
