//! Gives a loop its directives back, where LLVM has dropped them.
//!
//! They are properties of the branch that closes the loop, and merging blocks may replace that branch. The loop is then
//! known by the places in the source that its tests have.

use inkwell::module::Module;

use super::NUMBER;
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, ModuleExt, Node};

/// A loop as it was.
struct Known {
    properties: Vec<Node>,
    has_directive: bool,
    /// The locations of the tests that may end or repeat it.
    tests: Vec<Node>,
}

/// Runs `passes`, which must neither inline nor unroll.
pub(crate) fn run_keeping_directives(module: &Module<'_>, passes: &str) {
    let remember = |(target, tests): (Loop, Vec<Node>)| Known {
        properties: target.properties(),
        has_directive: target.has(NUMBER),
        tests,
    };
    let before: Vec<Known> = loops_with_tests(module).into_iter().map(remember).collect();
    module.run(passes);
    if !before.iter().any(|known| known.has_directive) {
        return;
    }
    for (target, tests) in loops_with_tests(module).into_iter().filter(|(target, _)| target.properties().is_empty()) {
        let mut origins = before.iter().filter(|known| known.tests.iter().any(|test| tests.contains(test)));
        // Copies of one loop are alike. But a promise about one loop need not hold for one that is made of two.
        if let Some(origin) = origins.next().filter(|origin| origin.has_directive)
            && origins.all(|other| other.properties == origin.properties)
        {
            target.set_properties(&origin.properties);
        }
    }
}

fn loops_with_tests(module: &Module<'_>) -> Vec<(Loop, Vec<Node>)> {
    let mut found = Vec::new();
    for function in module.definitions() {
        let loops = Loops::of(function);
        for target in &loops.all {
            let is_own = |block: Block| loops.around(block).next().is_some_and(|it| it.header == target.header);
            let decides = |block: Block| target.way_out(block).is_some() || target.latches.contains(&block);
            let blocks = target.blocks.iter().filter(|block| decides(**block) && is_own(**block));
            found.push((target.clone(), blocks.filter_map(|block| block.terminator().debug_node()).collect()));
        }
    }
    found
}
