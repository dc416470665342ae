//! Loop nests with carried memory dependences, early exits, floats and streams: what Csmith rarely makes.
//!
//! Every index is in bounds and every loop ends, whatever the data. Each statement has its own line, and leaving one
//! out keeps that so.

mod expression;
mod plain;
mod statement;
mod stream;
mod syntax;
mod test_bench;

use fastrand::Rng;

use self::plain::Initial;
pub(crate) use self::syntax::Language;
use self::syntax::Type::{Float, Signed, Unsigned};
use self::syntax::{Type, rust_array};
use crate::trial::Trial;
use crate::{one_in, pick};

const INTEGERS: [Type; 10] = [
    Signed(8),
    Unsigned(8),
    Signed(16),
    Unsigned(16),
    Signed(32),
    Signed(32),
    Unsigned(32),
    Unsigned(32),
    Signed(64),
    Unsigned(64),
];
/// The most iterations of one loop, and the highest value of the argument `n`.
const MAX_TRIPS: u32 = 12;
/// The extent of arguments that overlap. No affine index needs to wrap around in it.
const OVERLAPPING_EXTENT: u32 = 160;

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// An argument with a declared extent.
    Argument,
    /// A pointer or a slice.
    Pointer,
    /// A pointer into the same array as the others of this kind.
    Overlapping,
    Local,
    Constant,
    /// Private to the kernel, and kept between calls until a reset.
    Static,
    /// Shared with `main`.
    Global,
}

#[derive(Clone)]
struct Array {
    name: String,
    ty: Type,
    extents: Vec<u32>,
    storage: Storage,
    is_volatile: bool,
}

impl Array {
    fn qualifier(&self) -> &'static str {
        if self.is_volatile { "volatile " } else { "" }
    }
}

#[derive(Clone)]
struct Scalar {
    name: String,
    ty: Type,
}

/// The variable of a loop around the current statement.
#[derive(Clone)]
struct Counter {
    name: String,
    /// It stays below this.
    end: u32,
}

struct Generator<'a> {
    random: &'a mut Rng,
    language: Language,
    /// The types that this program uses. With few, values flow without conversions.
    types: Vec<Type>,
    /// Those that the current nest uses. With few, accesses meet.
    arrays: Vec<Array>,
    scalars: Vec<Scalar>,
    counters: Vec<Counter>,
    /// The function `mix`, once it is defined, and the type it works on.
    helper: Option<Type>,
    has_directives: bool,
    has_volatiles: bool,
    /// Whether indices and the limits of loops must follow from the counters and `n` alone.
    is_affine: bool,
    /// Whether the current loops must run to their end, to fill or empty a stream.
    is_streaming: bool,
    loops: u32,
    indentation: usize,
    text: String,
}

pub(crate) fn generate(random: &mut Rng, language: Language) -> Trial {
    let mut generator = Generator::new(random, language);
    generator.has_volatiles = language == Language::C && generator.one_in(4);
    let arrays: Vec<Array> = (0..generator.random.u32(2..=5)).map(|index| generator.array(index)).collect();
    generator.program(&arrays)
}

/// A C kernel of which two or three pointers overlap in some calls.
pub(crate) fn generate_overlapping(random: &mut Rng) -> Trial {
    let mut generator = Generator::new(random, Language::C);
    let (ty, count, is_affine) = (generator.any_type(), generator.random.u32(2..=3), generator.one_in(2));
    generator.is_affine = is_affine;
    let mut arrays = Vec::new();
    for index in 0..count {
        let (name, extents) = (format!("a{index}"), vec![OVERLAPPING_EXTENT]);
        arrays.push(Array { name, ty, extents, storage: Storage::Overlapping, is_volatile: false });
    }
    if generator.one_in(2) {
        arrays.push(generator.array(count));
    }
    Trial { may_trap: !is_affine, ..generator.program(&arrays) }
}

impl<'a> Generator<'a> {
    fn new(random: &'a mut Rng, language: Language) -> Self {
        let mut types: Vec<Type> = (0..random.u32(1..=3)).map(|_| pick(random, &INTEGERS)).collect();
        if one_in(random, 4) {
            types.push(pick(random, &[Float(32), Float(32), Float(64)]));
        }
        Self {
            has_directives: one_in(random, 2),
            random,
            language,
            types,
            arrays: Vec::new(),
            scalars: Vec::new(),
            counters: Vec::new(),
            helper: None,
            has_volatiles: false,
            is_affine: false,
            is_streaming: false,
            loops: 0,
            indentation: 0,
            text: String::new(),
        }
    }

    fn program(mut self, arrays: &[Array]) -> Trial {
        let language = self.language;
        let scalars: Vec<Scalar> = (0..self.random.u32(2..=4)).map(|index| self.scalar(index)).collect();
        let statics = self.globals(arrays);
        self.helper();
        self.kernel(arrays, &scalars);

        let mut rust_exports = String::new();
        match language {
            Language::C => self.text += &plain::reset_in_c(&statics),
            Language::Rust => rust_exports = plain::rust_exports(arrays, &scalars, &statics),
        }
        let kernel = (language.either("kernel.c", "kernel.rs"), self.text);
        let main = ("main.c", test_bench::write(self.random, language, arrays, &scalars));
        Trial { rust_exports, ..Trial::new(vec![kernel, main], "kernel") }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.indentation -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.indentation));
        self.indentation += usize::from(line.ends_with('{'));
    }

    fn one_in(&mut self, odds: u32) -> bool {
        one_in(self.random, odds)
    }

    fn any_type(&mut self) -> Type {
        pick(self.random, &self.types)
    }

    fn scalar(&mut self, index: u32) -> Scalar {
        Scalar { name: format!("x{index}"), ty: self.any_type() }
    }

    fn array(&mut self, index: u32) -> Array {
        use Storage::{Argument, Constant, Global, Local, Pointer, Static};
        let kinds = [Argument, Argument, Pointer, Argument, Pointer, Local, Local, Constant, Static, Static, Global];
        // The first is always one that the test bench sees.
        let choices = if index == 0 { 3 } else { self.language.either(kinds.len(), kinds.len() - 1) };
        let storage = pick(self.random, &kinds[..choices]);
        let is_volatile = self.has_volatiles && !matches!(storage, Constant | Static) && !self.one_in(3);
        let extents = if is_volatile && storage == Pointer && self.one_in(2) {
            // A single value is on wires.
            vec![1]
        } else if storage != Pointer && self.one_in(4) {
            vec![pick(self.random, &[3, 12, 13]), pick(self.random, &[4, 13, 16])]
        } else {
            vec![pick(self.random, &[2, 5, 13, 16, 16, 30, 32, 64, 160])]
        };
        Array { name: format!("a{index}"), ty: self.any_type(), extents, storage, is_volatile }
    }

    fn initializer(&mut self, ty: Type, extents: &[u32]) -> String {
        let Some((&extent, inner)) = extents.split_first() else { return self.literal(ty) };
        let elements = (0..extent).map(|_| self.initializer(ty, inner)).collect::<Vec<_>>().join(", ");
        self.language.either(format!("{{{elements}}}"), format!("[{elements}]"))
    }

    /// Returns those that a reset restores.
    fn globals(&mut self, arrays: &[Array]) -> Vec<Initial> {
        let language = self.language;
        self.line(language.either(
            "#include <rhls.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>",
            "#![allow(warnings)]",
        ));
        let mut statics = Vec::new();
        for array in arrays {
            let Array { name, ty, extents, storage, .. } = array;
            let declarator = language.declarator(name, *ty, extents);
            match storage {
                Storage::Global => self.line(format!("extern {}{declarator};", array.qualifier())),
                Storage::Constant => {
                    let value = self.initializer(*ty, extents);
                    self.line(format!("static {}{declarator} = {value};", language.either("const ", "")));
                }
                Storage::Static => {
                    let value = if self.one_in(3) { self.zeros(*ty, extents) } else { self.initializer(*ty, extents) };
                    let rust = format!("mut {}", language.declarator(&name.to_uppercase(), *ty, extents));
                    self.line(format!("static {} = {value};", language.either(declarator, rust)));
                    statics.push(Initial { array: array.clone(), value });
                }
                _ => {}
            }
        }
        statics
    }

    fn zeros(&self, ty: Type, extents: &[u32]) -> String {
        let zero = self.language.literal(0, ty);
        let rust = extents.iter().rev().fold(zero, |element, extent| format!("[{element}; {extent}]"));
        self.language.either("{0}".to_owned(), rust)
    }

    fn helper(&mut self) {
        let (language, ty) = (self.language, self.any_type());
        self.scalars = ["p", "q"].map(|name| Scalar { name: name.to_owned(), ty }).into();
        let name = language.name(ty);
        let is_shared = self.has_directives && self.one_in(2);
        if is_shared && language == Language::Rust {
            self.line("#[rhls::directives] #[rhls::inline(off)]");
        }
        let c = format!("static {name} mix({name} p, {name} q) {{");
        self.line(language.either(c, format!("fn mix(mut p: {name}, mut q: {name}) -> {name} {{")));
        if is_shared && language == Language::C {
            self.line("#pragma HLS inline off");
        }
        if self.one_in(3) {
            let (condition, step) = (self.condition(1), self.expression(ty, 2));
            let c = format!("for (int k = 0; k < 4 && {condition}; k++) p = {step};");
            self.line(language.either(c, format!("for _ in 0..4 {{ if !{condition} {{ break; }} p = {step}; }}")));
        }
        let result = self.expression(ty, 2);
        self.line(format!("return {result};"));
        self.line("}");
        self.helper = Some(ty);
    }

    fn kernel(&mut self, arrays: &[Array], scalars: &[Scalar]) {
        let language = self.language;
        let mut parameters = Vec::new();
        for array in arrays {
            let Array { name, ty, extents, storage, .. } = array;
            let (element, qualifier) = (language.name(*ty), array.qualifier());
            parameters.push(match storage {
                Storage::Argument => language.either(
                    format!("{qualifier}{}", language.declarator(name, *ty, extents)),
                    format!("{name}: &mut {}", rust_array(*ty, extents)),
                ),
                Storage::Pointer | Storage::Overlapping => {
                    language.either(format!("{qualifier}{element} *{name}"), format!("{name}: &mut [{element}]"))
                }
                _ => continue,
            });
        }
        let mutable = language.either("", "mut ");
        parameters.extend(scalars.iter().map(|it| format!("{mutable}{}", language.declarator(&it.name, it.ty, &[]))));
        let (parameters, result) = (parameters.join(", "), language.name(scalars[0].ty));
        let overlapping: Vec<Array> = arrays.iter().filter(|it| it.storage == Storage::Overlapping).cloned().collect();
        let skip = if overlapping.is_empty() { "" } else { ", long skip" };
        let c = format!("{result} kernel({parameters}, int32_t n{skip}) {{");
        self.line(language.either(c, format!("#[rhls::kernel]\npub fn kernel({parameters}, n: i32) -> {result} {{")));
        for Array { name, .. } in &overlapping {
            // This hides the extent, since a RAM port cannot overlap. The reducer keeps a line that is not indented.
            self.text += &format!("{name} += skip;\n");
        }
        arrays.iter().for_each(|array| self.declare(array));

        self.scalars = scalars.to_vec();
        for _ in 0..self.random.u32(1..=4) {
            self.arrays = (0..self.random.u32(1..=3)).map(|_| pick(self.random, arrays)).collect();
            self.arrays.extend(overlapping.iter().take(2).cloned());
            if self.one_in(3) {
                self.statement(1);
            }
            // Stages have no order among them, so they trap on an overlap even where the ranges are known.
            if self.one_in(6) && !self.is_affine { self.stream() } else { self.any_loop(3) }
        }

        // Makes the rest visible in the result.
        self.arrays =
            arrays.iter().filter(|it| matches!(it.storage, Storage::Local | Storage::Static)).cloned().collect();
        let mut values: Vec<_> = scalars[1..].iter().map(|it| (it.name.clone(), it.ty)).collect();
        for array in self.arrays.clone() {
            values.extend([(self.element(&array), array.ty), (self.element(&array), array.ty)]);
        }
        for (value, ty) in values {
            let sum = language.binary("x0", "+", &self.convert(value, ty, scalars[0].ty), scalars[0].ty);
            self.line(format!("x0 = {sum};"));
        }
        for array in arrays.iter().filter(|array| array.storage == Storage::Static) {
            self.add_every_element(array, scalars[0].ty);
        }
        self.line("return x0;");
        self.line("}");
    }

    /// Lets the result, of the type `result`, show any element that a reset has missed.
    fn add_every_element(&mut self, array: &Array, result: Type) {
        let language = self.language;
        let mut element = array.name.clone();
        for (depth, extent) in array.extents.iter().enumerate() {
            let c = format!("for (int k{depth} = 0; k{depth} < {extent}; k{depth}++) {{");
            self.line(language.either(c, format!("for k{depth} in 0..{extent} {{")));
            element += &format!("[k{depth}]");
        }
        let sum = language.binary("x0", "+", &self.convert(element, array.ty, result), result);
        self.line(format!("x0 = {sum};"));
        for _ in &array.extents {
            self.line("}");
        }
    }

    /// Defines `array` if it is local, and may partition it.
    fn declare(&mut self, array: &Array) {
        let (language, Array { name, ty, extents, storage, is_volatile }) = (self.language, array);
        let mut lines = Vec::new();
        if *storage == Storage::Local {
            let value = if self.one_in(2) { self.zeros(*ty, extents) } else { self.initializer(*ty, extents) };
            let declarator = language.declarator(name, *ty, extents);
            lines.push(format!("{}{declarator} = {value};", language.either(array.qualifier(), "let mut ")));
        }
        if *storage == Storage::Static && language == Language::Rust {
            lines.push(format!("let {name} = unsafe {{ &mut *&raw mut {} }};", name.to_uppercase()));
        }
        let has_extent = !matches!(storage, Storage::Pointer | Storage::Overlapping);
        let can_partition = language.either(has_extent && !is_volatile, *storage == Storage::Local);
        if self.has_directives && can_partition && self.one_in(3) {
            let mut options =
                vec![format!("variable={name}"), format!("dim={}", self.random.u32(1..=extents.len() as u32))];
            options.extend(match pick(self.random, &["complete", "cyclic", "cyclic", "block"]) {
                "complete" if extents.iter().product::<u32>() <= 32 => vec!["complete".to_owned()],
                "block" => vec!["block".to_owned(), "factor=2".to_owned()],
                _ => vec!["cyclic".to_owned(), format!("factor={}", self.random.u32(2..=4))],
            });
            let directive = pick(self.random, &["array_partition", "array_partition", "array_reshape"]);
            lines.insert(
                language.either(lines.len(), 0),
                language.directive(directive, &options[language.either(0, 1)..]),
            );
        }
        lines.iter().for_each(|line| self.line(line));
    }
}
