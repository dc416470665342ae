//! Loop nests with carried memory dependences, early exits, floats and streams: what Csmith rarely makes.
//!
//! Every index is in bounds and every loop ends, whatever the data. Each statement has its own line, and leaving one
//! out keeps that so.

mod expression;
mod statement;
mod stream;
mod syntax;
mod test_bench;

use fastrand::Rng;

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

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// An argument with a declared extent.
    Argument,
    /// A pointer or a slice.
    Pointer,
    Local,
    Constant,
    /// Private to the kernel, and kept between calls.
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
    /// Whether the current loops must run to their end, to fill or empty a stream.
    is_streaming: bool,
    loops: u32,
    indentation: usize,
    text: String,
}

pub(crate) fn generate(random: &mut Rng, language: Language) -> Trial {
    let mut types: Vec<Type> = (0..random.u32(1..=3)).map(|_| pick(random, &INTEGERS)).collect();
    if one_in(random, 4) {
        types.push(pick(random, &[Float(32), Float(32), Float(64)]));
    }
    let has_directives = one_in(random, 2);
    let (arrays, scalars, counters, text) = Default::default();
    let mut generator = Generator {
        random,
        language,
        types,
        arrays,
        scalars,
        counters,
        helper: None,
        has_directives,
        is_streaming: false,
        loops: 0,
        indentation: 0,
        text,
    };
    let arrays: Vec<Array> = (0..generator.random.u32(2..=5)).map(|index| generator.array(index)).collect();
    let scalars: Vec<Scalar> = (0..generator.random.u32(2..=4)).map(|index| generator.scalar(index)).collect();
    generator.globals(&arrays);
    generator.helper();
    generator.kernel(&arrays, &scalars);

    let kernel = (language.either("kernel.c", "kernel.rs"), generator.text);
    let main = ("main.c", test_bench::write(random.u64(1..), language, &arrays, &scalars));
    Trial { files: vec![kernel, main], top: "kernel", preprocessor: Vec::new(), options: Vec::new() }
}

impl Generator<'_> {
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
        let kinds = [Argument, Argument, Pointer, Argument, Pointer, Local, Local, Constant, Static, Global];
        // The first is always one that the test bench sees.
        let choices = if index == 0 { 3 } else { self.language.either(kinds.len(), kinds.len() - 2) };
        let storage = pick(self.random, &kinds[..choices]);
        let extents = if storage != Pointer && self.one_in(4) {
            vec![pick(self.random, &[3, 12, 13]), pick(self.random, &[4, 13, 16])]
        } else {
            vec![pick(self.random, &[2, 5, 13, 16, 16, 30, 32, 64, 160])]
        };
        Array { name: format!("a{index}"), ty: self.any_type(), extents, storage }
    }

    fn initializer(&mut self, ty: Type, extents: &[u32]) -> String {
        let Some((&extent, inner)) = extents.split_first() else { return self.literal(ty) };
        let elements = (0..extent).map(|_| self.initializer(ty, inner)).collect::<Vec<_>>().join(", ");
        self.language.either(format!("{{{elements}}}"), format!("[{elements}]"))
    }

    fn globals(&mut self, arrays: &[Array]) {
        let language = self.language;
        self.line(language.either(
            "#include <rhls.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>",
            "#![allow(warnings)]",
        ));
        for Array { name, ty, extents, storage } in arrays {
            let prefix = match storage {
                Storage::Constant => language.either("static const ", "static "),
                Storage::Static => "static ",
                Storage::Global => "",
                _ => continue,
            };
            let value = self.initializer(*ty, extents);
            self.line(format!("{prefix}{} = {value};", language.declarator(name, *ty, extents)));
        }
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
        for Array { name, ty, extents, storage } in arrays {
            let element = language.name(*ty);
            parameters.push(match storage {
                Storage::Argument => language.either(
                    language.declarator(name, *ty, extents),
                    format!("{name}: &mut {}", rust_array(*ty, extents)),
                ),
                Storage::Pointer => language.either(format!("{element} *{name}"), format!("{name}: &mut [{element}]")),
                _ => continue,
            });
        }
        let mutable = language.either("", "mut ");
        parameters.extend(scalars.iter().map(|it| format!("{mutable}{}", language.declarator(&it.name, it.ty, &[]))));
        let (parameters, result) = (parameters.join(", "), language.name(scalars[0].ty));
        let c = format!("{result} kernel({parameters}, int32_t n) {{");
        self.line(language.either(c, format!("#[rhls::kernel]\npub fn kernel({parameters}, n: i32) -> {result} {{")));
        arrays.iter().for_each(|array| self.declare(array));

        self.scalars = scalars.to_vec();
        for _ in 0..self.random.u32(1..=4) {
            self.arrays = (0..self.random.u32(1..=3)).map(|_| pick(self.random, arrays)).collect();
            if self.one_in(3) {
                self.statement(1);
            }
            if self.one_in(6) { self.stream() } else { self.any_loop(3) }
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
        self.line("return x0;");
        self.line("}");
    }

    /// Defines `array` if it is local, and may partition it.
    fn declare(&mut self, Array { name, ty, extents, storage }: &Array) {
        let language = self.language;
        let mut lines = Vec::new();
        if *storage == Storage::Local {
            let zero = language.literal(0, *ty);
            let zeros = extents.iter().rev().fold(zero, |element, extent| format!("[{element}; {extent}]"));
            let value =
                if self.one_in(2) { language.either("{0}".to_owned(), zeros) } else { self.initializer(*ty, extents) };
            let declarator = language.declarator(name, *ty, extents);
            lines.push(format!("{}{declarator} = {value};", language.either("", "let mut ")));
        }
        let can_partition = language.either(*storage != Storage::Pointer, *storage == Storage::Local);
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
