//! Wrong hardware fails, although no `main` here checks anything.
//!
//! The wrong Verilog is either that of a slightly different source, or the right module with a port tampered with.

use serde_json::Value;

use crate::{Program, Run};

/// The Verilog and the report of `program`.
fn synthesize(program: &Program, flags: &[&str]) -> (String, Value) {
    let output = program.run("synth", &[&["-o", "out"], flags].concat());
    assert!(output.status.success(), "{output:?}");
    (program.read("out/kernel.v"), serde_json::from_str(&program.read("out/report.json")).unwrap())
}

fn simulate(program: &Program, verilog: &str, flags: &[&str]) -> Run {
    program.write("other.v", verilog);
    program.cosim(&[&["--verilog", "other.v", "--max-cycles", "5000"], flags].concat())
}

/// Checks `source` against the hardware that it gives with `right` replaced by `wrong`.
fn mutate(source: &str, right: &str, wrong: &str) -> Run {
    assert!(source.contains(right));
    let (verilog, _) = synthesize(&Program::c(&source.replace(right, wrong)), &[]);
    simulate(&Program::c(source), &verilog, &[])
}

/// Checks `source` against its hardware, with each output that `changes` names replaced by an expression, in which `$`
/// is the output's true value.
fn tamper(source: &str, flags: &[&str], changes: impl Fn(&Value) -> Vec<(Value, String)>) -> Run {
    let program = Program::c(source);
    let (verilog, report) = synthesize(&program, &[]);
    let changes = changes(&report);
    let (mut ports, mut connections, mut body) = (Vec::new(), Vec::new(), String::new());
    for port in report["ports"].as_array().unwrap() {
        let [name, direction] = ["name", "direction"].map(|key| port[key].as_str().unwrap());
        let range = format!("[{}:0]", port["width"].as_u64().unwrap() - 1);
        ports.push(format!("{direction} wire {range} {name}"));
        let mut inner = name.to_owned();
        if let Some((_, change)) = changes.iter().find(|(changed, _)| changed == name) {
            inner = format!("true_{name}");
            body += &format!("wire {range} {inner};\nassign {name} = {};\n", change.replace('$', &inner));
        }
        connections.push(format!(".{name}({inner})"));
    }
    let renamed = verilog.replace("module kernel ", "module inner ").replace("module kernel(", "module inner(");
    let (ports, connections) = (ports.join(", "), connections.join(", "));
    simulate(
        &program,
        &format!("{renamed}\nmodule kernel({ports});\n{body}inner it({connections});\nendmodule\n"),
        flags,
    )
}

const SCALE: &str = "
    int kernel(int *a, int n) { for (int i = 0; i < n; i++) a[i] *= 3; return n; }
    int main(void) { int a[8] = {1, 2, 3, 4, 5, 6, 7, 8}; kernel(a, 0); kernel(a, 6); }";

#[test]
fn the_unchanged_module_passes() {
    tamper(SCALE, &[], |_| vec![("ap_return".into(), "$".into())]).passes(2);
}

#[test]
fn a_wrong_result() {
    let run = tamper(SCALE, &[], |_| vec![("ap_return".into(), "$ == 6 ? -1 : $".into())]);
    run.fails("call 2: `return` is -1 in hardware but 6 natively");
}

#[test]
fn a_hang() {
    let run = tamper(SCALE, &[], |_| vec![("ap_done".into(), "0".into()), ("ap_ready".into(), "0".into())]);
    assert_eq!(run.fails("did not finish within the limit of 5000 cycles").cycles(), 5000);
}

#[test]
fn a_missing_write_behind_a_pointer_of_unknown_extent() {
    let run = mutate(SCALE, "i < n", "i < n - 1");
    run.fails("call 2: `a[5]` is 6 in hardware but 18 natively; the hardware did not write it");
}

#[test]
fn a_stray_write_behind_a_pointer_of_unknown_extent() {
    let run = mutate(SCALE, "i < n", "i <= n");
    run.fails("call 1: `a[0]` is 3 in hardware but 1 natively; the native kernel did not write it");
}

#[test]
fn a_write_to_unmapped_memory() {
    let run = tamper(SCALE, &[], |report| vec![(report["buses"][0]["address"].clone(), "$ & 64'hfff".into())]);
    run.fails("call 2: the hardware wrote").says("where there is no memory");
}

#[test]
fn a_request_that_does_not_hold_still() {
    let source = "void kernel(int *a, int n) { for (int i = 0; i < n; i++) a[i] = i; } int a[40]; int main(void) { kernel(a, 40); }";
    let run = tamper(source, &["--stall-seed", "1"], |report| {
        let bus = &report["buses"][0];
        vec![(bus["write"]["write_data"].clone(), format!("$ ^ {}", bus["request_ready"].as_str().unwrap()))]
    });
    run.fails("changed before it was taken");
}

#[test]
fn a_missing_write_behind_a_followed_pointer() {
    let source = "
        struct node { struct node *next; int value; };
        void kernel(struct node *node) { for (; node; node = node->next) if (node->value < 9) node->value++; }
        static struct node last = {0, 8};
        int main(void) { struct node first = {&last, 1}; kernel(&first); }";
    mutate(source, "< 9", "< 8").fails("is 0x8 in hardware but 0x9 natively; the hardware did not write it");
}

#[test]
fn a_missing_part_of_a_memset() {
    let source = "
        void kernel(char *text, int n) { __builtin_memset(text, 7, n); }
        int main(void) { char text[9] = {0}; kernel(text, 5); }";
    mutate(source, "7, n", "7, n - 1").fails("`text[4]` is 0 in hardware but 7 natively");
}

const RECORDS: &str = "
    struct record { char tag; struct { unsigned low : 3; int high : 5; } bits; float weight[2]; };
    int total;
    void kernel(struct record records[3], int i, float weight) {
        records[i].bits.high = -2;
        records[i].weight[1] = weight;
        total += 1;
    }
    int main(void) {
        static struct record records[3];
        total = 40;
        kernel(records, 1, __builtin_nanf(\"\"));
        kernel(records, 2, 0.5f);
    }";

#[test]
fn a_difference_is_named_by_index_and_field() {
    mutate(RECORDS, "= -2", "= 6").fails("call 1: `records[1].bits.high` is 6 in hardware but -2 natively");
    mutate(RECORDS, "+= 1", "+= 2").fails("call 1: `total` is 42 in hardware but 41 natively");
}

#[test]
fn all_nans_are_equal_but_no_other_floats() {
    let run = mutate(RECORDS, "= weight;", "= -weight;");
    run.fails("call 2: `records[2].weight[1]` is -0.5 (0xbf000000) in hardware but 0.5 (0x3f000000) natively");
}

#[test]
fn padding_is_ignored_but_not_its_neighbour() {
    let source = "
        struct padded { char tag; int value; };
        struct padded kernel(struct padded x) { x.value++; return x; }
        int main(void) { kernel((struct padded){1, 2}); }";
    tamper(source, &[], |_| vec![("ap_return".into(), "$ ^ 64'hffffff00".into())]).passes(1);
    tamper(source, &[], |_| vec![("ap_return".into(), "$ ^ 64'h80".into())]).fails("`return.tag`");
}

#[test]
fn a_union_counts_as_far_as_it_was_given_a_value() {
    let source = "
        union number { char small; struct { int whole; char sign : 4; long rest[2]; } large; };
        union number kernel(int x) {
            union number result;
            if (x < 10) result.small = x; else result.large.whole = x, result.large.sign = 1;
            return result;
        }
        int main(void) { kernel(1); kernel(1000); }";
    let flip = |bits: &str| tamper(source, &[], |_| vec![("ap_return".into(), format!("$ ^ 192'h{bits}"))]);
    flip("fffffff000000000").passes(2);
    flip("1").fails("call 1: `return+0`");
    flip("100").fails("call 2: `return+1`");
    flip("800000000").fails("call 2: `return+4`");
}

#[test]
fn the_unused_bytes_of_unions_are_ignored_wherever_they_go() {
    let source = "
        struct padded { char tag; int value; };
        union either { struct padded record; char small; long wide[3]; } shared;
        struct tagged { int kind; union { char letter; long count; char text[16]; }; };
        static struct padded make(int x) { struct padded made; made.tag = 1, made.value = x; return made; }
        union either kernel(struct tagged out[4], int x) {
            for (int i = 0; i < 4; i++) {
                struct tagged next;
                if ((next.kind = (x + i) & 1)) next.count = -x; else next.letter = x;
                out[i] = next;
            }
            shared.record = make(x);
            union either result;
            result.small = x;
            return result;
        }
        int main(void) { struct tagged out[4] = {0}; kernel(out, 1); kernel(out, 2); return shared.record.value != 2; }";
    Program::c(source).cosim(&[]).passes(2);
    mutate(source, "= -x", "= -x ^ 256").fails("`out[0].letter+1`");
}

#[test]
fn padding_is_ignored_behind_a_followed_pointer() {
    let source = "
        struct record { char tag; long first, second; };
        void kernel(struct record **records, int i) {
            struct record made;
            made.tag = 1, made.first = i, made.second = 3;
            (*records)[i] = made;
        }
        int main(void) {
            static struct record records[2], *start = records;
            __builtin_memset(records, 0x55, sizeof records);
            kernel(&start, 1);
        }";
    Program::c(source).cosim(&[]).passes(1);
    mutate(source, "tag = 1", "tag = 2").fails("in hardware but");
}

#[test]
fn wrong_text() {
    let source = r#"
        #include <stdio.h>
        void kernel(int x) { printf("first\nx is %d\n", x); }
        int main(void) { kernel(4); }"#;
    mutate(source, ", x)", ", x + 1)").fails(r#"line 2 of the printed text is "x is 5\n" in hardware but "x is 4\n""#);
}

#[test]
fn a_missing_or_spurious_trap() {
    let source = "
        #include <stdlib.h>
        int kernel(int x) { if (x == 2) exit(0); return x; }
        int main(void) { kernel(1); kernel(2); }";
    mutate(source, "x == 2", "x == 3").fails("call 2: the native kernel called `exit`, but the hardware returned");
    mutate(source, "x == 2", "x == 1").fails("call 1: the native kernel returned, but the hardware trapped");
}
