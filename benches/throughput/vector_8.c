// A matrix of bytes times a vector, with flat indices.
//
// A product takes one of the 39 DSP blocks. The matrix passes its port once, which takes far longer.
// Operations: 64 * 128
// Lanes: 39
// Words: 64 * 128
#include "data.h"

enum { ROWS = 64, COLUMNS = 128 };

void kernel(const int8_t matrix[ROWS * COLUMNS], const int8_t vector[COLUMNS], int32_t product[ROWS]) {
    for (int row = 0; row < ROWS; row++) {
        product[row] = 0;
        for (int column = 0; column < COLUMNS; column++) product[row] += matrix[row * COLUMNS + column] * vector[column];
    }
}

int main(void) {
    static int8_t matrix[ROWS * COLUMNS], vector[COLUMNS];
    static int32_t product[ROWS];
    fill_bytes(matrix, sizeof matrix);
    fill_bytes(vector, sizeof vector);
    kernel(matrix, vector, product);
}
