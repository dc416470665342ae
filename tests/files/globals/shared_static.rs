// A kernel cannot share a static that is written, with another kernel or with software. One that nobody writes is a table.
// RUN: not cargo rhls synth %s --top balance -o %t 2>&1 | FileCheck %s --check-prefix KERNEL
// RUN: not cargo rhls synth %s --top scale -o %t 2>&1 | FileCheck %s --check-prefix SOFTWARE
// RUN: cargo rhls synth %s --top weigh -o %t
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

static BALANCE: AtomicU32 = AtomicU32::new(0);

#[rhls::kernel]
pub fn deposit(amount: u32) -> u32 {
    BALANCE.fetch_add(amount, Relaxed)
}

// KERNEL: error: the kernel `balance` shares the static `BALANCE` with another kernel
// KERNEL-NEXT: shared_static.rs:[[@LINE+4]]:
// KERNEL: help: pass the value as a `&mut` argument
#[rhls::kernel]
pub fn balance(pending: u32) -> u32 {
    BALANCE.load(Relaxed).wrapping_add(pending)
}

static GAIN: AtomicU32 = AtomicU32::new(1);
static WEIGHTS: [AtomicU32; 2] = [AtomicU32::new(3), AtomicU32::new(5)];
static CALLS: AtomicU32 = AtomicU32::new(0);

pub fn set_gain(gain: u32) {
    GAIN.store(gain, Relaxed);
}

// SOFTWARE: error: the kernel `scale` shares the static `GAIN` with software
// SOFTWARE-NOT: `WEIGHTS`
#[rhls::kernel]
pub fn scale(x: u32) -> u32 {
    x * GAIN.load(Relaxed) + WEIGHTS[0].load(Relaxed)
}

#[rhls::kernel]
pub fn weigh(x: u32) -> u32 {
    WEIGHTS.iter().map(|weight| x * weight.load(Relaxed)).sum::<u32>() + CALLS.fetch_add(1, Relaxed)
}

// Software may call the kernel itself.
pub fn weigh_twice(x: u32) -> u32 {
    weigh(weigh(x))
}
