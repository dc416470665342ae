//! Compares each `interface` directive, and each of its options, with the adapters that have been chosen.

use super::{ANOTHER_MODE, Member, Plan, Treatment, unmet};
use crate::base::logic::Scope;
use crate::ir::{Exposure, MemoryKind, Op, Origin, Output, Owner};
use crate::spec::directive::interface::{Handshake, Mode};
use crate::spec::directive::{Directive, InterfaceMode, Key, Ledger, RegisterMode, Request};
use crate::spec::interface::Processes;
use crate::spec::shell::{Family, Protocol};

const OF_EVERY_MASTER: &[Key] = &[Key::Bundle, Key::Offset, Key::Latency, Key::Width];
const OF_AXI_MASTER: &[Key] = &[Key::ReadBurst, Key::WriteBurst, Key::ReadsOutstanding, Key::WritesOutstanding];

fn is_interface(directive: &&Directive) -> bool {
    matches!(directive.request, Request::Interface { .. })
}

impl Plan<'_> {
    /// `default_master` is the one for all arrays that name no other.
    pub(super) fn settle(&self, default_master: Option<Mode<'_>>, ledger: &mut Ledger) {
        for member in &self.members {
            self.settle_member(member, ledger);
        }
        let stated = self.graph.regions[Scope::TOP].facts.directives.iter().map(|stated| &stated.directive);
        let is_about_kernel = |directive: &&Directive| matches!(directive.variable.as_deref(), None | Some("return"));
        let of_kernel: Vec<&Directive> = stated.filter(is_interface).filter(is_about_kernel).collect();
        let last_protocol = of_kernel.iter().filter_map(|it| Mode::of(it)).rfind(|mode| mode.protocol().is_some());
        for directive in of_kernel {
            self.settle_call_options(directive, ledger);
            match Mode::of(directive) {
                Some(mode) if mode.protocol().is_some_and(|protocol| protocol != self.protocol) => {
                    let last = last_protocol.expect("this is one");
                    ledger.unmet(directive, directive.overridden_by(last.directive));
                }
                Some(mode) if mode.is_slave() => self.settle_control_bus(mode, ledger),
                Some(mode) if mode.is_master() && directive.variable.is_none() => {
                    self.settle_default_master(mode, default_master, ledger);
                }
                // A mode that is for an argument has been refused.
                _ => ledger.met(directive),
            }
        }
    }

    /// The options of a directive about the whole kernel.
    fn settle_call_options(&self, directive: &Directive, ledger: &mut Ledger) {
        if self.is_commanded || self.protocol == Protocol::Free {
            ledger.met_options(directive, &[Key::Autorestart]);
        }
        let mut objects = self.graph.tables.objects.values();
        let has_result = objects.any(|object| matches!(object.origin, Origin::Outside { owner: Owner::Result, .. }));
        if has_result && directive.variable.is_some() {
            ledger.met_options(directive, &[Key::Register]);
        }
    }

    fn settle_control_bus(&self, mode: Mode<'_>, ledger: &mut Ledger) {
        if self.control.is_some() {
            ledger.met(mode.directive);
            ledger.met_options(mode.directive, &[Key::Bundle]);
        } else {
            let cause = "the kernel starts by itself, and has no argument in a register";
            unmet(ledger, &mode, cause, "remove it, or `ap_ctrl_none`");
        }
    }

    /// The members that take such a master have settled it.
    fn settle_default_master(&self, mode: Mode<'_>, default_master: Option<Mode<'_>>, ledger: &mut Ledger) {
        let is_this = |other: Mode<'_>| other.directive == mode.directive;
        if self.graph.tables.world.is_some() && default_master.is_some_and(is_this) {
            ledger.met(mode.directive);
            ledger.met_options(mode.directive, &[Key::Bundle]);
        } else if !self.members.iter().any(|member| member.request.other.is_some_and(is_this)) {
            unmet(ledger, &mode, "no pointer or array is left without another mode", "remove it");
        }
    }

    fn settle_member(&self, member: &Member<'_>, ledger: &mut Ledger) {
        let named = member.object.directives.iter().filter(is_interface).filter(|it| it.variable.is_some());
        for directive in named {
            if self.keeps_value(member) {
                ledger.met_options(directive, &[Key::Register]);
            }
            let Some(mode) = Mode::of(directive).filter(|mode| mode.kind != InterfaceMode::Auto) else {
                // It only describes the argument, or makes a global a port.
                ledger.met(directive);
                continue;
            };
            let chosen = if mode.is_slave() { member.request.slave } else { member.request.other };
            let Some(chosen) = chosen.filter(|chosen| chosen.directive != directive) else { continue };
            // The options of a RAM add up, but an adapter has those of one directive.
            if chosen.kind == mode.kind && (!mode.needs_adapter() || chosen.directive.request == directive.request) {
                ledger.met(directive);
                if mode.needs_adapter() {
                    settle_adapter(member, mode, ledger);
                }
            } else {
                ledger.unmet(directive, directive.overridden_by(chosen.directive));
            }
        }
        let named_slave = member.request.slave.filter(|mode| mode.directive.variable.is_some());
        for mode in [named_slave, member.request.other].into_iter().flatten() {
            settle_adapter(member, mode, ledger);
        }
        if let Some(mode) = named_slave.filter(|_| self.is_taken_once(member)) {
            let name = &member.object.name;
            let cause = format!("the kernel runs for ever with the value that `{name}` had at its start");
            unmet(ledger, &mode, &cause, &format!("read `{name}` through a `volatile` pointer or reference"));
        }
    }

    /// Whether `member` is a register that software can change to no effect, since no further call will take it.
    fn is_taken_once(&self, member: &Member<'_>) -> bool {
        let tables = &self.graph.tables;
        let has_one_call = tables.never_returns || tables.processes == Some(Processes::Tasks);
        let is_kept = |(_, op): (_, &Op)| *op == Op::Input(member.id);
        let is_register = matches!(member.treatment, Treatment::Slave) && member.exposure == Exposure::Wires;
        self.protocol == Protocol::Free && has_one_call && is_register && self.graph.operations().any(is_kept)
    }

    /// Whether `register` holds for `member`: it is an output on wires, or has an adapter with registers of its own.
    fn keeps_value(&self, member: &Member<'_>) -> bool {
        let graph = self.graph;
        match member.treatment {
            Treatment::Slave | Treatment::Handshake(_) => true,
            Treatment::Pointer { .. } => false,
            Treatment::Plain => {
                let is_own_store = |op: &Op| {
                    let Op::Store(memory, _) = *op else { return false };
                    let memory = &graph.tables.memories[memory];
                    memory.kind == MemoryKind::RamPort && memory.object == member.id
                };
                let is_output = graph.outputs.iter().any(|(output, _)| *output == Output::Value(member.id));
                member.exposure == Exposure::Wires && (is_output || graph.operations().any(|(_, op)| is_own_store(op)))
            }
        }
    }
}

/// Settles a `mode` that counts for `member`. One that needs no adapter has been settled with the member's memory.
fn settle_adapter(member: &Member<'_>, mode: Mode<'_>, ledger: &mut Ledger) {
    let directive = mode.directive;
    let cause = match member.treatment {
        Treatment::Slave | Treatment::Pointer { in_register: true } if mode.is_slave() => {
            ledger.met_options(directive, &[Key::Bundle, Key::Offset]);
            None
        }
        Treatment::Pointer { in_register: false } if mode.is_slave() => Some("has its address on an input"),
        _ if mode.is_slave() => Some("is a stream"),

        Treatment::Pointer { .. } if mode.is_master() => {
            ledger.met_options(directive, OF_EVERY_MASTER);
            if mode.family() == Family::Axi {
                ledger.met_options(directive, OF_AXI_MASTER);
            }
            None
        }
        _ if mode.is_master() => Some("is not in memory"),

        Treatment::Slave if mode.is_handshake() => Some("is on the control bus"),
        Treatment::Pointer { .. } if mode.is_handshake() || mode.kind == InterfaceMode::MemoryPort => {
            Some("is reached through a master")
        }
        Treatment::Handshake(Handshake::Axis) => {
            // The adapters of other values and of arrays always have all registers.
            if member.exposure == Exposure::Stream || mode.tuning.register_mode == Some(RegisterMode::Both) {
                ledger.met_options(directive, &[Key::RegisterMode]);
            }
            None
        }
        // A handshake that cannot be built has been refused.
        _ if mode.is_handshake() => None,
        _ => return,
    };
    match cause {
        Some(cause) => unmet(ledger, &mode, &format!("`{}` {cause}", member.object.name), ANOTHER_MODE),
        None => ledger.met(directive),
    }
}
