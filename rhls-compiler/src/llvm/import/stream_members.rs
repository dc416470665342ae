//! Finds the streams in a variable of C or C++, from its type in the debug information.

use inkwell::llvm_sys::debuginfo::LLVMDIFlagStaticMember;

use super::types::{self, ARRAY, BASE_TYPE, CLASS, DEEPEST, ELEMENTS, INHERITANCE, MEMBER, NAME, STRUCTURE};
use crate::llvm::api::{Layout, Node, Opcode, Value};

/// The operand of a debug variable that is its type.
const VARIABLE_TYPE: usize = 3;

/// A stream in a variable.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) offset: u64,
    /// What follows the variable's name in the source, as `[2].left` does.
    pub(crate) path: String,
    /// The bytes of each value, if the debug information has them.
    pub(crate) element_size: Option<u64>,
}

/// Those of a global or an `alloca`, in the order of their offsets.
pub(crate) fn of_variable(layout: Layout, variable: Value) -> Vec<Member> {
    let declared = if variable.is_variable() {
        variable.debug_node().and_then(|node| node.operand(VARIABLE_TYPE))
    } else if variable.is(Opcode::LLVMAlloca) {
        type_of_local(layout, variable)
    } else {
        None
    };
    declared.map_or(Vec::new(), |ty| of_type(layout, ty, DEEPEST))
}

/// The pointers that hold its address have records too, but another size.
fn type_of_local(layout: Layout, local: Value) -> Option<Node> {
    let records = local.function().instructions().into_iter().flat_map(Value::debug_records);
    let mut types = records.filter(|(value, _)| *value == local).filter_map(|(_, it)| it.operand(VARIABLE_TYPE));
    types.find(|ty| size(*ty) == Some(layout.size(local.allocated_type())))
}

fn size(ty: Node) -> Option<u64> {
    let (bits, _offset) = types::unqualified(Some(ty)).0?.size_and_offset();
    Some(bits / 8).filter(|bytes| *bytes > 0)
}

fn of_type(layout: Layout, ty: Node, depth: usize) -> Vec<Member> {
    let (Some(ty), Some(depth)) = (types::unqualified(Some(ty)).0, depth.checked_sub(1)) else { return Vec::new() };
    let elements: Vec<Node> = ty.operand(ELEMENTS).into_iter().flat_map(Node::operands).flatten().collect();
    match ty.tag() {
        ARRAY => of_array(layout, ty, &elements, depth).unwrap_or_default(),
        STRUCTURE | CLASS => of_struct(layout, &elements, depth),
        _ => Vec::new(),
    }
}

fn of_array(layout: Layout, array: Node, dimensions: &[Node], depth: usize) -> Option<Vec<Member>> {
    let element = array.operand(BASE_TYPE)?;
    let mut members = of_type(layout, element, depth);
    let mut stride = size(element).filter(|_| !members.is_empty())?;
    for dimension in dimensions.iter().rev() {
        let length = u64::try_from(dimension.operand(0)?.integer()?).ok()?;
        let of_one = std::mem::take(&mut members);
        for index in 0..length {
            members.extend(of_one.iter().map(|member| member.within(index * stride, &format!("[{index}]"))));
        }
        stride *= length;
    }
    Some(members)
}

fn of_struct(layout: Layout, elements: &[Node], depth: usize) -> Vec<Member> {
    let mut members = Vec::new();
    for &field in elements.iter().filter(|it| matches!(it.tag(), MEMBER | INHERITANCE)) {
        let Some(ty) = field.operand(BASE_TYPE).filter(|_| field.flags() & LLVMDIFlagStaticMember == 0) else {
            continue;
        };
        let name = field.operand(NAME).and_then(Node::string).unwrap_or_default();
        if name == "__rhls_element" {
            let element_size = ty.operand(BASE_TYPE).and_then(size);
            return vec![Member { offset: 0, path: String::new(), element_size }];
        }
        // Bases have no name, and the member of a `std::array` has none that the source uses.
        let is_hidden = name.is_empty() || name.starts_with("__") || name.starts_with("_M_");
        let step = if is_hidden { String::new() } else { format!(".{name}") };
        let (_bits, bit_offset) = field.size_and_offset();
        members.extend(of_type(layout, ty, depth).iter().map(|member| member.within(bit_offset / 8, &step)));
    }
    members
}

impl Member {
    /// The same stream, as seen from what holds its variable at `offset`.
    fn within(&self, offset: u64, step: &str) -> Self {
        Self { offset: offset + self.offset, path: format!("{step}{}", self.path), ..*self }
    }
}
