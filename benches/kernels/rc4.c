// Encrypts 512 bytes with RC4, from a permutation that the key has already mixed.
//
// An iteration reads `state` three times and writes it twice: five accesses take three cycles. The recurrence reads
// state[i], then state[j], and then writes what the next iteration may read, which also takes no more than three.
// Bound: 512 * 3
#include <stdint.h>

void rc4(uint8_t state[256], uint8_t text[512]) {
    uint8_t i = 0, j = 0;
    for (int n = 0; n < 512; n++) {
        uint8_t first = state[++i];
        j += first;
        uint8_t second = state[j];
        state[i] = second;
        state[j] = first;
        text[n] ^= state[(uint8_t)(first + second)];
    }
}
