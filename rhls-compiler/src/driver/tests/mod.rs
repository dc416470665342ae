//! Runs programs in the interpreter before and after every pass.

mod chains;
mod copies;
mod lanes;
mod nests;
mod rolls;
mod runs;

use std::collections::BTreeSet;

use super::{optimize, prepare, run_passes};
use crate::ir::Graph;
use crate::ir::compare::Comparison;
use crate::ir::interpret::Observed;
use crate::llvm;
use crate::plan::manager::{Manager, PassRun, Snapshot};
use crate::plan::passes;
use crate::spec::directive::{Directive, Placed};
use crate::spec::signature::{Argument, Kernel, Passing, Type};
use crate::spec::{Arrays, LlvmModule, Options, Schedule, Stage};

const INT: Type = Type::Int { bits: 32, signed: true, size: 4 };
const LENGTH: u64 = 96;

struct Run {
    graph: Graph,
    /// The first call.
    observed: Observed,
    passes: BTreeSet<&'static str>,
    warnings: Vec<String>,
}

/// The graph of `text`, which defines `@entry(ptr %a, ptr %b, ptr %n)` for two arrays and a number.
fn lowered(text: &str, directives: &[&str], options: &Options) -> Graph {
    let argument = |(name, passing): (&str, Passing)| Argument {
        name: name.to_owned(),
        ty: INT,
        passing,
        read_only: false,
        may_alias: false,
        span: None,
        part: None,
    };
    let place = |text: &&str| Placed { function: None, loop_: None, directive: Directive::parse(text, None).unwrap() };
    let kernel = Kernel {
        name: "kernel".to_owned(),
        entry: "entry".to_owned(),
        symbol: Some("entry".to_owned()),
        arguments: [("a", Passing::Array(LENGTH)), ("b", Passing::Array(LENGTH)), ("n", Passing::Value)]
            .map(argument)
            .into(),
        result: None,
        span: None,
        directives: directives.iter().map(place).collect(),
    };
    let (context, module) =
        (inkwell::context::Context::create(), LlvmModule { name: "test".to_owned(), bytes: text.into() });
    let prepared = llvm::legalize(&context, &[module], &kernel, options, &llvm::Variant::default())
        .unwrap_or_else(|error| panic!("{error}\n{text}"));
    llvm::lower(&prepared, &kernel).unwrap()
}

/// Compiles `text`, as [`lowered`] takes it.
fn run(text: &str, directives: &[&str], options: &Options) -> Run {
    let graph = lowered(text, directives, options);
    let mut comparison = Comparison::default();
    comparison.check("lower", &graph);
    let observed = comparison.calls().unwrap()[0].clone();
    let options = &Options { emit: vec![Stage::Passes], ..options.clone() };
    let mut manager = Manager::with(graph, options, Some(comparison));
    manager.run(&passes::SPLIT_CHOICES).unwrap();
    prepare(&mut manager).unwrap();
    optimize(&mut manager).unwrap();
    let Snapshot { graph, warnings, history } = manager.finish();
    let warnings = [warnings, graph.tables.ledger.unmet_so_far()].concat();
    check_text(&history, &graph, options);
    let passes = history.iter().map(|step| step.pass).collect();
    Run { graph, observed, passes, warnings: warnings.into_iter().map(|it| it.message).collect() }
}

/// The text loses nothing: each pass makes the same of the graph that is read back as of the original.
fn check_text(history: &[PassRun], last: &Graph, options: &Options) {
    let mut texts: Vec<String> = history.iter().filter_map(|step| step.before.clone()).collect();
    texts.push(last.to_string());
    for (step, pair) in history.iter().zip(texts.windows(2)) {
        let [before, after] = pair else { unreachable!("a window of two") };
        assert_eq!(run_passes("test", before, &[], options).unwrap().0, *before);
        let (again, _) = run_passes("test", before, &[step.pass.to_owned()], options).unwrap();
        assert_eq!(with_atoms_renumbered(&again), with_atoms_renumbered(after), "{}", step.pass);
    }
}

/// The number of a footprint's atom only tells it from the others, and depends on the dead nodes that the text omits.
fn with_atoms_renumbered(text: &str) -> String {
    const START: &str = "id: value(";
    let mut parts = text.split(START);
    let mut renumbered = parts.next().unwrap().to_owned();
    let mut atoms = indexmap::IndexSet::new();
    for part in parts {
        let (atom, rest) = part.split_once(')').unwrap();
        let (number, _) = atoms.insert_full(atom);
        renumbered += &format!("{START}{number}){rest}");
    }
    renumbered
}

/// What `body` prints, with no help from LLVM. `%zero` is 0, but only at run time.
fn printed(definitions: &str, body: &str) -> (String, u64) {
    let text = format!(
        "declare i32 @printf(ptr, ...)\n{definitions}
        define void @entry(ptr %a, ptr %b, ptr %n) {{
          %small = load i32, ptr %n
          %zero = lshr i32 %small, 8
          {body}
          ret void
        }}"
    );
    let Observed { printed, trap, .. } = run(&text, &[], &Options { optimize: false, ..Options::default() }).observed;
    (String::from_utf8(printed).unwrap(), trap)
}

#[test]
fn integer_intrinsics_have_their_meaning() {
    let cases = [
        ("i8 @llvm.sadd.sat.i8(i8 %x, i8 -100)", -128),
        ("i8 @llvm.ssub.sat.i8(i8 100, i8 %x)", 127),
        ("i8 @llvm.uadd.sat.i8(i8 %x, i8 100)", -1),
        ("i8 @llvm.usub.sat.i8(i8 100, i8 %x)", 0),
        ("i8 @llvm.sshl.sat.i8(i8 %x, i8 1)", -128),
        ("i8 @llvm.scmp.i8.i8(i8 %x, i8 1)", -1),
        ("i8 @llvm.ucmp.i8.i8(i8 %x, i8 1)", 1),
        ("i8 @llvm.abs.i8(i8 %x, i1 false)", 88),
        ("i8 @llvm.cttz.i8(i8 %x, i1 false)", 3),
        ("i8 @llvm.fshl.i8(i8 3, i8 %x, i8 10)", 14),
        ("i8 @llvm.fshr.i8(i8 3, i8 %x, i8 4)", 0x3a),
        ("i8 @llvm.bitreverse.i8(i8 %x)", 0x15),
    ];
    let mut body = "%low = trunc i32 %zero to i8\n%x = or i8 %low, -88\n".to_owned();
    for (at, (call, _)) in cases.iter().enumerate() {
        body += &format!(
            "%r{at} = call {call}\n%w{at} = zext i8 %r{at} to i32\ncall i32 (ptr, ...) @printf(ptr @f, i32 %w{at})\n"
        );
    }
    let expected: String = cases.iter().map(|(_, result)| format!("{result} ")).collect();
    assert_eq!(printed(r#"@f = constant [6 x i8] c"%hhd \00""#, &body).0, expected);
}

#[test]
fn printf_takes_flags_and_strings_that_vary() {
    let definitions = r#"
        @f = constant [28 x i8] c"%-4d|%#06x|%5s|%.2s|%.1f%%\0A\00"
        @yes = constant [4 x i8] c"yes\00"
        @no = constant [4 x i8] c"no!\00""#;
    let body = "%is = icmp eq i32 %zero, 0
        %text = select i1 %is, ptr @yes, ptr @no
        call i32 (ptr, ...) @printf(ptr @f, i32 -7, i32 255, ptr @no, ptr %text, double 2.5)";
    assert_eq!(printed(definitions, body).0, "-7  |0x00ff|  no!|ye|2.5%\n");
}

#[test]
fn a_trap_in_a_shared_function_ends_the_loops_around_its_call() {
    let definitions = r#"
        @f = constant [3 x i8] c"%d\00"
        declare void @abort() noreturn
        define i32 @check(i32 %value) "rhls.inline"="never" {
          %bad = icmp eq i32 %value, 3
          br i1 %bad, label %stop, label %fine
        stop:
          call void @abort()
          unreachable
        fine:
          %twice = shl i32 %value, 1
          ret i32 %twice
        }"#;
    let body = "br label %start
        start:
          br label %loop
        loop:
          %i = phi i32 [ %zero, %start ], [ %next, %loop ]
          %checked = call i32 @check(i32 %i)
          call i32 (ptr, ...) @printf(ptr @f, i32 %checked)
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 9
          br i1 %more, label %loop, label %end
        end:
          call i32 (ptr, ...) @printf(ptr @f, i32 9)";
    assert_eq!(printed(definitions, body), ("024".to_owned(), 1));
}

#[test]
fn directives_that_a_memory_cannot_meet_are_reported() {
    let text = nests::program(&mut fastrand::Rng::with_seed(0));
    let directives = ["array_partition variable=a cyclic factor=3", "array_partition variable=b dim=2 complete"];
    let Run { graph, warnings, .. } = run(&text, &directives, &Options::default());
    assert_eq!(graph.tables.memories.values().map(|memory| memory.banks.len()).sum::<usize>(), 3);
    assert_eq!(warnings, ["the `array_partition` directive has no effect: `b` has no dimension 2"]);
}

#[test]
fn cutting_a_nest_into_stages_keeps_what_it_computes() {
    let options =
        Options { arrays: Arrays::Memory, schedule: Schedule::Dynamic, memory_latency: 3, ..Options::default() };
    let mut passes = BTreeSet::new();
    for seed in 0..20 {
        println!("seed {seed}");
        passes.extend(run(&nests::program(&mut fastrand::Rng::with_seed(seed)), &[], &options).passes);
    }
    assert!(passes.contains("decouple") && passes.contains("fetch-into-channels"), "{passes:?}");
}

#[test]
fn no_pass_changes_what_a_loop_nest_computes() {
    let mut passes = BTreeSet::new();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = nests::program(&mut random);
        let layout =
            random.choice(["cyclic factor=2", "cyclic factor=4", "cyclic factor=3", "block factor=4"]).unwrap();
        let split = format!("array_partition variable={} {layout}", random.choice(["a", "b", "c"]).unwrap());
        let options = Options {
            arrays: if random.u8(..6) == 0 { Arrays::Memory } else { Arrays::Ram },
            optimize: random.bool(),
            ..Options::default()
        };
        println!("seed {seed}");
        passes.extend(run(&text, &[&*split][..usize::from(random.u8(..3) == 0)], &options).passes);
    }
    assert!(
        ["reuse-loads", "bypass-stores", "flatten-statically"].iter().all(|trial| passes.contains(*trial)),
        "{passes:?}"
    );
}
