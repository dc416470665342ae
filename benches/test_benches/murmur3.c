#include "bench.h"

uint32_t murmur3(const uint32_t words[512], uint32_t seed);

int main(void) {
    uint32_t words[512];
    for (int call = 0; call < 2; call++) {
        FILL(words);
        murmur3(words, noise());
    }
}
