//! Joins the kernels, the links and the memory in one top level.

use minijinja::{Environment, UndefinedBehavior, context};
use rhls_build::internal::Pin;
use rhls_compiler::interface::{Connection, Direction, Hardware, Processes, StreamPort};
use rhls_compiler::shell::{Adapter, Address, ControlBus};
use rhls_compiler::signature::{Argument, Type};
use rhls_compiler::{Device, Diagnostic, Origin, Origins};
use serde::Serialize;

use super::description::{Description, check_pins};
use super::directory;
use super::kernels::Member;
use super::pins::Tie;

pub(super) const TOP: &str = "rhls__board";
const PARTS: [&str; 6] = [
    include_str!("verilog/uart.v"),
    include_str!("verilog/spi.v"),
    include_str!("verilog/frames.v"),
    include_str!("verilog/memory.v"),
    include_str!("verilog/watch.v"),
    include_str!("verilog/queue.v"),
];

/// The address map has room for so many kernels, each with so many bits of a byte's address.
const MOST_KERNELS: usize = 64;
const MOST_ADDRESS_BITS: u32 = 23;
/// A queue and a frame each hold several elements of this size.
const LARGEST_ELEMENT: u64 = 256;

pub(super) struct System {
    /// All but the module `rhls__clock`.
    pub(super) verilog: String,
    pub(super) pins: Vec<Pin>,
    /// The ports that arguments are tied to, in the order of the command line.
    pub(super) tied_ports: Vec<TiedPort>,
    pub(super) origins: Origins,
}

#[derive(Serialize)]
pub(super) struct TiedPort {
    pub(super) port: String,
    pub(super) is_input: bool,
}

/// What the template needs of a kernel.
#[derive(Serialize)]
pub(super) struct Wiring<'a> {
    module: &'a str,
    instance: String,
    pub(super) control: Option<&'a ControlBus>,
    master: Option<Master<'a>>,
    pub(super) queues: Vec<Queue<'a>>,
    ties: Vec<Tied<'a>>,
    pub(super) never_returns: bool,
    pub(super) is_lasting: bool,
}

#[derive(Serialize)]
struct Master<'a> {
    prefix: &'a str,
    address_bits: u32,
    /// Its number at the memory, where the link has 0.
    client: usize,
}

#[derive(Serialize)]
pub(super) struct Queue<'a> {
    /// Its position among the kernel's.
    pub(super) argument: usize,
    pub(super) is_input: bool,
    pub(super) size: u32,
    width: u64,
    is_signed: bool,
    #[serde(flatten)]
    port: &'a StreamPort,
}

/// The kernel's ports for an argument on pins.
#[derive(Serialize)]
struct Tied<'a> {
    is_input: bool,
    is_live: bool,
    width: u64,
    data: &'a str,
    strobe: Option<&'a str>,
    possible: Option<&'a str>,
    /// The ports of the top level.
    pins: Vec<String>,
}

pub(super) struct Plan<'a> {
    pub(super) board: &'a Description,
    pub(super) members: &'a [Member<'a>],
    pub(super) ties: &'a [Tie],
    pub(super) memory_kib: u32,
    pub(super) cycles_in_bit: u32,
}

impl<'a> Plan<'a> {
    pub(super) fn build(&self) -> Result<System, Diagnostic> {
        if self.members.len() > MOST_KERNELS {
            return Err(Diagnostic::error(format!("a board holds at most {MOST_KERNELS} kernels")));
        }
        let mut wirings: Vec<Wiring> = Vec::new();
        for member in self.members {
            wirings.push(self.wiring(member, &wirings)?);
        }
        let (mut pins, mut tied_ports) = (self.board.link_pins(), Vec::new());
        for (number, tie) in self.ties.iter().enumerate() {
            for (name, port) in tie.pins.iter().zip(ports_of(number, tie)) {
                pins.push(self.board.pin(name, &port)?);
                let is_input = wirings.iter().flat_map(|it| &it.ties).any(|it| it.is_input && it.pins.contains(&port));
                tied_ports.push(TiedPort { port, is_input });
            }
        }
        check_pins(&pins)?;

        let masters = wirings.iter().filter(|wiring| wiring.master.is_some()).count();
        let has_pointer = |it: &Connection| matches!(it.hardware, Hardware::Adapter(Adapter::Pointer { .. }));
        let has_memory = self.members.iter().any(|it| it.design.report.interface.arguments.iter().any(has_pointer));
        let facts = context! {
            pins => tied_ports,
            kernels => wirings,
            directory => directory::words(self.members, &wirings, 1024 * self.memory_kib)?,
            masters,
            has_memory => has_memory || masters > 0,
            memory_words => 256 * self.memory_kib,
            cycles_in_bit => self.cycles_in_bit,
        };
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        let top = templates.render_str(include_str!("verilog/top.v"), facts).expect("the template is valid");

        let style = if self.board.device == Device::Ice40Up5k { "(* ram_style = \"huge\" *) " } else { "" };
        let mut verilog = format!("{top}\n\n{}", PARTS.join("\n").replace("MEMORY_STYLE ", style));
        let mut origins = Origins::new();
        for part in ["uart", "spi", "frames", "memory"] {
            origins.insert(part.to_owned(), Origin { name: "the board's link or memory".to_owned(), span: None });
        }
        for (Member { design, .. }, Wiring { instance, .. }) in self.members.iter().zip(&wirings) {
            verilog += &format!("\n{}", design.verilog);
            origins.extend(design.origins.iter().map(|(net, origin)| (format!("{instance}.{net}"), origin.clone())));
        }
        Ok(System { verilog, pins, tied_ports, origins })
    }

    fn wiring(&self, member: &'a Member, earlier: &[Wiring]) -> Result<Wiring<'a>, Diagnostic> {
        let (kernel, interface) = (member.kernel, &member.design.report.interface);
        let refuse = |cause: &str, remedy: &str| {
            Err(Diagnostic::error(format!("`{}` cannot be on a board: {cause}", kernel.name))
                .at(kernel.span.clone(), "")
                .help(remedy))
        };
        let control = interface.shell.as_ref().and_then(|shell| shell.control.as_ref());
        let masters = interface.shell.as_ref().map_or(&[][..], |shell| &shell.masters);
        let is_lasting = interface.free_running || interface.processes >= Some(Processes::Tasks);
        if control.is_some_and(|control| control.address_bits > MOST_ADDRESS_BITS) {
            return refuse("its arrays take more than 8 MiB", "make them smaller");
        }
        if is_lasting && !masters.is_empty() {
            return refuse(
                "it would go on using the board's memory between calls",
                "pass a stream or an array, not a slice",
            );
        }
        if masters.len() > 1 || masters.iter().any(|master| master.beat_bytes != 4) || !interface.buses.is_empty() {
            return refuse(
                "it needs more than one bus of 32 bits to memory",
                "pass its data in arrays of a fixed size",
            );
        }

        let client = 1 + earlier.iter().filter(|wiring| wiring.master.is_some()).count();
        let mut wiring = Wiring {
            module: &interface.module,
            instance: format!("kernel{}", earlier.len()),
            control,
            master: masters.first().map(|it| Master { prefix: &it.prefix, address_bits: it.address_bits, client }),
            queues: Vec::new(),
            ties: Vec::new(),
            never_returns: interface.free_running,
            is_lasting,
        };
        for (position, (argument, connection)) in kernel.arguments.iter().zip(&interface.arguments).enumerate() {
            let is_own = |(_, tie): &(usize, &Tie)| tie.kernel == kernel.name && tie.argument == argument.name;
            if let Some((number, tie)) = self.ties.iter().enumerate().find(is_own) {
                wiring.ties.push(tied(argument, &connection.hardware, ports_of(number, tie))?);
                continue;
            }
            match &connection.hardware {
                Hardware::Stream { port: Some(_) } if !(1..=LARGEST_ELEMENT).contains(&argument.ty.size()) => {
                    let cause =
                        format!("an element of `{}` must have from 1 to {LARGEST_ELEMENT} bytes", argument.name);
                    return refuse(&cause, "send each in parts");
                }
                Hardware::Stream { port: Some(port) } => wiring.queues.push(Queue {
                    argument: position,
                    is_input: port.direction == Direction::Input,
                    size: argument.ty.size() as u32,
                    width: argument.ty.port_width(),
                    is_signed: matches!(argument.ty.unwrapped(), Type::Int { signed: true, .. }),
                    port,
                }),
                Hardware::Stream { port: None }
                | Hardware::Adapter(Adapter::Registers { .. } | Adapter::Buffer { .. })
                | Hardware::Adapter(Adapter::Pointer { address: Address::Register(_), .. }) => {}
                _ => {
                    return refuse(
                        &format!("the link cannot reach `{}`", argument.name),
                        "remove the directives that shape its ports",
                    );
                }
            }
        }
        Ok(wiring)
    }
}

/// The top level's ports for the tie of this `number`.
fn ports_of(number: usize, tie: &Tie) -> Vec<String> {
    (0..tie.pins.len()).map(|bit| format!("pin{number}_{bit}")).collect()
}

fn tied<'a>(argument: &Argument, hardware: &'a Hardware, pins: Vec<String>) -> Result<Tied<'a>, Diagnostic> {
    let refuse = |cause: &str, remedy: &str| {
        let error = Diagnostic::error(format!("`{}` cannot be tied to these pins: {cause}", argument.name));
        Err(error.at(argument.span.clone(), "").help(remedy))
    };
    let width = argument.ty.port_width();
    if pins.len() as u64 > width {
        return refuse(&format!("it has only {width} bits"), "name fewer");
    }
    let (data, is_input, is_live, strobe, possible) = match hardware {
        Hardware::Wires { input: Some(data), output: None, live, .. } => (data, true, *live, None, None),
        Hardware::Wires { input: None, output: Some(data), output_valid: Some(strobe), .. } => {
            (data, false, false, Some(strobe.as_str()), None)
        }
        Hardware::Stream { port: Some(StreamPort { direction, data, possible, strobe, .. }) } => {
            let is_input = *direction == Direction::Input;
            (data, is_input, true, (!is_input).then_some(strobe.as_str()), Some(possible.as_str()))
        }
        _ => {
            let remedy = "tie a value, a stream, a constant reference, or a reference that the kernel only writes";
            return refuse("it is not one value that passes one way", remedy);
        }
    };
    Ok(Tied { is_input, is_live, width, data, strobe, possible, pins })
}
