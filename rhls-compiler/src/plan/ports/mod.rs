//! Decides from the `interface` directives which adapter each argument gets, and settles those directives.

pub(crate) mod beats;
pub(crate) mod hazards;
mod outcomes;
mod timing;

use indexmap::IndexMap;

pub(super) use self::timing::set_latencies;
pub(crate) use self::timing::surroundings;
use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::{Exposure, Graph, MemoryId, Object, ObjectId, Op, Origin, Output, Owner};
use crate::netlist::names::Names;
use crate::spec::directive::interface::{Handshake, InterfaceRequest, Mode};
use crate::spec::directive::{InterfaceMode, Ledger, Offset, Request};
use crate::spec::shell::{Family, Protocol};
use crate::spec::signature::{Passing, Type};

const ANOTHER_MODE: &str = "choose another mode, or remove the directive";

#[derive(Clone, Copy)]
pub(crate) enum Treatment {
    /// The core's own ports.
    Plain,
    /// Registers or a buffer on the control bus.
    Slave,
    Pointer {
        in_register: bool,
    },
    Handshake(Handshake),
}

/// An argument or a shared global.
pub(crate) struct Member<'a> {
    pub(crate) id: ObjectId,
    pub(crate) object: &'a Object,
    pub(crate) ty: &'a Type,
    pub(crate) exposure: Exposure,
    pub(crate) request: InterfaceRequest<'a>,
    pub(crate) treatment: Treatment,
}

/// How one of the core's memory ports reaches a master.
pub(crate) struct Routing<'a> {
    pub(crate) family: Family,
    pub(crate) bundle: String,
    /// The directives of its members.
    pub(super) modes: Vec<Mode<'a>>,
}

pub(crate) struct Plan<'a> {
    pub(crate) graph: &'a Graph,
    /// The arguments, then the shared globals.
    pub(crate) members: Vec<Member<'a>>,
    pub(crate) protocol: Protocol,
    /// The kind and the name of the control bus.
    pub(crate) control: Option<(Family, String)>,
    /// Whether calls are started on the control bus.
    pub(crate) is_commanded: bool,
    pub(crate) routings: IndexMap<MemoryId, Routing<'a>>,
}

fn bundle(mode: Option<&Mode<'_>>, default: &str) -> String {
    Names::default().exact(mode.and_then(|mode| mode.bundle).unwrap_or(default))
}

fn unmet(ledger: &mut Ledger, mode: &Mode<'_>, cause: &str, remedy: &str) {
    let warning = Diagnostic::warning(format!("the `interface` directive is not met: {cause}"))
        .at(mode.directive.span.clone(), format!("asks for `{}`", mode.kind));
    ledger.unmet(mode.directive, warning.help(remedy));
}

impl<'a> Plan<'a> {
    /// None if the core needs no adapter.
    pub(crate) fn new(graph: &'a Graph, ledger: &mut Ledger) -> Option<Self> {
        let members = graph.tables.objects.iter().filter_map(|(id, object)| {
            let (Origin::Outside { owner, ty, .. }, exposure) = (&object.origin, object.exposure?) else {
                return None;
            };
            let (request, treatment) = (InterfaceRequest::of(&object.directives), Treatment::Plain);
            (*owner != Owner::Result).then_some(Member { id, object, ty, exposure, request, treatment })
        });
        let mut plan = Self {
            graph,
            members: members.collect(),
            protocol: Protocol::Handshake,
            control: None,
            is_commanded: false,
            routings: IndexMap::new(),
        };
        let stated = graph.regions.values().flat_map(|region| &region.facts.directives);
        let of_kernel: Vec<Mode<'a>> = stated
            .filter_map(|stated| Mode::of(&stated.directive))
            .filter(|mode| matches!(mode.directive.variable.as_deref(), None | Some("return")))
            .collect();
        plan.choose_protocol(&of_kernel, ledger);
        let everything = |test: fn(&Mode<'a>) -> bool| {
            of_kernel.iter().rfind(|mode| mode.directive.variable.is_none() && test(mode)).copied()
        };
        let (slave, master) = (everything(Mode::is_slave), everything(Mode::is_master));
        for member in &mut plan.members {
            let is_argument = matches!(member.object.origin, Origin::Outside { owner: Owner::Argument(_), .. });
            if is_argument && member.request.other.is_none_or(|mode| mode.is_master()) {
                member.request.slave = member.request.slave.or(slave);
            }
        }
        plan.route(master.or(slave), ledger);
        plan.treat(ledger);
        plan.choose_control(&of_kernel, ledger);
        plan.settle(master, ledger);
        let is_adapted = |member: &Member<'_>| !matches!(member.treatment, Treatment::Plain);
        let is_needed = plan.members.iter().any(is_adapted) || !plan.routings.is_empty();
        (is_needed || plan.is_commanded || plan.protocol != Protocol::Handshake).then_some(plan)
    }

    fn choose_protocol(&mut self, of_kernel: &[Mode<'a>], ledger: &mut Ledger) {
        for mode in of_kernel {
            let is_for_all_arrays = mode.is_master() && mode.directive.variable.is_none();
            if let Some(protocol) = mode.protocol() {
                self.protocol = protocol;
            } else if mode.is_slave() {
                self.is_commanded = true;
            } else if mode.kind != InterfaceMode::Auto && !is_for_all_arrays {
                unmet(ledger, mode, "this mode is for an argument", "name one with `port`");
            }
        }
        // As in Vitis, a kernel that runs freely may still have its arguments in registers.
        self.is_commanded &= self.protocol != Protocol::Free;
    }

    /// Gives a master to each memory port that has a member on one, or on the control bus.
    fn route(&mut self, default: Option<Mode<'a>>, ledger: &mut Ledger) {
        let routing = |mode: &Mode<'a>| {
            let bundle = bundle(Some(mode).filter(|mode| mode.is_master()), "gmem");
            Routing { family: mode.family(), bundle, modes: Vec::new() }
        };
        let on_port = |member: &Member<'a>| match member.exposure {
            Exposure::Memory(memory) => Some((memory?, member.request)),
            _ => None,
        };
        for (memory, request) in self.members.iter().filter_map(on_port) {
            let Some(mode) = request.other.filter(Mode::is_master) else { continue };
            let (wanted, chosen) = (routing(&mode), self.routings.entry(memory).or_insert_with(|| routing(&mode)));
            if (wanted.family, &wanted.bundle) != (chosen.family, &chosen.bundle) {
                let cause = format!("this argument shares a port with one in the bundle `{}`", chosen.bundle);
                unmet(ledger, &mode, &cause, "they may overlap, or one access may reach either");
            }
            chosen.modes.push(mode);
        }
        let implied =
            self.members.iter().filter_map(on_port).filter_map(|(memory, request)| Some((memory, request.slave?)));
        for (memory, mode) in implied.chain(self.graph.tables.world.zip(default)) {
            self.routings.entry(memory).or_insert_with(|| routing(&mode));
        }
    }

    fn treat(&mut self, ledger: &mut Ledger) {
        let mut length_in_register = false;
        for at in 0..self.members.len() {
            let (member, is_length) = (&self.members[at], std::mem::take(&mut length_in_register));
            let InterfaceRequest { slave, other, .. } = member.request;
            let master = other.filter(Mode::is_master);
            let treatment = match member.exposure {
                Exposure::Memory(memory)
                    if memory.map_or(master.or(slave).is_some(), |memory| self.routings.contains_key(&memory)) =>
                {
                    let offset = master.and_then(|mode| Some((mode, mode.tuning.offset?)));
                    if let Some((mode, _)) =
                        offset.filter(|(_, offset)| !matches!(offset, Offset::Slave | Offset::Direct))
                    {
                        unmet(ledger, &mode, "the address is an input", "use `offset=slave` or `direct`");
                    }
                    let in_register = offset.map_or(master.or(slave).is_some(), |(_, offset)| offset == Offset::Slave);
                    length_in_register = in_register && member.object.passing() == Some(Passing::Slice);
                    Treatment::Pointer { in_register }
                }
                Exposure::Wires | Exposure::Ram(_) if slave.is_some() || is_length && other.is_none() => {
                    Treatment::Slave
                }
                _ => match other.and_then(|mode| Some((mode, self.handshake(member, mode, Handshake::of(&mode)?)))) {
                    Some((_, Ok(treatment))) => treatment,
                    Some((mode, Err(cause))) => {
                        unmet(ledger, &mode, &format!("`{}` {cause}", member.object.name), ANOTHER_MODE);
                        Treatment::Plain
                    }
                    None => Treatment::Plain,
                },
            };
            self.members[at].treatment = treatment;
        }
    }

    fn handshake(&self, member: &Member<'a>, mode: Mode<'a>, kind: Handshake) -> Result<Treatment, &'static str> {
        let graph = self.graph;
        let is_one_value = member.exposure == Exposure::Stream && member.object.passing() != Some(Passing::Stream);
        match member.exposure {
            Exposure::Wires => {
                let is_read = graph.operations().any(|(_, op)| *op == Op::Input(member.id));
                let is_stored = graph.outputs.iter().any(|it| it.0 == Output::Value(member.id));
                // The core's own outputs are `ap_vld`.
                Ok(if kind == Handshake::Valid && is_stored && !is_read {
                    Treatment::Plain
                } else {
                    Treatment::Handshake(kind)
                })
            }
            // Each access of a volatile value is a transfer, so it is a stream that may have any handshake.
            _ if !mode.is_sequential() && !is_one_value && !mode.tuning.is_direct => {
                Err("has many elements, so it needs `ap_fifo`, `ap_hs` or `axis`")
            }
            Exposure::Stream => Ok(if kind == Handshake::Fifo { Treatment::Plain } else { Treatment::Handshake(kind) }),
            Exposure::Ram(_) => Err("is both read and written"),
            Exposure::Memory(None) => Ok(Treatment::Plain),
            Exposure::Memory(Some(memory)) => {
                let uses = |store| {
                    graph.operations().any(|(node, op)| op.memory() == Some(memory) && graph.is_store(node) == store)
                };
                let is_alone = self.members.iter().filter(|other| other.exposure == member.exposure).count() == 1;
                if uses(true) && uses(false) {
                    Err("is both read and written")
                } else if member.object.is_sequence && is_alone {
                    Ok(Treatment::Handshake(kind))
                } else {
                    Err("needs its address, so it cannot be a stream")
                }
            }
        }
    }

    fn choose_control(&mut self, of_kernel: &[Mode<'a>], ledger: &mut Ledger) {
        let in_register = |member: &&Member<'a>| {
            matches!(member.treatment, Treatment::Slave | Treatment::Pointer { in_register: true })
        };
        let users = self.members.iter().filter(in_register);
        let stated =
            of_kernel.iter().copied().filter(Mode::is_slave).chain(users.clone().filter_map(|it| it.request.slave));
        let stated: Vec<Mode<'a>> = stated.collect();
        let implied = users.clone().filter_map(|member| member.request.other).find(Mode::is_master);
        let Some(first) = stated.first().copied().or(implied) else { return };
        let name = bundle(stated.iter().find(|mode| mode.bundle.is_some()), "control");
        for mode in stated.iter().filter(|it| it.family() != first.family() || bundle(Some(it), &name) != name) {
            let cause = format!("a kernel has one control bus, and it is `{name}`");
            unmet(ledger, mode, &cause, "give all of them the same mode and `bundle`");
        }
        self.control = (self.is_commanded || users.count() > 0).then(|| (first.family(), name));
    }

    /// Whether no adapter serves one call at a time.
    fn lets_calls_overlap(&self) -> bool {
        let is_continuous = |member: &Member<'_>| match member.treatment {
            Treatment::Plain => true,
            Treatment::Handshake(_) => member.exposure == Exposure::Stream,
            Treatment::Slave | Treatment::Pointer { .. } => false,
        };
        self.control.is_none() && self.protocol != Protocol::Chain && self.members.iter().all(is_continuous)
    }

    /// Whether calls may wait for their first stage. With no `ap_ready`, nothing would show that they have old values.
    pub(crate) fn lets_calls_queue(&self) -> bool {
        let takes_values = self.graph.operations().any(|(_, op)| matches!(op, Op::Input(_)));
        self.lets_calls_overlap() && !(self.protocol == Protocol::Free && takes_values)
    }

    /// Whether a pipelined core gets a call as often as it can take one.
    pub(crate) fn keeps_pipeline_full(&self) -> bool {
        self.protocol == Protocol::Free && self.lets_calls_overlap() || self.starts_when_valid()
    }

    /// Whether it is a pipelined kernel with no adapter but `ap_vld` on inputs, which then only hold its start back.
    pub(crate) fn starts_when_valid(&self) -> bool {
        let graph = self.graph;
        let is_direct = |member: &Member<'_>| match member.treatment {
            Treatment::Plain => true,
            Treatment::Handshake(Handshake::Valid) => {
                let is_stored = graph.outputs.iter().any(|(output, _)| *output == Output::Value(member.id));
                member.exposure == Exposure::Wires && !is_stored
            }
            _ => false,
        };
        let mut stated = graph.regions[Scope::TOP].facts.directives.iter().map(|stated| &stated.directive.request);
        stated.any(|request| matches!(request, Request::Pipeline { off: false, .. }))
            && self.protocol == Protocol::Handshake
            && self.control.is_none()
            && self.routings.is_empty()
            && self.members.iter().all(is_direct)
    }

    pub(crate) fn uses_axi(&self) -> bool {
        let streams = |member: &Member<'_>| matches!(member.treatment, Treatment::Handshake(Handshake::Axis));
        let mut families =
            self.routings.values().map(|routing| routing.family).chain(self.control.iter().map(|it| it.0));
        families.any(|family| family == Family::Axi) || self.members.iter().any(streams)
    }
}
