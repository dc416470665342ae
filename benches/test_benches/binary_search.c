#include "bench.h"

void binary_search(const uint16_t table[1024], const uint16_t keys[128], uint16_t places[128]);

int main(void) {
    uint16_t table[1024], keys[128], places[128];
    for (int i = 0; i < 1024; i++) table[i] = 64 * i;
    for (int call = 0; call < 2; call++) {
        FILL(keys);
        binary_search(table, keys, places);
        for (int i = 0; i < 128; i++) assert(places[i] == keys[i] / 64);
    }
}
