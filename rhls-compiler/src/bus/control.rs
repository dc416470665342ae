//! The control bus: lays its registers out as Vitis does, and builds them.

use std::ops::Range;

use super::call::CALL;
use super::plan::{Member, Plan};
use super::slave::{self, ACCESS};
use super::top::{Instance, Top, inner, is_signed, resize};
use super::{Adapter, ControlBus, Protocol, Window, buffer};
use crate::bits::index_width;
use crate::interface::Direction::Output;
use crate::interface::{Hardware, Interface};
use crate::signature::{Kernel, Type};
use crate::{Diagnostic, Span};

/// The registers below this are those of `control.v`.
const FIRST_ARGUMENT: u32 = 0x10;
const LARGEST_MAP: u32 = 1 << 28;
/// The status register has 16 bits for the site.
const MOST_TRAP_SITES: usize = 0xffff;

pub(super) struct Registers<'a> {
    plan: &'a Plan<'a>,
    /// Where the next register goes.
    next: u32,
    /// The addresses in use.
    taken: Vec<Range<u32>>,
    /// The addresses that directives state, which nothing else may have.
    reserved: Vec<Range<u32>>,
    result: Option<Window>,
    /// Buffers are placed after all registers.
    buffers: Vec<(&'a Member<'a>, Hardware)>,
    answers: Vec<String>,
}

fn stated_offset(member: &Member<'_>) -> Result<Option<u32>, Diagnostic> {
    let mode = member.wish.slave.filter(|mode| mode.directive.variable.is_some());
    let Some((mode, text)) = mode.and_then(|mode| Some((mode, mode.tuning.offset.as_deref()?))) else {
        return Ok(None);
    };
    let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
    let offset = number.ok().filter(|offset| offset % 4 == 0 && (FIRST_ARGUMENT..LARGEST_MAP).contains(offset));
    offset.map(Some).ok_or_else(|| {
        Diagnostic::error(format!("`{text}` cannot be the offset of a register"))
            .at(mode.directive.span.clone(), "")
            .help(format!("use a multiple of 4 from {FIRST_ARGUMENT:#x} on and below {LARGEST_MAP:#x}"))
    })
}

fn overlap(first: &Range<u32>, second: &Range<u32>) -> bool {
    first.start < second.end && second.start < first.end
}

fn misplaced(member: &Member<'_>, cause: &str) -> Diagnostic {
    let span: Option<Span> = member.wish.slave.and_then(|mode| mode.directive.span.clone());
    Diagnostic::error(format!("`{}` {cause}", member.object.name)).at(span.or(member.object.span.clone()), "")
}

impl<'a> Registers<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, kernel: &Kernel) -> Result<Self, Diagnostic> {
        let mut reserved = Vec::new();
        for member in &plan.members {
            // Room for an input and an output; a buffer takes what it needs later.
            let bytes = member.ty.size().min(4096).max(u64::from(plan.graph.tables.pointer_width / 8)) as u32;
            reserved.extend(stated_offset(member)?.map(|offset| offset..offset + bytes.next_multiple_of(4)));
        }
        let (taken, buffers, answers) = (Vec::new(), Vec::new(), Vec::new());
        let mut registers = Self { plan, next: FIRST_ARGUMENT, taken, reserved, result: None, buffers, answers };
        let result = kernel.result.as_ref().filter(|_| plan.is_commanded);
        registers.result = result.map(|ty| registers.next_free(ty.size() as u32));
        Ok(registers)
    }

    /// Each value is followed by a word for its flags.
    fn next_free(&mut self, bytes: u32) -> Window {
        loop {
            let window = Window { offset: self.next, bytes };
            let wanted = window.offset..window.end() + 4;
            let Some(other) = self.reserved.iter().chain(&self.taken).find(|other| overlap(other, &wanted)) else {
                self.next = wanted.end;
                self.taken.push(wanted);
                return window;
            };
            self.next = other.end;
        }
    }

    /// The address after all that is in use.
    fn end(&self) -> u32 {
        self.taken.iter().map(|range| range.end).fold(FIRST_ARGUMENT, u32::max)
    }

    fn claim(&mut self, member: &Member<'_>, wanted: Range<u32>) -> Result<(), Diagnostic> {
        if self.taken.iter().any(|other| overlap(other, &wanted)) {
            let cause = format!("would share the address {:#x} or one after it with another argument", wanted.start);
            return Err(misplaced(member, &cause).help("change `offset`, or leave it out"));
        }
        self.taken.push(wanted);
        Ok(())
    }

    fn place(&mut self, member: &Member<'_>, bytes: u32, has_flag: bool) -> Result<Window, Diagnostic> {
        let Some(offset) = stated_offset(member)? else { return Ok(self.next_free(bytes)) };
        let window = Window { offset, bytes };
        self.claim(member, offset..window.end() + if has_flag { 4 } else { 0 }).map(|()| window)
    }

    fn register(&mut self, top: &mut Top<'_>, adapter: &'static str, window: Window) -> (String, Instance) {
        let scope = top.scope("register");
        self.answers.push(top.net(&format!("{scope}answer"), 32));
        let instance = Instance::new(adapter).set("FIRST", window.offset / 4).set("WORDS", window.bytes.div_ceil(4));
        let instance = instance.clocked().wires(ACCESS, "reads index").wires(&scope, "answer");
        (scope, instance)
    }

    fn input(&mut self, top: &mut Top<'_>, window: Window, port: &str) {
        let (scope, instance) = self.register(top, "input_register", window);
        let width = window.bytes.div_ceil(4) * 32;
        let value = top.net(&format!("{scope}value"), width);
        top.add(&scope, instance.wires(ACCESS, "writes data mask").wire("value", &value));
        top.assign(&inner(port), resize(&value, width, top.width(port), false));
    }

    fn output(&mut self, top: &mut Top<'_>, window: Window, ty: &Type, port: &str, stores: &str) {
        let (scope, instance) = self.register(top, "output_register", window);
        let stored = top.net(&format!("{scope}stored"), window.bytes * 8);
        top.assign(&stored, resize(&inner(port), top.width(port), window.bytes * 8, is_signed(ty)));
        let value = resize(&stored, window.bytes * 8, window.bytes.div_ceil(4) * 32, false);
        top.add(&scope, instance.wires(CALL, "begins").wire("stores", inner(stores)).wire("value", value));
    }

    /// `output` is a port and its strobe.
    pub(super) fn value(
        &mut self,
        top: &mut Top<'_>,
        member: &Member<'_>,
        input: Option<&str>,
        output: Option<(&str, &str)>,
    ) -> Result<Adapter, Diagnostic> {
        let bytes = member.ty.size() as u32;
        let read = |port| self.place(member, bytes, false).inspect(|window| self.input(top, *window, port));
        let input = input.map(read).transpose()?;
        let Some((port, stores)) = output else { return Ok(Adapter::Registers { input, output: None }) };
        let window = if input.is_some() { self.next_free(bytes) } else { self.place(member, bytes, true)? };
        self.output(top, window, member.ty, port, stores);
        Ok(Adapter::Registers { input, output: Some(window) })
    }

    pub(super) fn address(&mut self, top: &mut Top<'_>, member: &Member<'_>, port: &str) -> Result<Window, Diagnostic> {
        let window = self.place(member, top.width(port) / 8, false)?;
        self.input(top, window, port);
        Ok(window)
    }

    /// The window is filled in by [`Self::finish`].
    pub(super) fn buffer(&mut self, member: &'a Member<'a>, ram: &Hardware) -> Adapter {
        self.buffers.push((member, ram.clone()));
        let is_written = matches!(ram, Hardware::Ram { ports, .. } if ports.iter().any(|it| it.write_enable.is_some()));
        Adapter::Buffer { window: Window { offset: 0, bytes: 0 }, is_written }
    }

    fn build_buffer(&mut self, top: &mut Top<'_>, member: &Member<'_>, ram: &Hardware) -> Result<Window, Diagnostic> {
        let &Hardware::Ram { word_bytes, depth, .. } = ram else { unreachable!("only RAMs are buffers") };
        let bytes = depth.saturating_mul(word_bytes.into());
        if bytes > crate::memory::LARGEST_MEMORY {
            return Err(misplaced(member, "is too large for a buffer on the control bus").help("give it a master"));
        }
        let bytes = bytes as u32;
        let span = bytes.next_power_of_two().max(8);
        let offset = stated_offset(member)?.unwrap_or(self.end().next_multiple_of(span));
        if offset % span != 0 || offset >= LARGEST_MAP {
            return Err(misplaced(
                member,
                &format!("needs an offset that is a multiple of {span:#x}, below {LARGEST_MAP:#x}"),
            ));
        }
        self.claim(member, offset..offset + span)?;
        self.answers.push(buffer::build(top, member.ty, ram, offset..offset + span));

        Ok(Window { offset, bytes })
    }

    /// Builds the buffers, the result's register and the bus itself.
    pub(super) fn finish(
        mut self,
        top: &mut Top<'_>,
        kernel: &Kernel,
        outer: &mut Interface,
    ) -> Result<Option<ControlBus>, Diagnostic> {
        let Some((family, name)) = &self.plan.control else { return Ok(None) };
        let (buffers, core) = (std::mem::take(&mut self.buffers), top.core);

        let windows = outer.connections_mut().filter_map(|connection| match &mut connection.hardware {
            Hardware::Adapter(Adapter::Buffer { window, .. }) => Some(window),
            _ => None,
        });
        for ((member, ram), window) in buffers.iter().zip(windows) {
            *window = self.build_buffer(top, member, ram)?;
        }
        if let (Some(window), Some(ty), Some(port)) = (self.result, &kernel.result, &core.result) {
            self.output(top, window, ty, port, "ap_done");
        }
        if core.trap_sites.len() > MOST_TRAP_SITES {
            return Err(Diagnostic::error(format!("a control bus can report at most {MOST_TRAP_SITES} trap sites"))
                .at(kernel.span.clone(), "this kernel has more"));
        }
        let id = self.plan.is_commanded.then(|| self.identify(kernel, outer));
        if let Some(id) = id {
            self.answers.push(top.net("control__answer", 32));
            let control = Instance::new("control")
                .set("ID", format!("31'h{id:x}"))
                .flag("CHAINED", self.plan.protocol == Protocol::Chain)
                .clocked()
                .wires(ACCESS, "reads writes index data mask")
                .wires(CALL, "start abort proceed idle ready done ends errors trap")
                .wires("control__", "answer")
                .wire("interrupt", top.port("interrupt", Output, 1));
            top.add("control__", control);
        }
        let (address_bits, steps) =
            (index_width(self.end().into()), if buffers.is_empty() { 1 } else { buffer::STEPS });
        let prefix = slave::build(top, *family, name, address_bits, steps, &self.answers);
        Ok(Some(ControlBus { family: *family, prefix, address_bits, id, result: self.result }))
    }

    /// A hash of all that a driver depends on. It is FNV-1a, because firmware and bitstream may be built apart and the
    /// standard library's hash may change.
    fn identify(&self, kernel: &Kernel, outer: &Interface) -> u32 {
        let types: Vec<_> = self.plan.members.iter().map(|it| (it.ty, it.object.passing())).collect();
        let adapters: Vec<_> = outer
            .connections()
            .map(|it| (&it.name, if let Hardware::Adapter(adapter) = &it.hardware { Some(adapter) } else { None }))
            .collect();
        let facts = (&kernel.name, types, adapters, &kernel.result, self.plan.protocol, outer.trap_sites.len());
        let text = serde_json::to_vec(&facts).expect("it is plain data");
        text.into_iter().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)) >> 1
    }
}
