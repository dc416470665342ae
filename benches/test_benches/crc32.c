#include "bench.h"

uint32_t crc32(const uint8_t data[1024]);

int main(void) {
    uint8_t data[1024] = {0};
    // As zlib computes it.
    assert(crc32(data) == 0xefb5af2e);
    FILL(data);
    crc32(data);
}
