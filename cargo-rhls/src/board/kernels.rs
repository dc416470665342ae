//! Compiles the kernels with the ports that a board joins, in the part of the FPGA that the rest leaves.

use rhls_build::internal::{Program, Result, kernel_id};
use rhls_compiler::directive::{Directive, Placed, Request};
use rhls_compiler::interface::{Connection, Hardware, TrapSite};
use rhls_compiler::report::Area;
use rhls_compiler::shell::Adapter;
use rhls_compiler::signature::{Argument, Kernel, Passing};
use rhls_compiler::{Design, Device, Diagnostic, Limits, Options, compile};

use super::pins::Tie;
use crate::job::{Job, warn};
use crate::progress::Progress;

/// The percentage of its LUTs with which a board can be expected to route and to meet its clock.
const USABLE_PERCENT: u64 = 85;
/// The LUTs of the links, and of what stands beside each kernel and each of its streams.
const SYSTEM_LUTS: u64 = 750;
const KERNEL_LUTS: u64 = 200;
const STREAM_LUTS: u64 = 180;

/// A kernel on the board.
pub(super) struct Member<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) design: Design,
    /// What a program knows it by.
    pub(super) id: u64,
    /// As that program numbers them.
    pub(super) program_traps: Vec<TrapSite>,
}

pub(super) struct Setting<'a> {
    pub(super) job: &'a Job,
    pub(super) program: &'a Program,
    pub(super) ties: &'a [Tie],
    pub(super) memory_kib: u32,
}

impl<'a> Setting<'a> {
    pub(super) fn compile(&self, kernels: &[&'a Kernel]) -> Result<Vec<Member<'a>>> {
        let in_program = kernels.iter().map(|kernel| self.as_in_program(kernel)).collect::<Result<Vec<_>>>()?;
        let with_ports: Vec<Kernel> =
            kernels.iter().zip(&in_program).map(|(kernel, plain)| self.with_ports(kernel, plain)).collect();
        let needs_memory = kernels.iter().zip(&in_program).any(|(kernel, plain)| in_memory(kernel, plain).count() > 0);

        let (whole, system) = (self.job.options.device.capacity(), self.system_area(kernels, needs_memory));
        let room = Area {
            luts: (whole.luts * USABLE_PERCENT / 100).saturating_sub(system.luts),
            brams: whole.brams.saturating_sub(system.brams),
            ..whole
        };
        let taken = f64::max(system.luts as f64 / whole.luts as f64, system.brams as f64 / whole.brams as f64);
        let budget = (self.job.options.budget - 100.0 * taken).max(0.0);
        let within = |rooms: Vec<Area>| -> Result<Vec<Design>> {
            with_ports
                .iter()
                .zip(rooms)
                .map(|(kernel, room)| self.design(kernel, budget, kernels.len(), room))
                .collect()
        };
        let mut designs = within(vec![room; kernels.len()])?;
        let total = designs.iter().fold(Area::default(), |sum, design| sum + design.report.estimated_area);
        if total.luts > room.luts || total.dsps > room.dsps || total.brams > room.brams {
            designs = within(designs.iter().map(|design| share(design.report.estimated_area, total, room)).collect())?;
        }

        let mut members = Vec::new();
        for ((&kernel, design), plain) in kernels.iter().zip(designs).zip(in_program) {
            warn(&design.warnings);
            let id = kernel_id(kernel, &plain.verilog, &plain.report.interface);
            members.push(Member { kernel, design, id, program_traps: plain.report.interface.trap_sites });
        }
        Ok(members)
    }

    /// What `build.rs` makes of `kernel`, whatever the board and the command line say.
    fn as_in_program(&self, kernel: &Kernel) -> Result<Design> {
        let mut script = self.job.script.clone();
        script.config = self.job.config.exists().then(|| self.job.config.clone());
        let script = script.job()?;
        let options = script.sources.options_of(self.program, kernel, &script.options);
        let design = Progress::start(format!("Compiling `{}`", kernel.name))
            .during(|_| compile(&self.program.modules, kernel, &options))?;
        if let Some(global) = design.report.interface.globals.first() {
            let error = Diagnostic::error(format!(
                "`{}` shares the global `{}` with software",
                kernel.name, global.connection.name
            ));
            return Err(error
                .at(kernel.span.clone(), "")
                .help("make it an argument, so that the link can carry it")
                .into());
        }
        Ok(design)
    }

    fn design(&self, kernel: &Kernel, budget: f64, sharers: usize, room: Area) -> Result<Design> {
        let Self { job, program, .. } = self;
        // `options_of` shares the budget among all kernels of the program, also those that are left out.
        let budget = budget * program.kernels.len() as f64 / sharers as f64;
        let mut options = job.sources.options_of(program, kernel, &Options { budget, ..job.options.clone() });
        let least = |stated: Option<u64>, room: u64| Some(stated.map_or(room, |stated| stated.min(room)));
        let Limits { luts, dsps, brams } = options.limits;
        options.limits =
            Limits { luts: least(luts, room.luts), dsps: least(dsps, room.dsps), brams: least(brams, room.brams) };
        let progress = Progress::start(format!("Compiling `{}` for the board", kernel.name));
        Ok(progress.during(|_| compile(&program.modules, kernel, &options))?)
    }

    /// Everything is on a control bus but what is tied to pins. A kernel that has nothing else needs none.
    fn with_ports(&self, kernel: &Kernel, plain: &Design) -> Kernel {
        let is_tied = |name: &str| self.ties.iter().any(|tie| tie.kernel == kernel.name && tie.argument == name);
        let is_all_on_pins = !kernel.arguments.is_empty() && kernel.arguments.iter().all(|it| is_tied(&it.name));
        let mut modes =
            vec![(if is_all_on_pins && kernel.result.is_none() { "ap_ctrl_hs" } else { "s_wishbone" }, None)];
        for argument in kernel.arguments.iter().filter(|it| is_tied(&it.name) && it.passing != Passing::Stream) {
            let is_input = argument.passing == Passing::Value || argument.read_only;
            modes.push((if is_input { "ap_none" } else { "ap_vld" }, Some(argument.name.clone())));
        }
        modes.extend(in_memory(kernel, plain).map(|argument| ("m_wishbone", Some(argument.name.clone()))));

        let mut kernel = kernel.clone();
        for (mode, variable) in modes {
            let mut directive =
                Directive::parse(&format!("interface {mode}"), kernel.span.clone()).expect("it is valid");
            directive.variable = variable;
            if let Request::Interface { tuning, .. } = &mut directive.request {
                tuning.is_imposed = true;
            }
            kernel.directives.push(Placed { function: None, loop_: None, directive });
        }
        kernel
    }

    /// All but the kernels.
    fn system_area(&self, kernels: &[&Kernel], needs_memory: bool) -> Area {
        let arguments = kernels.iter().flat_map(|kernel| &kernel.arguments);
        let streams = arguments.filter(|argument| argument.passing == Passing::Stream).count() as u64;
        let memory_kib = if needs_memory { u64::from(self.memory_kib) } else { 0 };
        // The two frames, a queue, and the memory. An UP5K has that in its single-port RAMs.
        let (frames, queue, memory) = match self.job.options.device {
            Device::Ice40Up5k => (4, 2, 0),
            Device::Ice40Hx8k => (4, 2, 2 * memory_kib),
            _ => (2, 1, memory_kib.div_ceil(2)),
        };
        let luts = SYSTEM_LUTS + KERNEL_LUTS * kernels.len() as u64 + STREAM_LUTS * streams;
        Area { luts, brams: frames + queue * streams + memory, ..Area::default() }
    }
}

/// The slices, and the pointers of which the `plain` design uses more than one element. Only a call knows their lengths.
fn in_memory<'a>(kernel: &'a Kernel, plain: &'a Design) -> impl Iterator<Item = &'a Argument> {
    let is_in_memory = |(argument, connection): &(&Argument, &Connection)| match connection.hardware {
        _ if argument.passing != Passing::Pointer => argument.passing == Passing::Slice,
        Hardware::Wires { .. } => false,
        Hardware::Adapter(Adapter::Registers { .. } | Adapter::Handshake { is_array: false, .. }) => false,
        _ => true,
    };
    kernel.arguments.iter().zip(&plain.report.interface.arguments).filter(is_in_memory).map(|(argument, _)| argument)
}

/// The part of `room` for a kernel that would take `own` of the `total`. Where all fit, each may have what is left over.
fn share(own: Area, total: Area, room: Area) -> Area {
    let part = |own: u64, total: u64, room: u64| if total > room { room * own / total } else { own + room - total };
    Area {
        luts: part(own.luts, total.luts, room.luts),
        dsps: part(own.dsps, total.dsps, room.dsps),
        brams: part(own.brams, total.brams, room.brams),
        ..room
    }
}
