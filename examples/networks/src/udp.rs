//! Forwards the Ethernet frames that carry UDP to one port, and drops all others.

use rhls::{Receiver, Sender, Stream, channel, read_live, scope, sync_channel, write_live};

/// Eight bytes of a frame on AXI4-Stream. The first is the lowest of `data`.
#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
pub struct Word {
    pub data: u64,
    pub keep: u8,
    pub last: bool,
}

impl rhls::Beat for Word {
    fn is_last(&self) -> bool {
        self.last
    }
}

/// The word that has the destination port, in its bytes 4 and 5.
const PORT_WORD: u8 = 4;

/// Whether word number `index` is as it must be in UDP over IPv4, with no options and no fragments.
fn suits(index: u8, word: Word, port: u16) -> bool {
    let bytes = word.data.to_le_bytes();
    match index {
        1 => matches!(bytes, [_, _, _, _, 0x08, 0x00, 0x45, _]),
        2 => matches!(bytes, [_, _, _, _, 0x00 | 0x40, 0x00, _, 17]),
        PORT_WORD => u16::from_be_bytes([bytes[4], bytes[5]]) == port && word.keep & 0x20 != 0,
        _ => true,
    }
}

/// Passes each word on at once, and gives a verdict for each frame as soon as that is known.
fn inspect(frames: &mut Stream<Word>, port: &u16, held: Sender<Word>, verdicts: Sender<bool>) {
    loop {
        let (mut index, mut is_wanted) = (0, true);
        for word in frames.packet() {
            held.send(word);
            is_wanted &= suits(index, word, read_live(port));
            if index == PORT_WORD || index < PORT_WORD && word.last {
                verdicts.send(is_wanted && index == PORT_WORD);
            }
            index += u8::from(index <= PORT_WORD);
        }
    }
}

fn forward(held: Receiver<Word>, verdicts: Receiver<bool>, wanted: &mut Stream<Word>, outcomes: Sender<bool>) {
    for is_wanted in verdicts {
        for word in &held {
            if is_wanted {
                wanted.write(word);
            }
            if word.last {
                break;
            }
        }
        outcomes.send(is_wanted);
    }
}

fn count(outcomes: Receiver<bool>, passed: &mut u32, dropped: &mut u32) {
    let (mut passes, mut drops) = (0_u32, 0_u32);
    for has_passed in outcomes {
        passes = passes.wrapping_add(has_passed.into());
        drops = drops.wrapping_add((!has_passed).into());
        write_live(passed, passes);
        write_live(dropped, drops);
    }
}

/// Software may change `port` and read the counters while this runs.
#[rhls::kernel]
#[interface(s_axilite)]
pub fn udp_filter(
    #[interface(axis)] frames: &mut Stream<Word>,
    #[interface(axis)] wanted: &mut Stream<Word>,
    port: &u16,
    passed: &mut u32,
    dropped: &mut u32,
) {
    // A frame waits for its verdict until its port has come.
    let (to_hold, held) = sync_channel(8);
    let (to_judge, verdicts) = channel();
    let (to_count, outcomes) = channel();
    scope(|scope| {
        scope.spawn(|| inspect(frames, port, to_hold, to_judge));
        scope.spawn(|| forward(held, verdicts, wanted, to_count));
        scope.spawn(|| count(outcomes, passed, dropped));
    });
}
