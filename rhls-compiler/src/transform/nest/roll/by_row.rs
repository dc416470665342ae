//! Builds a value that differs from one iteration of a rolled loop to the next.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::base::bits::{Bits, index_width};
use crate::base::logic::Value;
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Object};

/// The tables that have been made, by their words. Equal ones are then looked up once.
#[derive(Default)]
pub(super) struct RowTables(HashMap<Vec<Bits>, MemoryId>);

pub(super) struct ByRow<'a> {
    /// The loop's counter.
    pub(super) row: Value,
    pub(super) tables: &'a mut RowTables,
}

impl ByRow<'_> {
    /// One of `values` in each row. None stands for any.
    pub(super) fn choose(&mut self, graph: &mut Graph, values: &[Option<Value>]) -> Value {
        // All the constants together are one input of the multiplexer.
        let constants: Vec<Option<Bits>> = values.iter().map(|value| graph.bits((*value)?).cloned()).collect();
        let table = self.look_up(graph, &constants);
        let mut inputs = IndexSet::new();
        let mut numbers = Vec::new();
        for (value, constant) in values.iter().zip(&constants) {
            let input = if constant.is_some() { table } else { *value };
            numbers.push(input.map(|input| inputs.insert_full(input).0));
        }
        if inputs.len() == 1 {
            return inputs[0];
        }

        let width = index_width(inputs.len() as u64);
        let numbers: Vec<Option<Bits>> = numbers.into_iter().map(|it| Some(Bits::new(width, it?))).collect();
        let number = self.look_up(graph, &numbers).expect("some row has a value");
        graph.choose(number, &Vec::from_iter(inputs))
    }

    /// None if no row has a word.
    fn look_up(&mut self, graph: &mut Graph, words: &[Option<Bits>]) -> Option<Value> {
        let first = words.iter().flatten().next()?;
        let width = first.width();
        if words.iter().flatten().all(|word| word == first) {
            return Some(graph.constant(first.clone()));
        }
        let is_its_row = |(row, word): (usize, &Option<Bits>)| word.iter().all(|it| *it == Bits::new(width, row));
        if words.iter().enumerate().all(is_its_row) {
            return Some(graph.resize(self.row, width));
        }

        let words: Vec<Bits> = words.iter().map(|word| word.clone().unwrap_or_else(|| Bits::zero(width))).collect();
        let table = *self.tables.0.entry(words).or_insert_with_key(|words| add_table(graph, words));
        Some(graph.lookup(table, self.row))
    }
}

fn add_table(graph: &mut Graph, words: &[Bits]) -> MemoryId {
    let name = "by_iteration".to_owned();
    let object = graph.tables.objects.push(Object {
        name: name.clone(),
        is_added: true,
        only_steers: true,
        ..Object::default()
    });
    let table = Memory::new(name, object, MemoryKind::Table, words[0].width(), words.len() as u64);
    graph.tables.memories.push(Memory { contents: Some(words.into()), ..table })
}
