//! `cargo test` simulates the kernels. With `RHLS_BOARD=/dev/ttyUSB1` the same tests run on a board.

pub mod kernels;

/// For each kernel: its Verilog, a simulator for tests, and a trait that a board implements.
pub mod hw {
    rhls::include_kernels!("hw");
}

/// The application, written once for the function, the simulator and the board.
pub fn energy<K: hw::DotKernel>(kernel: &mut K, signal: &[i16]) -> Result<i32, K::Error> {
    kernel.dot(signal, signal)
}

#[cfg(test)]
mod tests {
    use super::hw;

    #[test]
    fn hardware_agrees_with_software() -> Result<(), rhls::sim::Error> {
        assert_eq!(hw::Dot::new().check(&[3, -4, 12], &[3, -4, 12])?.value, 169);

        let mut values = [1000; 64];
        hw::Accumulate::new().check(&mut values)?;
        assert_eq!(values[63], 64_000);
        Ok(())
    }
}
