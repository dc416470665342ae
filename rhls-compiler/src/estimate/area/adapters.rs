//! Lists the registers, sums, multiplexers and RAMs in the Verilog of each adapter.
//!
//! Each function follows the file of its name in `netlist/adapter`. `control` counts the gates that steer the rest.

use super::gates::{Bit, ZERO};
use crate::device::{Area, Prices, RamShape, Reading};
use crate::netlist::adapter::{AdapterModule, Buffer, Bursts, Client, Master, Sequence};

/// The bits of the numbers by which an AXI port orders its reads and writes.
const NUMBER: u32 = 12;
/// The bits of the length of a burst, and of the count of those that are under way.
const LENGTH: u32 = 8;
const IN_FLIGHT: u32 = 9;

/// `input` gives the bits on a port. Synthesis drops what only constants lead to.
pub(super) fn area<'a>(adapter: AdapterModule, prices: &Prices, input: impl Fn(&str) -> &'a [Bit]) -> Area {
    let parts = Parts(prices);
    match adapter {
        AdapterModule::Access { address_bits, steps } => {
            registers(address_bits + steps + 67) + prices.gates(32, 2) + parts.control(2 + steps)
        }
        AdapterModule::AxiMaster(master) => parts.axi_master(master),
        AdapterModule::AxiPort(client, bursts) => parts.axi_port(client, bursts),
        AdapterModule::AxiSlave { address_bits } => {
            registers(5) + prices.multiplexer(2, address_bits - 2) + parts.control(9)
        }
        AdapterModule::AxiVolatilePort(client) => {
            registers(word_address(client) + 17 * client.word_bytes + 5) + parts.lanes(client) + parts.control(12)
        }
        AdapterModule::Buffer(buffer) => parts.buffer(buffer, input("ce"), input("we")),
        AdapterModule::Call => registers(7) + parts.control(16),
        AdapterModule::Control { .. } => registers(14) + parts.control(36),
        AdapterModule::Give { width } => registers(width + 1) + parts.control(2),
        AdapterModule::InputRegister { words, is_live } => {
            let bits = 32 * words.count;
            let stores = if input("stores") == [ZERO] { Area::default() } else { prices.multiplexer(2, bits) };
            registers(if is_live { bits } else { 2 * bits }) + stores + parts.control(22 * words.count)
        }
        AdapterModule::OutputRegister(words) => registers(32 * words.count + 1) + parts.control(4 + 16 * words.count),
        AdapterModule::Sink(sequence) => parts.sink(sequence),
        AdapterModule::Slice { width, forward, reverse } => parts.slice(width, forward, reverse),
        AdapterModule::Source { sequence, .. } => parts.source(sequence),
        AdapterModule::Take { width, .. } => registers(width + 2) + parts.control(4),
        AdapterModule::WishboneMaster(master) => parts.wishbone_master(master),
        AdapterModule::WishbonePort(client) => {
            let data = if input("write") == [ZERO] { 0 } else { 8 * client.word_bytes };
            let request = parts.slice(word_address(client) + client.word_bytes + data, true, true);
            request + registers(8 * client.word_bytes + 2) + parts.lanes(client)
        }
        AdapterModule::WishboneSlave { .. } => registers(3) + parts.control(5),
    }
}

fn registers(bits: u32) -> Area {
    Area::flip_flops(bits.into())
}

/// The bits of an address that are not always zero.
fn word_address(client: Client) -> u32 {
    client.address_bits - client.word_bytes.ilog2()
}

fn beat_address(client: Client) -> u32 {
    client.address_bits - client.beat_bytes.ilog2()
}

struct Parts<'a>(&'a Prices);

impl Parts<'_> {
    fn control(&self, gates: u32) -> Area {
        self.0.gates(gates, 4)
    }

    fn counter(&self, width: u32) -> Area {
        registers(width) + self.0.adder(width)
    }

    fn equal(&self, width: u32) -> Area {
        self.0.gates(1, 2 * width)
    }

    fn fifo(&self, width: u32, address_bits: u32) -> Area {
        let words = self.0.lut_ram(RamShape::simple(1 << address_bits, width, Reading::FromRegister));
        words + (self.counter(address_bits + 1) + self.equal(address_bits + 1)) * 2
    }

    fn slice(&self, width: u32, forward: bool, reverse: bool) -> Area {
        let spare = registers(width + 1) + self.0.multiplexer(2, width) + self.control(2);
        (registers(width + 1) + self.control(2)) * forward.into() + spare * reverse.into()
    }

    /// What finds a word in its beat.
    fn lanes(&self, client: Client) -> Area {
        let lanes = client.beat_bytes / client.word_bytes;
        self.0.multiplexer(lanes.into(), 8 * client.word_bytes) + self.control(lanes)
    }

    /// An arbiter, and the register of what its winner asks for.
    fn turns(&self, clients: u32, width: u32) -> Area {
        if clients == 0 {
            return Area::default();
        }
        registers(width) + self.0.multiplexer(clients.into(), width) + self.control(2 + 4 * clients)
    }

    fn axi_master(&self, master: Master) -> Area {
        let burst = master.address_bits - master.beat_bytes.ilog2() + LENGTH;
        let beats = self.0.multiplexer(master.writers.into(), 9 * master.beat_bytes);
        let beat_counter = if master.writers > 0 { self.counter(LENGTH) } else { Area::default() };
        self.turns(master.readers, burst) + self.turns(master.writers, burst) + beats + beat_counter
    }

    fn wishbone_master(&self, master: Master) -> Area {
        let request = self.turns(master.clients, master.address_bits + master.beat_bytes);
        request + self.turns(master.writers, 8 * master.beat_bytes) + self.counter(4)
    }

    fn axi_port(&self, client: Client, bursts: Bursts) -> Area {
        let payload = if bursts.writes { 8 * client.word_bytes } else { 0 };
        let request = word_address(client) + payload;
        let mut area = registers(request + 2) + self.slice(request + 2, true, true) + self.control(6);
        if bursts.reads {
            area += self.history(client) + self.axi_reader(client, bursts);
        }
        if bursts.writes {
            area += self.history(client) + self.axi_writer(client, bursts);
        }
        let orders = u64::from(bursts.reads_wait) + u64::from(bursts.writes_wait);
        if orders > 0 {
            let numbers = self.0.lut_ram(RamShape::simple(256, NUMBER, Reading::FromRegister));
            let rival = self.slice(NUMBER, true, true) + self.0.multiplexer(orders, NUMBER);
            area += (numbers + (self.counter(NUMBER) + self.0.adder(NUMBER)) * 2) * orders + rival;
        }
        area
    }

    /// Without the numbers, which only a port that keeps an order needs.
    fn history(&self, client: Client) -> Area {
        let in_page = 12 - client.beat_bytes.ilog2();
        let last = registers(beat_address(client)) + self.equal(beat_address(client));
        last + registers(in_page + 1) + self.equal(in_page + 1) + self.0.adder(in_page)
    }

    /// What the reader and the writer both have, to gather a burst and to offer it.
    fn bursts(&self, client: Client) -> Area {
        let in_flight = self.counter(IN_FLIGHT) + self.0.adder(IN_FLIGHT);
        let queue = self.slice(beat_address(client) + LENGTH, true, true);
        registers(beat_address(client)) + self.counter(LENGTH) + in_flight + queue + self.control(18)
    }

    fn axi_reader(&self, client: Client, bursts: Bursts) -> Area {
        let beat = 8 * client.beat_bytes;
        let queues =
            self.fifo(client.beat_bytes.ilog2() + 1, bursts.word_queue_bits) + self.fifo(beat, bursts.beat_queue_bits);
        self.bursts(client) + queues + self.counter(LENGTH) + registers(beat + 2) + self.lanes(client)
    }

    fn axi_writer(&self, client: Client, bursts: Bursts) -> Area {
        let address_bits = |most: u32| most.next_power_of_two().ilog2() + 1;
        let beat = 9 * client.beat_bytes;
        let queues = self.fifo(beat, address_bits(bursts.longest_write))
            + self.fifo(if bursts.reads_wait { NUMBER } else { 0 }, address_bits(bursts.writes_outstanding));
        let counts = 1 + u64::from(bursts.reads_wait);
        let numbers = (self.counter(NUMBER) + self.0.adder(NUMBER)) * counts + self.equal(NUMBER);
        self.bursts(client) + queues + numbers + registers(beat + 8) + self.control(2 * client.beat_bytes + 14)
    }

    fn source(&self, sequence: Sequence) -> Area {
        let (index, word) = (sequence.address_bits - sequence.word_bytes.ilog2(), 8 * sequence.word_bytes);
        let words = self.0.ram(RamShape::simple(1 << sequence.window_bits, word, Reading::FromRegister));
        let position = self.counter(index) + self.0.adder(index) * 2 + self.equal(index) * 2;
        let answer = registers(word) + self.0.multiplexer(u64::from(sequence.parts) + 1, word);
        words + self.slice(index, true, true) + position + answer + self.control(10)
    }

    fn sink(&self, sequence: Sequence) -> Area {
        let (index, word) = (sequence.address_bits - sequence.word_bytes.ilog2(), 8 * sequence.word_bytes);
        let slots = 1 << sequence.window_bits;
        let values = self.0.ram(RamShape::simple(slots.into(), 8, Reading::AtOnce));
        let has = registers(slots) + self.control(2 * slots) + self.0.multiplexer(slots.into(), 1);
        let position = self.counter(index) + self.0.adder(index) + self.0.gates(1, index);
        let request = self.slice(index + word, true, true);
        values * sequence.word_bytes.into()
            + has
            + position
            + request
            + registers(word * sequence.parts)
            + self.control(16)
    }

    /// `enables` has a bit for each port of the core, and `write_enables` one for each of its bytes.
    fn buffer(&self, buffer: Buffer, enables: &[Bit], write_enables: &[Bit]) -> Area {
        let word = 8 * buffer.word_bytes;
        let mut area = self.0.multiplexer(buffer.banks.into(), word) + self.control(24 + 8 * buffer.word_bytes);
        if buffer.word_bytes != 4 {
            area += self.0.multiplexer(u64::from(word.max(32) / word.min(32)), word.min(32));
        }
        for (enables, write_enables) in enables.chunks(2).zip(write_enables.chunks(2 * buffer.word_bytes as usize)) {
            let first_writes = write_enables[..buffer.word_bytes as usize].iter().any(|enable| *enable != ZERO);
            area += self.buffer_bank(buffer, first_writes, enables[1] != ZERO);
        }
        area
    }

    fn buffer_bank(&self, buffer: Buffer, first_writes: bool, has_second: bool) -> Area {
        let word = 8 * buffer.word_bytes;
        let writers = if first_writes && !buffer.has_one_writer { 2 } else { 1 };
        let words = self.0.ram(RamShape {
            lanes: buffer.word_bytes,
            writers,
            readers: 2,
            writing_readers: if first_writes && buffer.has_one_writer { 0 } else { writers },
            ..RamShape::simple(buffer.bank_depth, word, Reading::NextCycle)
        });
        let detour = registers(word) + self.0.multiplexer(2, word);
        let mut area = words + detour + self.equal(buffer.address_bits) + self.control(2 * buffer.word_bytes);
        if first_writes {
            area += detour;
        }
        if has_second {
            area += detour + self.0.multiplexer(2, buffer.address_bits + word);
        }
        area
    }
}
