//! Writes a kernel's entry function and stub as source text. Compiled beside the kernel, they leave the ABI to clang.

use rhls_compiler::Span;
use rhls_compiler::signature::{Argument, Kernel, Passing};

use super::libclang::{self, Cursor};
use super::signature::qualified_name;
use crate::front_end::{Language, hook_symbol, stub_symbol};

/// A function as the shims see it: everything is source text.
pub(super) struct Callee {
    /// An expression for the function.
    pub(super) function: String,
    /// The type of each parameter.
    pub(super) parameters: Vec<Spelling>,
    pub(super) result: String,
    /// What must come before the shims.
    pub(super) preamble: String,
}

/// The type of a parameter.
pub(super) struct Spelling {
    /// Inside the function.
    pub(super) declared: String,
    /// In a call, which differs for an old-style definition.
    pub(super) passed: String,
    /// Whether it is passed as an `hls::burst_maxi`, and declared as the pointer that one is made from.
    is_burst_port: bool,
}

impl Spelling {
    pub(super) fn new(ty: String) -> Self {
        Self { declared: ty.clone(), passed: ty, is_burst_port: false }
    }
}

/// Text that names `ty` at the end of the file.
fn spell(ty: libclang::Type, language: Language) -> String {
    // C++ names depend on the scope, but canonical ones are qualified in full. C has types that only a typedef names.
    let canonical = ty.canonical().spelling().replace("(anonymous namespace)::", "");
    let is_readable = !canonical.contains("(unnamed ") && !canonical.contains("__attribute__");
    if language == Language::Cpp && is_readable { canonical } else { ty.spelling() }
}

/// Whether the source has a parameter for `argument`. The later streams of an array have only that of the first.
fn is_declared(argument: &Argument) -> bool {
    argument.part.as_ref().is_none_or(|part| part.index == 0)
}

/// Describes the C or C++ definition `function`.
pub(super) fn callee(function: Cursor, kernel: &Kernel, language: Language) -> Callee {
    let (ty, name) = (function.ty(), &kernel.name);
    let mut parameters = Vec::new();
    let arguments = kernel.arguments.iter().filter(|argument| is_declared(argument));
    for (index, (declaration, argument)) in function.arguments().into_iter().zip(arguments).enumerate() {
        parameters.push(if super::types::is_burst_port(ty.parameter(index)) {
            let passed = spell(ty.parameter(index), language);
            Spelling { declared: format!("{passed}::pointer"), passed, is_burst_port: true }
        } else if language == Language::Cpp {
            Spelling::new(spell(ty.parameter(index), language))
        } else if argument.passing == Passing::Value {
            Spelling {
                declared: spell(declaration.ty(), language),
                ..Spelling::new(spell(ty.parameter(index), language))
            }
        } else {
            // The declared type may mention other parameters.
            Spelling::new("void *".to_owned())
        });
    }
    let result = spell(ty.result(), language);
    if language == Language::Cpp {
        // The cast chooses among overloads.
        let types: Vec<String> = parameters.iter().map(|parameter| parameter.passed.clone()).collect();
        let pointer = format!("auto (*)({}) -> {result}", types.join(", "));
        let function = format!("static_cast<{pointer}>(::{})", qualified_name(function));
        return Callee { function, parameters, result, preamble: String::new() };
    }
    // In C, `inline` alone leaves the function without a definition that others can call.
    let needs_definition = function.is_inline() && function.is_external();
    let preamble = if needs_definition { format!("extern __typeof__({name}) {name};") } else { String::new() };
    Callee { function: name.clone(), parameters, result, preamble }
}

/// A `#line` that attributes the next line to `span`.
pub(super) fn line_marker(span: Option<&Span>) -> String {
    let Some(Span { file, line, .. }) = span else { return String::new() };
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("#line {line} \"{}\"\n", file.bytes().map(escape).collect::<String>())
}

/// The entry function of `kernel` and, if asked for, its stub.
pub(super) fn write(kernel: &Kernel, callee: &Callee, language: Language, with_stub: bool) -> String {
    let shims = Shims { kernel, callee, is_cpp: language == Language::Cpp };
    let mut code = format!("{} {} {}", callee.preamble, shims.aliases(), shims.entry());
    if with_stub {
        code += &shims.stub();
    }
    if shims.is_cpp {
        code = format!("extern \"C\" {{ {code} }}");
    }
    // On one line, so that a message about any of it points at the kernel.
    format!("{}{code}\n", line_marker(kernel.span.as_ref()))
}

struct Shims<'a> {
    kernel: &'a Kernel,
    callee: &'a Callee,
    is_cpp: bool,
}

impl Shims<'_> {
    /// The name of a type alias. Like all names here it is reserved, so no macro of the user's changes it.
    fn alias(&self, role: &str, index: usize) -> String {
        format!("__rhls_{role}{index}_{}", self.kernel.name)
    }

    fn aliases(&self) -> String {
        let define = |role, index, ty: &str| match self.alias(role, index) {
            alias if self.is_cpp => format!("using {alias} = {ty}; "),
            alias => format!("typedef __typeof__({ty}) {alias}; "),
        };
        let mut code = define("result", 0, &self.callee.result);
        for (index, Spelling { declared, passed, .. }) in self.callee.parameters.iter().enumerate() {
            code += &(define("declared", index, declared) + &define("passed", index, passed));
        }
        code
    }

    /// Each argument, after the position of its parameter in the source.
    fn arguments(&self) -> impl Iterator<Item = (usize, &Argument)> {
        let mut declared = 0;
        self.kernel.arguments.iter().map(move |argument| {
            declared += usize::from(is_declared(argument));
            (declared - 1, argument)
        })
    }

    fn entry(&self) -> String {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (index, argument) in self.arguments() {
            if !is_declared(argument) {
                parameters.push(format!("void *__rhls_part{}", parameters.len()));
                continue;
            }
            let ty = self.alias("declared", index);
            let star = if argument.passing == Passing::Value { "*" } else { "" };
            parameters.push(format!("{ty} {star}__rhls_{index}"));
            let value = format!("{star}__rhls_{index}");
            // A named rvalue reference is an lvalue until it is cast.
            arguments.push(if self.callee.parameters[index].is_burst_port {
                format!("{}({value}, {{}})", self.alias("passed", index))
            } else if self.is_cpp && star.is_empty() {
                format!("static_cast<decltype({value})>({value})")
            } else {
                value
            });
        }
        let mut body = format!("{}({});", self.callee.function, arguments.join(", "));
        if self.kernel.result.is_some() {
            parameters.push("void *__rhls_out".to_owned());
            body = format!(
                "{} __rhls_result = {body} \
                 __builtin_memcpy(__rhls_out, (const void *)__builtin_addressof(__rhls_result), sizeof __rhls_result);",
                self.alias("result", 0)
            );
        }
        format!("void {}({}) {{ {body} }} ", self.kernel.entry, parameter_list(&parameters))
    }

    fn stub(&self) -> String {
        let (mut parameters, mut slots, mut body) = (Vec::new(), String::new(), String::new());
        for (index, argument) in self.arguments() {
            let mut name = format!("__rhls_{index}");
            if let Some(part) = argument.part.as_ref().filter(|_| !is_declared(argument)) {
                slots += &format!("(char *){name} + {} * (sizeof(struct __rhls_queue) + sizeof(void *)), ", part.index);
                continue;
            }
            if argument.passing != Passing::Value {
                parameters.push(format!("void *{name}"));
                // An object with a copy constructor is passed by its address.
                slots += &if self.callee.parameters[index].is_burst_port {
                    format!("(void *)(({} *){name})->__rhls_base, ", self.alias("passed", index))
                } else {
                    format!("{name}, ")
                };
                continue;
            }
            parameters.push(format!("{} {name}", self.alias("passed", index)));
            if !self.is_cpp {
                body += &format!("{} {name}_copy = {name}; ", self.alias("declared", index));
                name += "_copy";
            }
            slots += &format!("(void *)__builtin_addressof({name}), ");
        }
        let (result, hook) = (self.alias("result", 0), hook_symbol(&self.kernel.name));
        body += &if self.kernel.result.is_some() {
            format!(
                "char __rhls_result[sizeof({result})] __attribute__((__aligned__(__alignof__({result})))); \
                 void *__rhls_slots[] = {{ {slots}__rhls_result }}; {hook}(__rhls_slots); \
                 return *({result} *)__rhls_result;"
            )
        } else {
            format!("void *__rhls_slots[] = {{ {slots}0 }}; {hook}(__rhls_slots);")
        };
        let stub = stub_symbol(&self.kernel.name);
        format!("void {hook}(void **); {result} {stub}({}) {{ {body} }} ", parameter_list(&parameters))
    }
}

pub(super) fn parameter_list(parameters: &[String]) -> String {
    if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") }
}
