//! Checks that what a parsed graph refers to is in its tables.

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::ir::{ChannelKind, Exposure, Facts, Op, Origin, Output, Tables};

fn has<K: EntityRef + std::fmt::Display, V>(table: &PrimaryMap<K, V>, id: K) -> Result<(), String> {
    if table.is_valid(id) { Ok(()) } else { Err(format!("`{id}` is not declared")) }
}

pub(super) fn of_tables(tables: &Tables) -> Result<(), String> {
    let Tables { objects, memories, .. } = tables;
    for object in objects.values() {
        if let Some(Exposure::Ram(memory) | Exposure::Memory(Some(memory))) = object.exposure {
            has(memories, memory)?;
        }
        if let Origin::Static { pointers, .. } = &object.origin {
            pointers.iter().try_for_each(|(_, target, _)| has(objects, *target))?;
        }
    }
    for (id, memory) in memories {
        has(objects, memory.object).map_err(|_| format!("the `object` of `{id}` is not declared"))?;
        memory.banks.iter().chain(&memory.writer).try_for_each(|other| has(memories, *other))?;
    }
    for channel in tables.channels.values() {
        match channel.kind {
            ChannelKind::Turns(memory) => has(memories, memory)?,
            ChannelKind::Input(object) | ChannelKind::Output(object) => has(objects, object)?,
            ChannelKind::Local | ChannelKind::Static | ChannelKind::Added => {}
        }
    }
    for (port, check) in &tables.alignment_checks {
        has(memories, *port)?;
        check.bases.keys().try_for_each(|object| has(objects, *object))?;
    }
    for check in &tables.overlap_checks {
        has(memories, check.port)?;
        has(memories, check.rival)?;
        has(objects, check.object)?;
    }
    tables.world.map_or(Ok(()), |world| has(memories, world))
}

pub(super) fn of_facts(tables: &Tables, facts: &Facts) -> Result<(), String> {
    let named = facts.directives.iter().filter_map(|stated| stated.object);
    named.chain(facts.fresh.iter().copied()).try_for_each(|object| has(&tables.objects, object))
}

pub(super) fn of_op(tables: &Tables, op: &Op) -> Result<(), String> {
    if let Some(channel) = op.channel() {
        has(&tables.channels, channel)?;
    }
    match *op {
        Op::Input(object) | Op::Base(object) => has(&tables.objects, object),
        Op::Lookup(table) => has(&tables.memories, table),
        Op::Load(memory, footprint) | Op::Store(memory, footprint) | Op::Fetch(memory, footprint, _) => {
            has(&tables.memories, memory)?;
            footprint.map_or(Ok(()), |footprint| has(&tables.footprints, footprint))
        }
        _ => Ok(()),
    }
}

pub(super) fn of_output(tables: &Tables, output: Output) -> Result<(), String> {
    match output {
        Output::Trap => Ok(()),
        Output::Value(object) | Output::Written(object) => has(&tables.objects, object),
    }
}
