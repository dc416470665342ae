//! Each kernel only calls a crate.

#![no_std]

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use chacha20::cipher::{KeyIvInit, StreamCipher};
use sha2::Digest;

#[rhls::kernel]
pub fn sha2(message: &[u8], digest: &mut [u8; 32]) {
    *digest = sha2::Sha256::digest(message).into();
}

#[rhls::kernel]
pub fn blake2(message: &[u8], digest: &mut [u8; 32]) {
    *digest = blake2::Blake2s256::digest(message).into();
}

#[rhls::kernel]
pub fn sha3(message: &[u8], digest: &mut [u8; 32]) {
    *digest = sha3::Sha3_256::digest(message).into();
}

#[rhls::kernel]
pub fn aes(key: &[u8; 16], block: &mut [u8; 16]) {
    aes::Aes128::new(key.into()).encrypt_block(block.into());
}

#[rhls::kernel]
pub fn chacha20(key: &[u8; 32], nonce: &[u8; 12], data: &mut [u8]) {
    chacha20::ChaCha20::new(key.into(), nonce.into()).apply_keystream(data);
}

#[rhls::kernel]
pub fn poly1305(key: &[u8; 32], message: &[u8], tag: &mut [u8; 16]) {
    *tag = poly1305::Poly1305::new(key.into()).compute_unpadded(message).into();
}

#[rhls::kernel]
pub fn x25519(scalar: &[u8; 32], point: &[u8; 32], shared: &mut [u8; 32]) {
    *shared = x25519_dalek::x25519(*scalar, *point);
}

/// One block of SHA-256, without the padding and the buffering.
#[rhls::kernel]
pub fn sha2_block(state: &mut [u32; 8], block: &[u8; 64]) {
    sha2::block_api::compress256(state, core::slice::from_ref(block));
}
