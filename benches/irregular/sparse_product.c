// A sparse matrix, in compressed rows of 1 to 15 entries, times a vector. All are behind memory ports.
#include "../test_benches/bench.h"

enum { ROWS = 512, COLUMNS = 1024 };

void kernel(const uint32_t *row_start, const uint32_t *column, const int16_t *value, const int16_t *x, int32_t *y,
            uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        int32_t sum = 0;
        for (uint32_t entry = row_start[row]; entry < row_start[row + 1]; entry++) sum += value[entry] * x[column[entry]];
        y[row] = sum;
    }
}

int main(void) {
    static uint32_t row_start[ROWS + 1], column[15 * ROWS];
    static int16_t value[15 * ROWS], x[COLUMNS];
    static int32_t y[ROWS];
    for (int row = 0; row < ROWS; row++) row_start[row + 1] = row_start[row] + 1 + noise() % 15;
    for (size_t i = 0; i < LENGTH(column); i++) column[i] = noise() % COLUMNS, value[i] = noise() % 2000;
    FILL(x);
    kernel(row_start, column, value, x, y, ROWS);
}
