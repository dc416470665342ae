//! The part of the firmware that is the same on every board. Build it with `cargo build --target YOUR_TARGET`.

#![no_std]

pub mod kernels;

/// For each kernel: its Verilog, its driver, and a simulator for tests.
pub mod hw {
    rhls::include_kernels!("hw");
}

/// Where the kernel's registers are on your bus.
pub const BASE: usize = 0x4000_0000;

/// The application, written once for the function, the simulator and the hardware.
pub fn energy<K: hw::DotKernel>(kernel: &mut K, signal: &[i16]) -> Result<i64, K::Error> {
    kernel.dot(signal, signal)
}

/// What `main` calls on the board.
///
/// # Safety
///
/// The kernel must be at [`BASE`], and nothing else may use it meanwhile.
pub unsafe fn energy_in_hardware(signal: &[i16]) -> Result<i64, rhls::driver::Error> {
    // SAFETY: the caller vouches for the address.
    let registers = unsafe { rhls::driver::Mmio::new(BASE) };
    energy(&mut hw::DotDriver::new(registers), signal)
}

#[cfg(test)]
mod tests {
    use super::{energy, hw};

    #[test]
    fn hardware_agrees_with_software() {
        let signal = [3, -4, 12];
        assert_eq!(energy(&mut rhls::driver::Software, &signal).unwrap(), 169);
        // The real driver, on the simulated buses.
        let mut driver = hw::Dot::new().into_driver();
        assert_eq!(energy(&mut driver, &signal).unwrap(), 169);
    }
}
