//! The control bus: its registers, its buffers and the bus itself.

use super::call::CALL;
use super::map::{Map, Place};
use super::slave::{self, ACCESS};
use super::top::{Instance, Top, inner, is_signed, resize, zeros};
use super::{Source, buffer, identity};
use crate::base::Diagnostic;
use crate::base::bits::index_width;
use crate::plan::ports::{Member, Plan};
use crate::spec::interface::Direction::Output;
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::{Adapter, ControlBus, Protocol, Window};
use crate::spec::signature::{Kernel, Type};

/// The status register has 16 bits for the site.
const MOST_TRAP_SITES: usize = 0xffff;

pub(crate) struct Registers<'a> {
    plan: &'a Plan<'a>,
    map: Map,
    /// What each register and buffer gives the bus to read.
    answers: Vec<String>,
    /// For each buffer, whether it holds the bus up.
    waits: Vec<String>,
}

/// The core's stores of a value.
struct Stores {
    strobe: String,
    /// In whole words.
    value: String,
}

impl Stores {
    fn of(top: &mut Top<'_>, window: Window, ty: &Type, port: &str, strobe: &str) -> Self {
        let scope = top.scope("stores");
        let stored = top.net(&format!("{scope}value"), window.bytes * 8);
        top.assign(&stored, resize(&inner(port), top.width(port), window.bytes * 8, is_signed(ty)));
        Self { strobe: inner(strobe), value: resize(&stored, window.bytes * 8, width(window), false) }
    }
}

fn width(window: Window) -> u32 {
    window.bytes.div_ceil(4) * 32
}

impl<'a> Registers<'a> {
    pub(crate) fn new(plan: &'a Plan<'a>, kernel: &Kernel, core: &Interface) -> Result<Self, Diagnostic> {
        Ok(Self { plan, map: Map::new(plan, kernel, core)?, answers: Vec::new(), waits: Vec::new() })
    }

    /// An instance of `adapter` at `window`, which the bus can read.
    fn register(&mut self, top: &mut Top<'_>, scope: &str, adapter: &'static str, window: Window) -> Instance {
        self.answers.push(top.net(&format!("{scope}answer"), 32));
        Instance::new(adapter)
            .set("FIRST", window.offset / 4)
            .set("WORDS", window.bytes.div_ceil(4))
            .clocked()
            .wires(ACCESS, "reads index")
            .wires(scope, "answer")
    }

    /// Gives the net of the value. If it is `live`, it also takes `stores`.
    fn input(&mut self, top: &mut Top<'_>, window: Window, live: bool, stores: Option<&Stores>) -> String {
        let scope = top.scope("register");
        let instance = self.register(top, &scope, "input_register", window);
        let value = top.net(&format!("{scope}value"), width(window));
        let instance = instance.flag("LIVE", live).wires(ACCESS, "writes data mask").wires(CALL, "begins running");
        let instance = match stores {
            Some(stores) if live => instance.wire("stores", &stores.strobe).wire("stored", &stores.value),
            _ => instance.wire("stores", zeros(1)).wire("stored", zeros(width(window))),
        };
        top.add(&scope, instance.wire("value", &value));
        value
    }

    fn output(&mut self, top: &mut Top<'_>, window: Window, stores: &Stores) {
        let scope = top.scope("register");
        let instance = self.register(top, &scope, "output_register", window);
        top.add(&scope, instance.wires(CALL, "begins").wire("stores", &stores.strobe).wire("value", &stores.value));
    }

    /// The registers of the member number `index`, which has `wires` at the core.
    pub(crate) fn value(&mut self, top: &mut Top<'_>, index: usize, wires: &Hardware) -> Adapter {
        let Hardware::Wires { input: input_port, output: output_port, output_valid, live, input_read } = wires else {
            unreachable!("only wires have registers")
        };
        let Place { input, output } = self.map.places[index];
        let ty = self.plan.members[index].ty;
        let mut stores = None;
        if let (Some(window), Some(port), Some(strobe)) = (output, output_port, output_valid) {
            let of_core = Stores::of(top, window, ty, port, strobe);
            self.output(top, window, &of_core);
            stores = Some(of_core);
        }
        if let (Some(window), Some(port)) = (input, input_port) {
            let value = self.input(top, window, *live, stores.as_ref());
            top.assign(&inner(port), resize(&value, width(window), top.width(port), is_signed(ty.unwrapped())));
            if *live {
                // A test bench knows these by name, and learns from them what the kernel has read.
                let seen = top.net(&format!("live{}__seen", window.offset), width(window));
                let sees = top.net(&format!("live{}__sees", window.offset), 1);
                top.assign(&seen, &value);
                top.assign(&sees, input_read.as_deref().map_or(zeros(1), inner));
            }
        }
        Adapter::Registers { input, output, live: *live }
    }

    pub(crate) fn address(&mut self, top: &mut Top<'_>, index: usize, port: &str) -> Window {
        let window = self.map.places[index].input.expect("the map has each address that is in a register");
        let value = self.input(top, window, false, None);
        top.assign(&inner(port), resize(&value, width(window), top.width(port), false));
        window
    }

    pub(crate) fn buffer(&mut self, top: &mut Top<'_>, index: usize, ram: &Hardware) -> Adapter {
        let member: &Member<'_> = &self.plan.members[index];
        let window = self.map.places[index].input.expect("the map has each buffer");
        let scope = buffer::build(self.plan, top, member, ram, window);
        self.answers.push(format!("{scope}answer"));
        self.waits.push(format!("{scope}waits"));
        let is_written =
            matches!(ram, Hardware::Ram { ports, .. } if ports.iter().any(|port| port.write_enable.is_some()));
        let volatile = matches!(ram, Hardware::Ram { volatile: true, .. });
        Adapter::Buffer { window, is_written, volatile }
    }

    /// Builds the result's register and the bus itself.
    pub(super) fn finish(
        mut self,
        top: &mut Top<'_>,
        source: &Source<'_>,
        outer: &Interface,
    ) -> Result<Option<ControlBus>, Diagnostic> {
        let Some((family, name)) = &self.plan.control else { return Ok(None) };
        let kernel = source.kernel;
        let core = top.core;
        let result = self.map.result;
        if let (Some(window), Some(ty), Some(port)) = (result, &kernel.result, &core.result) {
            let stores = Stores::of(top, window, ty, port, "ap_done");
            self.output(top, window, &stores);
        }
        if core.trap_sites.len() > MOST_TRAP_SITES {
            return Err(Diagnostic::error(format!("a control bus can report at most {MOST_TRAP_SITES} trap sites"))
                .at(kernel.span.clone(), "this kernel has more"));
        }
        let id = self.plan.is_commanded.then(|| identity::id(self.plan, source, outer));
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
        let address_bits = index_width(self.map.end().into());
        let prefix = slave::build(top, *family, name, address_bits, &self.answers, &self.waits);
        let layout = Some(identity::layout(self.plan, source));
        Ok(Some(ControlBus { family: *family, prefix, address_bits, id, result, layout }))
    }
}
