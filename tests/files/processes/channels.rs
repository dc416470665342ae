// A receiver's iterator ends when its sender is dropped, and each process spawned in a loop has locals of its own.
// RUN: cargo rhls cosim %s %S/inputs/channels.c --top reversed_thrice
use rhls::{Receiver, Sender, channel, scope};

fn reverse_blocks(from: Receiver<u32>, to: Sender<u32>, addend: u32) {
    let (mut block, mut count) = ([0; 64], 0);
    for value in from {
        block[count % 64] = value;
        count += 1;
        if count % 64 == 0 {
            block.iter().rev().for_each(|value| to.send(value + addend));
        }
    }
}

#[rhls::kernel]
pub fn reversed_thrice(values: &[u32; 128], result: &mut [u32; 128]) -> u32 {
    scope(|scope| {
        let (first, mut from) = channel();
        scope.spawn(move || values.iter().for_each(|value| first.send(*value)));
        for stage in 1..4 {
            let (to, next) = channel();
            scope.spawn(move || reverse_blocks(from, to, stage));
            from = next;
        }
        let mut count = 0;
        for value in from {
            result[count % 128] = value;
            count += 1;
        }
        count as u32
    })
}
