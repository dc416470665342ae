//! Finds the names that Rust's streams have in the source.
//!
//! A stream is made deep inside a library, and the variable that holds it is gone long before lowering. So before
//! anything is optimised, each call that leads to a new stream is followed to the first variable that takes its result:
//!
//! ```text
//! let (mut payload, mut sums) = (Stream::new(), Stream::new());       `payload` and `sums`
//! let (sender, receiver) = channel();                                 `sender`
//! ```
//!
//! The entry keeps the names by the place of the call. Inlining records those places in the location of each stream.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexSet;
use inkwell::module::Module;

use crate::base::Span;
use crate::llvm::api::cfg::control_flow;
use crate::llvm::api::{Block, Layout, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::runtime::streams::Use;

/// The start of the entry's attributes that hold the names.
const TAG: &str = "rhls.stream";

fn key(place: &Span) -> String {
    format!("{TAG} {}:{}:{}", place.file, place.line, place.column)
}

/// The variable for the stream that `call` makes, once that has been inlined into the entry.
pub(crate) fn look_up(call: Value) -> Option<String> {
    debug::frames(call).find_map(|place| call.function().tag(Slot::Function, &key(&place)))
}

pub(super) fn record(module: &Module<'_>, entry: Value) {
    let calls = module.functions().into_iter().filter(|function| function.is_declaration()).flat_map(Value::calls);
    let mut making: IndexSet<Value> = calls.filter(|call| Use::of(*call) == Some(Use::New)).collect();
    let mut done = 0;
    while let Some(&call) = making.get_index(done) {
        making.extend(call.function().calls());
        done += 1;
    }
    for call in making {
        if let Some(place) = debug::frames(call).next().filter(|place| !debug::is_library(&place.file))
            && let Some(name) = first_variable(module.layout(), call)
        {
            entry.set_tag(&key(&place), &name);
        }
    }
}

/// The name of a value or an `alloca`, unless it is one of rustc's temporaries, which are `_1`, `_2` and so on.
fn variable_name(value: Value) -> Option<String> {
    let name = value.name();
    let stem = name.split('.').next()?;
    let is_variable = stem.trim_start_matches('_').starts_with(char::is_alphabetic);
    (is_variable && !value.is_parameter()).then(|| stem.to_owned())
}

/// The first variable that gets the result of `call`, or a part of it.
fn first_variable(layout: Layout, call: Value) -> Option<String> {
    let (_, blocks) = control_flow(call.function());
    let mut result = Carriers { layout, values: HashSet::new(), bytes: Vec::new() };
    let mut later = blocks.into_iter().flat_map(Block::instructions).skip_while(|it| *it != call);
    later.find_map(|instruction| {
        let carrier = if instruction == call { result.add_result(call) } else { result.follow(instruction)? };
        variable_name(carrier)
    })
}

/// What the result of a call has gone into.
struct Carriers {
    layout: Layout,
    values: HashSet<Value>,
    bytes: Vec<(Value, Range<i64>)>,
}

impl Carriers {
    /// The value or the `alloca` that `instruction` passes the result on to, if it does.
    fn follow(&mut self, instruction: Value) -> Option<Value> {
        let size = |value: Value| self.layout.size(value.ty()) as i64;
        let operands = instruction.operands();
        match instruction.opcode()? {
            Opcode::LLVMStore => {
                let length = size(operands[0]);
                self.values.contains(&operands[0]).then(|| self.add_bytes(operands[1], length))
            }
            Opcode::LLVMLoad => self.is_in(operands[0], size(instruction)).then(|| self.add_value(instruction)),
            Opcode::LLVMCall if instruction.is_transfer() => {
                let length = operands[2].signed()?;
                self.is_in(operands[1], length).then(|| self.add_bytes(operands[0], length))
            }
            _ if instruction.callee().is_some_and(Value::is_intrinsic) => None,
            Opcode::LLVMCall => {
                let is_passed = operands.iter().any(|it| self.values.contains(it) || self.is_in(*it, 1));
                is_passed.then(|| self.add_result(instruction))
            }
            _ => operands.iter().any(|it| self.values.contains(it)).then(|| self.add_value(instruction)),
        }
    }

    fn add_result(&mut self, call: Value) -> Value {
        match call.callee().and_then(|callee| callee.type_attribute(Slot::Parameter(0), "sret")) {
            Some(ty) => self.add_bytes(call.operand(0), self.layout.size(ty) as i64),
            None => self.add_value(call),
        }
    }

    fn add_value(&mut self, value: Value) -> Value {
        self.values.insert(value);
        value
    }

    fn add_bytes(&mut self, address: Value, length: i64) -> Value {
        let (object, start) = self.layout.split(address);
        self.bytes.push((object, start..start + length));
        object
    }

    fn is_in(&self, address: Value, length: i64) -> bool {
        let (object, start) = self.layout.split(address);
        self.bytes.iter().any(|(other, bytes)| *other == object && bytes.start < start + length && start < bytes.end)
    }
}
