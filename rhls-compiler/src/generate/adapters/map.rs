//! Gives each argument its addresses on the control bus, as Vitis HLS does.
//!
//! The result comes first and then the arguments in order, each at the lowest address where it fits. A register is
//! followed by a word for its flags. An output takes the room of two registers, as if it had an input too.
//!
//! ```text
//! int f(int a, int *out, int table[8], int b)
//! 0x10 result    0x18 a    0x20 out    0x30 b    0x40 table
//! ```

use std::ops::Range;

use crate::base::{Diagnostic, Span};
use crate::plan::ports::{Member, Plan, Treatment};
use crate::spec::directive::Offset;
use crate::spec::interface::{Hardware, Interface};
use crate::spec::shell::Window;
use crate::spec::signature::{Kernel, Type};

/// The registers below this are those of `control.v`.
const FIRST_ARGUMENT: u32 = 0x10;
const LARGEST_MAP: u32 = 1 << 28;

/// Where an argument is. A buffer or an address counts as an input.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(crate) input: Option<Window>,
    pub(crate) output: Option<Window>,
}

pub(super) struct Map {
    pub(crate) result: Option<Window>,
    /// One for each member of the plan.
    pub(super) places: Vec<Place>,
    /// The addresses in use.
    taken: Vec<Range<u32>>,
}

/// What an argument has on the bus.
#[derive(Clone, Copy)]
enum Need {
    Registers { bytes: u32, has_input: bool, has_output: bool },
    Buffer { bytes: u32 },
}

/// The addresses that a buffer takes, and their alignment.
pub(super) fn buffer_span(bytes: u32) -> u32 {
    bytes.next_power_of_two().max(8)
}

/// A register with its flags.
fn register_span(bytes: u32) -> u32 {
    bytes.next_multiple_of(4) + 4
}

/// An integer has no word for storage beyond its bits.
fn register_bytes(ty: &Type) -> u32 {
    let bytes = ty.size() as u32;
    if let Type::Int { bits, .. } = ty.unwrapped() { bytes.min(bits.div_ceil(32) * 4) } else { bytes }
}

fn misplaced(member: &Member<'_>, cause: &str) -> Diagnostic {
    let span: Option<Span> = member.request.slave.and_then(|mode| mode.directive.span.clone());
    Diagnostic::error(format!("`{}` {cause}", member.object.name)).at(span.or(member.object.span.clone()), "")
}

fn stated_offset(member: &Member<'_>) -> Result<Option<u32>, Diagnostic> {
    let Some(mode) = member.request.slave else { return Ok(None) };
    let Some(stated) = mode.tuning.offset else { return Ok(None) };
    if mode.directive.variable.is_none() {
        return Ok(None);
    }
    match stated {
        Offset::Address(offset) if offset.is_multiple_of(4) && (FIRST_ARGUMENT..LARGEST_MAP).contains(&offset) => {
            Ok(Some(offset))
        }
        _ => Err(Diagnostic::error(format!("`{stated}` cannot be the offset of a register"))
            .at(mode.directive.span.clone(), "")
            .help(format!("use a multiple of 4 from {FIRST_ARGUMENT:#x} on and below {LARGEST_MAP:#x}"))),
    }
}

fn need(plan: &Plan<'_>, member: &Member<'_>, hardware: &Hardware) -> Result<Option<Need>, Diagnostic> {
    let need = match (member.treatment, hardware) {
        (Treatment::Slave, Hardware::Wires { input, output, .. }) => {
            let bytes = register_bytes(member.ty);
            Need::Registers { bytes, has_input: input.is_some(), has_output: output.is_some() }
        }
        (Treatment::Slave, Hardware::Ram { word_bytes, depth, .. }) => {
            let bytes = depth.saturating_mul((*word_bytes).into());
            if bytes > crate::ir::LARGEST_MEMORY {
                return Err(misplaced(member, "is too large for a buffer on the control bus").help("give it a master"));
            }
            Need::Buffer { bytes: bytes as u32 }
        }
        (Treatment::Pointer { in_register: true }, _) => {
            Need::Registers { bytes: plan.graph.tables.pointer_width / 8, has_input: true, has_output: false }
        }
        _ => return Ok(None),
    };
    Ok(Some(need))
}

impl Map {
    pub(crate) fn new(plan: &Plan<'_>, kernel: &Kernel, core: &Interface) -> Result<Self, Diagnostic> {
        let mut map = Self { result: None, places: vec![Place::default(); plan.members.len()], taken: Vec::new() };
        let mut unplaced = Vec::new();
        for (index, (member, connection)) in plan.members.iter().zip(core.connections()).enumerate() {
            let Some(need) = need(plan, member, &connection.hardware)? else { continue };
            match stated_offset(member)? {
                Some(offset) => map.places[index] = map.place_at(member, need, offset)?,
                None => unplaced.push((index, need)),
            }
        }
        if plan.is_commanded
            && let Some(ty) = &kernel.result
        {
            let bytes = register_bytes(ty);
            map.result = Some(Window { offset: map.take(FIRST_ARGUMENT, register_span(bytes), 4), bytes });
        }
        // A directive places the input. The output follows as closely as the other directives allow.
        for (index, connection) in core.connections().enumerate() {
            if let (Some(input), Hardware::Wires { output: Some(_), .. }) =
                (map.places[index].input, &connection.hardware)
            {
                let offset = map.take(input.end() + 4, register_span(input.bytes), 4);
                map.places[index].output = Some(Window { offset, ..input });
            }
        }
        for (index, need) in unplaced {
            map.places[index] = map.place(need);
            if map.end() > LARGEST_MAP {
                let cause = format!("does not fit in the {LARGEST_MAP:#x} addresses of a control bus");
                return Err(misplaced(&plan.members[index], &cause).help("give the largest arrays a master"));
            }
        }
        Ok(map)
    }

    /// The address after all that is in use.
    pub(crate) fn end(&self) -> u32 {
        self.taken.iter().map(|range| range.end).fold(FIRST_ARGUMENT, u32::max)
    }

    fn obstacle(&self, offset: u32, span: u32) -> Option<&Range<u32>> {
        self.taken.iter().find(|other| other.start < offset + span && offset < other.end)
    }

    /// Takes the first `span` free addresses from `lowest` on.
    fn take(&mut self, lowest: u32, span: u32, align: u32) -> u32 {
        let mut offset = lowest.next_multiple_of(align);
        while let Some(other) = self.obstacle(offset, span) {
            offset = other.end.next_multiple_of(align);
        }
        self.taken.push(offset..offset + span);
        offset
    }

    fn place(&mut self, need: Need) -> Place {
        match need {
            Need::Buffer { bytes } => {
                let offset = self.take(FIRST_ARGUMENT, buffer_span(bytes), buffer_span(bytes));
                Place { input: Some(Window { offset, bytes }), output: None }
            }
            Need::Registers { bytes, has_input, has_output } => {
                let span = register_span(bytes);
                let first = self.take(FIRST_ARGUMENT, if has_output { 2 * span } else { span }, 4);
                let output = if has_input { first + span } else { first };
                Place {
                    input: has_input.then_some(Window { offset: first, bytes }),
                    output: has_output.then_some(Window { offset: output, bytes }),
                }
            }
        }
    }

    /// What is placed by hand takes no more room than it uses.
    fn place_at(&mut self, member: &Member<'_>, need: Need, offset: u32) -> Result<Place, Diagnostic> {
        let mut place = Place::default();
        let span = match need {
            Need::Buffer { bytes } => {
                let span = buffer_span(bytes);
                if !offset.is_multiple_of(span) {
                    return Err(misplaced(member, &format!("needs an offset that is a multiple of {span:#x}")));
                }
                place.input = Some(Window { offset, bytes });
                span
            }
            Need::Registers { bytes, has_input: false, has_output: true } => {
                place.output = Some(Window { offset, bytes });
                register_span(bytes)
            }
            Need::Registers { bytes, has_input, .. } => {
                place.input = has_input.then_some(Window { offset, bytes });
                bytes.next_multiple_of(4)
            }
        };
        if self.obstacle(offset, span).is_some() {
            let cause = format!("would share the address {offset:#x} or one after it with another argument");
            return Err(misplaced(member, &cause).help("change `offset`, or leave it out"));
        }
        self.taken.push(offset..offset + span);
        Ok(place)
    }
}
