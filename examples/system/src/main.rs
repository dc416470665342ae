//! The firmware: runs the filter in software and in hardware, and prints the cycles of each.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
mod board;

#[cfg(target_os = "none")]
fn run() -> bool {
    use board::{Console, FILTER, timed};
    use core::fmt::Write;
    use rhls::driver::{Mmio, Software};
    use system_example::{SAMPLES, hw, noise, smooth};

    // SAFETY: `soc/system.v` has the kernel there, and its master reaches all the RAM at the processor's addresses.
    let mut driver = hw::FilterDriver::new(unsafe { Mmio::new(FILTER) }).timeout(100_000);
    let (samples, mut expected, mut smoothed) = (core::hint::black_box(noise()), [0; SAMPLES], [0; SAMPLES]);
    let (Ok(in_software), software) = timed(|| smooth(&mut Software, &samples, &mut expected));
    let (in_hardware, hardware) = timed(|| smooth(&mut driver, &samples, &mut smoothed));

    let agree = in_hardware == Ok(in_software) && smoothed == expected;
    let _ = writeln!(Console, "software: {software} cycles, {in_software} clipped");
    let _ = writeln!(Console, "hardware: {hardware} cycles, {in_hardware:?} clipped");
    let _ =
        writeln!(Console, "{}, {} times faster", if agree { "same answer" } else { "MISMATCH" }, software / hardware);
    agree
}

#[cfg(not(target_os = "none"))]
fn main() {
    eprintln!("This is firmware for a RISC-V core. `examples/system/run simulate` builds and runs it.");
    std::process::exit(1);
}
