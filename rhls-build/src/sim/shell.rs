//! Presents a module with adapters to the engine: as one with plain ports, and the tables of `shell_model.h`.

use rhls_compiler::interface::{Bus, Direction, Hardware, Interface, Port, StreamPort};
use rhls_compiler::shell::{Adapter, Address, Family, Lane, Protocol, Shell, Signal, Window};
use rhls_compiler::signature::Kernel;

use super::tables::{Tables, literal};

// In the order of the enums in `axi.h` and `wishbone.h`.
const AXI_LITE: &str =
    "AWVALID WVALID ARVALID AWREADY WREADY ARREADY AWADDR ARADDR WDATA WSTRB BVALID BREADY RVALID RREADY RDATA";
const AXI: &str = "ARVALID ARREADY ARADDR ARLEN ARID ARSIZE ARBURST AWVALID AWREADY AWADDR AWLEN AWID AWSIZE AWBURST \
                   WVALID WREADY WDATA WSTRB WLAST BVALID BREADY BID BRESP RVALID RREADY RID RRESP RDATA RLAST";
const WISHBONE: &str = "cyc stb we adr sel dat_w dat_r ack err";
/// An input of the bench that lets a kernel with no start run as it does on a board.
const LEFT_ALONE: &str = "call__is_left_alone";

/// What the engine sees. A port with an empty name is absent.
pub(super) struct View {
    /// Its first ports are the module's, and the others exist only in the bench.
    pub(super) interface: Interface,
    /// The Verilog that gives those their meaning.
    pub(super) glue: String,
    /// How many ports the module has.
    pub(super) real: usize,
    /// The inputs of the module that the glue drives. The bench has them as outputs.
    pub(super) driven: Vec<String>,
}

impl View {
    pub(super) fn of(kernel: &Kernel, top: &Interface) -> Self {
        let mut view = Self { interface: top.clone(), glue: String::new(), real: top.ports.len(), driven: Vec::new() };
        let Some(shell) = &top.shell else { return view };
        view.control(shell);
        let mut first_buses = Vec::new();
        for master in &shell.masters {
            first_buses.push(view.interface.buses.len());
            view.interface.buses.extend(master.clients.iter().map(|client| {
                let [request_valid, request_ready, address, strobe] = Default::default();
                let (word_bytes, follows_pointers) = (client.word_bytes, client.follows_pointers);
                Bus {
                    word_bytes,
                    follows_pointers,
                    volatile: client.volatile,
                    request_valid,
                    request_ready,
                    address,
                    strobe,
                    read: None,
                    write: None,
                }
            }));
        }
        for (index, adapter) in adapters(top) {
            let hardware = match adapter {
                Adapter::Registers { .. } | Adapter::Handshake { is_array: false, .. } => {
                    let live = matches!(adapter, Adapter::Registers { live: true, .. });
                    if let Adapter::Registers { live: true, input: Some(window), .. } = adapter {
                        view.watch_register(*window);
                    }
                    Hardware::Wires { input: None, output: None, output_valid: None, live, input_read: None }
                }
                Adapter::Buffer { window, volatile, .. } => {
                    let depth = window.bytes.into();
                    Hardware::Ram {
                        word_bytes: 1,
                        depth,
                        banks: 1,
                        run: 1,
                        reshaped: false,
                        volatile: *volatile,
                        ports: Vec::new(),
                    }
                }
                Adapter::Pointer { address, client } => Hardware::Memory {
                    address: if let Address::Port(port) = address { port.clone() } else { String::new() },
                    bus: client.map(|(master, client)| first_buses[master] + client),
                },
                Adapter::Handshake { .. } => Hardware::Memory { address: String::new(), bus: None },
                Adapter::Stream { .. } => {
                    let width = kernel.arguments[index].ty.port_width() as u32;
                    Hardware::Stream { port: Some(view.stream(adapter, width)) }
                }
            };
            view.interface.connections_mut().nth(index).expect("it is the same list").hardware = hardware;
        }
        view
    }

    fn pin(&self, name: &str) -> String {
        format!("p{}", 1 + self.interface.ports.iter().position(|port| port.name == name).expect("a listed port"))
    }

    fn add(&mut self, name: &str, direction: Direction, width: u32) -> String {
        self.interface.ports.push(Port { name: name.to_owned(), direction, width });
        self.pin(name)
    }

    fn assign(&mut self, pin: &str, value: &str) {
        self.glue += &format!("  assign {pin} = {value};\n");
    }

    fn drive(&mut self, input: &str, value: &str) {
        self.assign(&self.pin(input), value);
        self.driven.push(input.to_owned());
    }

    /// Looks inside the module for the control ports that it does not have.
    fn control(&mut self, shell: &Shell) {
        let inside = format!("{}_0.call__", self.interface.module);
        if shell.reset_low {
            let reset = self.add("ap_rst", Direction::Input, 1);
            self.drive("ap_rst_n", &format!("!{reset}"));
        }
        if self.interface.ports.iter().all(|port| port.name != "ap_start") {
            let start = self.add("ap_start", Direction::Input, 1);
            if shell.protocol == Protocol::Free {
                let is_left_alone = self.add(LEFT_ALONE, Direction::Input, 1);
                self.glue += &format!("  always @* {inside}runs = {start} || {is_left_alone};\n");
            }
            // The arguments are there before each call, and only a core that runs can say that it lacks input.
            if shell.awaits.is_some() {
                self.glue += &format!("  always @* {inside}awaits = !{start};\n");
            }
            for name in ["done", "idle", "ready"] {
                let pin = self.add(&format!("ap_{name}"), Direction::Output, 1);
                self.assign(&pin, &format!("{inside}{name}"));
            }
        }
    }

    /// Shows what the kernel reads from the live register at `window`.
    fn watch_register(&mut self, window: Window) {
        for (name, width) in register_ports(window).into_iter().zip([window.bytes * 8, 1]) {
            let pin = self.add(&name, Direction::Output, width);
            let bits = if width > 1 { format!("[{}:0]", width - 1) } else { String::new() };
            self.assign(&pin, &format!("{}_0.{name}{bits}", self.interface.module));
        }
    }

    /// Makes the ports of a FIFO out of those of an adapter.
    fn stream(&mut self, adapter: &Adapter, width: u32) -> StreamPort {
        let Adapter::Stream { direction, signals, valid, ready, holds, tested, .. } = adapter else {
            unreachable!("a stream")
        };
        let [data, possible, strobe] = ["data", "possible", "strobe"].map(|part| bench_port(signals, part));
        let inside = format!("{}_0.stream__{}__", self.interface.module, signals[0].port);
        let (whole, moves) = (self.add(&data, *direction, width), self.add(&strobe, Direction::Output, 1));
        let (is_possible, is_input) = (self.add(&possible, Direction::Input, 1), *direction == Direction::Input);
        let (own, theirs) = if is_input { (valid, ready) } else { (ready, valid) };
        let mut offers = is_possible;
        if is_input && *holds > 0 {
            let held = self.add(&bench_port(signals, "held"), Direction::Output, 2);
            self.assign(&held, &format!("{{1'b0, {inside}slice_0.has_front}} + {{1'b0, {inside}slice_0.has_spare}}"));
            let forgets = self.add(&bench_port(signals, "forgets"), Direction::Input, 1);
            self.glue += &format!("  always @* {inside}forgets = {forgets};\n");
            // A sender that cannot be held up must know when the kernel has read its last value.
            if ready.is_none() {
                offers += &format!(" && {held} == 0");
            }
        }
        // Where the handshake has no signal for it, the bench holds the kernel up from inside.
        match own {
            Some(port) => self.drive(port, &offers),
            None => {
                let net = if is_input { "valid" } else { "ready" };
                self.glue += &format!("  always @* {inside}{net}_anyway = {offers};\n");
            }
        }
        let agrees = match theirs {
            Some(port) => self.pin(port),
            None => format!("{inside}{}", if is_input { "ready" } else { "valid" }),
        };
        self.assign(&moves, &format!("{offers} && {agrees}"));
        let start = |signal: &Signal| signal.port_offset.unwrap_or(0);
        if is_input {
            for signals in signals.chunk_by(|left, right| left.port == right.port) {
                let term = |it: &Signal| format!("{whole}[{} +: {}] << {}", it.offset, it.bits, start(it));
                self.drive(&signals[0].port, &signals.iter().map(term).collect::<Vec<_>>().join(" | "));
            }
        } else {
            let terms = signals
                .iter()
                .map(|it| format!(" | {}[{} +: {}] << {}", self.pin(&it.port), start(it), it.bits, it.offset));
            self.assign(&whole, &format!("{width}'d0{}", terms.collect::<String>()));
        }
        StreamPort { direction: *direction, data, possible, strobe, tested: *tested, pending: None }
    }
}

/// The name of a port that only the bench has, for the stream with these `signals`.
fn bench_port(signals: &[Signal], part: &str) -> String {
    format!("{}__{part}", signals[0].port)
}

/// The nets that have a live register's value, and say when the kernel reads it.
fn register_ports(window: Window) -> [String; 2] {
    ["seen", "sees"].map(|part| format!("live{}__{part}", window.offset))
}

/// Each with its place among the arguments and shared globals.
fn adapters(top: &Interface) -> impl Iterator<Item = (usize, &Adapter)> {
    top.connections().enumerate().filter_map(|(index, it)| {
        if let Hardware::Adapter(adapter) = &it.hardware { Some((index, adapter)) } else { None }
    })
}

fn window(window: Option<Window>) -> String {
    window.map_or("{}".to_owned(), |Window { offset, bytes }| format!("{{{offset}, {bytes}}}"))
}

impl Tables<'_> {
    /// The address of the `ShellModel` of `top`.
    pub(super) fn shell(&mut self, top: &Interface) -> String {
        let Some(shell) = &top.shell else { return "nullptr".to_owned() };
        let control = shell.control.as_ref();
        let slave = control.map_or("{}".to_owned(), |it| self.standard_bus(it.family, &it.prefix, AXI_LITE, "4"));
        let (id, result) = (control.and_then(|it| it.id), window(control.and_then(|it| it.result)));
        let (mut masters, mut first_bus) = (Vec::new(), top.buses.len());
        for master in &shell.masters {
            let rest = format!("{}, {first_bus}, {}", master.beat_bytes, master.clients.len());
            masters.push(self.standard_bus(master.family, &master.prefix, AXI, &rest));
            first_bus += master.clients.len();
        }
        let adapters: Vec<String> = adapters(top).filter_map(|(index, adapter)| self.adapter(index, adapter)).collect();
        let (masters, adapters) = (self.list("StandardBus", masters), self.list("Adapter", adapters));
        let proceed = (shell.protocol == Protocol::Chain && !shell.is_commanded()).then_some("ap_continue");
        let interrupt = self.pins([shell.is_commanded().then_some("interrupt")]);
        let is_left_alone = (shell.protocol == Protocol::Free).then_some(LEFT_ALONE);
        let others = self.pins([proceed, shell.error.as_deref(), is_left_alone]);
        let fields = format!("{slave}, {interrupt}, {}, {result}, {others}, {masters}, {adapters}", id.unwrap_or(0));
        format!("&{}", self.define("ShellModel", "", &fields))
    }

    fn standard_bus(&mut self, family: Family, prefix: &str, axi_signals: &str, rest: &str) -> String {
        let (family, signals) = if family == Family::Axi { ("AXI", axi_signals) } else { ("WISHBONE", WISHBONE) };
        let pins: Vec<String> =
            signals.split(' ').map(|signal| self.pins([Some(&*format!("{prefix}_{signal}"))])).collect();
        format!("{{StandardBus::{family}, {}, {}, {rest}}}", literal(prefix), self.list("PinId", pins))
    }

    fn adapter(&self, index: usize, adapter: &Adapter) -> Option<String> {
        let lane = |lane: &Option<Lane>| {
            let pins = lane.as_ref().map(|it| self.pins([Some(&*it.data), it.valid.as_deref(), it.ready.as_deref()]));
            format!("{{{}}}", pins.unwrap_or_default())
        };
        let (kind, input, output, lanes) = match adapter {
            Adapter::Registers { input: Some(input), output, live: true } => {
                let pins = self.pins(register_ports(*input).iter().map(|name| Some(name.as_str())));
                ("REGISTERS", Some(*input), *output, format!("{{}}, {{}}, false, 0, 0, {pins}"))
            }
            Adapter::Registers { input, output, .. } => ("REGISTERS", *input, *output, String::new()),
            Adapter::Buffer { window, is_written, .. } => {
                ("BUFFER", Some(*window), is_written.then_some(*window), String::new())
            }
            Adapter::Pointer { address: Address::Register(window), .. } => {
                ("ADDRESS", Some(*window), None, String::new())
            }
            Adapter::Handshake { mode, is_array, input, output } => {
                let lanes = format!("{}, {}, {}", lane(input), lane(output), mode == "ap_fifo");
                (if *is_array { "ARRAY_LANES" } else { "VALUE_LANES" }, None, None, lanes)
            }
            Adapter::Stream { direction: Direction::Input, signals, holds: 1.., .. } => {
                let pins = self.pins([Some(&*bench_port(signals, "held")), Some(&*bench_port(signals, "forgets"))]);
                ("INPUT_SLICE", None, None, format!("{{}}, {{}}, false, {pins}"))
            }
            Adapter::Pointer { .. } | Adapter::Stream { .. } => return None,
        };
        Some(format!("{{Adapter::{kind}, {index}, {}, {}, {lanes}}}", window(input), window(output)))
    }
}
