//! Defines the built-in functions that a file calls.
//!
//! OpenCL has thousands of overloads, so `rhls_opencl.h` has one macro for each name, and only the overloads in use
//! become functions.

use clang_sys::{CXType_Double, CXType_Pointer, CXType_Void};

use super::super::libclang::{Cursor, Type, Unit};
use super::super::shim::{line_marker, parameter_list};
use super::super::signature::functions;
use super::super::types::is_vector;
use super::calls;

/// The macro in the header that says what a built-in does.
enum Recipe {
    /// An expression for one lane of the result.
    Lane(String),
    /// The function's body.
    Whole(String),
}

fn recipe(name: &str) -> Option<Recipe> {
    let family = family(name);
    let defined = |name: &String| rhls_templates::OPENCL_HEADER.contains(&format!("#define {name}("));
    let lane = Some(format!("__rhls_lane_{family}")).filter(defined).map(Recipe::Lane);
    lane.or_else(|| Some(format!("__rhls_whole_{family}")).filter(defined).map(Recipe::Whole))
}

/// The name without what only tells the type or permits less precision.
fn family(name: &str) -> String {
    if let Some(rest) = name.strip_prefix("convert_") {
        let (ty, modes) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
        let is_float = ["float", "double", "half"].iter().any(|float| ty.starts_with(float));
        return format!("convert_{}{modes}", if is_float { "float" } else { "int" });
    }
    if name.starts_with("vload") || name.starts_with("vstore") {
        return name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    }
    let precise = ["native_", "half_", "fast_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    precise.unwrap_or(name).replace("atom_", "atomic_")
}

/// Whether the OpenCL implementation must define `callee`. Built-ins are overloadable, so their symbols are mangled.
pub(super) fn is_built_in(callee: Cursor) -> bool {
    callee.definition().is_none() && callee.symbol().starts_with("_Z")
}

/// Whether `callee` is a built-in that rhls does not have.
pub(super) fn is_missing(callee: Cursor) -> bool {
    is_built_in(callee) && recipe(&callee.name()).is_none()
}

/// Source text that defines each built-in that `unit` calls.
pub(in super::super) fn define_built_ins(unit: &Unit) -> String {
    let (mut code, mut defined) = (String::new(), Vec::new());
    for (call, callee) in functions(unit.root()).into_iter().flat_map(calls) {
        let overload = (callee.name(), callee.ty().canonical().spelling());
        if is_built_in(callee) && !defined.contains(&overload) {
            defined.push(overload);
            code += &definition(call, callee);
        }
    }
    code
}

fn lanes(ty: Type) -> Option<u64> {
    is_vector(ty).then(|| ty.canonical().length()).flatten()
}

/// Built-ins use clang's private names for scalar types, and attributes for vectors, which an older clang does not read back.
fn spell(ty: Type) -> String {
    let canonical = ty.canonical();
    let value =
        if canonical.kind() == CXType_Pointer { canonical.pointee().unqualified() } else { canonical.unqualified() };
    match lanes(value) {
        Some(count) => {
            let element = value.element().canonical().spelling().replace("unsigned ", "u").replace("signed ", "");
            canonical.spelling().replace(&value.spelling(), &format!("{element}{count}"))
        }
        None if canonical.kind() <= CXType_Double => canonical.spelling(),
        None => ty.spelling(),
    }
}

fn definition(call: Cursor, callee: Cursor) -> String {
    let (name, result) = (callee.name(), callee.ty().result());
    let types: Vec<Type> = (0..call.arguments().len()).map(|index| callee.ty().parameter(index)).collect();
    let count = types.iter().chain([&result]).find_map(|ty| lanes(*ty));
    let lane = |ty: Type, value: &str| if is_vector(ty) { format!("{value}[__rhls_i]") } else { value.to_owned() };
    let arguments = |in_lane: bool| {
        let values = types.iter().enumerate().map(|(index, ty)| (*ty, format!("__rhls_{index}")));
        values.map(|(ty, value)| if in_lane { lane(ty, &value) } else { value }).collect::<Vec<_>>().join(", ")
    };

    let body = match recipe(&name) {
        Some(Recipe::Lane(name)) => format!("__RHLS_EACH({} = {name}({}))", lane(result, "__rhls_r"), arguments(true)),
        Some(Recipe::Whole(name)) => format!("{name}({});", arguments(false)),
        // Any kernel that reaches this call is refused. The definition lets the file's other kernels link.
        None => "__builtin_trap();".to_owned(),
    };
    let body = if result.canonical().kind() == CXType_Void {
        body
    } else {
        let element = spell(if is_vector(result) { result.canonical().element() } else { result });
        format!("typedef {element} __rhls_R; {} __rhls_r = 0; {body} return __rhls_r;", spell(result))
    };
    let each: String =
        (0..count.unwrap_or(1)).map(|i| format!("{{ enum {{ __rhls_i = {i} }}; __VA_ARGS__; }} ")).collect();
    let (subscript, truth) = if count.is_some() { ("[__rhls_i]", -1) } else { ("", 1) };
    let parameters: Vec<String> =
        types.iter().enumerate().map(|(index, ty)| format!("__typeof__({}) __rhls_{index}", spell(*ty))).collect();
    // Weak, because another file may use the same overload.
    format!(
        "#define __RHLS_EACH(...) {each}\n#define __RHLS_LANE(x) (x){subscript}\n{}\
         __attribute__((__overloadable__, __weak__)) __typeof__({}) {name}({}) \
         {{ enum {{ __rhls_lanes = {}, __rhls_true = {truth} }}; {body} }}\n\
         #undef __RHLS_EACH\n#undef __RHLS_LANE\n",
        line_marker(call.span().as_ref()),
        spell(result),
        parameter_list(&parameters),
        count.unwrap_or(1),
    )
}
