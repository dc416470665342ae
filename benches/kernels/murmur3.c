// The 32-bit MurmurHash3 of 2048 bytes.
//
// An iteration reads one word. The recurrence, from `hash` to `hash`, has no memory access.
// Bound: 512
#include <stdint.h>

static uint32_t rotate_left(uint32_t x, int by) { return x << by | x >> (32 - by); }

uint32_t murmur3(const uint32_t words[512], uint32_t seed) {
    uint32_t hash = seed;
    for (int i = 0; i < 512; i++) {
        hash ^= rotate_left(words[i] * 0xcc9e2d51, 15) * 0x1b873593;
        hash = rotate_left(hash, 13) * 5 + 0xe6546b64;
    }
    hash ^= 2048;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}
