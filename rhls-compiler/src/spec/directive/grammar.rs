//! The options of each directive, in Vitis's spelling, and what they mean together.

use super::{Hazard, Layout, RegisterMode, Request, Split, Tuning};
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
    pub(super) meaning: fn(&Settings) -> Result<Request, String>,
}

/// Options that are known to fit the grammar, by key.
#[derive(Default)]
pub(super) struct Settings(pub(super) Vec<(&'static str, String)>);

use Value::{Choice, Flag, Integer, Name, Variable};

const SPLIT: &[(&str, Value)] = &[
    ("variable", Variable),
    ("type", Choice(&["complete", "cyclic", "block"])),
    ("factor", Integer),
    ("dim", Integer),
];

const MODES: &[&str] = &[
    "ap_auto",
    "ap_none",
    "ap_stable",
    "ap_vld",
    "ap_ack",
    "ap_hs",
    "ap_ovld",
    "ap_fifo",
    "ap_memory",
    "ap_bus",
    "bram",
    "axis",
    "s_axilite",
    "m_axi",
    "s_wishbone",
    "m_wishbone",
    "ap_ctrl_hs",
    "ap_ctrl_chain",
    "ap_ctrl_none",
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
        meaning: |set| Ok(Request::Pipeline { ii: set.positive("ii")?, off: set.flag("off") }),
    },
    Grammar {
        name: "unroll",
        keys: &[("factor", Integer), ("off", Flag), ("skip_exit_check", Flag), ("complete", Flag)],
        meaning: |set| Ok(Request::Unroll { factor: if set.flag("off") { Some(1) } else { set.positive("factor")? } }),
    },
    Grammar { name: "array_partition", keys: SPLIT, meaning: |set| set.split().map(Request::ArrayPartition) },
    Grammar { name: "array_reshape", keys: SPLIT, meaning: |set| set.split().map(Request::ArrayReshape) },
    Grammar {
        name: "inline",
        keys: &[("off", Flag), ("recursive", Flag), ("self", Flag)],
        meaning: |set| Ok(Request::Inline { off: set.flag("off"), recursive: set.flag("recursive") }),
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
            let (min, max) = set.bounds()?;
            Ok(Request::LoopTripcount { min, max, average: set.count("avg")? })
        },
    },
    Grammar {
        name: "allocation",
        keys: &[("type", Choice(&["operation", "function", "core"])), ("instances", Name), ("limit", Integer)],
        meaning: |set| {
            let function = set.get("type") == Some("function");
            let instances = set.required("instances")?;
            let instances = if function { instances.to_owned() } else { instances.to_lowercase() };
            Ok(Request::Allocation { function, instances, limit: set.positive("limit")?.ok_or("`limit` is missing")? })
        },
    },
    Grammar {
        name: "bind_op",
        keys: &[("variable", Variable), ("op", Name), ("impl", Name), ("latency", Integer)],
        meaning: |set| {
            set.required("variable")?;
            let operation = set.required("op")?.to_lowercase();
            Ok(Request::BindOp { operation, implementation: set.word("impl"), latency: set.count("latency")? })
        },
    },
    Grammar {
        name: "bind_storage",
        keys: &[("variable", Variable), ("type", Name), ("impl", Name), ("latency", Integer)],
        meaning: |set| {
            set.required("variable")?;
            let kind = set.required("type")?.to_lowercase();
            Ok(Request::BindStorage { kind, implementation: set.word("impl"), latency: set.count("latency")? })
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
        meaning: |set| set.bounds().map(|(min, max)| Request::Latency { min, max }),
    },
    Grammar {
        name: "interface",
        keys: &[
            ("mode", Choice(MODES)),
            ("port", Name),
            ("depth", Integer),
            ("bundle", Name),
            ("offset", Name),
            ("name", Name),
            ("register", Flag),
            ("autorestart", Flag),
            ("register_mode", Choice(&["forward", "reverse", "both", "off"])),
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
            Ok(Request::Blackbox { module: set.required("module")?.to_owned(), latency })
        },
    },
    Grammar { name: "dataflow", keys: &[("disable_start_propagation", Flag)], meaning: |_| Ok(Request::Dataflow) },
    Grammar {
        name: "stream",
        keys: &[("variable", Variable), ("type", Choice(&["fifo", "pipo"])), ("depth", Integer)],
        meaning: |set| set.required("variable").and(set.count("depth")).map(|depth| Request::Stream { depth }),
    },
    Grammar {
        name: "schedule",
        keys: &[("mode", Choice(&["static", "dynamic", "auto"]))],
        meaning: |set| {
            Ok(Request::Schedule(match set.required("mode")? {
                "static" => Schedule::Static,
                "dynamic" => Schedule::Dynamic,
                _ => Schedule::Auto,
            }))
        },
    },
    Grammar {
        name: "top",
        keys: &[("name", Name)],
        meaning: |set| Ok(Request::Top { name: set.get("name").map(str::to_owned) }),
    },
];

/// Vitis directives that rhls has no counterpart of.
pub(super) const UNSUPPORTED: &[&str] = &[
    "aggregate",
    "alias",
    "array_map",
    "array_stencil",
    "cache",
    "clock",
    "data_pack",
    "disaggregate",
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

/// Why `key` of the directive `name` has no effect, if it asks for something that rhls does not build.
pub(super) fn why_idle(name: &str, key: &str, set: &Settings) -> Option<&'static str> {
    Some(match (name, key, set.get(key)?) {
        ("pipeline", "rewind", "true") => "the loop drains before it starts again",
        ("pipeline", "style", "stp" | "frp") => "every pipeline is flushable",
        ("dataflow", "disable_start_propagation", "true") => "the kernel's own state machine starts every stage",
        ("stream", "type", "pipo") => "a stream is a FIFO, and an array between stages is a ping-pong buffer",
        ("interface", "storage_impl", _) => "synthesis chooses what a buffer on the control bus is made of",
        ("interface", "name", name) if Some(name) != set.get("port") => "the ports keep the argument's name",
        _ => return None,
    })
}

fn interface(set: &Settings) -> Result<Request, String> {
    let up_to = |key: &str, most: u32| match set.count(key)? {
        Some(count) if count > most => Err(format!("`{key}` must be at most {most}")),
        // Vitis writes 0 for the default.
        count => Ok(count.filter(|count| *count > 0)),
    };
    let tuning = Tuning {
        offset: set.word("offset"),
        latency: up_to("latency", 1024)?,
        storage_type: set.word("storage_type"),
        register: set.flag("register"),
        width: up_to("max_widen_bitwidth", 1024)?,
        read_burst: up_to("max_read_burst_length", 256)?,
        write_burst: up_to("max_write_burst_length", 256)?,
        reads_outstanding: up_to("num_read_outstanding", 256)?,
        writes_outstanding: up_to("num_write_outstanding", 256)?,
        register_mode: register_mode(set),
    };
    if tuning.width.is_some_and(|bits| !bits.is_power_of_two()) {
        return Err("`max_widen_bitwidth` must be a power of two".to_owned());
    }
    let (mode, bundle) = (set.word("mode"), set.get("bundle").map(str::to_owned));
    if mode.is_none() {
        set.required("port")?;
    }
    Ok(Request::Interface { mode, depth: set.count("depth")?, bundle, tuning: Box::new(tuning) })
}

fn register_mode(set: &Settings) -> Option<RegisterMode> {
    match set.get("register_mode") {
        Some("off") => Some(RegisterMode::Off),
        Some("forward") => Some(RegisterMode::Forward),
        Some("reverse") => Some(RegisterMode::Reverse),
        Some(_) => Some(RegisterMode::Both),
        None if set.get("register") == Some("false") => Some(RegisterMode::Off),
        None => None,
    }
}

fn dependence(set: &Settings) -> Result<Request, String> {
    let hazard = set.get("direction").map(|direction| match direction {
        "raw" => Hazard::ReadAfterWrite,
        "war" => Hazard::WriteAfterRead,
        _ => Hazard::WriteAfterWrite,
    });
    let distance = set.positive("distance")?;
    let dependent = set.get("dependent").map_or(distance.is_some(), |word| word == "true");
    Ok(Request::Dependence { intra: set.get("type") == Some("intra"), hazard, distance, dependent })
}

/// The older spelling of `bind_storage` and `bind_op`, such as `core=RAM_2P_BRAM` or `core=FMul_fulldsp`.
fn resource(set: &Settings) -> Result<Request, String> {
    set.required("variable")?;
    let core = set.required("core")?.to_lowercase();
    let latency = set.count("latency")?;
    let storage = core.starts_with("ram_") || core.starts_with("rom_");
    let mut words = core.split('_');
    let base = words.by_ref().take(if storage { 2 } else { 1 }).collect::<Vec<_>>().join("_");
    let implementation = words.next().map(|word| if word == "lut" { "fabric" } else { word }.to_owned());
    Ok(if storage {
        Request::BindStorage { kind: base, implementation, latency }
    } else {
        Request::BindOp { operation: base, implementation, latency }
    })
}

impl Settings {
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    fn required(&self, key: &str) -> Result<&str, String> {
        self.get(key).ok_or_else(|| format!("`{key}` is missing"))
    }

    fn word(&self, key: &str) -> Option<String> {
        self.get(key).map(str::to_lowercase)
    }

    fn flag(&self, key: &str) -> bool {
        self.get(key) == Some("true")
    }

    /// Vitis writes -1 for "the tool chooses".
    fn count(&self, key: &str) -> Result<Option<u32>, String> {
        let text = self.get(key).filter(|text| *text != "-1");
        let invalid = |text| format!("`{key}` must be a whole number up to {}, not `{text}`", u32::MAX);
        text.map(|text| text.parse().map_err(|_| invalid(text))).transpose()
    }

    fn positive(&self, key: &str) -> Result<Option<u32>, String> {
        match self.count(key)? {
            Some(0) => Err(format!("`{key}` must be at least 1")),
            count => Ok(count),
        }
    }

    fn bounds(&self) -> Result<(Option<u32>, Option<u32>), String> {
        match (self.count("min")?, self.count("max")?) {
            (Some(min), Some(max)) if min > max => Err(format!("`min={min}` is above `max={max}`")),
            bounds => Ok(bounds),
        }
    }

    fn split(&self) -> Result<Split, String> {
        self.required("variable")?;
        let layout = match (self.get("type"), self.positive("factor")?) {
            (None | Some("complete"), _) => Layout::Complete,
            (Some("cyclic"), Some(factor)) => Layout::Cyclic(factor),
            (Some(_), Some(factor)) => Layout::Block(factor),
            (Some(layout), None) => return Err(format!("`{layout}` needs a `factor`")),
        };
        Ok(Split { layout, dimension: self.count("dim")?.unwrap_or(1) })
    }
}
