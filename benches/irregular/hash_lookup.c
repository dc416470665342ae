// Looks keys up in a table with linear probing, which is half full. All arrays are behind memory ports.
#include "../test_benches/bench.h"

enum { SLOTS = 2048, COUNT = 1024 };

static uint32_t hash(uint32_t key) { return key ^ key >> 11; }

void kernel(const uint32_t *table, const uint32_t *values, uint32_t mask, const uint32_t *keys, uint32_t *found,
            uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key = keys[i], slot = hash(key) & mask, held;
        while ((held = table[slot]) != key && held != 0) slot = (slot + 1) & mask;
        found[i] = held == key ? values[slot] : 0;
    }
}

int main(void) {
    static uint32_t table[SLOTS], values[SLOTS], keys[COUNT], found[COUNT];
    for (int i = 0; i < COUNT; i++) {
        uint32_t slot = hash(keys[i] = noise()) % SLOTS;
        while (table[slot] != 0) slot = (slot + 1) % SLOTS;
        table[slot] = keys[i], values[slot] = i;
    }
    // One key in eight is missing.
    for (int i = 0; i < COUNT; i += 8) keys[i] = noise();
    kernel(table, values, SLOTS - 1, keys, found, COUNT);
    assert(found[0] == 0 && found[77] == 77);
}
