#include "bench.h"

int32_t sparse_dot(const uint16_t a_index[512], const int16_t a_value[512], const uint16_t b_index[512],
                   const int16_t b_value[512]);

int main(void) {
    uint16_t a_index[512], b_index[512];
    int16_t a_value[512], b_value[512];
    for (int i = 0; i < 512; i++) a_index[i] = 2 * i, b_index[i] = 3 * i, a_value[i] = b_value[i] = 1;
    assert(sparse_dot(a_index, a_value, b_index, b_value) == 171);
    FILL(a_value);
    FILL(b_value);
    sparse_dot(a_index, a_value, b_index, b_value);
}
