//! Runs the CRC's Verilog.

use crc_example::kernels;
use rhls::sim::Error;

mod hw {
    rhls::include_kernels!("hw");
}

#[test]
fn gives_the_standard_check_value() -> Result<(), Error> {
    assert_eq!(hw::Crc32::new().call(b"123456789")?.value, 0xcbf4_3926);
    Ok(())
}

#[test]
fn agrees_with_software_at_every_length() -> Result<(), Error> {
    let data: Vec<u8> = (0..70_u8).map(|index| index.wrapping_mul(157)).collect();
    let mut crc = hw::Crc32::new();
    for length in 0..=data.len() {
        assert_eq!(crc.call(&data[..length])?.value, kernels::crc32(&data[..length]));
    }
    Ok(())
}

#[test]
fn slow_memory_changes_only_the_time() -> Result<(), Error> {
    let data = [0xa5; 100];
    let fast = hw::Crc32::new().check(&data)?;
    let slow = hw::Crc32::new().memory_latency(10).random_stalls(1).check(&data)?;
    assert!(slow.cycles > fast.cycles);
    Ok(())
}
