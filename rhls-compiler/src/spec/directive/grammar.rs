//! The options of each directive, in Vitis's spelling, and what they mean together.
//!
//! An option that the meaning of its directive does not read gets a warning, so none can be accepted and then forgotten.

use super::settings::Settings;
use super::{
    Hazard, InterfaceMode, Layout, MemoryStyle, Offset, Operation, OperatorStyle, Packing, RegisterMode, Request,
    Split, StorageType, Tuning, UnknownStorage, did_you_mean,
};
use crate::spec::Schedule;

/// What may follow `key=`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    /// `true` or `false`. The key alone means `true`.
    Flag,
    Integer,
    Variable,
    /// Any word.
    Name,
    /// One of these words, which may also stand without the key.
    Choice(&'static [&'static str]),
}

pub(super) struct Grammar {
    pub(super) name: &'static str,
    pub(super) keys: &'static [(&'static str, Value)],
    pub(super) meaning: fn(&mut Settings) -> Result<Request, String>,
}

use Value::{Choice, Flag, Integer, Name, Variable};

const SPLIT: &[(&str, Value)] = &[
    ("variable", Variable),
    ("type", Choice(&["complete", "cyclic", "block"])),
    ("factor", Integer),
    ("dim", Integer),
];

pub(super) const GRAMMARS: &[Grammar] = &[
    Grammar {
        name: "pipeline",
        keys: &[
            ("ii", Integer),
            ("off", Flag),
            ("rewind", Flag),
            ("enable_flush", Flag),
            ("style", Choice(&["stp", "flp", "frp"])),
        ],
        meaning: pipeline,
    },
    Grammar {
        name: "unroll",
        keys: &[("factor", Integer), ("off", Flag), ("skip_exit_check", Flag), ("complete", Flag)],
        meaning: unroll,
    },
    Grammar { name: "array_partition", keys: SPLIT, meaning: |set| split(set).map(Request::ArrayPartition) },
    Grammar { name: "array_reshape", keys: SPLIT, meaning: |set| split(set).map(Request::ArrayReshape) },
    Grammar {
        name: "aggregate",
        keys: &[("variable", Variable), ("compact", Choice(&["bit", "byte", "none", "auto"]))],
        meaning: |set| {
            set.required("variable")?;
            Ok(Request::Aggregate(set.word("compact").and_then(|word| Packing::from_word(&word))))
        },
    },
    Grammar {
        name: "data_pack",
        keys: &[("variable", Variable), ("field_level", Flag)],
        meaning: |set| {
            set.required("variable")?;
            Ok(Request::Aggregate(Some(if set.flag("field_level") { Packing::Bytes } else { Packing::Bits })))
        },
    },
    Grammar {
        name: "disaggregate",
        keys: &[("variable", Variable)],
        meaning: |set| set.required("variable").map(|_| Request::Disaggregate),
    },
    Grammar {
        name: "inline",
        keys: &[("off", Flag), ("recursive", Flag), ("self", Flag)],
        meaning: |set| {
            let off = set.flag("off");
            if !off {
                set.accept("self");
            }
            Ok(Request::Inline { off, recursive: !off && set.flag("recursive") })
        },
    },
    Grammar {
        name: "dependence",
        keys: &[
            ("variable", Variable),
            ("class", Choice(&["array", "pointer"])),
            ("type", Choice(&["inter", "intra"])),
            ("direction", Choice(&["raw", "war", "waw"])),
            ("distance", Integer),
            ("dependent", Choice(&["true", "false"])),
        ],
        meaning: dependence,
    },
    Grammar {
        name: "loop_flatten",
        keys: &[("off", Flag)],
        meaning: |set| Ok(Request::LoopFlatten { off: set.flag("off") }),
    },
    Grammar {
        name: "loop_tripcount",
        keys: &[("min", Integer), ("max", Integer), ("avg", Integer)],
        meaning: |set| {
            if set.is_empty() {
                return Err("it needs `max` or `avg`".to_owned());
            }
            let (min, max) = bounds(set)?;
            Ok(Request::LoopTripcount { min, max, average: set.count("avg")? })
        },
    },
    Grammar {
        name: "allocation",
        keys: &[("type", Choice(&["operation", "function", "core"])), ("instances", Name), ("limit", Integer)],
        meaning: |set| {
            let instances = set.required("instances")?;
            let limit = set.positive("limit")?.ok_or("`limit` is missing")?;
            if set.word("type").as_deref() == Some("function") {
                return Ok(Request::FunctionAllocation { function: instances });
            }
            Ok(Request::Allocation { operation: operation(&instances.to_lowercase())?, limit })
        },
    },
    Grammar {
        name: "bind_op",
        keys: &[("variable", Variable), ("op", Name), ("impl", Name), ("latency", Integer)],
        meaning: |set| {
            set.required("variable")?;
            let operation = operation(&set.required("op")?.to_lowercase())?;
            let implementation = set.word("impl").and_then(|word| operator_style(set, "impl", &word, operation));
            Ok(Request::BindOp { operation, implementation, latency: set.count("latency")? })
        },
    },
    Grammar {
        name: "bind_storage",
        keys: &[("variable", Variable), ("type", Name), ("impl", Name), ("latency", Integer)],
        meaning: |set| {
            set.required("variable")?;
            let kind = storage_type(set.required("type")?.to_lowercase());
            let implementation = set.word("impl").and_then(|word| memory_style(set, "impl", &word));
            Ok(Request::BindStorage { kind, implementation, latency: set.count("latency")? })
        },
    },
    Grammar {
        name: "resource",
        keys: &[("variable", Variable), ("core", Name), ("latency", Integer)],
        meaning: resource,
    },
    Grammar {
        name: "latency",
        keys: &[("min", Integer), ("max", Integer)],
        meaning: |set| {
            if set.is_empty() {
                return Err("it needs `min` or `max`".to_owned());
            }
            bounds(set).map(|(min, max)| Request::Latency { min, max })
        },
    },
    Grammar {
        name: "interface",
        keys: &[
            ("mode", Choice(InterfaceMode::WORDS)),
            ("port", Name),
            ("depth", Integer),
            ("bundle", Name),
            ("offset", Name),
            ("name", Name),
            ("register", Flag),
            ("autorestart", Flag),
            ("register_mode", Choice(RegisterMode::WORDS)),
            ("storage_type", Name),
            ("storage_impl", Name),
            ("latency", Integer),
            ("num_read_outstanding", Integer),
            ("num_write_outstanding", Integer),
            ("max_read_burst_length", Integer),
            ("max_write_burst_length", Integer),
            ("max_widen_bitwidth", Integer),
        ],
        meaning: interface,
    },
    Grammar {
        name: "blackbox",
        keys: &[("module", Name), ("latency", Integer)],
        meaning: |set| {
            let latency = set.count("latency")?.ok_or("`latency` is missing")?;
            Ok(Request::Blackbox { module: set.required("module")?, latency })
        },
    },
    Grammar {
        name: "dataflow",
        keys: &[("disable_start_propagation", Flag)],
        meaning: |set| {
            if set.flag("disable_start_propagation") {
                set.refuse("disable_start_propagation", "the kernel's own state machine starts every stage");
            }
            Ok(Request::Dataflow)
        },
    },
    Grammar {
        name: "stream",
        keys: &[("variable", Variable), ("type", Choice(&["fifo", "pipo"])), ("depth", Integer)],
        meaning: |set| {
            set.required("variable")?;
            if set.word("type").as_deref() == Some("pipo") {
                set.refuse("type", "a stream is a FIFO, and an array between stages is a ping-pong buffer");
            }
            Ok(Request::Stream { depth: set.count("depth")? })
        },
    },
    Grammar {
        name: "schedule",
        keys: &[("mode", Choice(&["static", "dynamic", "auto"]))],
        meaning: |set| {
            Ok(Request::Schedule(match set.required("mode")?.as_str() {
                "static" => Schedule::Static,
                "dynamic" => Schedule::Dynamic,
                _ => Schedule::Auto,
            }))
        },
    },
    Grammar { name: "top", keys: &[("name", Name)], meaning: |set| Ok(Request::Top { name: set.name("name") }) },
];

/// Vitis directives that rhls has no counterpart of.
pub(super) const UNSUPPORTED: &[&str] = &[
    "alias",
    "array_map",
    "array_stencil",
    "cache",
    "clock",
    "expression_balance",
    "function_instantiate",
    "loop_merge",
    "occurrence",
    "performance",
    "protocol",
    "reset",
    "shared",
    "stable",
];

fn pipeline(set: &mut Settings) -> Result<Request, String> {
    if set.flag("off") {
        return Ok(Request::Pipeline { ii: None, off: true });
    }
    set.accept("enable_flush");
    if set.flag("rewind") {
        set.refuse("rewind", "the loop drains before it starts again");
    }
    if set.word("style").is_some_and(|style| style != "flp") {
        set.refuse("style", "every pipeline is flushable");
    }
    Ok(Request::Pipeline { ii: set.positive("ii")?, off: false })
}

fn unroll(set: &mut Settings) -> Result<Request, String> {
    if set.flag("off") {
        return Ok(Request::Unroll { factor: Some(1) });
    }
    set.accept("skip_exit_check");
    let factor = set.positive("factor")?;
    if factor.is_none() {
        if set.has("factor") {
            return Err("`factor` must be at least 1".to_owned());
        }
        set.accept("complete");
    }
    Ok(Request::Unroll { factor })
}

fn interface(set: &mut Settings) -> Result<Request, String> {
    let mode = set.word("mode").and_then(|word| InterfaceMode::from_word(&word));
    let port = if mode.is_none() { Some(set.required("port")?) } else { set.name("port") };
    let mut name = set.name("name").filter(|name| Some(name) != port.as_ref());
    if name.take_if(|_| port.as_deref().is_none_or(|port| port == "return" || port.contains(','))).is_some() {
        set.refuse("name", "only the ports of one argument can have another name");
    }
    if set.name("storage_impl").is_some() {
        set.refuse("storage_impl", "synthesis chooses what a buffer on the control bus is made of");
    }
    let tuning = Tuning {
        offset: offset(set)?,
        latency: set.up_to("latency", 1024)?,
        storage_type: set.word("storage_type").map(storage_type),
        register: set.flag("register"),
        autorestart: set.flag("autorestart"),
        width: set.up_to("max_widen_bitwidth", 1024)?,
        read_burst: set.up_to("max_read_burst_length", 256)?,
        write_burst: set.up_to("max_write_burst_length", 256)?,
        reads_outstanding: set.up_to("num_read_outstanding", 256)?,
        writes_outstanding: set.up_to("num_write_outstanding", 256)?,
        register_mode: register_mode(set, mode),
        is_direct: false,
        is_imposed: false,
        name,
    };
    if tuning.width.is_some_and(|bits| !bits.is_power_of_two()) {
        return Err("`max_widen_bitwidth` must be a power of two".to_owned());
    }
    Ok(Request::Interface { mode, depth: set.count("depth")?, bundle: set.name("bundle"), tuning: Box::new(tuning) })
}

fn offset(set: &mut Settings) -> Result<Option<Offset>, String> {
    let Some(word) = set.word("offset") else { return Ok(None) };
    match Offset::from_word(&word) {
        Some(offset) => Ok(Some(offset)),
        None => Err(format!("`offset` must be `slave`, `direct` or a number, not `{word}`")),
    }
}

fn register_mode(set: &mut Settings, mode: Option<InterfaceMode>) -> Option<RegisterMode> {
    if let Some(word) = set.word("register_mode") {
        return RegisterMode::from_word(&word);
    }
    let has_no_register = set.word("register").as_deref() == Some("false");
    (has_no_register && mode == Some(InterfaceMode::AxiStream)).then_some(RegisterMode::Off)
}

fn dependence(set: &mut Settings) -> Result<Request, String> {
    // A variable says more than its class does.
    let has_variable = set.name("variable").is_some();
    if set.word("class").is_some() && !has_variable {
        let cause = "the promise is taken for arrays and pointers alike";
        set.refuse_with("class", cause, "name each `variable` that it is about");
    }
    let hazard = set.word("direction").map(|direction| match direction.as_str() {
        "raw" => Hazard::ReadAfterWrite,
        "war" => Hazard::WriteAfterRead,
        _ => Hazard::WriteAfterWrite,
    });
    let intra = set.word("type").as_deref() == Some("intra");
    let stated = set.word("dependent").map(|word| word == "true");
    let distance = set.positive("distance")?;
    let dependent = stated.unwrap_or(distance.is_some());
    if distance.is_some() && !dependent {
        set.refuse_with("distance", "`false` promises that the accesses never meet", "write `true` if they do meet");
    } else if distance.is_some() && intra {
        set.refuse_with("distance", "it counts iterations, and `intra` is about one", "write `inter`");
    }
    Ok(Request::Dependence { intra, hazard, distance, dependent })
}

/// The older spelling of `bind_storage` and `bind_op`, such as `core=RAM_2P_BRAM` or `core=FMul_fulldsp`.
fn resource(set: &mut Settings) -> Result<Request, String> {
    set.required("variable")?;
    let core = set.required("core")?.to_lowercase();
    let latency = set.count("latency")?;
    let is_storage = core.starts_with("ram_") || core.starts_with("rom_");
    let mut words = core.split('_');
    let base = words.by_ref().take(if is_storage { 2 } else { 1 }).collect::<Vec<_>>().join("_");
    let style = words.next().map(|word| if word == "lut" { "fabric" } else { word });
    if is_storage {
        let implementation = style.and_then(|word| memory_style(set, "core", word));
        return Ok(Request::BindStorage { kind: storage_type(base), implementation, latency });
    }
    let operation = operation(&base)?;
    let implementation = style.and_then(|word| operator_style(set, "core", word, operation));
    Ok(Request::BindOp { operation, implementation, latency })
}

fn operation(word: &str) -> Result<Operation, String> {
    let advice = || did_you_mean(word, Operation::WORDS.iter().copied());
    Operation::from_word(word).ok_or_else(|| format!("there is no operation `{word}`; {}", advice()))
}

fn storage_type(word: String) -> Result<StorageType, UnknownStorage> {
    StorageType::from_word(&word).ok_or(UnknownStorage(word))
}

/// What `word`, which the option `key` has, asks `operation` to be made of. None leaves that to rhls.
fn operator_style(set: &mut Settings, key: &str, word: &str, operation: Operation) -> Option<OperatorStyle> {
    let style = OperatorStyle::from_word(word).filter(|style| operation.can_be(*style));
    if style.is_none() && word != "auto" {
        let cause = format!("there is no `{word}` implementation of `{operation}`");
        set.refuse_with(key, &cause, "`mul` can be `dsp` or `fabric`; leave the choice out for the others");
    }
    style
}

/// As [`operator_style`], for a memory.
fn memory_style(set: &mut Settings, key: &str, word: &str) -> Option<MemoryStyle> {
    let style = if word == "fabric" { Some(MemoryStyle::LutRam) } else { MemoryStyle::from_word(word) };
    if style.is_none() && word != "auto" {
        set.refuse_with(key, &format!("there is no memory made of `{word}`"), "choose `bram` or `lutram`");
    }
    style
}

fn bounds(set: &mut Settings) -> Result<(Option<u32>, Option<u32>), String> {
    match (set.count("min")?, set.count("max")?) {
        (Some(min), Some(max)) if min > max => Err(format!("`min={min}` is above `max={max}`")),
        bounds => Ok(bounds),
    }
}

fn split(set: &mut Settings) -> Result<Split, String> {
    set.required("variable")?;
    let layout = match (set.word("type").as_deref(), set.positive("factor")?) {
        (None | Some("complete"), None) => Layout::Complete,
        (None | Some("complete"), Some(_)) => {
            set.refuse_with("factor", "every index gets a bank of its own", "write `cyclic` or `block`");
            Layout::Complete
        }
        (Some("cyclic"), Some(factor)) => Layout::Cyclic(factor),
        (Some(_), Some(factor)) => Layout::Block(factor),
        (Some(layout), None) => return Err(format!("`{layout}` needs a `factor`")),
    };
    Ok(Split { layout, dimension: set.count("dim")?.unwrap_or(1) })
}
