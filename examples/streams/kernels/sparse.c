#include <rhls.h>
#include <stdint.h>

// A sparse matrix, in compressed rows, times a vector. Plain loops: rhls cuts them into stages at each read.
RHLS_KERNEL void sparse_product(const uint32_t *row_start, const uint32_t *column, const int16_t *value,
                                const int16_t *x, int32_t *y, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        int32_t sum = 0;
        for (uint32_t entry = row_start[row]; entry < row_start[row + 1]; entry++) sum += value[entry] * x[column[entry]];
        y[row] = sum;
    }
}
