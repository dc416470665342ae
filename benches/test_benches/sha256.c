#include "bench.h"

void sha256(uint32_t state[8], const uint32_t blocks[8][16]);

int main(void) {
    uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                         0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    // 500 bytes of zero with their padding, and their digest as Python's hashlib computes it.
    uint32_t blocks[8][16] = {[7] = {[13] = 0x80000000, [15] = 4000}};
    uint32_t digest[8] = {0xe6304a47, 0x3c65ecd0, 0xccffbd2f, 0x5925a8f5,
                          0x1c44b11f, 0x59b66cfc, 0xc055e4bb, 0x911b8fa0};
    sha256(state, blocks);
    assert(memcmp(state, digest, sizeof digest) == 0);
    FILL(blocks);
    sha256(state, blocks);
}
