//! Writes the little that is generated for each kernel: a Verilog wrapper, and the C++ tables of `model.h`.
//!
//! The wrapper numbers the ports, so no name from the source has to be a valid member of Verilator's C++ class.

use std::fmt::Write;

use rhls_compiler::interface::{Bus, Connection, Direction, Hardware, Interface, Processes, TrapSite};
use rhls_compiler::shell::Adapter;
use rhls_compiler::signature::{Field, Kernel, Passing, Type};

use super::shell::View;

/// The name of the wrapper module.
pub(super) const WRAPPER: &str = "rhls_bench__";

/// A module that holds the kernel's. Port `n` of the kernel, counted from 1, is its port `pn`.
pub(super) fn wrapper(kernel: &Kernel, top: &Interface) -> String {
    let View { interface, glue, real, driven } = View::of(kernel, top);
    let numbered = || interface.ports.iter().zip(1..);
    let ports = numbered().map(|(port, pin)| {
        let direction =
            if port.direction == Direction::Input && !driven.contains(&port.name) { "input" } else { "output" };
        format!("  {direction} wire [{}:0] p{pin}", port.width - 1)
    });
    let connections = numbered().take(real).map(|(port, pin)| format!("    .{}(p{pin})", port.name));
    let module = &interface.module;
    format!(
        "// verilator tracing_off\nmodule {WRAPPER} (\n{}\n);\n// verilator tracing_on\n  {module} {module}_0 (\n{}\n  );\n{glue}endmodule\n",
        join(ports, ",\n"),
        join(connections, ",\n"),
    )
}

/// The C++ that defines `symbol`, given Verilator's class of the name `class`.
pub(super) fn tables(kernel: &Kernel, top: &Interface, class: &str, symbol: &str) -> String {
    let interface = &View::of(kernel, top).interface;
    let mut tables = Tables { interface, definitions: String::new(), count: 0 };
    let pins = || interface.ports.iter().zip(1..);
    let widths = tables.list("uint32_t", [0].into_iter().chain(interface.ports.iter().map(|port| port.width)));
    let inputs = pins().filter(|(port, _)| port.direction == Direction::Input && port.name != "ap_clk");
    let inputs = tables.list("PinId", inputs.map(|(_, pin)| pin));
    let handshake = ["ap_clk", "ap_rst", "ap_start", "ap_done", "ap_idle", "ap_ready"].map(Some);
    let control = tables.pins(handshake.into_iter().chain([interface.result.as_deref(), interface.trap.as_deref()]));
    let result = kernel.result.as_ref().map_or("nullptr".to_owned(), |ty| tables.ty(ty));

    let mut connections = Vec::new();
    for (argument, connection) in kernel.arguments.iter().zip(&interface.arguments) {
        let is_one_value = match &connection.hardware {
            Hardware::Wires { .. } => true,
            Hardware::Adapter(Adapter::Handshake { is_array, .. }) => !is_array,
            _ => false,
        };
        let (ty, passing) = match argument.passing {
            // Wires carry the whole array.
            Passing::Array(length) if is_one_value => {
                (Type::Array { element: Box::new(argument.ty.clone()), length }, Passing::Reference)
            }
            passing => (argument.ty.clone(), passing),
        };
        connections.push(tables.connection(connection, &ty, passing, argument.may_alias));
    }
    for global in &interface.globals {
        let (element, passing) = match &global.ty {
            // `extern int table[];` has no extent.
            Type::Array { element, length: 0 } => (&**element, Passing::Pointer),
            // Wires carry the whole variable.
            Type::Array { element, length } if !matches!(global.connection.hardware, Hardware::Wires { .. }) => {
                (&**element, Passing::Array(*length))
            }
            ty => (ty, Passing::Reference),
        };
        connections.push(tables.connection(&global.connection, element, passing, false));
    }
    let connections = tables.list("Connection", connections);
    let buses: Vec<String> = interface.buses.iter().map(|bus| tables.bus(bus)).collect();
    let buses = tables.list("BusPins", buses);
    let trap_sites = tables.list("char* const", interface.trap_sites.iter().map(trap_message));

    let shell = tables.shell(top);
    let definitions = tables.definitions;
    let locate = join(pins().map(|(_, pin)| format!("        pins[{pin}] = &module.p{pin};")), "\n");
    let has_stages = interface.processes.is_some() || interface.queues.iter().any(|queue| !queue.added);
    let processes = match interface.processes {
        None => "NONE",
        Some(Processes::Scoped) => "SCOPED",
        Some(Processes::Tasks) => "TASKS",
        Some(Processes::Stages) => "STAGES",
    };
    let (argument_count, Interface { free_running, imprecise_traps, omits_text, .. }) =
        (interface.arguments.len(), interface);
    format!(
        r#"extern "C" const rhls::Model {symbol};

namespace rhls {{
namespace {{

struct Instance final : Circuit {{
    {class} module;

    explicit Instance(VerilatedContext* context) : module(context, "") {{}}
    void locate(void** pins) override {{
{locate}
    }}
    void eval() override {{ module.eval(); }}
#if VM_TRACE
    void trace(Waveform* file) override {{ module.trace(file, 99); }}
#endif
}};

Circuit* build(VerilatedContext* context) {{ return new Instance(context); }}
rhls_instance* create_instance(const rhls_options* options) {{ return create({symbol}, options); }}

{definitions}
}}  // namespace

extern "C" const Model {symbol} = {{
    {{create_instance, destroy, reset, call, access}},
    build, {widths}, {inputs}, {{{control}}}, {result}, {connections}, {argument_count}, {buses}, {trap_sites},
    {free_running}, {imprecise_traps}, {omits_text}, {has_stages}, Processes::{processes}, {shell},
}};

}}  // namespace rhls
"#
    )
}

/// Collects constants. Each method returns an expression.
pub(super) struct Tables<'a> {
    interface: &'a Interface,
    definitions: String,
    count: usize,
}

impl Tables<'_> {
    pub(super) fn define(&mut self, ty: &str, suffix: &str, contents: &str) -> String {
        self.count += 1;
        let name = format!("table{}", self.count);
        writeln!(self.definitions, "const {ty} {name}{suffix} = {{{contents}}};").expect("strings grow");
        name
    }

    pub(super) fn list(&mut self, ty: &str, items: impl IntoIterator<Item: ToString>) -> String {
        let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
        if items.is_empty() {
            return "{}".to_owned();
        }
        format!("{{{}, {}}}", self.define(ty, "[]", &items.join(", ")), items.len())
    }

    pub(super) fn pins<'n>(&self, names: impl IntoIterator<Item = Option<&'n str>>) -> String {
        let number = |name: &str| {
            let index = self.interface.ports.iter().position(|port| port.name == name);
            1 + index.unwrap_or_else(|| panic!("the interface lists no port `{name}`"))
        };
        join(names.into_iter().map(|name| name.filter(|name| !name.is_empty()).map_or(0, number)), ", ")
    }

    fn ty(&mut self, ty: &Type) -> String {
        let (kind, rest) = match ty {
            Type::Bool => ("UNSIGNED", "8".to_owned()),
            Type::Int { bits, signed, .. } => (if *signed { "SIGNED" } else { "UNSIGNED" }, bits.to_string()),
            Type::Float { bits } => ("FLOAT", bits.to_string()),
            Type::Pointer { size } => ("POINTER", (size * 8).to_string()),
            Type::Array { element, .. } => ("ARRAY", format!("0, {}", self.ty(element))),
            Type::Struct { fields, .. } => ("STRUCT", format!("0, nullptr, {}", self.fields(fields))),
            Type::Opaque { members, .. } => ("OPAQUE", format!("0, nullptr, {}", self.fields(members))),
        };
        format!("&{}", self.define("Type", "", &format!("Type::{kind}, {}u, {rest}", ty.size())))
    }

    fn fields(&mut self, fields: &[Field]) -> String {
        let fields = fields.iter().map(|field| {
            let (name, width) = (literal(&field.name), field.bit_field.unwrap_or(0));
            format!("{{{name}, {}, {width}, {}}}", field.bit_offset, self.ty(&field.ty))
        });
        let fields: Vec<String> = fields.collect();
        self.list("Field", fields)
    }

    fn connection(&mut self, connection: &Connection, element: &Type, passing: Passing, may_alias: bool) -> String {
        let (shape, length) = match passing {
            Passing::Value => ("VALUE", Some(1)),
            Passing::Reference => ("ONE", Some(1)),
            Passing::Array(length) => ("MANY", Some(length)),
            Passing::Pointer | Passing::Slice | Passing::Stream => ("MANY", None),
        };
        let bytes = or_unknown(length.map(|length| length.saturating_mul(element.size())));
        let hardware = match &connection.hardware {
            Hardware::Wires { input, output, output_valid, input_read, .. } => {
                let pins = self.pins([input, output, output_valid, input_read].map(Option::as_deref));
                format!("WIRES, {{{pins}}}, 0, 0, {{}}, 0, UNKNOWN")
            }
            Hardware::Ram { word_bytes, depth, banks, run, reshaped, ports, .. } => {
                let lanes = if *reshaped { *banks } else { 1 };
                let ports = ports.iter().map(|port| {
                    let optional = [&port.write_enable, &port.write_data, &port.read_data].map(Option::as_deref);
                    format!(
                        "{{{}, {}, {banks}, {lanes}, {run}u, {}, {}}}",
                        self.pins([Some(&*port.address), Some(&*port.enable)].into_iter().chain(optional)),
                        port.bank,
                        port.latency,
                        port.address_shift,
                    )
                });
                let ports: Vec<String> = ports.collect();
                format!("RAM, {{}}, {word_bytes}, {depth}u, {}, 0, UNKNOWN", self.list("RamPins", ports))
            }
            Hardware::Stream { port } => {
                let pins = port.iter().map(|port| {
                    let pins = self.pins([&port.data, &port.possible, &port.strobe].map(|name| Some(name.as_str())));
                    format!("{pins}, {}, {}", port.direction == Direction::Input, port.tested)
                });
                format!("STREAM, {{}}, 0, 0, {{}}, 0, UNKNOWN, {{{}}}", join(pins, ""))
            }
            Hardware::Adapter(_) => unreachable!("the bench's view has none"),
            Hardware::Memory { address, bus } => {
                let bus = or_unknown(bus.map(|bus| bus as u64));
                format!("MEMORY, {{}}, 0, 0, {{}}, {}, {bus}", self.pins([Some(&**address)]))
            }
        };
        let is_volatile = match connection.hardware {
            Hardware::Wires { live, .. } => live,
            Hardware::Ram { volatile, .. } => volatile,
            Hardware::Stream { .. } => passing != Passing::Stream,
            _ => false,
        };
        let (name, ty) = (literal(&connection.name), self.ty(element));
        let flags = join([may_alias, connection.restrict, is_volatile], ", ");
        format!("\n    {{{name}, {ty}, Connection::{shape}, {bytes}, {flags}, Connection::{hardware}}}")
    }

    fn bus(&self, bus: &Bus) -> String {
        let (read, write) = (bus.read.as_ref(), bus.write.as_ref());
        let names = [
            Some(&bus.request_valid),
            Some(&bus.request_ready),
            Some(&bus.address),
            Some(&bus.strobe),
            read.map(|read| &read.read_valid),
            read.map(|read| &read.read_data),
            write.map(|write| &write.write),
            write.map(|write| &write.write_data),
            write.map(|write| &write.write_done),
        ];
        let pins = self.pins(names.map(|name| name.map(String::as_str)));
        format!("{{{}, {}, {}, {pins}}}", bus.word_bytes, bus.follows_pointers, bus.volatile)
    }
}

fn trap_message(site: &TrapSite) -> String {
    literal(&match &site.span {
        Some(span) => format!("{} at {span}", site.message),
        None => site.message.clone(),
    })
}

fn or_unknown(number: Option<u64>) -> String {
    number.map_or("UNKNOWN".to_owned(), |number| format!("{number}u"))
}

fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A C++ string. Octal escapes, unlike hexadecimal ones, end after three digits.
pub(super) fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
