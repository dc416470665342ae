//! Ordinary Rust, which `build.rs` also turns into Verilog.

const POLYNOMIAL: u32 = 0xedb8_8320;

#[rhls::directives]
fn update(crc: u32, byte: u8) -> u32 {
    let mut crc = crc ^ u32::from(byte);
    #[unroll]
    for _ in 0..8 {
        crc = if crc & 1 == 1 { (crc >> 1) ^ POLYNOMIAL } else { crc >> 1 };
    }
    crc
}

/// The CRC-32 of Ethernet and zip. The slice becomes a memory port.
#[rhls::kernel]
pub fn crc32(data: &[u8]) -> u32 {
    !data.iter().fold(!0, |crc, &byte| update(crc, byte))
}
