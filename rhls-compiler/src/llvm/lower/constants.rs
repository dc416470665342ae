//! Constant operands, and the initial contents of globals.

use num_bigint::BigInt;

use super::body::Frame;
use super::{Lowering, types};
use crate::base::bits::Bits;
use crate::base::logic::Value;
use crate::ir::{LARGEST_MEMORY, ObjectId, Origin};
use crate::llvm::api::{self, Kind, Opcode};

/// The bits of a constant that is one plain number.
fn number(constant: api::Value, width: u32) -> Option<Bits> {
    match constant.kind() {
        _ if constant.is_undefined() || constant.is_null() => Some(Bits::zero(width)),
        _ if constant.ty().sequence().is_some() => None,
        Kind::LLVMConstantFPValueKind => number(constant.encoding(width), width),
        Kind::LLVMConstantIntValueKind => Some(match constant.unsigned() {
            Some(small) => Bits::new(width, small),
            // The C API has no way to read a wider one.
            None => Bits::signed(width, constant.print().rsplit(' ').next()?.parse::<BigInt>().ok()?),
        }),
        _ => None,
    }
}

/// The members of a constant struct, array or vector, each with its first bit.
fn members(layout: api::Layout, constant: api::Value) -> Option<Vec<(api::Value, u64)>> {
    let ty = Some(constant.ty()).filter(|ty| !ty.parts().is_empty() && constant.opcode().is_none())?;
    (0..types::member_count(ty)).map(|at| Some((constant.element(at)?, types::member(layout, ty, at).1))).collect()
}

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    pointers: Vec<(u64, ObjectId, i64)>,
}

impl Lowering<'_> {
    pub(super) fn constant(&mut self, frame: &Frame, constant: api::Value) -> Value {
        let width = types::width(self.layout, constant.ty());
        if let Some(bits) = number(constant, width) {
            return self.graph.constant(bits);
        }
        if let Some(object) = self.object(constant) {
            return self.graph.base(object);
        }
        let zero = self.graph.int(width, 0);
        match (constant.kind(), members(self.layout, constant)) {
            (_, Some(members)) => members.into_iter().fold(zero, |whole, (member, low)| {
                let part = self.constant(frame, member);
                self.graph.insert(whole, low as u32, part)
            }),
            (Kind::LLVMGlobalAliasValueKind, _) => self.constant(frame, constant.operand(0)),
            (Kind::LLVMConstantExprValueKind, _) => {
                let always = self.graph.flag(true);
                self.instruction(frame, constant, always)
            }
            _ => {
                self.refuse_constant(constant);
                zero
            }
        }
    }

    fn refuse_constant(&mut self, constant: api::Value) {
        let text = Some(constant.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| constant.print());
        self.refuse(format!("the constant `{text}` has no value in hardware"), "pass the value in as an argument");
    }

    pub(super) fn initial_contents(&mut self, initializer: api::Value, symbol: Option<String>) -> Origin {
        let (mut contents, size) = (Contents::default(), self.layout.size(initializer.ty()));
        // A larger one is refused once it is known to be used.
        if size <= LARGEST_MEMORY {
            contents.bytes.resize(size as usize, 0);
            self.fill(&mut contents, 0, initializer);
        }
        Origin::Static { bytes: contents.bytes.into(), pointers: contents.pointers, symbol }
    }

    /// Writes `constant` from bit `low` on.
    fn fill(&mut self, contents: &mut Contents, low: u64, constant: api::Value) {
        if constant.is_undefined() || constant.is_null() {
            return;
        }
        let width = types::width(self.layout, constant.ty());
        let (base, distance) = match constant.opcode() {
            Some(Opcode::LLVMPtrToInt) if width == self.graph.tables.pointer_width => {
                self.layout.split(constant.operand(0))
            }
            _ => self.layout.split(constant),
        };
        let address = base.is(Opcode::LLVMIntToPtr).then(|| base.operand(0).unsigned()).flatten();
        let address =
            address.or(base.is_null().then_some(0)).map(|it| Bits::new(width, it.wrapping_add_signed(distance)));
        // Only the lanes of a vector can start inside a byte.
        let shifted = |bits: Bits| Bits::zero((low % 8) as u32).concat(&bits).to_bytes();
        if let Some(bytes) = constant.raw_data().or_else(|| number(constant, width).or(address).map(shifted)) {
            contents.bytes[(low / 8) as usize..].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
        } else if let Some(members) = members(self.layout, constant) {
            members.into_iter().for_each(|(member, start)| self.fill(contents, low + start, member));
        } else if let Some(object) = self.object(base) {
            contents.pointers.push((low / 8, object, distance));
        } else {
            self.refuse_constant(constant);
        }
    }
}
