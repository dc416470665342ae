#include "bench.h"

void speck(const uint32_t round_keys[27], uint32_t blocks[64][2]);

int main(void) {
    // The key and the first block are the designers' test vector.
    uint32_t round_keys[27] = {0x03020100}, l[29] = {0x0b0a0908, 0x13121110, 0x1b1a1918}, blocks[64][2];
    for (int i = 0; i < 26; i++) {
        l[i + 3] = (round_keys[i] + __builtin_rotateright32(l[i], 8)) ^ i;
        round_keys[i + 1] = __builtin_rotateleft32(round_keys[i], 3) ^ l[i + 3];
    }
    for (int call = 0; call < 2; call++) {
        FILL(blocks);
        blocks[0][0] = 0x3b726574, blocks[0][1] = 0x7475432d;
        speck(round_keys, blocks);
        assert(blocks[0][0] == 0x8c6fa548 && blocks[0][1] == 0x454e028b);
    }
}
