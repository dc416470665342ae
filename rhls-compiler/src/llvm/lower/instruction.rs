//! The instructions that touch memory or move parts of values, and the choice of who lowers the others.

use super::body::Frame;
use super::{Lowering, arithmetic, intrinsic, types};
use crate::base::logic::Value;
use crate::ir::{Access, Op};
use crate::llvm::api::{self, Opcode, Slot, Ty};
use crate::llvm::legalize::{FENCE, blackbox};
use crate::llvm::runtime::processes::Marker;
use crate::llvm::runtime::streams;

impl Lowering<'_> {
    /// Lowers an instruction or a constant expression that neither branches nor traps.
    pub(super) fn instruction(&mut self, frame: &Frame, instruction: api::Value, guard: Value) -> Value {
        let width = types::width(self.layout, instruction.ty());
        let callee = instruction.callee();
        let name = callee.map(api::Value::name).unwrap_or_default();
        if callee.is_some_and(|callee| !callee.is_declaration()) {
            return self.call(frame, instruction, guard).result;
        } else if name == "printf" {
            self.print(frame, instruction, guard);
            return self.graph.int(width, 0);
        } else if name == FENCE {
            return self.graph.unique(Op::Fence, 0, &[guard]);
        } else if let Some(marker) = Marker::of(instruction) {
            return self.graph.int(width, u8::from(marker == Marker::Begin));
        }
        let sources = if callee.is_some() { instruction.arguments() } else { instruction.operands() };
        let operands: Vec<Value> = sources.iter().map(|source| self.operand(frame, *source)).collect();
        if let Some(what) = streams::Use::of(instruction) {
            return self.use_stream(instruction, what, guard, &operands);
        } else if let Some((name, latency)) = blackbox::instance(instruction) {
            return self.graph.shared(Op::Module { name: name.into(), latency }, width, &operands);
        }
        let lowered = match name.strip_prefix("llvm.mem") {
            Some(kind) => self.transfer(instruction, kind, guard, &operands),
            None => {
                self.structural(instruction, guard, &operands).or_else(|| self.by_lane(instruction, &name, &operands))
            }
        };
        lowered.unwrap_or_else(|| {
            let text = instruction.print();
            let text = text.split(", !").next().unwrap_or_default().trim();
            self.refuse(format!("`{text}` is not supported"), "select the code's portable implementation");
            self.graph.int(width, 0)
        })
    }

    /// `memcpy`, `memmove` or `memset`.
    fn transfer(&mut self, call: api::Value, kind: &str, guard: Value, operands: &[Value]) -> Option<Value> {
        let &[to, from, length, _volatile] = operands else { return None };
        let [to_align, from_align] =
            [0, 1].map(|at| call.number_attribute(Slot::Parameter(at), "align").unwrap_or(1) as u32);
        let volatile = call.is_volatile();
        let op = match kind.split('.').next()? {
            "set" => Op::Fill { align: to_align, volatile },
            kind => Op::Copy { align: to_align.min(from_align), overlaps: kind == "move", volatile },
        };
        let pointer_width = self.graph.tables.pointer_width;
        let length = self.graph.resize(length, pointer_width);
        Some(self.graph.unique(op, 0, &[guard, to, from, length]))
    }

    fn structural(&mut self, instruction: api::Value, guard: Value, operands: &[Value]) -> Option<Value> {
        let (layout, graph) = (self.layout, &mut self.graph);
        let width = types::width(layout, instruction.ty());
        let access = |ty: Ty| Access {
            align: instruction.alignment().max(1),
            pointer: types::holds_pointer(ty),
            volatile: instruction.is_volatile(),
        };
        let first_bit = || {
            let step = |(ty, low): (Ty, u64), index: u32| {
                let (inner, start) = types::member(layout, ty, index as usize);
                (inner, low + start)
            };
            instruction.indices().into_iter().fold((instruction.operand(0).ty(), 0), step).1 as u32
        };
        Some(match (instruction.opcode()?, operands) {
            (Opcode::LLVMLoad, &[address]) => {
                let bytes =
                    graph.unique(Op::Read(access(instruction.ty())), width.next_multiple_of(8), &[guard, address]);
                graph.resize(bytes, width)
            }
            (Opcode::LLVMStore, &[value, address]) => {
                let stored = graph.width(value).next_multiple_of(8);
                let bytes = graph.resize(value, stored);
                graph.unique(Op::Write(access(instruction.operand(0).ty())), 0, &[guard, address, bytes])
            }
            (Opcode::LLVMGetElementPtr, _) if instruction.ty().is_pointer() => self.address(instruction, operands),
            (Opcode::LLVMBitCast | Opcode::LLVMAddrSpaceCast | Opcode::LLVMFreeze, &[value]) => {
                graph.resize(value, width)
            }
            (Opcode::LLVMSelect, &[condition, then, otherwise]) if graph.width(condition) == 1 => {
                graph.select(condition, then, otherwise)
            }
            (Opcode::LLVMExtractValue, &[whole]) => graph.extract(whole, first_bit(), width),
            (Opcode::LLVMInsertValue, &[whole, part]) => graph.insert(whole, first_bit(), part),
            (Opcode::LLVMExtractElement, &[vector, index]) => {
                let lanes = graph.split(vector, width);
                graph.choose(index, &lanes)
            }
            (Opcode::LLVMInsertElement, &[vector, lane, index]) => {
                let (lane_width, index) = (graph.width(lane), graph.resize(index, 32));
                let old = graph.split(vector, lane_width);
                let put = |(kept, at): (Value, i128)| {
                    let is_here = graph.eq_int(index, at);
                    graph.select(is_here, lane, kept)
                };
                let lanes: Vec<Value> = old.into_iter().zip(0..).map(put).collect();
                graph.concat(&lanes)
            }
            (Opcode::LLVMShuffleVector, both) => {
                let both = graph.concat(both);
                let lanes = graph.split(both, types::width(layout, instruction.ty().scalar()));
                let taken: Vec<Value> =
                    instruction.shuffle_mask().into_iter().map(|at| lanes[at.unwrap_or(0)]).collect();
                graph.concat(&taken)
            }
            _ => return None,
        })
    }

    /// Each index that varies is a step of its own, so that those from outside a loop are added outside it.
    fn address(&mut self, gep: api::Value, operands: &[Value]) -> Value {
        let (graph, mut ty) = (&mut self.graph, gep.indexed_type().array(0));
        let (mut pointer, width) = (operands[0], graph.tables.pointer_width);
        let mut constant = graph.int(width, 0);
        for &index in &operands[1..] {
            let step;
            (ty, step) = if let Some((element, _)) = ty.sequence() {
                let (count, size) = (graph.extend(true, index, width), graph.int(width, self.layout.size(element)));
                (element, graph.mul(count, size))
            } else {
                let field = graph.bits(index).expect("a field's number is constant").saturated();
                let (field, low) = types::member(self.layout, ty, field as usize);
                (field, graph.int(width, low / 8))
            };
            match graph.bits(step) {
                Some(_) => constant = graph.add(constant, step),
                None => pointer = graph.offset(pointer, step),
            }
        }
        graph.offset(pointer, constant)
    }

    /// Arithmetic, which treats each lane of a vector alike.
    fn by_lane(&mut self, instruction: api::Value, callee: &str, operands: &[Value]) -> Option<Value> {
        let (layout, graph, ty) = (self.layout, &mut self.graph, instruction.ty());
        let width = types::width(layout, ty.scalar());
        let count = ty.lanes().map_or(1, |(_, count)| count as u32);
        let is_vector: Vec<bool> =
            (0..operands.len()).map(|at| instruction.operand(at).ty().lanes().is_some()).collect();
        if is_vector.contains(&true) && ty.lanes().is_none() {
            return None;
        }
        let lane = |at: u32| {
            let of_lane = |(&operand, &is_vector): (&Value, &bool)| {
                let bits = graph.width(operand) / count;
                if is_vector { graph.extract(operand, at * bits, bits) } else { operand }
            };
            let operands: Vec<Value> = operands.iter().zip(&is_vector).map(of_lane).collect();
            match callee.strip_prefix("llvm.") {
                Some(name) if name.contains(".with.overflow.") => {
                    let (result, overflowed) =
                        intrinsic::checked(graph, name.split('.').next()?, operands[0], operands[1])?;
                    let low = graph.resize(result, width);
                    Some(graph.insert(low, types::member(layout, ty, 1).1 as u32, overflowed))
                }
                Some(name) => intrinsic::lower(graph, name, width, &operands),
                None => arithmetic::lower(graph, instruction, width, &operands),
            }
        };
        let lanes = (0..count).map(lane).collect::<Option<Vec<Value>>>()?;
        Some(graph.concat(&lanes))
    }
}
