pub mod kernels;

/// A struct for each kernel, which holds its Verilog and simulates it in tests.
pub mod hw {
    rhls::include_kernels!("hw");
}

#[cfg(test)]
mod tests {
    use super::{hw, kernels::FRAME};
    use rhls::Stream;

    fn click() -> Stream<i16> {
        (0..FRAME).map(|at| if at == 1 { -80 } else { 0 }).collect()
    }

    #[test]
    fn hardware_agrees_with_software() -> Result<(), rhls::sim::Error> {
        let mut levels = Stream::new();
        // `check` runs both, and fails at the first difference.
        let run = hw::Envelope::new().check(&mut click(), &mut levels)?;
        assert!(levels.take(4).eq([0, 80, 40, 20]));
        assert!(run.cycles < FRAME as u64 + 16);
        Ok(())
    }

    #[test]
    fn stalls_lose_nothing() -> Result<(), rhls::sim::Error> {
        let mut hardware = hw::Envelope::new().random_stalls(1);
        hardware.check(&mut click(), &mut Stream::new())?;
        Ok(())
    }
}
