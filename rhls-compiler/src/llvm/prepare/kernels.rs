//! Kernels that come as LLVM IR, with no source to state their signature.

use inkwell::context::Context;
use inkwell::module::Module;

use super::ir::{self, Builder, Layout, ModuleExt, Node, Opcode, Slot, Ty, Value};
use super::{annotations, debug, foreign, link, spir, types};
use crate::signature::{Argument, Kernel, Passing, Type};
use crate::{Diagnostic, Diagnostics, LlvmModule};

/// Finds the kernels that `source` defines, and returns it with an entry function for each.
///
/// The kernels are the functions named in `tops`. If there are no names, they are those with the annotation
/// `rhls-kernel`, a call of `_ssdm_op_SpecTopModule` or the `spir_kernel` convention. The names of all functions are
/// added to `names`.
pub fn add_entries(
    source: &LlvmModule,
    tops: &[String],
    names: &mut Vec<String>,
) -> Result<(LlvmModule, Vec<Kernel>), Diagnostics> {
    let context = Context::create();
    let module = link::parse(&context, source)?;
    // The copy is only read: it is in SSA form, and has the layout that linking will give it.
    let study = module.clone();
    annotations::to_attributes(&study);
    if foreign::has_foreign_target(&study) {
        link::target_host(&study)?;
    }
    study.definitions().into_iter().for_each(|function| function.remove_attribute(Slot::Function, "optnone"));
    study.run("function(mem2reg)");

    let mut kernels = Vec::new();
    for function in study.definitions() {
        let (symbol, name) = (function.name(), debug::source_name(function));
        names.push(name.clone());
        let Some(name) = (match tops {
            [] => is_marked(function).then_some(name),
            _ => tops.iter().find(|top| **top == symbol || **top == name && study.function(top).is_none()).cloned(),
        }) else {
            continue;
        };
        let pointees = typed_pointees(&context, source, &symbol);
        let mut kernel = signature(study.layout(), function, name, &pointees)?;
        let mut target = module.function(&symbol).ok_or_else(|| Diagnostic::error("a kernel must have a name"))?;
        if target.is_spir_kernel() {
            // LLVM lets nothing call such a function.
            target.set_convention(foreign::C_CONVENTION);
        }
        if let dimensions @ 1.. = spir::dimensions(&study, function)
            && function.is_spir_kernel()
        {
            target = spir::run_over_range(&module, target, dimensions);
            kernel.arguments.extend((0..dimensions).map(|dimension| Argument {
                name: format!("global_size_{dimension}"),
                ty: Type::Int { bits: 64, signed: false, size: 8 },
                passing: Passing::Value,
                read_only: true,
                may_alias: false,
                span: kernel.span.clone(),
            }));
        }
        add_entry(&module, target, &kernel);
        kernels.push(kernel);
    }
    Ok((LlvmModule { name: source.name.clone(), bytes: module.bitcode() }, kernels))
}

fn is_marked(function: Value) -> bool {
    ["rhls-kernel", "fpga.top.func"].iter().any(|key| function.tag(Slot::Function, key).is_some())
        || function.is_spir_kernel()
        || function
            .instructions()
            .into_iter()
            .filter_map(Value::callee)
            .any(|callee| callee.name() == foreign::SPEC_TOP)
}

/// What each parameter points at, in text from before LLVM 15. Parsing forgets it, so the `define` line is scanned,
/// and LLVM then reads each type as that of a variable.
fn typed_pointees(context: &Context, source: &LlvmModule, symbol: &str) -> Vec<Option<Ty>> {
    let text = String::from_utf8_lossy(&source.bytes);
    let parameters = text.lines().filter(|line| line.trim_start().starts_with("define")).find_map(|line| {
        let (_, rest) = line.split_once(&format!("@{symbol}(")).or(line.split_once(&format!("@\"{symbol}\"(")))?;
        Some(&text[rest.as_ptr() as usize - text.as_ptr() as usize..])
    });
    let pointees = parameters.map(pointee_texts).unwrap_or_default();
    if pointees.iter().all(Option::is_none) {
        return Vec::new();
    }
    let variable = |index: usize| format!("rhls.pointee.{index}");
    let mut probe = text.trim_start_matches('\u{feff}').to_owned();
    for (index, pointee) in pointees.iter().enumerate() {
        probe.extend(pointee.map(|pointee| format!("\n@{} = external global {pointee}", variable(index))));
    }
    let Ok(probe) = ir::parse(context, &source.name, probe.as_bytes()) else { return Vec::new() };
    (0..pointees.len()).map(|index| probe.variable(&variable(index)).map(Value::content_type)).collect()
}

/// For each parameter in a list that starts at `text`, what stands before its last `*`. Function types give none.
fn pointee_texts(text: &str) -> Vec<Option<&str>> {
    let mut pointees = Vec::new();
    let (mut depth, mut quoted, mut start, mut star) = (0, false, 0, None);
    for (position, character) in text.char_indices() {
        match character {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '*' if depth == 0 => star = Some(position),
            ',' | ')' if depth == 0 => {
                let pointee = star.take().map(|star| text[start..star].trim());
                let pointee = pointee
                    .map(|ty| ty.rsplit_once("addrspace(").filter(|_| ty.ends_with(')')).map_or(ty, |(ty, _)| ty));
                pointees.push(pointee.filter(|ty| !ty.ends_with(')')));
                start = position + 1;
                if character == ')' {
                    break;
                }
            }
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
    }
    pointees
}

fn signature(layout: Layout, function: Value, name: String, pointees: &[Option<Ty>]) -> Result<Kernel, Diagnostic> {
    let span = debug::span(function);
    let parameters = function.parameters();
    let returned = function.content_type().parts()[0];
    let is_data = |ty: Ty| ty.is_void() || ty.is_sized();
    if function.content_type().print().ends_with("...)") || !function.content_type().parts().into_iter().all(is_data) {
        let error = Diagnostic::error(format!("the parameters of `{name}` cannot be ports"));
        return Err(error.at(span, "").help("a kernel takes a fixed list of numbers, aggregates and pointers"));
    }
    let result_slot = parameters.first().and_then(|_| function.type_attribute(Slot::Parameter(0), "sret"));
    let first = usize::from(result_slot.is_some());
    // The result and the parameters, unless the ABI has split some.
    let declared = function.debug_node().and_then(|node| node.operand(4)?.operand(5)).map(Node::operands);
    let declared = declared.filter(|types| types.len() == parameters.len() - first + 1);
    let declared = |index: usize| declared.as_ref().and_then(|types| types[index]);

    let names = debug::source_names(function);
    let mut arguments = Vec::new();
    for (index, parameter) in parameters.into_iter().enumerate().skip(first) {
        let (slot, declared) = (Slot::Parameter(index), declared(index - first + 1));
        let mut read_only = function.has_attribute(slot, "readonly") || function.has_attribute(slot, "readnone");
        let (ty, passing) = match function.type_attribute(slot, "byval") {
            Some(ty) => (value_type(layout, function, slot, ty, declared), Passing::Value),
            None if parameter.ty().is_pointer() => {
                let outer = types::unqualified(declared)
                    .0
                    .filter(|outer| matches!(outer.tag(), types::POINTER | types::REFERENCE));
                let (pointee, constant) = types::unqualified(outer.and_then(|outer| outer.operand(types::BASE_TYPE)));
                read_only |= constant;
                let pointee = pointee.and_then(|pointee| types::of_debug(layout, pointee));
                let (ty, is_whole) = element_type(layout, parameter, pointees.get(index).copied().flatten(), pointee);
                extent(ty, is_whole, foreign::decayed_extent(function, index), foreign::stated_depth(parameter))
            }
            None => (value_type(layout, function, slot, parameter.ty(), declared), Passing::Value),
        };
        let name = names.get(&parameter).cloned().or(Some(parameter.name())).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("arg{}", index - first));
        arguments.push(Argument { name, ty, passing, read_only, may_alias: false, span: span.clone() });
    }
    let result = result_slot.or((!returned.is_void()).then_some(returned));
    let result = result.map(|ty| value_type(layout, function, Slot::Result, ty, declared(0)));
    let (entry, symbol) = (format!("__rhls_entry_{name}"), Some(function.name()));
    Ok(Kernel { name, entry, symbol, arguments, result, span, directives: Vec::new() })
}

fn value_type(layout: Layout, function: Value, slot: Slot, ty: Ty, declared: Option<Node>) -> Type {
    let declared =
        declared.and_then(|node| types::of_debug(layout, node)).filter(|known| known.size() == layout.size(ty));
    declared.unwrap_or_else(|| match types::of_llvm(layout, ty) {
        Type::Int { bits, size, .. } => Type::Int { bits, size, signed: !function.has_attribute(slot, "zeroext") },
        other => other,
    })
}

/// What a pointer points at, and whether that is an array of which the code sees only one.
fn element_type(layout: Layout, pointer: Value, typed: Option<Ty>, declared: Option<Type>) -> (Type, bool) {
    let mut accesses = Accesses::default();
    accesses.visit(pointer, true, &mut Vec::new());
    let pointee = typed.or(accesses.indexed).or(accesses.accessed);
    let ty = match (pointee, declared) {
        (Some(pointee), Some(declared)) if typed.is_some() && declared.size() != layout.size(pointee) => {
            types::of_llvm(layout, pointee)
        }
        (_, Some(declared)) => declared,
        (Some(pointee), None) => types::of_llvm(layout, pointee),
        (None, None) => Type::Opaque { size: 0, align: 1 },
    };
    // `[16 x float]*` is a whole array, unless the code steps to the next 16: then it is a row of a larger one.
    let is_whole = pointee.is_some_and(|ty| ty.kind() == ir::TyKind::LLVMArrayTypeKind) && !accesses.steps;
    (ty, is_whole)
}

/// The element type and the extent, from what the IR states: the number of `rows`, or the `depth` in scalars.
fn extent(ty: Type, is_whole: bool, rows: Option<u64>, depth: Option<u64>) -> (Type, Passing) {
    let per_row = ty.size().checked_div(ty.innermost().size()).filter(|scalars| *scalars > 0);
    let rows = per_row.and_then(|per_row| rows.or(depth.map(|depth| depth.div_ceil(per_row))));
    match (ty, rows) {
        (Type::Array { element, length }, None | Some(1)) if is_whole && length > 0 => {
            (*element, Passing::Array(length))
        }
        (ty, Some(rows)) => (ty, Passing::Array(rows)),
        (ty, None) => (ty, Passing::Pointer),
    }
}

/// How a pointer is used.
#[derive(Default)]
struct Accesses {
    /// The largest aggregate that is indexed from it.
    indexed: Option<Ty>,
    /// The type of a load or store.
    accessed: Option<Ty>,
    /// Whether anything but the first `indexed` may be reached.
    steps: bool,
}

impl Accesses {
    /// `at_start` says that `pointer` is the argument itself, not an address within it.
    fn visit(&mut self, pointer: Value, at_start: bool, seen: &mut Vec<Value>) {
        if seen.contains(&pointer) {
            return;
        }
        seen.push(pointer);
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::LLVMLoad) => _ = self.accessed.get_or_insert(user.ty()),
                Some(Opcode::LLVMStore) if user.operand(1) == pointer => {
                    _ = self.accessed.get_or_insert(user.operand(0).ty())
                }
                Some(Opcode::LLVMGetElementPtr) => {
                    let (ty, operands) = (user.indexed_type(), user.operands());
                    if at_start {
                        // Newer LLVM writes a stride as `[4 x i8]`, with a single index.
                        let is_aggregate = operands.len() > 2;
                        self.steps |=
                            !is_aggregate || !operands[1].is_null() || self.indexed.is_some_and(|other| other != ty);
                        self.indexed = self.indexed.or(is_aggregate.then_some(ty));
                    }
                    self.visit(user, false, seen);
                }
                Some(Opcode::LLVMBitCast | Opcode::LLVMAddrSpaceCast) => self.visit(user, at_start, seen),
                Some(Opcode::LLVMCall) if user.callee().is_some_and(|callee| callee.name().starts_with("_ssdm_")) => {}
                Some(Opcode::LLVMCall) if user.callee().is_some_and(|callee| !callee.is_declaration()) => {
                    let passed = user.called().parameters().into_iter().zip(user.arguments());
                    passed
                        .filter(|(_, argument)| *argument == pointer)
                        .for_each(|(parameter, _)| self.visit(parameter, at_start, seen));
                }
                other => {
                    self.steps |= at_start;
                    if matches!(other, Some(Opcode::LLVMPHI | Opcode::LLVMSelect)) {
                        self.visit(user, false, seen);
                    }
                }
            }
        }
    }
}

/// Builds the function that [`Kernel::entry`] describes.
fn add_entry(module: &Module<'_>, function: Value, kernel: &Kernel) {
    let count = kernel.arguments.len() + usize::from(kernel.result.is_some());
    let entry = module.new_function(&kernel.entry, module.void().function(&vec![module.pointer(); count], false));
    let (builder, slots) = (Builder::at_end(entry.add_block()), entry.parameters());
    let mut parameters = function.parameters();
    let mut passed = Vec::new();
    if parameters.len() > kernel.arguments.len() {
        passed.push(builder.pointer_cast(slots[count - 1], parameters.remove(0).ty()));
    }
    for (parameter, slot) in parameters.into_iter().zip(&slots) {
        let ty = parameter.ty();
        passed.push(match ty.int_bits() {
            // Memory holds a whole number of bytes.
            Some(bits) => builder.resize(builder.load(module.int(bits.next_multiple_of(8)), *slot), ty, false),
            None if ty.is_pointer() => builder.pointer_cast(*slot, ty),
            None => builder.load(ty, *slot),
        });
    }
    let call = builder.call(function, &passed);
    call.copy_abi(function);
    if let Some(ty) = kernel.result.as_ref().filter(|_| !call.ty().is_void()) {
        let signed = matches!(ty, Type::Int { signed: true, .. });
        let stored =
            call.ty().int_bits().map_or(call, |_| builder.resize(call, module.int(ty.size() as u32 * 8), signed));
        builder.store(stored, slots[count - 1]);
    }
    builder.ret(None);
}
