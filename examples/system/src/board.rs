//! Start-up and the devices of `soc/system.v`.

use core::fmt::{self, Write};

/// The kernel's control bus.
pub const FILTER: usize = 0x4000_0000;
const CONSOLE: *mut u32 = 0x8000_0000_usize as _;
/// Takes 1 for success or 2 for failure, shows it on two LEDs and ends a simulation.
const VERDICT: *mut u32 = 0x8000_0004_usize as _;

core::arch::global_asm!(".section .start, \"ax\"", ".global _start", "_start: la sp, _stack_top", "j {}", sym start);

extern "C" fn start() -> ! {
    stop(crate::run())
}

fn stop(succeeded: bool) -> ! {
    loop {
        // SAFETY: the register is there.
        unsafe { VERDICT.write_volatile(if succeeded { 1 } else { 2 }) }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let _ = writeln!(Console, "{info}");
    stop(false)
}

/// The serial port.
pub struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the register is there, and a write waits until it has room.
        text.bytes().for_each(|byte| unsafe { CONSOLE.write_volatile(byte.into()) });
        Ok(())
    }
}

/// The result of `work`, and the cycles that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let now = || {
        let cycles: u32;
        // SAFETY: it only reads the counter.
        unsafe { core::arch::asm!("rdcycle {}", out(reg) cycles) };
        cycles
    };
    let before = now();
    let result = core::hint::black_box(work());
    (result, now().wrapping_sub(before))
}
