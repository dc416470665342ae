//! Which objects each value may address, for the checks that must follow an address through memory.
//!
//! Like the graph's analysis, it ignores order and fields. Unlike that, it still sees functions and directives.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;

use crate::llvm::constant;
use crate::llvm::ir::{Layout, ModuleExt, Opcode, Value};

/// Functions, variables, `alloca`s and the entry's parameters.
type Objects = HashSet<Value>;

#[derive(Default)]
pub(super) struct Pointees {
    /// Of instructions and parameters; under a function, of its result.
    values: HashMap<Value, Objects>,
    contents: HashMap<Value, Objects>,
}

/// Whether one of the objects is software's.
pub(super) fn is_outside(object: Value) -> bool {
    object.is_parameter() && !object.owner().is_local() || object.is_variable() && object.is_declaration()
}

/// The destination and the source, if `instruction` copies memory.
pub(super) fn copied(instruction: Value) -> Option<(Value, Value)> {
    let callee = instruction.callee()?;
    ["memcpy", "memmove"].contains(&&*callee.stem()).then(|| (instruction.operand(0), instruction.operand(1)))
}

impl Pointees {
    pub(super) fn of(module: &Module<'_>) -> Self {
        let mut found = Self::default();
        for variable in module.variables() {
            let held = variable.initializer().into_iter().flat_map(|it| constant::pointers(module.layout(), it));
            let held = held.flat_map(|(_, address)| found.get(address)).collect();
            found.contents.insert(variable, held);
        }
        let (instructions, functions) = (module.instructions(), module.definitions());
        while instructions.iter().fold(false, |grew, it| found.follow(module.layout(), *it, &functions) | grew) {}
        found
    }

    pub(super) fn get(&self, value: Value) -> Objects {
        if value.is_function() || value.is_variable() || value.is(Opcode::LLVMAlloca) || is_outside(value) {
            Objects::from([value])
        } else if value.is_constant() {
            self.union(value.operands())
        } else {
            self.values.get(&value).cloned().unwrap_or_default()
        }
    }

    /// What the kernel or an initialiser may have put at `address`.
    pub(super) fn held_at(&self, address: Value) -> Objects {
        self.get(address).iter().filter_map(|object| self.contents.get(object)).flatten().copied().collect()
    }

    fn union(&self, values: Vec<Value>) -> Objects {
        values.into_iter().flat_map(|value| self.get(value)).collect()
    }

    /// Whether that showed anything new.
    fn follow(&mut self, layout: Layout, instruction: Value, functions: &[Value]) -> bool {
        use Opcode::*;
        let (mut grew, ty) = (false, instruction.ty());
        let found = match instruction.opcode() {
            _ if let Some((to, from)) = copied(instruction) => return self.store(to, &self.held_at(from)),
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
            Some(LLVMLoad) => {
                // An object of software's stands for all that it leads to.
                let outside =
                    self.get(instruction.operand(0)).into_iter().filter(|it| ty.is_pointer() && is_outside(*it));
                self.held_at(instruction.operand(0)).into_iter().chain(outside).collect()
            }
            _ => self.union(instruction.operands()),
        };
        absorb(&mut self.values, instruction, &found) | grew
    }

    fn store(&mut self, address: Value, stored: &Objects) -> bool {
        self.get(address).into_iter().fold(false, |grew, object| absorb(&mut self.contents, object, stored) | grew)
    }
}

/// Whether that added any.
fn absorb(sets: &mut HashMap<Value, Objects>, key: Value, more: &Objects) -> bool {
    let set = sets.entry(key).or_default();
    let before = set.len();
    set.extend(more);
    set.len() > before
}
