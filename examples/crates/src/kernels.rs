//! Each kernel only calls a crate.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use sha2::{Digest, Sha256};

/// The SHA-256 of a message of any length.
#[rhls::kernel]
pub fn sha256(message: &[u8], digest: &mut [u8; 32]) {
    *digest = Sha256::digest(message).into();
}

/// Encrypts or decrypts `data` with the key stream from `block` on.
#[rhls::kernel]
pub fn chacha20(key: &[u8; 32], nonce: &[u8; 12], block: u32, data: &mut [u8]) {
    let mut cipher = ChaCha20::new(key.into(), nonce.into());
    cipher.seek(u64::from(block) * 64);
    cipher.apply_keystream(data);
}

/// The CRC-32C of iSCSI. Its table, computed at compile time, becomes a ROM.
#[rhls::kernel]
pub fn crc32c(data: &[u8]) -> u32 {
    static CASTAGNOLI: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
    CASTAGNOLI.checksum(data)
}
