//! Checks the hardware against published values. `check` also compares it with the crates run as software.

use rhls::sim::Error;
// `check` finds the kernels' software in the crates that are linked.
use {crates_example as _, signal_kernels as _};

mod hw {
    rhls::include_kernels!("hw");
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// FIPS 180-2, appendix B.
#[test]
fn sha256() -> Result<(), Error> {
    let (mut sha256, mut digest) = (hw::Sha256::new(), [0; 32]);
    sha256.check(b"abc", &mut digest)?;
    assert_eq!(hex(&digest), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    sha256.check(b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", &mut digest)?;
    assert_eq!(hex(&digest), "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    for length in [0, 55, 63, 64, 65, 200] {
        sha256.check(&vec![b'a'; length], &mut digest)?;
    }
    Ok(())
}

/// RFC 8439, section 2.4.2.
#[test]
fn chacha20() -> Result<(), Error> {
    let (key, nonce) = (std::array::from_fn(|index| index as u8), [0, 0, 0, 0, 0, 0, 0, 0x4a, 0, 0, 0, 0]);
    let mut data = *b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, \
                      sunscreen would be it.";
    hw::Chacha20::new().check(&key, &nonce, 1, &mut data)?;
    assert_eq!(hex(&data[..16]), "6e2e359a2568f98041ba0728dd0d6981");
    assert_eq!(hex(&data[96..]), "5af90bbf74a35be6b40b8eedf2785e42874d");
    Ok(())
}

/// RFC 3720, appendix B.4.
#[test]
fn crc32c() -> Result<(), Error> {
    let mut crc = hw::Crc32c::new();
    assert_eq!(crc.check(&[0; 32])?.value, 0x8a91_36aa);
    assert_eq!(crc.check(&[0xff; 32])?.value, 0x62a8_ab43);
    Ok(())
}

#[test]
fn fixed_point_magnitude() -> Result<(), Error> {
    let mut magnitude = hw::Magnitude::new();
    assert_eq!(magnitude.check(3 << 16, -4 << 16)?.value, 5 << 16);
    // The square root of 2 is 1.6a09e... in hexadecimal.
    assert_eq!(magnitude.check(1 << 16, 1 << 16)?.value, 0x1_6a09);
    magnitude.check(i32::MIN, 12_345)?;
    Ok(())
}
