// Checks the kernel against a published value, by the function that `CHECK` names. One that takes any length then gets
// 1,024 bytes.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint8_t byte;

void sha2(const byte *message, size_t length, byte digest[32]);
void blake2(const byte *message, size_t length, byte digest[32]);
void sha3(const byte *message, size_t length, byte digest[32]);
void aes(const byte key[16], byte block[16]);
void chacha20(const byte key[32], const byte nonce[12], byte *data, size_t length);
void poly1305(const byte key[32], const byte *message, size_t length, byte tag[16]);
void x25519(const byte scalar[32], const byte point[32], byte shared[32]);

static byte long_message[1024];

static void from_hex(const char *text, byte *bytes) {
    for (; *text; text += 2) sscanf(text, "%2hhx", bytes++);
}

static int is(const byte *bytes, const char *hex) {
    byte expected[64];
    from_hex(hex, expected);
    return memcmp(bytes, expected, strlen(hex) / 2) == 0;
}

#define CHECK_HASH(hash, expected)                        \
    byte digest[32], other[32];                           \
    hash((const byte *)"abc", 3, digest);                 \
    hash(long_message, sizeof long_message, other);       \
    return is(digest, expected)

// FIPS 180-2, appendix B.1.
static inline int check_sha2(void) { CHECK_HASH(sha2, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"); }

// RFC 7693, appendix B.
static inline int check_blake2(void) { CHECK_HASH(blake2, "508c5e8c327c14e2e1a72ba34eeb452f37458b209ed63a294d999b4c86675982"); }

// NIST's example values for FIPS 202.
static inline int check_sha3(void) { CHECK_HASH(sha3, "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532"); }

// FIPS 197, appendix C.1.
static inline int check_aes(void) {
    byte key[16], block[16];
    from_hex("000102030405060708090a0b0c0d0e0f", key);
    from_hex("00112233445566778899aabbccddeeff", block);
    aes(key, block);
    return is(block, "69c4e0d86a7b0430d8cdb78070b4c55a");
}

// RFC 8439, appendix A.1, vector 1.
static inline int check_chacha20(void) {
    byte key[32] = {0}, nonce[12] = {0}, stream[32] = {0};
    chacha20(key, nonce, stream, sizeof stream);
    chacha20(key, nonce, long_message, sizeof long_message);
    return is(stream, "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7");
}

// RFC 8439, section 2.5.2.
static inline int check_poly1305(void) {
    const char *message = "Cryptographic Forum Research Group";
    byte key[32], tag[16], other[16];
    from_hex("85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b", key);
    poly1305(key, (const byte *)message, strlen(message), tag);
    poly1305(key, long_message, sizeof long_message, other);
    return is(tag, "a8061dc1305136c6c22b8baf0c0127a9");
}

// RFC 7748, section 5.2.
static inline int check_x25519(void) {
    byte scalar[32], point[32], shared[32];
    from_hex("a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4", scalar);
    from_hex("e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c", point);
    x25519(scalar, point, shared);
    return is(shared, "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552");
}

int main(void) {
    for (size_t at = 0; at < sizeof long_message; at++) long_message[at] = at * at / 7;
    return !CHECK();
}
