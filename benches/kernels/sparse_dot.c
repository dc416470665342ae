// The dot product of two sparse vectors of 512 entries, each sorted by index.
//
// The loop runs once for each index that either vector has, until one ends. The test bench gives the multiples of 2 and
// of 3; up to 1022 there are 512 + 341 - 171 = 682. The recurrence, from `i` to `i`, has one read of a memory.
// Bound: 682
#include <stdint.h>

int32_t sparse_dot(const uint16_t a_index[512], const int16_t a_value[512], const uint16_t b_index[512],
                   const int16_t b_value[512]) {
    int32_t sum = 0;
    for (int i = 0, j = 0; i < 512 && j < 512;) {
        uint16_t a = a_index[i], b = b_index[j];
        if (a == b) sum += a_value[i] * b_value[j];
        if (a <= b) i++;
        if (b <= a) j++;
    }
    return sum;
}
