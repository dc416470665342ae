//! Smooths a step with the FIR filter in `kernels/fir.c`, as hardware.

mod hw {
    rhls::include_kernels!("hw");
}

/// Eight taps of one eighth.
const MOVING_AVERAGE: [i16; 8] = [4096; 8];

fn main() -> Result<(), rhls::sim::Error> {
    let mut output = [0; 64];
    // `check` runs the Verilog and the C, and fails if they differ.
    let run = hw::Fir::new().check(&[800; 64], &MOVING_AVERAGE, &mut output)?;
    println!("verilog: {}", hw::Fir::VERILOG_PATH);
    println!("result:  peak {}, output starts {:?}, as in software", run.value, &output[..10]);
    println!("cycles:  {}", run.cycles);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_becomes_a_ramp() -> Result<(), rhls::sim::Error> {
        let mut output = [0; 64];
        let run = hw::Fir::new().call(&[800; 64], &MOVING_AVERAGE, &mut output)?;
        assert_eq!(output[..10], [100, 200, 300, 400, 500, 600, 700, 800, 800, 800]);
        assert_eq!(run.value, 800);
        Ok(())
    }

    #[test]
    fn an_impulse_gives_the_taps() -> Result<(), rhls::sim::Error> {
        let (mut impulse, mut output) = ([0; 64], [1; 64]);
        impulse[0] = i16::MIN;
        let run = hw::Fir::new().call(&impulse, &[1, -2, 3, -4, 5, -6, 70, -8], &mut output)?;
        assert_eq!(output[..9], [-1, 2, -3, 4, -5, 6, -70, 8, 0]);
        assert_eq!(run.value, 70);
        Ok(())
    }

    #[test]
    fn hardware_and_software_agree_on_noise() -> Result<(), rhls::sim::Error> {
        let mut state = 1_u32;
        let mut noise = |_| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) as i16
        };
        let mut fir = hw::Fir::new();
        for _ in 0..20 {
            fir.check(&std::array::from_fn(&mut noise), &std::array::from_fn(&mut noise), &mut [0; 64])?;
        }
        Ok(())
    }
}
