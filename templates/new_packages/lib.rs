/// A struct for each kernel, which holds its Verilog and simulates it in tests.
pub mod hw {
    rhls::include_kernels!("hw");
}

#[cfg(test)]
mod tests {
    use super::hw;

    #[test]
    fn hardware_agrees_with_software() -> Result<(), rhls::sim::Error> {
        let a = std::array::from_fn(|index| index as i16);
        // `check` runs both, and fails at the first difference.
        let run = hw::Dot::new().check(&a, &[-2; 64])?;
        assert_eq!(run.value, -4032);
        println!("{} cycles in {}", run.cycles, hw::Dot::VERILOG_PATH);
        Ok(())
    }
}
