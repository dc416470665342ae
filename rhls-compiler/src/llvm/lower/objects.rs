//! Makes an object of each argument, global and local variable that has an address.

use super::Lowering;
use super::body::Frame;
use crate::base::Span;
use crate::base::logic::Value;
use crate::ir::{Aliasing, Object, ObjectId, Op, Origin, Owner};
use crate::llvm::api::{self, ModuleExt, Slot, debug};
use crate::llvm::legalize::Prepared;
use crate::spec::directive::interface::asks_for_wires;
use crate::spec::directive::{Directive, Request};
use crate::spec::signature::{Argument, Kernel, Passing, Type};

/// That of a global. One that a compiler has made for a literal has none in the source.
fn name_of(variable: api::Value) -> String {
    let name = debug::source_name(variable);
    if let Some((_, initialized)) = name.strip_prefix("__const.").and_then(|rest| rest.split_once('.')) {
        return initialized.to_owned();
    }
    if name.starts_with("_ZGV") {
        return "is_constructed".to_owned();
    }
    let is_literal =
        ["anon.", "alloc_", "constinit", ".str", "switch.table"].iter().any(|start| name.starts_with(start));
    if is_literal && variable.debug_node().is_none() || name.is_empty() { "constants".to_owned() } else { name }
}

impl Lowering<'_> {
    fn add_object(
        &mut self,
        source: api::Value,
        name: String,
        span: Option<Span>,
        size: Option<u64>,
        origin: Origin,
    ) -> ObjectId {
        let directives = self.directives_of(source);
        let stated_name = |directive: &Directive| match &directive.request {
            Request::Interface { tuning, .. } => tuning.name.clone(),
            _ => None,
        };
        let name = directives.iter().rev().find_map(stated_name).unwrap_or(name);
        let strides = match &origin {
            Origin::Outside { ty, passing, .. } => {
                let nested = std::iter::successors(Some(ty), |ty| {
                    if let Type::Array { element, .. } = ty { Some(element) } else { None }
                });
                nested
                    .skip(usize::from(matches!(passing, Passing::Value | Passing::Reference)))
                    .map(Type::size)
                    .collect()
            }
            _ if source.is_variable() => self.strides(source.content_type()),
            _ if source.is_instruction() => self.strides(source.allocated_type()),
            _ => Vec::new(),
        };
        let object = Object { name, span, size, origin, strides, directives, ..Object::default() };
        let object = self.graph.tables.objects.push(object);
        self.streams.note_variable(object, self.layout, source);
        object
    }

    fn directives_of(&self, variable: api::Value) -> Vec<Directive> {
        let about_it = self.directives.iter().filter(|attached| attached.variable == Some(variable));
        let directives = about_it.map(|attached| attached.directive.clone());
        directives.filter(|it| !matches!(it.request, Request::Dependence { .. })).collect()
    }

    /// The type of `argument` and how it is passed. An array whose elements all have wires is one value.
    fn shape_of(&self, argument: &Argument, parameter: api::Value) -> (Type, Passing) {
        let Passing::Array(length) = argument.passing else { return (argument.ty.clone(), argument.passing) };
        let whole = Type::Array { element: Box::new(argument.ty.clone()), length };
        if asks_for_wires(&self.directives_of(parameter), &whole) {
            (whole, Passing::Reference)
        } else {
            (argument.ty.clone(), argument.passing)
        }
    }

    fn strides(&self, array: api::Ty) -> Vec<u64> {
        let nested = std::iter::successors(array.sequence(), |(element, _)| element.sequence());
        nested.map(|(element, _)| self.layout.size(element)).collect()
    }

    /// The arguments, the result and the shared globals, in that order.
    pub(super) fn add_outside_objects(&mut self, prepared: &Prepared<'_>, kernel: &Kernel, entry: api::Value) {
        let parameters = entry.parameters();
        let shapes: Vec<_> =
            kernel.arguments.iter().zip(&parameters).map(|(it, source)| self.shape_of(it, *source)).collect();
        let mut add = |source, name: &str, span: &Option<Span>, size, origin| {
            let object = self.add_object(source, name.to_owned(), span.clone(), size, origin);
            self.objects.insert(source, object);
        };
        for (index, (argument, (ty, passing))) in kernel.arguments.iter().zip(shapes).enumerate() {
            let aliasing = prepared.aliasing[index];
            let size = match passing {
                Passing::Value | Passing::Reference => Some(ty.size()),
                Passing::Array(length) => Some(ty.size().saturating_mul(length)),
                Passing::Pointer | Passing::Slice | Passing::Stream => None,
            };
            let origin = Origin::Outside { owner: Owner::Argument(index), ty, passing, aliasing };
            add(parameters[index], &argument.name, &argument.span, size, origin);
        }
        if let Some(ty) = &kernel.result {
            let origin = Origin::Outside {
                owner: Owner::Result,
                ty: ty.clone(),
                passing: Passing::Value,
                aliasing: Aliasing::Never,
            };
            add(parameters[kernel.arguments.len()], "result", &kernel.span, Some(ty.size()), origin);
        }
        for shared in &prepared.shared {
            let variable = prepared.module.variable(&shared.symbol).expect("only used globals are listed");
            let (owner, ty) = (Owner::Global(shared.symbol.clone()), shared.ty.clone());
            // `extern int table[];` has no size.
            let size = Some(ty.size()).filter(|size| *size > 0);
            let origin = Origin::Outside { owner, ty, passing: Passing::Reference, aliasing: Aliasing::AssumedAbsent };
            add(variable, &shared.name, &debug::span(variable), size, origin);
        }
        for (position, argument) in kernel.arguments.iter().enumerate() {
            if let Some(part) = &argument.part {
                self.streams.note_part(self.objects[&parameters[position - part.index]]);
            }
        }
    }

    /// The object that `source` is the address of. A global of the kernel's own gets one when it is first used.
    pub(super) fn object(&mut self, source: api::Value) -> Option<ObjectId> {
        if let Some(known) = self.objects.get(&source) {
            return Some(*known);
        }
        let initializer = source.is_variable().then(|| source.initializer())??;
        let size = self.layout.size(initializer.ty());
        // The initialiser may lead back to the variable, so the object comes first.
        let object = self.add_object(source, name_of(source), debug::span(source), Some(size), Origin::Local);
        self.objects.insert(source, object);
        let symbol = (source.is_read_only() || !source.is_local()).then(|| source.name());
        self.graph.tables.objects[object].origin = self.initial_contents(initializer, symbol);
        Some(object)
    }

    pub(super) fn add_local(&mut self, frame: &Frame, alloca: api::Value) -> ObjectId {
        let count = alloca.operand(0).unsigned().unwrap_or(u64::MAX);
        self.add_temporary(frame, alloca, self.layout.size(alloca.allocated_type()).saturating_mul(count))
    }

    fn add_temporary(&mut self, frame: &Frame, source: api::Value, size: u64) -> ObjectId {
        // rustc's temporaries are `_2` and the like, and clang's are `ref.tmp`, `agg.tmp` or `retval`.
        let is_temporary = |stem: &&str| {
            ["ref", "agg", "retval"].contains(stem)
                || stem.trim_start_matches('_').chars().all(|it| it.is_ascii_digit())
        };
        let stem = || source.name().split('.').next().filter(|stem| !is_temporary(stem)).unwrap_or("local").to_owned();
        let name = frame.names.get(&source).cloned().unwrap_or_else(stem);
        let span = source.users().into_iter().filter_map(debug::span).min();
        self.add_object(source, name, span, Some(size), Origin::Local)
    }

    /// What the function sees for a parameter: `passed` itself, or for `byval` the address of a copy.
    pub(super) fn copy_if_by_value(&mut self, frame: &Frame, position: usize, passed: Value) -> Value {
        let Some(ty) = frame.function.type_attribute(Slot::Parameter(position), "byval") else { return passed };
        let (size, align) = (self.layout.size(ty), self.layout.align(ty) as u32);
        let copy = self.add_temporary(frame, frame.function.parameters()[position], size);
        let inputs = [self.graph.flag(true), self.graph.base(copy), passed, self.graph.int_like(passed, size)];
        self.graph.unique(Op::Copy { align, overlaps: false, volatile: false }, 0, &inputs);
        inputs[1]
    }
}
