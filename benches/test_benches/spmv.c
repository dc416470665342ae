#include "bench.h"

void spmv(const uint16_t row_start[129], const uint8_t column[2048], const int16_t value[2048], const int16_t x[256],
          int32_t y[128]);

int main(void) {
    uint16_t row_start[129];
    uint8_t column[2048];
    int16_t value[2048], x[256];
    int32_t y[128];
    for (int call = 0; call < 2; call++) {
        // A row has 1 to 31 entries, and two together have 32.
        for (int row = 0; row <= 128; row++) row_start[row] = row % 2 ? 16 * row - 15 + noise() % 31 : 16 * row;
        FILL(column);
        FILL(value);
        FILL(x);
        spmv(row_start, column, value, x, y);
    }
}
