//! Runs the drivers that ship against the Verilog of their buses.

mod kernels;

use std::task::{Context, Poll, Waker};

use kernels::Range;
use rhls::driver::{Buffer, Call, Error, Platform, Software};
use rhls::sim::Bus;
use system_example::{SAMPLES, hw, noise, smooth};

mod more {
    rhls::include_kernels!("more");
}

fn words(count: u32) -> Vec<u32> {
    (0..count).map(|index| index.wrapping_mul(0x9e37_79b9)).collect()
}

#[track_caller]
fn assert_copies(driver: &mut more::CopyDriver<impl Platform>) {
    let (from, mut to) = (words(50), [0; 50]);
    assert_eq!(driver.call(&from, &mut to), Ok(()));
    assert_eq!(from, to);
}

#[test]
fn the_application_gets_one_answer_from_software_simulator_and_driver() {
    fn answer(mut kernel: impl hw::FilterKernel) -> (u32, [i16; SAMPLES]) {
        let mut smoothed = [0; SAMPLES];
        (smooth(&mut kernel, &noise(), &mut smoothed).unwrap(), smoothed)
    }
    let expected = answer(Software);
    assert!(expected.0 > 0);
    assert_eq!(answer(hw::Filter::new().random_stalls(1)), expected);
    assert_eq!(answer(hw::Filter::new().random_stalls(2).into_driver()), expected);
}

#[test]
fn a_copy_fills_nine_tenths_of_the_bus_at_latency_30() {
    let (from, mut to) = (words(4096), vec![0; 4096]);
    let cycles = more::Copy::new().memory_latency(30).check(&from, &mut to).unwrap().cycles;
    println!("4096 beats each way in {cycles} cycles");
    assert!(cycles * 9 <= 4096 * 10);
}

#[test]
fn registers_and_buffers_carry_any_value() {
    use more::LimitKernel;
    let mut driver = more::Limit::new().random_stalls(3).into_driver();
    for (low, high) in [(-5, 9), (-128, 127), (0, 0)] {
        let mut hardware = ([3, -100, 7, 127, 0, -5, 10], rhls::Int::new(77).unwrap());
        let mut software = hardware;
        let Ok(expected) = Software.limit(Range { low, high }, &mut software.0, &mut software.1);
        assert_eq!(driver.limit(Range { low, high }, &mut hardware.0, &mut hardware.1), Ok(expected));
        assert_eq!(hardware, software);
    }
}

#[test]
fn a_kernel_in_c_gets_a_driver_too() {
    let mut driver = more::Weigh::new().random_stalls(5).into_driver();
    let (mut items, mut total) = ([(1 << 40, 2), (7, 0)].map(|(mass, kind)| more::Item { mass, kind }), 100);
    assert_eq!(driver.call(&mut items, 2, &[10, 20], &mut total), Err(Error::UnsuitableBuffer));
    assert_eq!(driver.call(&mut items, 2, &[10, 20, -3], &mut total), Ok(()));
    assert_eq!((items.map(|item| item.mass), total), ([-3 << 40, 70], 170 - (3 << 40)));
    // On any other platform than the simulator's, C could leave its buffers.
    let mut unconfined = more::WeighDriver::new(Misled(driver.platform(), |_, address| address));
    // SAFETY: the call is waited for, and the count and the kinds are in range.
    assert_eq!(unsafe { unconfined.start(&mut items, 1, &[0, 0, 0], &mut total) }.unwrap().wait(), Ok(()));
    assert_eq!(items.map(|item| item.mass), [0, 70]);
    assert!(more::Weigh::VERILOG.contains("[31:0] m_wb_gmem_dat_w"));
}

#[test]
fn a_trap_names_its_place() {
    let mut driver = hw::Filter::new().into_driver();
    let Err(Error::Trap(trap)) = driver.call([0; 16], &[1, 2], &mut [0]) else { panic!("no trap") };
    assert!(trap.message.contains("one output for each") && trap.file.ends_with("kernels.rs"), "{trap:?}");
    assert_eq!(driver.call([0; 16], &[1], &mut [0]), Ok(0));
}

#[test]
fn a_call_can_sleep_until_its_interrupt() {
    let (mut driver, from, mut to, mut wakes) = (more::Copy::new().into_driver(), words(500), [0; 500], 0);
    // SAFETY: the call is awaited.
    let call = unsafe { driver.start(&from, &mut to) }.unwrap().on_interrupt(async |bus: &mut Bus| {
        assert!(bus.wait_for_interrupt(10_000));
        wakes += 1;
    });
    assert_eq!(Box::pin(call).as_mut().poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok(())));
    assert_eq!((wakes, &to[..]), (1, &from[..]));
    assert!(!driver.platform().wait_for_interrupt(0));
}

#[test]
fn a_call_that_is_cut_short_leaves_the_kernel_ready() {
    let mut driver = more::Copy::new().random_stalls(4).into_driver().timeout(100);
    let (from, mut to) = (words(3000), vec![0; 3000]);
    assert_eq!(driver.call(&from, &mut to), Err(Error::Timeout));
    assert_copies(&mut driver);
    for cycles in 0..150 {
        // SAFETY: the call is waited for or dropped.
        let mut call = unsafe { driver.start(&from, &mut to) }.unwrap();
        call.platform().wait_for_interrupt(cycles);
        if cycles % 3 == 0 {
            drop(call);
        } else {
            call.platform().reset();
            assert_eq!(call.wait(), Err(Error::Interrupted));
        }
        assert_copies(&mut driver);
    }
}

type Translation = fn(Buffer, u64) -> u64;

/// A platform that gives the kernel other addresses than those of its buffers.
struct Misled<'a>(&'a mut Bus, Translation);

// SAFETY: the simulated bus answers a wrong address with an error.
unsafe impl Platform for Misled<'_> {
    unsafe fn read(&mut self, offset: u32) -> u32 {
        unsafe { self.0.read(offset) }
    }

    unsafe fn write(&mut self, offset: u32, value: u32) {
        unsafe { self.0.write(offset, value) }
    }

    unsafe fn lend(&mut self, buffer: Buffer) -> u64 {
        self.1(buffer, unsafe { self.0.lend(buffer) })
    }

    unsafe fn reclaim(&mut self, buffer: Buffer) {
        unsafe { self.0.reclaim(buffer) }
    }
}

#[test]
fn wrong_addresses_and_wrong_bitstreams_are_errors() {
    let (mut copy, mut filter) = (more::Copy::new().into_driver(), hw::Filter::new().into_driver());
    let cases: [(Translation, Error); 3] = [
        (|buffer, address| if buffer.writable { address } else { 0x1000 }, Error::Bus),
        (|buffer, address| if buffer.writable { 0x1000 } else { address }, Error::Bus),
        (|buffer, _| 0x1000 + u64::from(buffer.writable) * 4, Error::Overlap),
    ];
    for (translate, error) in cases {
        let (mut to, mut filtered) = ([7; 99], [7; 99]);
        assert_eq!(more::CopyDriver::new(Misled(copy.platform(), translate)).call(&words(99), &mut to), Err(error));
        let mut misled = hw::FilterDriver::new(Misled(filter.platform(), translate));
        assert_eq!(misled.call([9; 16], &[1; 99], &mut filtered), Err(error));
        assert_eq!((to, filtered), ([7; 99], [7; 99]));
        assert_copies(&mut copy);
        assert_eq!(filter.call([0; 16], &[1], &mut [0]), Ok(0));
    }
    let mut stale = more::CopyDriver::new(Misled(filter.platform(), |_, address| address));
    assert_eq!(stale.call(&[], &mut []), Err(Error::WrongInterface));
}

#[test]
fn a_kernel_that_starts_by_itself_has_its_registers_set_and_read() -> Result<(), Error> {
    let mut driver = more::Amplify::new().into_driver();
    for gain in [3, -5] {
        driver.set_gain(gain)?;
        driver.platform().send("samples", &[1, 2, 3, 4]);
        driver.platform().wait_for_interrupt(50);
        assert!(driver.platform().receive::<i32>("louder").eq([gain, 2 * gain, 3 * gain, 4 * gain]));
        assert_eq!(driver.get_last()?, 4 * gain);
    }
    Ok(())
}
