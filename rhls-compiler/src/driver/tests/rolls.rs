//! Rolls any table that is found in random rounds, whether that pays or not, and has the interpreter compare.

use std::fmt::Write;

use fastrand::Rng;

use super::{lowered, nests, optimize, prepare};
use crate::analysis::repeats::routing::Routing;
use crate::analysis::repeats::{self, order};
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::ir::compare::Comparison;
use crate::plan::manager::Manager;
use crate::plan::passes;
use crate::spec::Options;
use crate::spec::economy::{Economy, Multipliers, Rows};
use crate::transform::nest::roll::{self, Rolling};
use crate::transform::scalar::{reorder, rewire};

/// One statement of every round. Its operands are the results of so many statements before.
struct Statement {
    operation: &'static str,
    distances: [usize; 2],
    /// The first round that has it.
    from: usize,
}

fn rounds(random: &mut Rng) -> String {
    let operations = ["add", "add", "sub", "xor", "mul", "constant", "rotate", "swap", "load", "store", "choice"];
    let count = random.usize(3..14);
    let statement = |random: &mut Rng| Statement {
        operation: operations[random.usize(..operations.len())],
        distances: [1, random.usize(1..20)],
        from: if random.u8(..4) == 0 { random.usize(..count) } else { 0 },
    };
    let statements: Vec<Statement> = (0..random.usize(3..9)).map(|_| statement(random)).collect();

    let mut text = "define void @entry(ptr %a, ptr %b, ptr %n) {\n".to_owned();
    let mut last = 20;
    for number in 0..=last {
        writeln!(text, "%p{number} = getelementptr i32, ptr %a, i64 {number}\n%v{number} = load i32, ptr %p{number}")
            .unwrap();
    }
    for round in 0..count {
        for statement in statements.iter().filter(|statement| statement.from <= round) {
            if random.u8(..25) == 0 {
                continue;
            }
            last += 1;
            let [left, right] = statement.distances.map(|distance| format!("%v{}", last - distance));
            let element = format!("%p{last} = getelementptr i32, ptr %b, i64 {}\n", random.u8(..6));
            let line = match statement.operation {
                "constant" => format!("%v{last} = add i32 {left}, {}", random.i32(..)),
                "rotate" => format!("%v{last} = call i32 @llvm.fshl.i32(i32 {right}, i32 {right}, i32 7)"),
                "swap" => format!("%v{last} = call i32 @llvm.bswap.i32(i32 {left})"),
                "load" => format!("{element}%l{last} = load i32, ptr %p{last}\n%v{last} = xor i32 %l{last}, {left}"),
                "store" => format!("{element}store i32 {right}, ptr %p{last}\n%v{last} = add i32 {left}, 1"),
                "choice" => {
                    format!("%c{last} = icmp ult i32 {left}, {right}\n%v{last} = select i1 %c{last}, i32 {left}, i32 9")
                }
                operation => format!("%v{last} = {operation} i32 {left}, {right}"),
            };
            writeln!(text, "{line}").unwrap();
        }
    }
    for (position, number) in [last, last - 1, random.usize(..last), random.usize(..last)].into_iter().enumerate() {
        writeln!(text, "store i32 %v{number}, ptr %p{position}").unwrap();
    }
    text + "ret void\n}\ndeclare i32 @llvm.fshl.i32(i32, i32, i32)\ndeclare i32 @llvm.bswap.i32(i32)"
}

fn stretches(graph: &Graph) -> Vec<Vec<Value>> {
    graph.live_regions().flat_map(|region| repeats::stretches(graph, region, |_| true)).collect()
}

/// How many of the routings had each feature.
#[derive(Debug, Default)]
struct Tried {
    held: usize,
    firsts: usize,
    fillings: usize,
}

#[test]
fn any_table_of_rounds_computes_as_a_loop_what_it_did() {
    let mut tried = Tried::default();
    for seed in 0..40 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options { optimize: random.bool(), ..Options::default() };
        let mut manager = Manager::new(lowered(&rounds(&mut random), &[], &options), &options);
        manager.run(&passes::LOWER_MEMORY).unwrap();
        let mut graph = manager.graph().clone();
        let mut comparison = Comparison::default();
        comparison.check("lower", &graph);
        assert!(comparison.calls().is_ok());

        if random.bool() {
            let orders: Vec<_> = stretches(&graph).iter().map(|it| order::on_demand(&graph, it)).collect();
            graph = reorder::apply(&graph, &orders);
        }
        let graph = rewire::run(&graph);
        for repeat in stretches(&graph).iter().flat_map(|it| repeats::candidates(&graph, it, 0.2)).step_by(5) {
            let routing = Routing::of(&graph, &repeat, &graph.use_counts());
            tried.held += usize::from(!routing.held.is_empty());
            tried.firsts += usize::from(routing.routes.iter().any(|route| !route.firsts.is_empty()));
            tried.fillings += usize::from(routing.routes.iter().any(|route| !route.fillings.is_empty()));
            let rolled = roll::apply(&graph, &[Rolling { repeat, routing }]);
            rolled.verify("roll");
            comparison.check("roll", &rolled);
        }
    }
    assert!(tried.held.min(tried.firsts).min(tried.fillings) >= 20, "{tried:?}");
}

#[test]
fn any_economy_keeps_what_a_program_computes() {
    for seed in 0..40 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let options = Options::default();
        let program = if random.bool() { rounds(&mut random) } else { nests::program_with_calls(&mut random) };
        let mut graph = lowered(&program, &[], &options);
        graph.tables.economy = Economy {
            shares_products: random.choice([None, Some(Multipliers::BySize), Some(Multipliers::OfOneBlock)]).unwrap(),
            dsp_blocks: random.choice([None, Some(0), Some(4)]).unwrap(),
            rolls: random.choice([Rows::Wide, Rows::Narrow]),
            keeps_calls: random.bool(),
            rolls_calls: random.bool(),
            pools_arrays: random.bool(),
            most_units: random.choice([None, Some(1)]).unwrap(),
            has_plain_accesses: random.bool(),
            has_slow_units: random.bool(),
            ..Economy::default()
        };
        let mut manager = Manager::with(graph, &options, Some(Comparison::default()));
        prepare(&mut manager).unwrap();
        optimize(&mut manager).unwrap();
        assert!(manager.finish().warnings.iter().all(|warning| !warning.message.contains("not compared")));
    }
}
