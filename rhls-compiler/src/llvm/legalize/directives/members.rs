//! Makes a variable of its own of each member array that a directive is about, since a memory has just one shape.
//!
//! ```text
//! struct { int count; int row[4][512]; } lines;    =>    struct { int count; ... } lines;  int lines.row[4][512];
//! ```
//!
//! This must happen before LLVM has turned the members' addresses into plain offsets.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::{ANCHOR, Directives};
use crate::llvm::api::{Builder, Layout, Linkage, ModuleExt, Opcode, Ty, TyKind, Value, debug};
use crate::llvm::legalize::escape::{self, is_live};
use crate::llvm::legalize::inline::Policy;
use crate::spec::directive::Request;

/// `ptr(ptr, i64 bytes)`: marks the address of a first member, which inlining would make that of its struct.
const FIRST: &str = "__rhls_first_member";

/// The type of the member that each such directive names, by the directive's number.
pub(crate) struct Members(HashMap<u64, Ty>);

impl Directives {
    /// Also has the functions inlined that get the address of a struct with such a member.
    pub(crate) fn find_members(&self, module: &Module<'_>) -> Members {
        let (mut members, mut structs) = (HashMap::new(), IndexSet::new());
        for anchor in module.calls_of(ANCHOR) {
            let Some(number) = anchor.operand(0).unsigned() else { continue };
            let request = &self.entries[number as usize].directive.request;
            let shapes_memory =
                matches!(request, Request::ArrayPartition(_) | Request::ArrayReshape(_) | Request::BindStorage { .. });
            if let Some(ty) = field_type(anchor.operand(1)).filter(|ty| shapes_memory && ty.sequence().is_some()) {
                members.insert(number, ty);
                structs.extend(escape::objects(anchor.operand(1)).into_iter().filter(|it| escape::is_own(*it)));
            }
        }
        prepare_users(module, structs);
        Members(members)
    }

    /// Separates those of `members` whose structs are used only in ways that can be followed.
    pub(crate) fn separate(&self, module: &Module<'_>, Members(members): &Members) {
        for anchor in module.calls_of(ANCHOR) {
            let Some(number) = anchor.operand(0).unsigned().filter(|it| members.contains_key(it)) else { continue };
            let address =
                Some(anchor.operand(1)).filter(|it| is_first(*it)).map_or(anchor.operand(1), |it| it.operand(0));
            let (ty, (whole, offset)) = (members[&number], module.layout().split(address));
            if !escape::is_own(whole) || whole.object_type() == ty {
                continue;
            }
            let bytes = offset..offset + module.layout().size(ty) as i64;
            let mut split = Split { layout: module.layout(), bytes, uses: Vec::new(), copies: Vec::new() };
            if split.follow(whole, 0).is_some() {
                let name = self.entries[number as usize].directive.variable.as_deref().unwrap_or_default();
                let name = name.rsplit(['.', '>']).next().unwrap_or(name);
                let Some(member) = new_variable(module, whole, offset, ty, name) else { continue };
                split.apply(module, member);
            }
        }
        module.calls_of(FIRST).for_each(|marker| marker.replace(marker.operand(0)));
    }
}

/// What `address` points at, if it selects a field of a struct.
fn field_type(address: Value) -> Option<Ty> {
    let ty = address.is(Opcode::LLVMGetElementPtr).then(|| address.indexed_type())?;
    let [_, _, field] = address.operands()[..] else { return None };
    (ty.kind() == TyKind::LLVMStructTypeKind).then(|| Some(ty.parts()[field.unsigned()? as usize]))?
}

fn is_first(address: Value) -> bool {
    address.callee().is_some_and(|callee| callee.name() == FIRST)
}

/// Has the functions inlined that get one of `pointers`, and marks the first members.
fn prepare_users(module: &Module<'_>, mut pointers: IndexSet<Value>) {
    for next in 0.. {
        let Some(&pointer) = pointers.get_index(next) else { break };
        for user in pointer.users() {
            if let Some(callee) = user.callee().filter(|callee| !callee.is_declaration()) {
                if Policy::of(callee).is_none() {
                    Policy::Always.set(callee);
                }
                let passed = callee.parameters().into_iter().zip(user.arguments());
                pointers.extend(passed.filter(|(_, argument)| *argument == pointer).map(|(inner, _)| inner));
            } else if user.is(Opcode::LLVMGetElementPtr) {
                pointers.insert(user);
            }
        }
    }
    for pointer in pointers.into_iter().filter(|it| it.is_instruction() && it.ty() == module.pointer()) {
        let is_marked = |ty: &Ty| ty.sequence().is_some() && pointer.operands()[1..].iter().all(|it| it.is_null());
        let Some(ty) = field_type(pointer).filter(is_marked) else { continue };
        let function = module.declared(FIRST, module.pointer().function(&[module.pointer(), module.int(64)], false));
        let marker =
            Builder::after(pointer).call(function, &[pointer, module.int(64).int(module.layout().size(ty) as i64)]);
        pointer.replace_uses(marker);
        marker.set_operand(0, pointer);
    }
}

/// One for the member of type `ty` at `offset` in `whole`, with its initial value.
fn new_variable(module: &Module<'_>, whole: Value, offset: i64, ty: Ty, name: &str) -> Option<Value> {
    if !whole.is_variable() {
        let local = whole.function().add_local(ty);
        local.set_name(name);
        return Some(local);
    }
    let initial = initial_value(module.layout(), whole.initializer().filter(|_| whole.is_local())?, offset as u64, ty)?;
    let variable = module.new_variable(&format!("{}_{name}", debug::source_name(whole)), ty);
    variable.set_initializer(Some(initial));
    variable.set_linkage(Linkage::LLVMInternalLinkage);
    Some(variable)
}

/// The part of `value` at `offset`. clang gives an array that is initialised in part a type of its own, which may do too.
fn initial_value(layout: Layout, value: Value, offset: u64, ty: Ty) -> Option<Value> {
    if offset + layout.size(ty) > layout.size(value.ty()) {
        return None;
    }
    if value.is_null() {
        return Some(ty.zero());
    }
    if value.ty() == ty {
        return Some(value);
    }
    if value.ty().kind() != TyKind::LLVMStructTypeKind {
        return None;
    }
    if let Some((element, _)) = ty.sequence().filter(|_| layout.size(value.ty()) == layout.size(ty)) {
        let parts = (0..value.ty().parts().len()).map(|field| elements(value.element(field)?, element));
        if let Some(parts) = parts.collect::<Option<Vec<_>>>() {
            return Some(element.array_of(&parts.concat())).filter(|array| array.ty() == ty);
        }
    }
    let field = (0..value.ty().parts().len()).rfind(|field| layout.field_offset(value.ty(), *field) <= offset)?;
    initial_value(layout, value.element(field)?, offset - layout.field_offset(value.ty(), field), ty)
}

/// `value` as a list, if it is an `element` or an array of those.
fn elements(value: Value, element: Ty) -> Option<Vec<Value>> {
    match value.ty().sequence() {
        _ if value.ty() == element => Some(vec![value]),
        Some((own, length)) if own == element => (0..length as usize).map(|index| value.element(index)).collect(),
        _ => None,
    }
}

/// An address in the struct, as an operand of one user.
struct Use {
    user: Value,
    operand: usize,
    offset: i64,
}

struct Split {
    layout: Layout,
    /// Those of the member.
    bytes: Range<i64>,
    /// Those that are of the member alone.
    uses: Vec<Use>,
    /// The `memset`s and `memcpy`s that cover it and more, and are cut in three.
    copies: Vec<Use>,
}

impl Split {
    /// Sorts the uses of `address`, which is that of a struct at `offset`. None if one may reach the member and more.
    fn follow(&mut self, address: Value, offset: i64) -> Option<()> {
        for user in address.users().into_iter().filter(|user| is_live(*user)) {
            let operand = user.operands().iter().position(|operand| *operand == address)?;
            let this = Use { user, operand, offset };
            match user.opcode()? {
                Opcode::LLVMGetElementPtr => self.follow_element(address, this)?,
                Opcode::LLVMLoad => self.sort(this, self.size(user.ty()))?,
                Opcode::LLVMStore if operand == 1 => self.sort(this, self.size(user.operand(0).ty()))?,
                Opcode::LLVMCall if user.is_transfer() && user.operand(0) != user.operand(1) => {
                    let length = user.operand(2).signed()?;
                    let is_covered = offset <= self.bytes.start && self.bytes.end <= offset + length;
                    if is_covered && self.bytes != (offset..offset + length) && !user.is_volatile() {
                        self.copies.push(this);
                    } else {
                        self.sort(this, length)?;
                    }
                }
                Opcode::LLVMCall if is_first(user) => self.sort(this, user.operand(1).signed()?)?,
                Opcode::LLVMCall if user.callee()?.name() == ANCHOR => self.sort(this, 1)?,
                Opcode::LLVMCall if user.is_lifetime_marker() => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn follow_element(&mut self, address: Value, this: Use) -> Option<()> {
        let (user, indexed) = (this.user, this.user.indexed_type());
        let ((base, start), (own_base, own_offset)) = (self.layout.split(user), self.layout.split(address));
        let offset = (base == own_base).then_some(this.offset + start - own_offset);
        match (field_type(user), offset) {
            // A constant has no operand to change, so its users are sorted.
            (_, Some(offset)) if user.is_constant() => self.follow(user, offset),
            (Some(field), Some(offset)) if !self.overlaps(offset, self.size(field)) => Some(()),
            (Some(_), Some(offset)) if user.users().into_iter().any(is_first) => self.follow(user, offset),
            (Some(field), Some(offset)) if self.bytes == (offset..offset + self.size(field)) => {
                self.uses.push(this);
                Some(())
            }
            (Some(_), Some(offset)) => self.follow(user, offset),
            // That of a global's first member is the global itself.
            _ if indexed.sequence().is_some() && user.operand(1).is_null() && user.is_instruction() => {
                self.sort(this, self.size(indexed))
            }
            _ => None,
        }
    }

    fn size(&self, ty: Ty) -> i64 {
        self.layout.size(ty) as i64
    }

    fn overlaps(&self, offset: i64, length: i64) -> bool {
        offset < self.bytes.end && self.bytes.start < offset + length
    }

    /// `this` reaches `length` bytes.
    fn sort(&mut self, this: Use, length: i64) -> Option<()> {
        if self.overlaps(this.offset, length) {
            if this.offset < self.bytes.start || this.offset + length > self.bytes.end {
                return None;
            }
            self.uses.push(this);
        }
        Some(())
    }

    fn apply(self, module: &Module<'_>, member: Value) {
        let at =
            |builder: &Builder, base, offset: i64| builder.element(module.int(8), base, module.int(64).int(offset));
        for Use { user, operand, offset } in self.uses {
            if field_type(user).is_some() {
                user.replace(member);
            } else {
                user.set_operand(operand, at(&Builder::before(user), member, offset - self.bytes.start));
            }
        }
        for Use { user, operand, offset } in self.copies {
            let (builder, length) = (Builder::before(user), user.operand(2).signed().expect("it is a constant"));
            let (start, end) = (self.bytes.start - offset, self.bytes.end - offset);
            for part in [0..start, start..end, end..length].into_iter().filter(|part| !part.is_empty()) {
                let mut operands = [user.operand(0), user.operand(1)];
                for pointer in operands.iter_mut().filter(|it| it.ty().is_pointer()) {
                    *pointer = at(&builder, *pointer, part.start);
                }
                if part.start == start {
                    operands[operand] = member;
                }
                let ([to, from], size) = (operands, module.int(64).int(part.end - part.start));
                if from.ty().is_pointer() {
                    builder.copy(to, from, size, false)
                } else {
                    builder.memset(to, from, size)
                }
            }
            user.erase();
        }
    }
}
