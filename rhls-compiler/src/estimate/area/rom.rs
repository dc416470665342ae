//! The RAMs that nothing writes. Synthesis drops their constant columns, and may build them of gates.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::gates::{Bit, Gates};
use crate::base::bits::Bits;
use crate::device::{Area, Prices, RamShape, Reading};
use crate::netlist::live::Live;
use crate::netlist::{Leaf, Netlist, Ram, RamId, Style};

/// The gates of a larger table take long to count, and come to what those of arbitrary words do.
const MOST_BITS_AS_GATES: u64 = 1 << 14;

/// One bit of all words.
#[derive(Clone, Copy)]
enum Column {
    Constant(bool),
    /// It has the bits of this column, which is the first such.
    Like(usize),
}

pub(super) struct Rom {
    columns: Vec<Column>,
    form: Form,
}

enum Form {
    /// With the bits of each column.
    Gates(Vec<Vec<Bit>>),
    /// For all its readers together.
    Priced(Area),
}

impl Rom {
    pub(super) fn all(netlist: &Netlist, live: &Live, prices: &Prices) -> HashMap<RamId, Rom> {
        let mut readers: HashMap<RamId, u32> = HashMap::new();
        for net in netlist.values().filter(|net| live.nets.contains(*net)) {
            if let Some(&(Leaf::Read(id) | Leaf::LateRead(id))) = netlist.other(net)
                && netlist.rams[id].writes.is_empty()
                && netlist.rams[id].style != Style::RegisteredBlock
            {
                *readers.entry(id).or_default() += 1;
            }
        }
        readers.into_iter().map(|(id, count)| (id, Self::new(&netlist.rams[id], count, prices))).collect()
    }

    fn new(ram: &Ram, readers: u32, prices: &Prices) -> Self {
        let words = ram.contents.as_deref().unwrap_or_default();
        let mut columns = constant_columns(ram, words);
        let width = columns.iter().filter(|column| matches!(column, Column::Like(_))).count() as u32;
        let shape = RamShape { writers: 0, readers, ..RamShape::simple(ram.depth, width, Reading::NextCycle) };
        if ram.style == Style::Block
            && let Some(area) = prices.ram_of_cells(shape)
        {
            return Self { columns, form: Form::Priced(area) };
        }
        if ram.depth * u64::from(width) > MOST_BITS_AS_GATES {
            return Self { columns, form: Form::Priced(prices.table(ram.depth, width) * readers.into()) };
        }

        let mut tables = vec![Vec::new(); columns.len()];
        let mut firsts = HashMap::new();
        for (position, column) in columns.iter_mut().enumerate() {
            if let Column::Like(first) = column {
                let is_set = |at| words.get(at).is_some_and(|word: &Bits| word.bit(position as u32));
                tables[position] = (0..ram.depth as usize).map(|at| Bit::constant(is_set(at))).collect();
                *first = *firsts.entry(tables[position].clone()).or_insert(position);
            }
        }
        Self { columns, form: Form::Gates(tables) }
    }

    pub(super) fn is_gates(&self) -> bool {
        matches!(self.form, Form::Gates(_))
    }

    /// What it takes beside the gates of [`Self::read`].
    pub(super) fn area(&self) -> Area {
        match self.form {
            Form::Gates(_) => Area::default(),
            Form::Priced(area) => area,
        }
    }

    /// A word that has been read, given a source for each of its bits.
    pub(super) fn word(&self, sources: &[Bit]) -> Vec<Bit> {
        let bit = |column: &Column| match *column {
            Column::Constant(value) => Bit::constant(value),
            Column::Like(first) => sources[first],
        };
        self.columns.iter().map(bit).collect()
    }

    /// One bit of the word at `address`, if the ROM [is gates](Self::is_gates).
    pub(super) fn read(&self, gates: &mut Gates, address: &[Bit], position: u32) -> Bit {
        match (self.columns[position as usize], &self.form) {
            (Column::Constant(value), _) => Bit::constant(value),
            (Column::Like(first), Form::Gates(tables)) => gates.choose(address, tables[first].clone()),
            (_, Form::Priced(_)) => unreachable!("it has no gates"),
        }
    }
}

/// Takes each of the other columns to be like no other.
fn constant_columns(ram: &Ram, words: &[Bits]) -> Vec<Column> {
    // The words that are left out are zero.
    let is_complete = words.len() as u64 >= ram.depth;
    let mut in_all = if is_complete { Bits::ones(ram.width).unsigned().clone() } else { BigUint::ZERO };
    let mut in_any = BigUint::ZERO;
    for word in words.iter().take(ram.depth as usize) {
        in_all &= word.unsigned();
        in_any |= word.unsigned();
    }
    let column = |position: u32| match (in_all.bit(position.into()), in_any.bit(position.into())) {
        (false, true) => Column::Like(position as usize),
        (is_set, _) => Column::Constant(is_set),
    };
    (0..ram.width).map(column).collect()
}
