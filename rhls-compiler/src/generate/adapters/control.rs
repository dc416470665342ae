//! The control bus: its registers, its buffers and the bus itself.

use super::call::TRAP_SITE_BITS;
use super::map::{Map, Place};
use super::slave::{self, AccessNets, Replies};
use super::top::{Top, is_signed};
use super::{Source, buffer, identity};
use crate::base::Diagnostic;
use crate::base::bits::index_width;
use crate::generate::Net;
use crate::netlist::Instance;
use crate::netlist::adapter::{AdapterModule, Words};
use crate::plan::ports::{Member, Plan};
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::{Adapter, ControlBus, Protocol, Window};
use crate::spec::signature::{Kernel, Type};

const MOST_TRAP_SITES: usize = (1 << TRAP_SITE_BITS) - 1;

pub(super) struct Registers<'a> {
    plan: &'a Plan<'a>,
    map: Map,
    access: AccessNets,
    replies: Replies,
}

/// The core's stores of a value.
#[derive(Clone, Copy)]
struct Stores {
    strobe: Net,
    /// In whole words.
    value: Net,
}

impl Stores {
    fn of(top: &mut Top<'_>, window: Window, ty: &Type, port: &str, strobe: &str) -> Self {
        let value = top.inner(port);
        let stored = top.net.extend(is_signed(ty), value, window.bytes * 8);
        Self { strobe: top.inner(strobe), value: top.net.resize(stored, width(window)) }
    }
}

fn words(window: Window) -> Words {
    Words { first: window.offset / 4, count: window.bytes.div_ceil(4) }
}

fn width(window: Window) -> u32 {
    words(window).count * 32
}

impl<'a> Registers<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, top: &mut Top<'_>, kernel: &Kernel) -> Result<Self, Diagnostic> {
        let map = Map::new(plan, kernel, top.core)?;
        Ok(Self { plan, map, access: AccessNets::declare(top), replies: Replies::default() })
    }

    /// An instance of `adapter`, which the bus can read.
    fn readable(&mut self, top: &mut Top<'_>, scope: &str, adapter: AdapterModule) -> Instance {
        let answer = top.wire(scope, "answer", 32);
        self.replies.answers.push(answer);
        let AccessNets { reads, index, .. } = self.access;
        top.clocked(scope, adapter).input("reads", reads).input("index", index).output("answer", answer)
    }

    /// An instance of `adapter`, which the bus can read and write.
    fn writable(&mut self, top: &mut Top<'_>, scope: &str, adapter: AdapterModule) -> Instance {
        let AccessNets { writes, data, mask, .. } = self.access;
        self.readable(top, scope, adapter).input("writes", writes).input("data", data).input("mask", mask)
    }

    /// Gives the value. If it `is_live`, it also takes `stores`.
    fn input(&mut self, top: &mut Top<'_>, window: Window, is_live: bool, stores: Option<Stores>) -> Net {
        let scope = top.scope("register");
        let value = top.wire(&scope, "value", width(window));
        let stores = match stores {
            Some(stores) if is_live => stores,
            _ => Stores { strobe: top.zeros(1), value: top.zeros(width(window)) },
        };
        let instance = self
            .writable(top, &scope, AdapterModule::InputRegister { words: words(window), is_live })
            .input("begins", top.call.begins)
            .input("running", top.call.running)
            .input("stores", stores.strobe)
            .input("stored", stores.value)
            .output("value", value);
        top.net.add_instance(instance);
        value
    }

    fn output(&mut self, top: &mut Top<'_>, window: Window, stores: Stores) {
        let scope = top.scope("register");
        let instance = self
            .readable(top, &scope, AdapterModule::OutputRegister(words(window)))
            .input("begins", top.call.begins)
            .input("stores", stores.strobe)
            .input("value", stores.value);
        top.net.add_instance(instance);
    }

    /// The registers of the member number `index`, which has `wires` at the core.
    pub(super) fn value(&mut self, top: &mut Top<'_>, index: usize, wires: &Hardware) -> Adapter {
        let Hardware::Wires { input: input_port, output: output_port, output_valid, live, input_read } = wires else {
            unreachable!("only wires have registers")
        };
        let Place { input, output } = self.map.places[index];
        let ty = self.plan.members[index].ty;
        let mut stores = None;
        if let (Some(window), Some(port), Some(strobe)) = (output, output_port, output_valid) {
            let of_core = Stores::of(top, window, ty, port, strobe);
            self.output(top, window, of_core);
            stores = Some(of_core);
        }
        if let (Some(window), Some(port)) = (input, input_port) {
            let value = self.input(top, window, *live, stores);
            let width = top.width(port);
            let fitted = top.net.extend(is_signed(ty.unwrapped()), value, width);
            top.feed(port, fitted);
            if *live {
                show_reads(top, window, value, input_read.as_deref());
            }
        }
        Adapter::Registers { input, output, live: *live }
    }

    pub(super) fn address(&mut self, top: &mut Top<'_>, index: usize, port: &str) -> Window {
        let window = self.map.places[index].input.expect("the map has each address that is in a register");
        let value = self.input(top, window, false, None);
        let width = top.width(port);
        let address = top.net.resize(value, width);
        top.feed(port, address);
        window
    }

    pub(super) fn buffer(&mut self, top: &mut Top<'_>, index: usize, ram: &Hardware) -> Adapter {
        let member: &Member<'_> = &self.plan.members[index];
        let window = self.map.places[index].input.expect("the map has each buffer");
        buffer::build(self.plan, top, member, ram, window, self.access, &mut self.replies);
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
            self.output(top, window, stores);
        }
        if core.trap_sites.len() > MOST_TRAP_SITES {
            return Err(Diagnostic::error(format!("a control bus can report at most {MOST_TRAP_SITES} trap sites"))
                .at(kernel.span.clone(), "this kernel has more"));
        }
        let is_free = self.plan.protocol == Protocol::Free;
        let id = (self.plan.is_commanded || is_free).then(|| identity::id(self.plan, source, outer));
        match id {
            Some(id) if is_free => self.id_register(top, id),
            Some(id) => self.command_registers(top, id),
            None => {}
        }
        let address_bits = index_width(self.map.end().into());
        let prefix = slave::build(top, *family, name, address_bits, self.access, &self.replies);
        let layout = Some(identity::layout(self.plan, source));
        Ok(Some(ControlBus { family: *family, prefix, address_bits, id, result, layout }))
    }

    /// The ID alone, where the command registers would have it.
    fn id_register(&mut self, top: &mut Top<'_>, id: u32) {
        let net = &mut top.net;
        let is_addressed = net.eq_int(self.access.index, 1);
        let is_read = net.and(self.access.reads, is_addressed);
        let nothing = net.int(32, 0);
        self.replies.answers.push(net.select_int(is_read, id << 1, nothing));
    }

    /// The registers through which software starts a call and learns of its end.
    fn command_registers(&mut self, top: &mut Top<'_>, id: u32) {
        let (scope, call) = ("control__", top.call);
        let interrupt = top.wire(scope, "interrupt", 1);
        top.net.stated_output("interrupt", interrupt);
        let instance = self
            .writable(top, scope, AdapterModule::Control { id, is_chained: self.plan.protocol == Protocol::Chain })
            .input("idle", call.idle)
            .input("ready", call.ready)
            .input("done", call.done)
            .input("ends", call.ends)
            .input("errors", call.errors)
            .input("trap", call.trap)
            .output("start", call.start)
            .output("abort", call.abort)
            .output("proceed", call.proceed)
            .output("interrupt", interrupt);
        top.net.add_instance(instance);
    }
}

/// Adds the nets from which a test bench learns when the kernel reads the live register at `window`, and what it sees.
fn show_reads(top: &mut Top<'_>, window: Window, value: Net, strobe: Option<&str>) {
    let reads = match strobe {
        Some(port) => top.inner(port),
        None => top.zeros(1),
    };
    for (name, net) in [("seen", value), ("sees", reads)] {
        let wire = top.wire(&format!("live{}__", window.offset), name, top.net.width(net));
        top.net.assign(wire, net);
        top.net.watch(wire);
    }
}
