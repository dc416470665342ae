//! Which objects each value may address, for the checks that must follow an address through memory.
//!
//! Like the graph's analysis, it ignores order and fields. Unlike that, it still sees functions and directives.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use inkwell::module::Module;

use crate::llvm::api::{Layout, ModuleExt, Opcode, Value, constant};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pointee {
    /// A function, a variable, an `alloca` or a parameter of the entry.
    Object(Value),
    /// Whatever a pointer that software stored may address.
    World,
}

impl Pointee {
    pub(crate) fn is(self, test: impl Fn(Value) -> bool) -> bool {
        matches!(self, Pointee::Object(object) if test(object))
    }

    pub(crate) fn is_outside(self) -> bool {
        self == Pointee::World || self.is(is_outside)
    }
}

type Objects = HashSet<Pointee>;

#[derive(Default)]
pub(super) struct Pointees {
    /// Of instructions and parameters; under a function, of its result.
    values: HashMap<Value, Objects>,
    contents: HashMap<Pointee, Objects>,
}

/// Whether a variable or a parameter is software's.
pub(crate) fn is_outside(object: Value) -> bool {
    object.is_parameter() && !object.owner().is_local() || object.is_variable() && object.is_declaration()
}

/// The destination and the source, if `instruction` copies memory.
pub(crate) fn copied(instruction: Value) -> Option<(Value, Value)> {
    let callee = instruction.callee()?;
    ["memcpy", "memmove"].contains(&&*callee.stem()).then(|| (instruction.operand(0), instruction.operand(1)))
}

impl Pointees {
    pub(crate) fn of(module: &Module<'_>) -> Self {
        let mut found = Self::default();
        for variable in module.variables() {
            let held = variable.initializer().into_iter().flat_map(|it| constant::pointers(module.layout(), it));
            let held = held.flat_map(|(_, address)| found.get(address)).collect();
            found.contents.insert(Pointee::Object(variable), held);
        }
        let (instructions, functions) = (module.instructions(), module.definitions());
        while instructions.iter().fold(false, |grew, it| found.follow(module.layout(), *it, &functions) | grew) {}
        found
    }

    pub(crate) fn get(&self, value: Value) -> Objects {
        if value.is_function() || value.is_variable() || value.is(Opcode::LLVMAlloca) || is_outside(value) {
            Objects::from([Pointee::Object(value)])
        } else if value.is_constant() {
            self.union(value.operands())
        } else {
            self.values.get(&value).cloned().unwrap_or_default()
        }
    }

    /// What may be found at `address`. Software's integers are taken for plain numbers.
    pub(super) fn loaded(&self, address: Value, as_pointer: bool) -> Objects {
        let places = self.get(address);
        let world = (as_pointer && places.iter().any(|place| place.is_outside())).then_some(Pointee::World);
        places.iter().filter_map(|place| self.contents.get(place)).flatten().copied().chain(world).collect()
    }

    fn union(&self, values: Vec<Value>) -> Objects {
        values.into_iter().flat_map(|value| self.get(value)).collect()
    }

    /// Whether that showed anything new.
    fn follow(&mut self, layout: Layout, instruction: Value, functions: &[Value]) -> bool {
        use Opcode::*;
        let (mut grew, ty) = (false, instruction.ty());
        let found = match instruction.opcode() {
            _ if let Some((to, from)) = copied(instruction) => return self.store(to, &self.loaded(from, true)),
            Some(LLVMStore) => return self.store(instruction.operand(1), &self.get(instruction.operand(0))),
            Some(LLVMRet) => {
                let returned = self.union(instruction.operands());
                return absorb(&mut self.values, instruction.function(), &returned);
            }
            Some(LLVMCall) if !instruction.called().is_function() || !instruction.called().is_declaration() => {
                let fits = |function: &Value| function.content_type() == instruction.called_type();
                let any = || functions.iter().copied().filter(fits).collect();
                let callees: Vec<Value> = instruction.callee().map_or_else(any, |callee| vec![callee]);
                for (parameter, argument) in
                    callees.iter().flat_map(|it| it.parameters().into_iter().zip(instruction.arguments()))
                {
                    let passed = self.get(argument);
                    grew |= absorb(&mut self.values, parameter, &passed);
                }
                callees.iter().filter_map(|callee| self.values.get(callee)).flatten().copied().collect()
            }
            _ if !ty.is_sized() || layout.size(ty) < layout.pointer_bytes().into() => return false,
            Some(LLVMCall) => self.union(instruction.arguments()),
            Some(LLVMGetElementPtr) => self.get(instruction.operand(0)),
            Some(LLVMLoad) => self.loaded(instruction.operand(0), ty.is_pointer()),
            _ => self.union(instruction.operands()),
        };
        absorb(&mut self.values, instruction, &found) | grew
    }

    fn store(&mut self, address: Value, stored: &Objects) -> bool {
        self.get(address).into_iter().fold(false, |grew, object| absorb(&mut self.contents, object, stored) | grew)
    }
}

/// Whether that added any.
fn absorb<K: Eq + Hash>(sets: &mut HashMap<K, Objects>, key: K, more: &Objects) -> bool {
    let set = sets.entry(key).or_default();
    let before = set.len();
    set.extend(more);
    set.len() > before
}
