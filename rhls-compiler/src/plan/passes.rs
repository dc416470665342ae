//! Every pass over the graph. The driver has their order, and the file of each transformation says what it does.

use super::manager::{Addressing, Pass};
use super::trials::{self, attempt};
use super::{
    banks, depths, inline, interleave, nests, outer_pipelines, pools, ports, products, roll, stages, tables,
    thresholds, unroll,
};
use crate::device::timing::Timing;
use crate::ir::Graph;
use crate::spec::{Options, Schedule};
use crate::transform::{memory, nest, pipeline, process, scalar};

pub(crate) const ALL: &[Pass] = &[
    SPLIT_CHOICES,
    INLINE,
    FOLD_SHIFTS,
    REMOVE_FIRST_FLAGS,
    FORWARD_TEMPORARIES,
    QUEUE_ARRAYS,
    FIND_BUFFERS,
    POOL_ARRAYS,
    UNROLL_INNER_LOOPS,
    COUNT_LOOPS,
    EXPECT_TRIPS,
    MERGE_FILLS,
    FORWARD_FILLS,
    DROP_FILLS,
    SPLIT_FIELDS,
    FUSE,
    DISTRIBUTE,
    ADD_LANES,
    ACCUMULATE_PRODUCTS,
    UNROLL_DATA_MOVERS,
    UNROLL,
    SHARE_ADDRESSES,
    ALIGN_VARIABLES,
    LOWER_MEMORY,
    PROMOTE_REGISTERS,
    DROP_STORES,
    MERGE_ACCESSES,
    FORWARD_LOADS,
    FOLD_TABLES,
    SPACE_ROTATIONS,
    HOIST_INVARIANTS,
    SPLIT_BANKS,
    ROLL,
    NARROW,
    PAIR_PRODUCTS,
    REDUCE_STRENGTH,
    BALANCE,
    PLAN_PORTS,
    COPY_TABLES,
    REUSE_LOADS,
    REGROUP_SUMS,
    BYPASS_STORES,
    INTERLEAVE,
    FLATTEN_STATICALLY,
    FLATTEN,
    HOIST_READS,
    WAIT_FOR_RARE_UPDATES,
    PEEL_SEARCHES,
    DECOUPLE,
    FETCH_INTO_CHANNELS,
    WRAP_STAGES,
    CAPTURE_VALUES,
    SPLIT_SLOW,
    SIZE_QUEUES,
];

pub(crate) const SPLIT_CHOICES: Pass = Pass {
    name: "split-choices",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(memory::choices::run(graph, context.options)),
};

pub(crate) const INLINE: Pass = Pass {
    name: "inline",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(inline::run(graph, &mut context.changes)),
};

pub(crate) const FOLD_SHIFTS: Pass =
    Pass { name: "fold-shifts", takes: Addressing::Bytes, run: |graph, _| Ok(scalar::shifts::fold(graph)) };

pub(crate) const FORWARD_TEMPORARIES: Pass = Pass {
    name: "forward-temporaries",
    takes: Addressing::Bytes,
    run: |graph, _| Ok(memory::temporaries::forward(graph)),
};

pub(crate) const QUEUE_ARRAYS: Pass = Pass {
    name: "queue-arrays",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(process::arrays::make_queues(graph, &context.proved_orders)),
};

pub(crate) const FIND_BUFFERS: Pass =
    Pass { name: "find-buffers", takes: Addressing::Bytes, run: |graph, _| Ok(process::arrays::find_buffers(graph)) };

pub(crate) const POOL_ARRAYS: Pass =
    Pass { name: "pool-arrays", takes: Addressing::Bytes, run: |graph, _| Ok(pools::run(graph)) };

pub(crate) const COUNT_LOOPS: Pass =
    Pass { name: "count-loops", takes: Addressing::Bytes, run: |graph, _| Ok(nests::count_loops(graph)) };

pub(crate) const EXPECT_TRIPS: Pass =
    Pass { name: "expect-trips", takes: Addressing::Bytes, run: |graph, _| Ok(nests::expect_trips(graph)) };

pub(crate) const MERGE_FILLS: Pass =
    Pass { name: "merge-fills", takes: Addressing::Bytes, run: |graph, _| Ok(memory::fills::merge(graph)) };

pub(crate) const REMOVE_FIRST_FLAGS: Pass =
    Pass { name: "remove-first-flags", takes: Addressing::Bytes, run: |graph, _| Ok(nest::first_flag::remove(graph)) };

pub(crate) const FORWARD_FILLS: Pass =
    Pass { name: "forward-fills", takes: Addressing::Bytes, run: |graph, _| Ok(memory::fills::forward(graph)) };

pub(crate) const DROP_FILLS: Pass =
    Pass { name: "drop-fills", takes: Addressing::Bytes, run: |graph, _| Ok(memory::fills::drop_overwritten(graph)) };

pub(crate) const SPLIT_FIELDS: Pass =
    Pass { name: "split-fields", takes: Addressing::Bytes, run: |graph, _| Ok(memory::fields::split(graph)) };

pub(crate) const FUSE: Pass =
    Pass { name: "fuse", takes: Addressing::Bytes, run: |graph, context| Ok(nests::fusion::run(graph, context)) };

pub(crate) const DISTRIBUTE: Pass =
    Pass { name: "distribute", takes: Addressing::Bytes, run: |graph, _| Ok(nests::distribute(graph)) };

pub(crate) const UNROLL_INNER_LOOPS: Pass = Pass {
    name: "unroll-inner-loops",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(outer_pipelines::unroll_inner_loops(graph, context)),
};

pub(crate) const ADD_LANES: Pass =
    Pass { name: "add-lanes", takes: Addressing::Bytes, run: |graph, context| Ok(nests::run(graph, context)) };

pub(crate) const ACCUMULATE_PRODUCTS: Pass = Pass {
    name: "accumulate-products",
    takes: Addressing::Bytes,
    run: |graph, _| Ok(nest::products::accumulate(graph)),
};

pub(crate) const UNROLL: Pass = Pass {
    name: "unroll",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(unroll::as_stated(graph, &mut context.changes)),
};

pub(crate) const UNROLL_DATA_MOVERS: Pass = Pass {
    name: "unroll-data-movers",
    takes: Addressing::Bytes,
    run: |graph, context| Ok(unless_plain(graph, || unroll::data_movers(graph, &mut context.changes))),
};

pub(crate) const SHARE_ADDRESSES: Pass =
    Pass { name: "share-addresses", takes: Addressing::Bytes, run: |graph, _| Ok(memory::addresses::share(graph)) };

pub(crate) const ALIGN_VARIABLES: Pass =
    Pass { name: "align-variables", takes: Addressing::Bytes, run: |graph, _| Ok(Some(memory::align::run(graph))) };

pub(crate) const LOWER_MEMORY: Pass = Pass {
    name: "lower-memory",
    takes: Addressing::Bytes,
    run: |graph, context| memory::lower(graph, context.options, thresholds::STORAGE, &mut context.warnings).map(Some),
};

pub(crate) const PROMOTE_REGISTERS: Pass = Pass {
    name: "promote-registers",
    takes: Addressing::Words,
    run: |graph, _| Ok(Some(memory::registers::promote(graph))),
};

pub(crate) const DROP_STORES: Pass = Pass {
    name: "drop-stores",
    takes: Addressing::Words,
    run: |graph, _| Ok(memory::dead_stores::drop_overwritten(graph)),
};

pub(crate) const MERGE_ACCESSES: Pass =
    Pass { name: "merge-accesses", takes: Addressing::Words, run: |graph, _| Ok(memory::merge::run(graph)) };

pub(crate) const FORWARD_LOADS: Pass =
    Pass { name: "forward-loads", takes: Addressing::Words, run: |graph, _| Ok(Some(memory::forward::run(graph))) };

pub(crate) const FOLD_TABLES: Pass = Pass {
    name: "fold-tables",
    takes: Addressing::Words,
    run: |graph, _| Ok(Some(memory::tables::fold(graph, tables::choose(graph)))),
};

pub(crate) const SPLIT_BANKS: Pass = Pass {
    name: "split-banks",
    takes: Addressing::Words,
    run: |graph, _| {
        let locator = memory::banks::Locator::new(graph);
        let bankings = banks::choose(&locator);
        Ok(Some(memory::banks::split(locator, bankings)))
    },
};

pub(crate) const ROLL: Pass =
    Pass { name: "roll", takes: Addressing::Words, run: |graph, context| Ok(roll::run(graph, context.options)) };

pub(crate) const NARROW: Pass =
    Pass { name: "narrow", takes: Addressing::Words, run: |graph, _| Ok(Some(scalar::narrow::run(graph))) };

pub(crate) const HOIST_INVARIANTS: Pass = Pass {
    name: "hoist-invariants",
    takes: Addressing::Words,
    run: |graph, context| outer_pipelines::hoist_invariants(graph, context),
};

pub(crate) const SPACE_ROTATIONS: Pass =
    Pass { name: "space-rotations", takes: Addressing::Words, run: |graph, _| Ok(pipeline::rotation::run(graph)) };

pub(crate) const PAIR_PRODUCTS: Pass = Pass {
    name: "pair-products",
    takes: Addressing::Words,
    run: |graph, context| Ok(products::pair(graph, context.options)),
};

pub(crate) const REDUCE_STRENGTH: Pass = Pass {
    name: "reduce-strength",
    takes: Addressing::Words,
    run: |graph, _| Ok(Some(scalar::arithmetic::reduce(graph, thresholds::arithmetic(graph)))),
};

pub(crate) const BALANCE: Pass =
    Pass { name: "balance", takes: Addressing::Words, run: |graph, _| Ok(Some(scalar::balance::run(graph))) };

pub(crate) const PLAN_PORTS: Pass = Pass {
    name: "plan-ports",
    takes: Addressing::Words,
    run: |graph, context| Ok(ports::set_latencies(graph, context.options)),
};

pub(crate) const COPY_TABLES: Pass = Pass {
    name: "copy-tables",
    takes: Addressing::Words,
    run: |graph, context| Ok(tables::copy(graph, context.options)),
};

pub(crate) const REUSE_LOADS: Pass = Pass {
    name: "reuse-loads",
    takes: Addressing::Words,
    run: |graph, context| Ok(unless_plain(graph, || attempt(graph, &trials::REUSE, &without_waiting(context.options)))),
};

pub(crate) const REGROUP_SUMS: Pass = Pass {
    name: "regroup-sums",
    takes: Addressing::Words,
    run: |graph, context| {
        let options = context.options;
        Ok((options.budget > 0.0).then(|| attempt(graph, &trials::REGROUP, options)).flatten())
    },
};

pub(crate) const BYPASS_STORES: Pass = Pass {
    name: "bypass-stores",
    takes: Addressing::Words,
    run: |graph, context| Ok(unless_plain(graph, || attempt(graph, &trials::BYPASS, context.options))),
};

pub(crate) const INTERLEAVE: Pass = Pass {
    name: "interleave",
    takes: Addressing::Words,
    run: |graph, context| Ok(if context.keeps_runs_apart { None } else { interleave::run(graph, context.options) }),
};

pub(crate) const FLATTEN_STATICALLY: Pass = Pass {
    name: "flatten-statically",
    takes: Addressing::Words,
    run: |graph, context| Ok(attempt(graph, &trials::FLATTEN, &without_waiting(context.options))),
};

pub(crate) const FLATTEN: Pass = Pass {
    name: "flatten",
    takes: Addressing::Words,
    run: |graph, context| Ok(attempt(graph, &trials::FLATTEN, context.options)),
};

pub(crate) const HOIST_READS: Pass =
    Pass { name: "hoist-reads", takes: Addressing::Words, run: |graph, _| Ok(Some(pipeline::hoist_reads::run(graph))) };

pub(crate) const WAIT_FOR_RARE_UPDATES: Pass = Pass {
    name: "wait-for-rare-updates",
    takes: Addressing::Words,
    run: |graph, context| Ok(attempt(graph, &trials::RARE_UPDATES, context.options)),
};

pub(crate) const PEEL_SEARCHES: Pass = Pass {
    name: "peel-searches",
    takes: Addressing::Words,
    run: |graph, context| Ok(stages::peel_searches(graph, context.options)),
};

pub(crate) const DECOUPLE: Pass =
    Pass { name: "decouple", takes: Addressing::Words, run: |graph, context| Ok(stages::cut(graph, context.options)) };

pub(crate) const FETCH_INTO_CHANNELS: Pass =
    Pass { name: "fetch-into-channels", takes: Addressing::Words, run: |graph, _| Ok(process::fetch::run(graph)) };

pub(crate) const WRAP_STAGES: Pass =
    Pass { name: "wrap-stages", takes: Addressing::Words, run: |graph, _| Ok(process::blocks::run(graph)) };

pub(crate) const CAPTURE_VALUES: Pass =
    Pass { name: "capture-values", takes: Addressing::Words, run: |graph, _| Ok(process::captures::run(graph)) };

pub(crate) const SPLIT_SLOW: Pass = Pass {
    name: "split-slow",
    takes: Addressing::Words,
    run: |graph, context| Ok(scalar::split::run(graph, &Timing::new(context.options))),
};

pub(crate) const SIZE_QUEUES: Pass = Pass {
    name: "size-queues",
    takes: Addressing::Words,
    run: |graph, context| Ok(depths::run(graph, context.options)),
};

/// What `change` makes of `graph`, unless its economy wants plain accesses.
fn unless_plain(graph: &Graph, change: impl FnOnce() -> Option<Graph>) -> Option<Graph> {
    if graph.tables.economy.has_plain_accesses { None } else { change() }
}

/// Options under which a change is kept only if it gains with no waiting at run time.
fn without_waiting(options: &Options) -> Options {
    Options { schedule: Schedule::Static, ..options.clone() }
}
