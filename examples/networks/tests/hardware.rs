//! Each `check` runs the Verilog and the native processes, and compares them.

use networks_example::hw;
use networks_example::radio::{self, LEVEL};
use networks_example::udp::Word;
use rhls::Stream;
use rhls::sim::Error;

/// An Ethernet frame of 64 bytes with this IP protocol and destination port.
fn frame(protocol: u8, port: u16) -> Vec<Word> {
    let mut bytes: Vec<u8> = (0..64).collect();
    bytes[12..15].copy_from_slice(&[0x08, 0x00, 0x45]);
    bytes[20..24].copy_from_slice(&[0x40, 0x00, 64, protocol]);
    bytes[36..38].copy_from_slice(&port.to_be_bytes());
    let word =
        |(index, data): (usize, &[u8; 8])| Word { data: u64::from_le_bytes(*data), keep: 0xff, last: index == 7 };
    bytes.as_chunks().0.iter().enumerate().map(word).collect()
}

#[test]
fn frames_pass_back_to_back() -> Result<(), Error> {
    let (mut filter, mut wanted, mut passed, mut dropped) = (hw::UdpFilter::new(), Stream::new(), 0, 0);
    let mut frames: Stream<Word> = (0..100).flat_map(|_| frame(17, 53)).collect();
    let run = filter.check(&mut frames, &mut wanted, &53, &mut passed, &mut dropped)?;
    println!("{} cycles for 800 words", run.cycles);
    assert!(run.cycles < 800 * 100 / 95);
    assert_eq!((wanted.count(), passed, dropped), (800, 100, 0));
    Ok(())
}

#[test]
fn a_frame_may_span_calls() -> Result<(), Error> {
    let (mut filter, mut wanted, mut passed, mut dropped) = (hw::UdpFilter::new(), Stream::new(), 0, 0);
    let runt = [Word { data: 0, keep: 1, last: true }];
    let words = [&frame(6, 53)[..], &frame(17, 53), &runt, &frame(17, 54), &frame(17, 53)].concat();
    filter = filter.random_stalls(1);
    for part in words.chunks(11) {
        filter.check(&mut part.iter().copied().collect(), &mut wanted, &53, &mut passed, &mut dropped)?;
    }
    assert!(wanted.eq([frame(17, 53), frame(17, 53)].concat()));
    assert_eq!((passed, dropped), (2, 3));
    Ok(())
}

#[test]
fn firmware_changes_the_port_and_reads_the_counters() -> Result<(), rhls::driver::Error> {
    let mut driver = hw::UdpFilter::new().into_driver();
    driver.run(&53)?;
    for (port, counts) in [(53, (1, 2)), (123, (3, 3))] {
        driver.set_port(port)?;
        driver.platform().send("frames", &[frame(17, 53), frame(17, 123), frame(17, 123)].concat());
        driver.platform().wait_for_interrupt(100);
        assert_eq!((driver.get_passed()?, driver.get_dropped()?), counts);
        assert_eq!(driver.platform().receive::<Word>("wanted").last(), frame(17, port).pop());
    }
    assert!(driver.is_running()?);
    driver.stop()?;
    assert!(!driver.is_running()?);
    Ok(())
}

/// A tone that is slow enough to pass the filter.
fn tone(amplitude: f32) -> Stream<i16> {
    (0..4000_u16).map(|time| (amplitude * (f32::from(time) / 8.0).sin()) as i16).collect()
}

fn final_level(samples: Stream<i16>) -> i32 {
    samples.skip(3000).map(|sample| i32::from(sample).abs()).sum::<i32>() / 1000
}

#[test]
fn the_gain_loop_levels_a_sample_a_cycle() -> Result<(), Error> {
    let mut front_end = hw::FrontEnd::new();
    for amplitude in [1500.0, 12000.0] {
        let mut levelled = Stream::new();
        let run = front_end.check(&mut tone(amplitude), &mut levelled)?;
        println!("{} cycles for 4000 samples", run.cycles);
        assert!(run.cycles < 4000 * 101 / 100);
        assert!(final_level(levelled).abs_diff(LEVEL) < 200);
    }
    front_end.random_stalls(1).check(&mut tone(500.0), &mut Stream::new()).map(drop)
}

#[test]
fn on_threads_it_gives_the_same_samples() -> Result<(), Error> {
    let (mut simulated, mut threaded) = (Stream::new(), Stream::new());
    hw::FrontEnd::new().call(&mut tone(900.0), &mut simulated)?;
    radio::front_end(&mut tone(900.0), &mut threaded);
    assert!(simulated.eq(threaded));
    Ok(())
}
