// A sparse matrix, in compressed rows, times a vector.
//
// The inner loop runs once for each entry, of which the test bench gives 2048. An iteration reads three arrays once
// each, and the only recurrence is an addition.
// Bound: 2048
#include <stdint.h>

void spmv(const uint16_t row_start[129], const uint8_t column[2048], const int16_t value[2048], const int16_t x[256],
          int32_t y[128]) {
    for (int row = 0; row < 128; row++) {
        int32_t sum = 0;
        for (int entry = row_start[row]; entry < row_start[row + 1]; entry++) sum += value[entry] * x[column[entry]];
        y[row] = sum;
    }
}
