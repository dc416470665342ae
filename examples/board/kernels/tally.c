#include <rhls.h>
#include <stdint.h>

// Adds `step` to a total that lasts from call to call, and notes it in `over` if it has passed `limit`.
RHLS_KERNEL uint32_t tally(uint16_t step, uint32_t limit, uint32_t *over) {
#pragma HLS interface s_axilite
    static uint32_t total;
    total += step;
    if (total > limit) *over = total;
    return total;
}

// Counts the set bits of `count` bytes.
RHLS_KERNEL uint32_t ones(const uint8_t *bytes, uint16_t count) {
    uint32_t sum = 0;
    for (uint16_t at = 0; at < count; at++) sum += __builtin_popcount(bytes[at]);
    return sum;
}
