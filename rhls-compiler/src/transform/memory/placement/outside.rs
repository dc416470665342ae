//! Gives the caller's objects the ports that have been chosen for them.

use super::arguments::{self, Choice, PortKind};
use super::sampling::{self, Sampling};
use super::{Context, Home, Placement, Subject, WireCopy};
use crate::analysis::points_to::Target;
use crate::base::Diagnostic;
use crate::ir::{Channel, ChannelKind, Exposure, Memory, MemoryKind, Origin, Owner, Porting};
use crate::spec::signature::{Passing, Type};

/// The most bytes of a value on ports.
const LARGEST_VALUE: u64 = 4096;

impl Placement {
    pub(super) fn place_outside(&mut self, context: &Context, subject: Subject) -> Result<(), Diagnostic> {
        let Subject { id, object, uses, .. } = subject;
        let Origin::Outside { ty, .. } = &object.origin else { unreachable!("only the caller's objects") };
        let Choice { kind, reason } = arguments::choose(context, subject);
        let exposure = match kind {
            // The port itself is made later, since objects may have to share one.
            PortKind::Memory | PortKind::Sequence => Exposure::Memory(None),
            PortKind::Ram { bytes } => {
                let ram = subject.memory(MemoryKind::RamPort, subject.words_for(bytes).max(1));
                Exposure::Ram(self.add_ram(subject, ram))
            }
            PortKind::Stream if !uses.is_empty() => {
                return Err(Diagnostic::error(format!("the kernel looks inside the stream `{}`", object.name))
                    .at(object.span.clone(), "declared here")
                    .help("only read it, write it, or ask if it is empty or full"));
            }
            PortKind::Stream | PortKind::Wires if ty.size() > LARGEST_VALUE => {
                return Err(subject.too_large(LARGEST_VALUE, "a value on ports"));
            }
            PortKind::Stream => Exposure::Stream,
            PortKind::Wires => match sampling::choose(context.graph, object, uses)? {
                Sampling::Handshake => self.add_handshake(subject, ty),
                Sampling::EachAccess => self.add_live_wires(subject, ty),
                sampling @ (Sampling::OncePerCall | Sampling::EachWrite) => self.add_wire_copy(subject, sampling),
            },
        };
        let placed = &mut self.tables.objects[id];
        placed.exposure = Some(exposure);
        placed.reason = reason.to_owned();
        placed.is_sequence = matches!(kind, PortKind::Sequence);
        Ok(())
    }

    fn add_handshake(&mut self, subject: Subject, ty: &Type) -> Exposure {
        let Subject { id, object, uses, .. } = subject;
        let kind = if uses.iter().any(|it| it.writes) { ChannelKind::Output(id) } else { ChannelKind::Input(id) };
        let channel = Channel { name: object.name.clone(), kind, width: ty.size() as u32 * 8, slots: 1 };
        self.homes.insert(Target::Object(id), Home::Handshake(self.tables.channels.push(channel)));
        Exposure::Stream
    }

    fn add_live_wires(&mut self, subject: Subject, ty: &Type) -> Exposure {
        let mut wires = live_wires(subject, ty);
        let writes_part = subject.uses.iter().any(|it| it.writes && it.size * 8 < ty.port_width());
        if writes_part {
            wires.strobes = ty.size() as u32;
        }
        wires.is_volatile = subject.uses.iter().any(|it| it.volatile);
        self.homes.insert(Target::Object(subject.id), Home::Wires(self.tables.memories.push(wires)));
        Exposure::Wires
    }

    fn add_wire_copy(&mut self, subject: Subject, sampling: Sampling) -> Exposure {
        let Subject { id, object, uses, .. } = subject;
        let Origin::Outside { ty, owner, passing, .. } = &object.origin else {
            unreachable!("only the caller's objects")
        };
        self.add_registers(subject, subject.words_for(ty.size()), None);

        let writes_through = sampling == Sampling::EachWrite;
        let is_result = *owner == Owner::Result;
        let is_written_back = *passing != Passing::Value && uses.iter().any(|it| it.writes) && !writes_through;
        // A write of a part keeps the rest of the input.
        let uses_old_value = uses.iter().any(|it| !it.writes || it.size < ty.size());
        let mut copy = WireCopy {
            object: id,
            needs_input: !is_result && uses_old_value,
            has_output: is_result || is_written_back,
            written_flag: None,
            write_through: None,
        };
        if writes_through {
            copy.write_through = Some(self.tables.memories.push(live_wires(subject, ty)));
        }
        if is_written_back && !is_result {
            let flag = Memory::new(format!("{}_written", object.name), id, MemoryKind::Register, 1, 1);
            copy.written_flag = Some(self.tables.memories.push(flag));
        }
        self.wire_copies.push(copy);
        Exposure::Wires
    }
}

/// The memory that stands for live wires: a RAM port whose one word is the whole value.
fn live_wires(subject: Subject, ty: &Type) -> Memory {
    Memory { width: ty.size() as u32 * 8, porting: Porting::Single, ..subject.memory(MemoryKind::RamPort, 1) }
}
