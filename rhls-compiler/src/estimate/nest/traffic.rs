//! What the lanes of a nest ask of the memory of one array, with a buffer and without.

use std::collections::{BTreeMap, BTreeSet};

use super::{Body, Model};
use crate::analysis::nest::{Access, ArrayId, Banks, Factors, LoopId, Sharing, Stencil, Window};
use crate::device::{Area, RamShape, Reading};

/// The multiplexer of one more address in front of a port, and its adder.
const LUTS_OF_ADDRESS: u64 = 14;
/// The counters and the control of a loop that copies.
const LUTS_OF_COPY: u64 = 60;
/// A master that cannot join words to a burst takes about so many cycles over each.
const CYCLES_OF_LONE_WORD: u64 = 4;
/// What a loop that copies loses at the end of each row.
const CYCLES_BETWEEN_ROWS: f64 = 1.0;
/// No bank of more words is made of registers.
const MOST_REGISTERS: u64 = 4;
/// This bounds the time that the later passes take.
const MOST_BANKS: u64 = 256;

/// Where an array is if it has no buffer.
#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Registers,
    Ram(Ports),
    Bus { latency: u32, has_bursts: bool },
}

impl Default for Storage {
    fn default() -> Self {
        Self::Ram(Ports::ONE)
    }
}

/// The accesses that a memory takes in a cycle.
#[derive(Clone, Copy)]
pub(crate) struct Ports {
    pub(crate) reads: u64,
    pub(crate) writes: u64,
    pub(crate) total: u64,
}

impl Ports {
    pub(crate) const ONE: Self = Self { reads: 1, writes: 1, total: 1 };
    pub(crate) const TWO: Self = Self { reads: 2, writes: 2, total: 2 };
    const OF_LUT_RAM: Self = Self { reads: 2, writes: 1, total: 3 };
    const ANY: Self = Self { reads: u64::MAX, writes: u64::MAX, total: u64::MAX };
}

impl Storage {
    pub(crate) fn ports(self) -> Ports {
        match self {
            Self::Registers => Ports::ANY,
            Self::Ram(ports) => ports,
            Self::Bus { .. } => Ports::ONE,
        }
    }
}

pub(super) struct Traffic {
    pub(super) array: ArrayId,
    /// Of the whole array, if that is known.
    pub(super) bytes: Option<u64>,
    /// If it is that of a buffer.
    pub(super) sharing: Option<Sharing>,
    pub(super) has_two_halves: bool,
    pub(super) ports: Ports,
    /// For each body, at its busiest bank.
    pub(super) counts: Vec<Count>,
    pub(super) area: Area,
    /// The cycles of filling its buffer, and of writing that back.
    pub(super) loading: f64,
    pub(super) storing: f64,
}

impl Traffic {
    /// Whether a buffer could save any cycle.
    pub(super) fn is_crowded(&self) -> bool {
        self.counts.iter().any(|count| count.cycles(self.ports) > 1 || count.hoisted > 2)
    }
}

/// The accesses of one block of a loop to one bank.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) reads: u64,
    pub(super) writes: u64,
    /// The accesses that a pipeline makes only once, outside its loop.
    pub(super) hoisted: u64,
    /// Whether all are those of a loop that has been merged with an inner one, and so are made in few iterations.
    pub(super) are_rare: bool,
}

impl Count {
    pub(super) fn cycles(self, ports: Ports) -> u64 {
        let either = self.reads.div_ceil(ports.reads).max(self.writes.div_ceil(ports.writes));
        either.max((self.reads + self.writes).div_ceil(ports.total))
    }

    /// Those of a pipeline that has taken in the loop around it.
    pub(super) fn merged(self, outer: Self) -> Self {
        let are_rare = self.are_rare || self.reads + self.writes == 0;
        Self {
            reads: self.reads + self.hoisted + outer.reads,
            writes: self.writes + outer.writes,
            hoisted: 0,
            are_rare,
        }
    }
}

/// The elements that the first block of a loop touches through accesses that move alike from block to block.
#[derive(Default)]
struct Touched {
    read: BTreeSet<i128>,
    written: BTreeSet<i128>,
    /// Whether some of the accesses happen only in some blocks.
    is_guarded: bool,
}

/// For each loop with several blocks, the elements that an access moves by in one of them.
type Motion = Vec<(LoopId, i128)>;

impl Model<'_> {
    pub(super) fn direct(&self, array: ArrayId, factors: &Factors, bodies: &[Body]) -> Traffic {
        let storage = self.storage(array);
        let mut traffic = self.no_traffic(array, None, storage.ports());
        for body in bodies {
            if let Some(sweep) = body.sweep.filter(|sweep| sweep.serves(array)) {
                let stencils: Vec<&Stencil> = sweep.stencils.iter().filter(|it| it.array == array).collect();
                traffic.area = stencils
                    .iter()
                    .fold(traffic.area, |sum, it| sum + self.lines(it, factors.blocks(self.nest, body.id)));
                traffic.counts.push(Count { reads: stencils.len() as u64, ..Count::default() });
                continue;
            }
            let touched = self.touched(array, factors, body, false);
            let mut count = self.counts(array, &touched, body, None)[0];
            for access in self.accesses_in(array, factors, body).filter(|access| access.element.is_none()) {
                let copies = factors.copies(self.nest, access.owner);
                if access.is_write {
                    count.writes += copies;
                } else {
                    count.reads += copies;
                }
            }
            traffic.area += self.steering(array, count);
            if matches!(storage, Storage::Bus { has_bursts: true, .. }) && !is_sequential(&touched, body) {
                count.reads *= CYCLES_OF_LONE_WORD;
                count.writes *= CYCLES_OF_LONE_WORD;
            }
            traffic.counts.push(count);
        }
        traffic
    }

    /// The buffers that the array can have. Lanes share banks if that saves block RAMs and costs no cycle.
    pub(super) fn buffered(&self, array: ArrayId, factors: &Factors, bodies: &[Body]) -> Vec<Traffic> {
        let in_banks = |sharing| self.in_banks(array, factors, bodies, sharing);
        let Some(own) = in_banks(Sharing::One) else { return Vec::new() };
        let busiest = own.counts.iter().map(|count| count.cycles(own.ports)).max().unwrap_or(0);
        if busiest > 1 && !self.nest.arrays[array].is_written {
            // Those of a stretch are dealt out in turn, also those that a pipeline makes only once.
            let most_reads = own.counts.iter().map(|count| count.reads + count.hoisted).max().unwrap_or(0);
            let readers = own.ports.reads;
            return [own].into_iter().chain(in_banks(Sharing::Copies(most_reads.div_ceil(readers)))).collect();
        }
        let may_share =
            !own.has_two_halves && own.area.brams > 1 && own.counts.iter().all(|count| count.reads + count.writes <= 1);
        let shared = may_share.then(|| in_banks(Sharing::Two)).flatten();
        vec![shared.filter(|shared| shared.area.brams < own.area.brams && shared.loading <= own.loading).unwrap_or(own)]
    }

    fn in_banks(&self, array: ArrayId, factors: &Factors, bodies: &[Body], sharing: Sharing) -> Option<Traffic> {
        let banks =
            Banks::of(self.nest, array, factors, sharing).filter(|it| it.count() * sharing.copies() <= MOST_BANKS)?;
        let (copies, memories) = (sharing.copies(), banks.count() * sharing.copies());
        let is_lut_ram = banks.depth() <= self.setting.graph.tables.resources.deepest_lut_ram;
        let has_two_halves = self.nest.has_two_halves(array) && banks.depth() > MOST_REGISTERS;
        let depth = if has_two_halves { 2 * banks.depth().next_power_of_two() } else { banks.depth() };
        let ports = match banks.depth() {
            ..=MOST_REGISTERS => Ports::ANY,
            // The loop that copies has the other port.
            _ if has_two_halves => Ports::ONE,
            _ if is_lut_ram => Ports::OF_LUT_RAM,
            _ => Ports::TWO,
        };

        let mut traffic = Traffic { has_two_halves, ..self.no_traffic(array, Some(sharing), ports) };
        let mut most_reads = 1;
        for body in bodies {
            let mut counts = self.counts(array, &self.touched(array, factors, body, true), body, Some(&banks));
            for count in &mut counts {
                (count.reads, count.hoisted) = (count.reads.div_ceil(copies), count.hoisted.div_ceil(copies));
            }
            let busiest = counts.iter().max_by_key(|count| count.reads + count.writes).expect("there is a bank");
            most_reads = most_reads.max(busiest.reads);
            traffic.counts.push(*busiest);
            for count in counts {
                traffic.area += self.steering(array, count) * copies;
            }
        }
        traffic.area += self.bank(array, depth, is_lut_ram, most_reads) * memories;

        let outside = self.storage(array).ports();
        if let Some(window) = banks.grid.loaded.as_ref().filter(|_| !self.nest.arrays[array].is_constant) {
            traffic.loading = self.copying_cycles(array, &banks, window, outside.reads);
            traffic.area += Area::luts(LUTS_OF_COPY + 2 * banks.count());
        }
        if let Some(window) = &banks.grid.stored {
            traffic.storing = self.copying_cycles(array, &banks, window, outside.writes);
            traffic.area += Area::luts(LUTS_OF_COPY) + self.prices.multiplexer(banks.count(), self.width(array));
            traffic.area += self.steering(array, Count { reads: 2, writes: 2, ..Count::default() }) * banks.count();
        }
        Some(traffic)
    }

    fn no_traffic(&self, array: ArrayId, sharing: Option<Sharing>, ports: Ports) -> Traffic {
        let bytes = self.setting.graph.tables.objects[self.nest.arrays[array].object].size;
        Traffic {
            array,
            bytes,
            sharing,
            has_two_halves: false,
            ports,
            counts: Vec::new(),
            area: Area::default(),
            loading: 0.0,
            storing: 0.0,
        }
    }

    fn storage(&self, array: ArrayId) -> Storage {
        self.setting.storage[self.nest.arrays[array].object]
    }

    fn width(&self, array: ArrayId) -> u32 {
        8 * self.nest.arrays[array].element_bytes
    }

    fn accesses_in(&self, array: ArrayId, factors: &Factors, body: &Body) -> impl Iterator<Item = &Access> {
        self.nest.accesses_of(array).filter(move |access| self.body_of(access.owner, factors) == body.id)
    }

    fn touched(&self, array: ArrayId, factors: &Factors, body: &Body, is_buffered: bool) -> BTreeMap<Motion, Touched> {
        let mut by_motion = BTreeMap::<Motion, Touched>::new();
        for access in self.accesses_in(array, factors, body) {
            let Some(element) = &access.element else { continue };
            let moving = element.terms.iter().filter(|(id, _)| factors.blocks(self.nest, **id) > 1);
            let motion = moving.map(|(id, step)| (*id, step * i128::from(factors.of(*id)))).collect();
            let touched = by_motion.entry(motion).or_default();
            let is_free = match access.is_write {
                true => is_buffered && self.nest.updates_in_place(access),
                false => is_buffered || self.nest.can_always_read(access),
            };
            let has_idle_lanes = |id: &LoopId| match is_free {
                true => factors.lanes_of_last_block(self.nest, *id) < factors.of(*id),
                false => factors.has_remainder(self.nest, *id),
            };
            touched.is_guarded |= access.is_conditional || element.terms.keys().any(has_idle_lanes);
            let elements = if access.is_write { &mut touched.written } else { &mut touched.read };
            elements.extend(element.in_first_block(factors));
        }
        by_motion
    }

    /// For each of the `banks`, or else for the whole array.
    fn counts(
        &self,
        array: ArrayId,
        touched: &BTreeMap<Motion, Touched>,
        body: &Body,
        banks: Option<&Banks>,
    ) -> Vec<Count> {
        let mut counts = vec![Count::default(); banks.map_or(1, Banks::count) as usize];
        let accesses: usize = touched.values().map(|it| it.read.len() + it.written.len()).sum();
        let windows = self.setting.windows;
        let keeps_words = body.is_pipeline && accesses <= windows.most_accesses * counts.len();
        let bank = |element: i128| banks.map_or(0, |banks| banks.place(element).bank);

        for (motion, Touched { read, written, is_guarded }) in touched {
            // A constant's word at a known place is no access at all.
            if motion.is_empty() && self.nest.arrays[array].is_constant {
                continue;
            }
            let step = motion.iter().find(|(id, _)| *id == body.id).map_or(0, |(_, step)| *step);
            let stays = keeps_words && step == 0 && (touched.len() == 1 || !self.nest.arrays[array].is_written);
            for &element in read {
                let mut earlier = (1..=i128::from(windows.longest_delay)).map(|delay| element + delay * step);
                let slides = keeps_words && step != 0 && !is_guarded && earlier.any(|other| read.contains(&other));
                let count = &mut counts[bank(element)];
                if stays || slides {
                    count.hoisted += 1;
                } else {
                    count.reads += 1;
                }
            }
            for &element in written {
                let count = &mut counts[bank(element)];
                if stays && !is_guarded {
                    count.hoisted += 1;
                } else {
                    count.writes += 1;
                }
            }
        }
        counts
    }

    /// The multiplexers with which accesses take turns at the ports of a memory.
    fn steering(&self, array: ArrayId, count: Count) -> Area {
        let addresses = count.reads + count.writes + count.hoisted;
        Area::luts(LUTS_OF_ADDRESS * addresses.saturating_sub(1))
            + self.prices.multiplexer(count.writes, self.width(array))
    }

    fn bank(&self, array: ArrayId, depth: u64, is_lut_ram: bool, reads: u64) -> Area {
        let width = self.width(array);
        if depth <= MOST_REGISTERS {
            return self.prices.multiplexer(depth, width) * reads;
        }
        let readers = reads.min(2) as u32;
        if is_lut_ram {
            return self.prices.lut_ram(RamShape { readers, ..RamShape::simple(depth, width, Reading::AtOnce) });
        }
        let simple = RamShape::simple(depth, width, Reading::NextCycle);
        // If both ports read, the scheduler is free to let both write.
        let writers = if self.nest.arrays[array].is_written { readers } else { 1 };
        self.prices.ram(RamShape { readers, writers, writing_readers: if readers > 1 { writers } else { 0 }, ..simple })
    }

    fn lines(&self, stencil: &Stencil, columns: u64) -> Area {
        let width = self.width(stencil.array) * (stencil.rows as u32 - 1);
        let rows = (width > 0).then(|| self.prices.ram(RamShape::simple(columns, width, Reading::NextCycle)));
        rows.unwrap_or_default() + Area::luts(LUTS_OF_COPY)
    }

    fn copying_cycles(&self, array: ArrayId, banks: &Banks, window: &Window, ports: u64) -> f64 {
        let lengths = window.iter().map(|range| (range.end - range.start) as f64);
        let (elements, rows) = (lengths.clone().product::<f64>(), lengths.rev().skip(1).product::<f64>());
        let in_a_cycle = if ports > 1 && banks.suits_pairs() { 2.0 } else { 1.0 };
        let latency = if let Storage::Bus { latency, .. } = self.storage(array) { latency } else { 1 };
        elements / in_a_cycle + rows * CYCLES_BETWEEN_ROWS + f64::from(latency + 2)
    }
}

/// Whether the accesses of a loop go through one run of neighbouring elements, in order.
fn is_sequential(touched: &BTreeMap<Motion, Touched>, body: &Body) -> bool {
    let [(motion, touched)] = touched.iter().collect::<Vec<_>>()[..] else { return false };
    let step = motion.iter().find(|(id, _)| *id == body.id).map_or(0, |(_, step)| *step);
    [&touched.read, &touched.written].into_iter().all(|elements| match (elements.first(), elements.last()) {
        (Some(first), Some(last)) => {
            last - first + 1 == elements.len() as i128 && (1..=last - first + 1).contains(&step)
        }
        _ => true,
    })
}
