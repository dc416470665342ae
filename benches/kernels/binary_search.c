// For each of 128 keys, finds the last of 1024 sorted entries that is no greater, or else the first.
//
// A search has 10 steps. The recurrence, from `place` to `place`, has one read of a memory.
// Bound: 128 * 10
#include <stdint.h>

void binary_search(const uint16_t table[1024], const uint16_t keys[128], uint16_t places[128]) {
    for (int i = 0; i < 128; i++) {
        int place = 0;
        for (int step = 512; step > 0; step /= 2) {
            if (table[place | step] <= keys[i]) place |= step;
        }
        places[i] = place;
    }
}
