//! The signatures that the clang front end reads, and its shims, run natively.

use std::process::Command;

use rhls_build::Error;
use rhls_build::internal::{Program, Sources, run, scratch, stdout, translate, write};
use rhls_compiler::signature::{Argument, Kernel, Passing, Type};

/// Translates `files` with `f` as the top.
fn program(files: &[(&str, &str)], target: Option<&str>) -> Result<Program, Error> {
    let folder = scratch()?;
    let (tops, target) = (vec!["f".to_owned()], target.map(str::to_owned));
    let mut sources = Sources { tops, target, stubs: true, ..Sources::default() };
    for (name, text) in files {
        let path = folder.path().join("a é").join(name);
        write(&path, text)?;
        sources.files.extend((!name.ends_with(".h")).then_some(path));
    }
    translate(&sources, folder.path())
}

fn kernel(name: &str, text: &str) -> Kernel {
    program(&[(name, text)], None).unwrap().kernel("f").unwrap().clone()
}

/// A short form of a type, with each field's bit offset.
fn show(ty: &Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int { bits, signed, size } => format!("{}{bits}/{size}", if *signed { 'i' } else { 'u' }),
        Type::Float { bits } => format!("f{bits}"),
        Type::Pointer { size } => format!("ptr/{size}"),
        Type::Array { element, length } => format!("[{}; {length}]", show(element)),
        Type::Opaque { size, .. } => format!("opaque/{size}"),
        Type::Struct { name, size, fields, .. } => {
            let fields = fields.iter().map(|field| {
                let width = field.bit_field.map_or(String::new(), |width| format!(":{width}"));
                format!("{}@{}{width} {}", field.name, field.bit_offset, show(&field.ty))
            });
            format!("{name}/{size} {{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

fn arguments(kernel: &Kernel) -> Vec<String> {
    let argument = |it: &Argument| {
        let constant = if it.read_only && it.passing != Passing::Value { "const " } else { "" };
        format!("{} {:?} {constant}{}", it.name, it.passing, show(&it.ty))
    };
    kernel.arguments.iter().map(argument).collect()
}

/// A marker function that prints its directive, and the `int` that its variable starts with.
const PRINT_DIRECTIVE: &str = r#"#include <stdarg.h>
    #include <stdio.h>
    void __rhls_directive(const char *text, const int *variable, ...) {
        va_list numbers;
        va_start(numbers, variable);
        for (; *text; text++) *text == '?' ? printf("%lld", va_arg(numbers, long long)) : putchar(*text);
        variable ? printf(" -> %d\n", *variable) : puts("");
    }"#;

/// The output of a program whose `main` returns 0 if all is well. Its hook calls the entry, so a call of the stub goes
/// through both shims.
fn run_natively(files: &[(&str, &str)]) -> String {
    let program = program(files, None).unwrap();
    let kernel = program.kernel("f").unwrap();
    let count = kernel.arguments.len() + usize::from(kernel.result.is_some());
    let slots: Vec<String> = (0..count).map(|index| format!("slots[{index}]")).collect();
    let hook = format!(
        "void {0}({1}); void __rhls_hook_f(void **slots) {{ {0}({2}); }}\n{PRINT_DIRECTIVE}",
        kernel.entry,
        vec!["void *"; count].join(", "),
        slots.join(", ")
    );
    let folder = scratch().unwrap();
    write(&folder.path().join("hook.c"), hook).unwrap();
    // The modules of an older clang have been through a newer LLVM, so that clang cannot read them.
    let mut link = Command::new("clang-22");
    link.current_dir(folder.path()).args(["-w", "-o", "program", "hook.c"]);
    for (index, module) in program.modules.iter().enumerate() {
        write(&folder.path().join(format!("{index}.bc")), &module.bytes).unwrap();
        link.arg(format!("{index}.bc"));
    }
    run(link.args(["-lm", "-lstdc++"])).unwrap();
    stdout(&mut Command::new(folder.path().join("program"))).unwrap()
}

#[test]
fn declared_extents_survive_typedefs_and_other_prototypes() {
    let source = "typedef const short row[3];
        static int f(int *, const short (*)[3], int, float (*)[*], signed char *, void *, const char *const *, int *);
        static int f(int a[2 * 8], row b[5], int n, float c[n][n], signed char d[], void *e, const char *const g[2],
                     int h[static 4]) { return 0; }";
    let expected = [
        "a Array(16) i32/4",
        "b Array(5) const [i16/2; 3]",
        "n Value i32/4",
        "c Pointer f32",
        "d Pointer i8/1",
        "e Pointer opaque/0",
        "g Array(2) const ptr/8",
        "h Array(4) i32/4",
    ];
    assert_eq!(arguments(&kernel("k.c", source)), expected);
}

#[test]
fn layouts_are_clangs() {
    let source = "typedef struct { unsigned char tag; int low : 3, : 2; unsigned high : 7; struct { double x; };
                                   union { int i; float r; }; long tail[]; } item;
        enum colour { RED, GREEN }; union u { char c[5]; int i; };
        typedef int quad __attribute__((vector_size(16)));
        unsigned _BitInt(100) f(item a, enum colour b, _Bool c, _BitInt(12) d, quad e, union u *g) { return 0; }";
    let kernel = kernel("k.c", source);
    let expected = [
        "a Value item/24 {tag@0 u8/1, low@8:3 i32/4, high@13:7 u32/4, x@64 f64, i@128 opaque/4}",
        "b Value u32/4",
        "c Value bool",
        "d Value i12/2",
        "e Value [i32/4; 4]",
        "g Pointer opaque/8",
    ];
    assert_eq!(arguments(&kernel), expected);
    assert_eq!(show(&kernel.result.unwrap()), "u100/16");
}

#[test]
fn the_layout_is_the_targets() {
    let program = program(&[("k.c", "void f(long a, char **b) {}")], Some("riscv32imac-unknown-none-elf")).unwrap();
    assert_eq!(arguments(&program.kernels[0]), ["a Value i32/4", "b Pointer ptr/4"]);
}

#[test]
fn shims_carry_what_the_abi_reshapes() {
    let source = "typedef struct { float x, y; short s; } small; struct big { const long v[5]; };
        static struct big f(small a, struct big b, _BitInt(12) c, _Bool d, int n, int m[n][n]) {
            m[1][1] = 9;
            return (struct big){{a.x + a.y, a.s, b.v[4], c, d}};
        }
        extern void *stub;
        int main(void) {
            int m[2][2] = {0};
            struct big r = ((__typeof__(f) *)stub)((small){1, 2, -3}, (struct big){{0, 0, 0, 0, 7}}, -5, 1, 2, m);
            return !(r.v[0] == 3 && r.v[1] == -3 && r.v[2] == 7 && r.v[3] == -5 && r.v[4] == 1 && m[1][1] == 9);
        } // no line end";
    run_natively(&[("k.c", source), ("stub.c", "void __rhls_stub_f(); void *stub = __rhls_stub_f;")]);
}

#[test]
fn old_style_c_compiles_and_keeps_its_promotions() {
    let kernel =
        "\u{feff}int shared;\r\nf(a, b, c) char a; float b; int c[4]; { return a + b * 2 + c[3] + shared; }\r\n";
    let main =
        "int shared; main() { int c[4] = {0, 0, 0, 30}; shared = 100; return __rhls_stub_f(-3, 1.5, c) != 130; }";
    run_natively(&[("k.c", kernel), ("main.c", main)]);
}

#[test]
fn a_kernel_in_a_shared_header_is_one_kernel() {
    let header = "#include <rhls.h>\nRHLS_KERNEL inline int f(int x) { return x; }\nRHLS_KERNEL int g(int);";
    let files = [
        ("k.h", header),
        ("a.c", "#include \"k.h\""),
        ("b.c", "#include \"k.h\""),
        ("c.c", "int g(int x) { return x; }"),
    ];
    let program = program(&files, None).unwrap();
    assert_eq!(program.kernels.iter().map(|kernel| kernel.name.as_str()).collect::<Vec<_>>(), ["f", "g"]);
    let read: Vec<_> = program.files_read.iter().map(|file| file.file_name().unwrap()).collect();
    assert_eq!(read, ["a.c", "b.c", "c.c", "k.h"]);
}

const CPP: &str = "#include <array>
    #include <rhls.h>
    namespace dsp { namespace {
    struct base { short id; };
    template <class T> struct pair : base { T a, b; };
    enum class mode : unsigned char { add, sub };
    int f(int) { return 0; }
    RHLS_KERNEL pair<int> f(const std::array<int, 4> &in, int (&out)[2], long &count, pair<int> p, mode m, int &&r) {
        auto sum = [&](int i) { return in[i] + in[i + 1]; };
        out[1] = sum(2) + r + f(0);
        count++;
        return {{p.id}, p.b, m == mode::sub ? -p.a : p.a};
    }
    } }
    extern \"C\" { extern void *stub; }
    int main() {
        using namespace dsp;
        int out[2]; long count = 4;
        auto call = (pair<int> (*)(const std::array<int, 4> &, int (&)[2], long &, pair<int>, mode, int &&))stub;
        auto r = call({1, 2, 3, 4}, out, count, {{9}, 5, 6}, mode::sub, 10);
        return !(out[1] == 17 && count == 5 && r.id == 9 && r.a == 6 && r.b == -5);
    }";

#[test]
fn cpp_references_classes_and_overloads() {
    let expected = [
        "in Array(4) const i32/4",
        "out Array(2) i32/4",
        "count Reference i64/8",
        "p Value pair/12 {id@0 i16/2, a@32 i32/4, b@64 i32/4}",
        "m Value u8/1",
        "r Reference i32/4",
    ];
    assert_eq!(arguments(&kernel("k.cpp", CPP)), expected);
    run_natively(&[("k.cpp", CPP), ("stub.c", "void __rhls_stub_f(); void *stub = __rhls_stub_f;")]);
}

#[test]
fn opencl_ranges_become_arguments() {
    let source = "size_t row(void) { return get_global_id(1); }
        kernel void f(global int *out, constant int *step) {
            #pragma HLS unroll factor=2
            out[row() * get_global_size(0) + get_global_id(0)] =
                *step * get_group_id(0) + 100 * get_local_id(0) + 10 * get_local_size(0) + get_num_groups(1);
        }";
    let program = program(&[("k.cl", source)], None).unwrap();
    let names: Vec<&str> = program.kernels[0].arguments.iter().map(|argument| argument.name.as_str()).collect();
    assert_eq!(names, ["out", "step", "global_size_0", "global_size_1", "local_size_0", "local_size_1"]);
    let single = kernel("k.cl", "__kernel void f(__global float3 *v) {}");
    assert_eq!(arguments(&single), ["v Pointer /16 {lanes@0 [f32; 3]}"]);
    assert_eq!(program.warnings, []);

    let main = "#include <string.h>
        void __rhls_stub_f(int *, const int *, size_t, size_t, size_t, size_t);
        int main(void) {
            int out[7] = {0}, step = 1000, expected[7] = {22, 122, 1012, 22, 122, 1012, 0};
            __rhls_stub_f(out, &step, 3, 2, 2, 1);
            return memcmp(out, expected, sizeof out) != 0;
        }";
    run_natively(&[("k.cl", source), ("main.c", main)]);
}

#[test]
fn opencl_built_ins_give_the_standards_values() {
    let main = "#include <stdio.h>
        void f(int *); int main(void) { int line = 0; f(&line); fprintf(stderr, \"line %d\", line); return line != 0; }";
    run_natively(&[("k.cl", include_str!("built_ins.cl")), ("main.c", main)]);
}

#[test]
fn pragmas_are_read_as_the_preprocessor_sees_them() {
    let source = "#define II 2
        #define HALF(n) ((n) / 2)
        #define SAY(text) _Pragma(#text)
        #define BUFFER second
        enum { LANES = 8 };
        int f(void) {
            int first[4] = {11}, second[4] = {22};
            #pragma hls Pipeline II=II // a comment
            #pragma HLS array_partition variable=first \\
                cyclic factor = HALF(LANES) + 1
            #undef II
            #define II 3
            SAY(HLS array_reshape variable=BUFFER dim=II)
            #if 0
            #pragma HLS inline
            #endif
            return 0;
        }
        int main(void) { return f(); }";
    let expected = "pipeline ii=2\narray_partition variable=first type=cyclic factor=5 -> 11\n\
                    array_reshape variable=BUFFER dim=3 -> 22\n";
    assert_eq!(run_natively(&[("k.c", source)]), expected);
    assert_eq!(run_natively(&[("k.c", &source.replace('\n', "\r\n"))]), expected);
}

#[test]
fn pragmas_leave_control_flow_alone() {
    let source = "int f(int n)
        #pragma HLS latency max=1
        #pragma HLS latency max=2
        {
            int sum = 0;
            for (int i = 0; i < n; i++)
                #pragma HLS latency max=3
                sum += 1;
            if (n == 0) label:
                #pragma HLS latency max=4
                sum += 10;
            else
                #pragma HLS latency max=5
                sum += 100;
            while (n--)
                #pragma HLS latency max=6
                { if (n == 0) break; sum += 1000; }
            return sum;
        }
        int main(void) { return f(2) != 1102; }";
    assert_eq!(run_natively(&[("k.c", source)]).replace("latency max=", ""), "1\n2\n3\n3\n5\n6\n6\n");
}

#[test]
fn each_instance_of_a_template_has_its_own_directive() {
    let source = "template <int N> constexpr int twice() {
            #pragma HLS unroll factor=N*2
            return 2 * N;
        }
        static_assert(twice<1>() == 2);
        int f() { int a = (*twice<2>)(); return a + (*twice<3>)(); }
        int main() { return f() != 10; }";
    assert_eq!(run_natively(&[("k.cpp", source)]), "unroll factor=4\nunroll factor=6\n");
}

#[test]
fn a_pragma_that_cannot_be_used_is_a_warning_at_its_line() {
    let source = "#pragma HLS inline
        int f(int x) {
            #pragma HLS pipelin
            #pragma HLS unroll factor=UNDEFINED
            #pragma HLS unroll factor=(2
            #pragma HLS array_partition variable=misspelt
            #pragma HLS latency max=4
            return x;
        }
        int main(void) { return f(0); }";
    let warnings = program(&[("k.c", source)], None).unwrap().warnings;
    let mut lines: Vec<u32> = warnings.iter().map(|warning| warning.labels[0].0.line).collect();
    lines.sort();
    assert_eq!(lines, [1, 4, 5], "{warnings:?}");
    // The compiler warns of an unknown directive that a kernel reaches, and looks for a variable without an address by its name.
    assert_eq!(run_natively(&[("k.c", source)]), "pipelin\narray_partition variable=misspelt\nlatency max=4\n");
}

#[test]
fn a_pragma_marks_a_kernel() {
    let source = "void f(void) {}\nvoid g(void) {\n#pragma HLS top\n}\nvoid h(void) {}";
    let kernels = program(&[("k.c", source)], None).unwrap().kernels;
    assert_eq!(kernels.iter().map(|kernel| kernel.name.as_str()).collect::<Vec<_>>(), ["g", "f"]);
}
