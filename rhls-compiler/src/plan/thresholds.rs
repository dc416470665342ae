//! The figures by which the planner weighs area against speed, each with its reason.
//!
//! A bound that only keeps a search short stands beside that search, and a limit past which a kernel is refused is in
//! `limits`. Work is counted in adders, as `work` does it.

use crate::device::Area;
use crate::ir::Graph;
use crate::schedule;
use crate::spec::economy::Multipliers;
use crate::transform::memory::Storage;
use crate::transform::pipeline::reuse;
use crate::transform::scalar::arithmetic;
use crate::transform::scalar::products::{self, Sharing};

// Lanes.

/// Lanes are added where they lower this figure. So twice the `share` of the device must make a call a third faster.
pub(super) fn weighed_cycles(cycles: f64, share: f64) -> f64 {
    cycles * share.powf((4.0f64 / 3.0).log2())
}

/// Flip-flops may take so many times the budget, but no more than the device has. Deep pipelines have more of them than
/// LUTs, and most sit in the cell of a LUT that is used anyway.
pub(super) const FLIP_FLOPS_IN_BUDGETS: f64 = 2.0;

/// The cycles of a call that the lanes of a nest must save. A shorter nest is lost in the time that a call takes anyway.
pub(super) const LEAST_SAVING_BY_LANES: f64 = 256.0;
/// And the share of its own cycles. The model cannot tell a smaller gain from none.
pub(super) const LEAST_GAIN_BY_LANES: f64 = 0.2;

/// The bytes that buffers can be expected to keep in each block RAM, since few banks fill theirs. A nest whose buffers would
/// take more of the budget is also tried in tiles.
pub(super) const ROOMY_BYTES_OF_BLOCK: f64 = 1024.0;
/// Smaller buffers are filled so soon that tiles could hide little of it.
pub(super) const LEAST_BYTES_TO_OVERLAP: f64 = 512.0;
/// The iterations of a tile. A word that it loads is used so many times, which should be about as many as there are lanes.
pub(super) const TILE_SIZES: [u64; 2] = [8, 32];

/// The share of a call's cycles that unrolling all inside a loop must be able to save. It takes a build to tell more.
pub(super) const LEAST_SAVING_BY_PIPELINE: f64 = 0.5;
/// A unit of work takes about so many LUTs at least, even if it is on bytes.
pub(super) const LUTS_OF_WORK: f64 = 2.0;
/// Unrolled loops may start with so many times the work that fits, since constant counters and tables fold much of it.
pub(super) const MOST_SHRINKING_BY_CONSTANTS: u64 = 4;

// Fitting.

/// The share of its excess, or with none of its area, that a kernel must lose for a step to be taken.
pub(super) const LEAST_SHRINKING: f64 = 0.03;
/// A step that saves blocks may add this share of their excess to that of the logic, as the multiplexers of sharing do.
pub(super) const TOLERATED_SHIFT: f64 = 0.1;
/// It takes a build to tell whether products can share for free, which fewer idle multipliers are not worth.
pub(super) const FEWEST_IDLE_PRODUCTS: u32 = 8;
/// The LUTs that rolling a repeat must save. A loop has a counter and steps of its own, and the estimate is rough.
pub(super) const LEAST_SAVING_BY_ROLLING: f64 = 200.0;
/// With no limit in the way, a smaller saving is not worth the build that tells whether it is free.
pub(super) const LEAST_FREE_SAVING_BY_ROLLING: f64 = 2000.0;
/// The share of its operations that a row must have in common with the one before. Every row takes as long as the
/// fullest, so unlike rows are slow, but one loop for them all is the smallest.
pub(super) const LEAST_IN_COMMON_FOR_SPEED: f64 = 0.7;
pub(super) const LEAST_IN_COMMON_FOR_SIZE: f64 = 0.3;
/// Where block RAMs are short, an array of so many words goes in LUT RAM. A deeper one's multiplexers limit the clock.
pub(super) const DEEPEST_RAM_FOR_LUTS: u64 = 256;
/// And a table goes in logic if it takes no more LUTs than a few blocks' share of a device.
pub(super) const MOST_LUTS_TO_SAVE_BLOCK: u64 = 1600;

// Loops and calls.

/// The share of a loop's cycles that a change must save to be worth its copies, registers and multiplexers.
pub(super) const LEAST_GAIN: f64 = 0.03;
/// Reuse also takes loads and their multiplexers away, so less will do.
pub(super) const LEAST_GAIN_BY_REUSE: f64 = 0.01;
/// A gain that rests on a guess of how rare an update is must be large.
pub(super) const LEAST_GAIN_BY_GUESS: f64 = 0.3;

/// Each slot of an interleaved nest has registers for all that a run must remember.
pub(super) const LEAST_GAIN_BY_INTERLEAVING: f64 = 0.1;
/// Those of one nest may take this share of the device's.
pub(super) const SHARE_OF_FLIP_FLOPS_FOR_SLOTS: f64 = 0.05;
/// An iteration of a run that has no other beside it, as in a call with a single row, may take so many times as long.
pub(super) const MOST_SLOWDOWN_OF_ONE_RUN: f64 = 2.0;

/// All calls of a function are inlined if its further copies together do no more work. Sharing it would save little
/// beside its multiplexers and registers, and costs each call a step, so no schedule is asked.
pub(super) const CHEAP_COPIES: u64 = 120;
/// A function with no loop that does no more work is tried in an innermost loop, which can then be a pipeline. A
/// larger one would take much of a device for each such loop.
pub(super) const FUNCTION_IN_LOOP: u64 = 1500;
/// That is not tried if the loop would then do more work than a device holds, as when calls double at each level.
pub(super) const LARGEST_LOOP: u64 = 50_000;

/// A loop that does no more work, apart from its accesses, only moves data. Its copies are then mostly more ports.
pub(super) const MOST_WORK_OF_DATA_MOVER: u64 = 9;
/// Its factor from each trip count up. A RAM's second port comes free, while four accesses need banks.
pub(super) const DATA_MOVER_FACTORS: [(u64, u64); 2] = [(1024, 4), (64, 2)];

pub(super) const REUSE: reuse::Limits = reuse::Limits {
    // Each iteration of delay is a register, and a load in front of the loop.
    longest_delay: 8,
    // A store and a load of one word take about so many cycles, which would set the interval.
    short_recurrence: 4,
    // The logic of an index is copied for each of those loads.
    most_gates: 16,
};

/// Each bypassed store costs every load a comparator and a multiplexer for each iteration.
pub(super) const MOST_BYPASS_COMPARATORS: usize = 16;

/// Keeping accesses in order is worth this many more cycles than a test for overlap, since it saves the test, the
/// fallback and the watch.
pub(super) const MOST_SLOWDOWN_BY_ORDER: f64 = 1.04;

// Memory.

pub(super) const STORAGE: Storage = Storage {
    // The multiplexer of four words is no larger than a LUT RAM, and reads in no time.
    most_indexed_registers: 4,
    // Of 32 bits each, more would take most of the flip-flops of any device.
    most_registers: 1024,
    most_stated_registers: 16384,
    // Beyond this, the multiplexers in front of the ports cost more than a counter.
    longest_unrolled_copy: 16,
    // A value on ports has all its words at hand at once, so its copy is only wires.
    longest_unrolled_copy_on_ports: 256,
};

/// The LUTs that the copies of one constant table may take. An ECP5 has 400 for each block RAM, but logic is also
/// slower than a block ROM once it is this deep.
pub(crate) const MOST_LUTS_OF_TABLE: u64 = 160;
/// Twice the copies of a table in block RAM must make its loop a third faster, as twice the area for lanes must.
pub(super) const LEAST_GAIN_BY_TABLES: f64 = 0.25;
/// Copies that synthesis builds of LUTs may take this share of the budget's. The rest is for the logic that uses them.
pub(super) const SHARE_OF_LUTS_FOR_TABLES: f64 = 0.6;
/// A deeper queue of 32-bit words takes more than that in LUT RAM and multiplexers.
pub(crate) const DEEPEST_QUEUE_IN_LUTS: u64 = 64;

/// An access whose bank is not known has a multiplexer with an input for each, which limits the clock.
pub(super) const MOST_CYCLIC_BANKS: usize = 32;
/// Each table that a memory is cut into takes a whole block RAM, however small it is.
pub(super) const MOST_BLOCKS: u64 = 8;
/// The cycles of a call that banks must save to be worth their block RAMs, where no directive asks for them.
pub(super) const LEAST_SAVING_BY_BANKS: f64 = 128.0;

// Arithmetic.

/// The share of the DSP blocks that products of integers may have to themselves. The others are left for floating
/// point, for the reciprocals of constant divisors, and for the design around the module.
const MOST_UNSHARED_BLOCKS: f64 = 0.62;

pub(super) fn arithmetic(graph: &Graph) -> arithmetic::Choice {
    let (blocks, economy) = (graph.tables.resources.dsp_blocks, graph.tables.economy);
    let is_short_of_blocks = products::blocks_wanted(graph) as f64 > MOST_UNSHARED_BLOCKS * blocks as f64;
    arithmetic::Choice {
        sharing: match economy.shares_products {
            Some(Multipliers::BySize) => Sharing::BySize,
            Some(Multipliers::OfOneBlock) => Sharing::ByBlock,
            None if blocks > 0 && is_short_of_blocks => Sharing::Wide,
            None => Sharing::None,
        },
        blocks_for_all: economy.dsp_blocks,
        most_units: economy.most_units,
        has_slow_products: economy.has_slow_units,
        // Two adders in a row are as fast as a DSP block, and take a far smaller share of a device.
        most_digits: 3,
        // The reciprocal of a wider dividend costs more than an iterative divider.
        widest_reciprocal: 64,
        // A product with a narrower factor is not worth the register and the multiplexers of a unit.
        narrowest_fabric_unit: 8,
        // A narrower dividend is not worth the multiplexers of two turns on the divider.
        narrowest_halved: 48,
    }
}

// Stages and tasks.

/// A nest is cut if its memory takes this many cycles. A word takes as long through the queue between two stages.
pub(super) const LEAST_LATENCY_TO_CUT: u32 = 4;
/// That latency must also be this share of the run of an inner loop, which is what the cut saves.
pub(super) const LEAST_SHARE_TO_CUT: f64 = 0.1;
/// Each stage copies the loops' counters, so a long chain of loads is not worth cutting.
pub(super) const MOST_STAGES: usize = 8;
/// The body of a search is built twice when its first read is taken out. This counts its nodes.
pub(super) const LARGEST_PEELED_SEARCH: usize = 64;

/// Queues are made deeper than they must be only for this much speed. The model of their traffic is no more exact.
pub(super) const LEAST_SPEEDUP_BY_DEPTH: f64 = 1.1;
/// They then get the fewest slots that come this close to the best time, whose last cycles may take many.
pub(super) const SLACK_OF_DEPTHS: f64 = 1.01;
/// The bits that one queue may gain for speed: a block RAM.
pub(super) const LARGEST_QUEUE_FOR_SPEED: u64 = 16 << 10;
/// The iterations that are followed to choose depths. A loop's are enough to fill the deepest queue, and those of all
/// loops take well under a second.
pub(super) const TRACED_ITERATIONS_OF_ONE_LOOP: u64 = 1 << 16;
pub(super) const TRACED_ITERATIONS: u64 = 1 << 20;

/// Each stage gets a queue as deep as there are stages before it, and the kernel is scheduled and built once more.
pub(super) const MOST_STAGES_OF_CALLS: usize = 64;

pub(super) const SCHEDULING: schedule::Policy = schedule::Policy {
    // Waiting takes comparators and enables, and how often it happens is a guess.
    least_speedup_by_waiting: 1.25,
    // A divider that takes operands in every cycle is many times larger.
    least_speedup_by_units: 1.5,
    // A task takes a state machine of its own, and an arbiter at each port that it shares.
    least_overlap: 64.0,
    least_share_by_overlap: 0.08,
    // A floating-point unit or a divider is as large as many a whole loop.
    least_share_by_overlap_with_units: 0.2,
};

// Registers.

/// A shared register is further from its users, which slows the clock. So sharing must save one of these shares.
const LEAST_LUTS_SAVED: f64 = 0.02;
const LEAST_FLIP_FLOPS_SAVED: f64 = 0.2;

/// Whether values are to share registers.
pub(crate) fn sharing_pays(unshared: Area, shared: Area) -> bool {
    let saved = |before: u64, after: u64| 1.0 - after as f64 / before.max(1) as f64;
    saved(unshared.luts, shared.luts) >= LEAST_LUTS_SAVED || saved(unshared.ffs, shared.ffs) >= LEAST_FLIP_FLOPS_SAVED
}

/// So many iterations take centuries at any clock.
pub(super) const ENDLESS_TRIPS: u64 = 1 << 62;

/// From the end of one stage of a call to the next one's start, with the start of each process in the first call, at the most.
pub(crate) const CYCLES_OF_HANDOVER: u64 = 10;

/// An array of larger structs does not get a bank for each of their words.
pub(super) const MOST_FIELDS: u64 = 32;

/// The netlist's timing is on the hopeful side, and rarely 15% short of what a router reaches. So a design whose estimate
/// is below this share of the clock is said to miss it.
pub(super) const SURELY_MISSED: f64 = 0.85;
