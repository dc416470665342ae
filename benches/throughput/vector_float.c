// A matrix of floats times a vector.
//
// A product takes four of the 39 DSP blocks. The matrix passes its port once, which takes far longer.
// Operations: 96 * 80
// Lanes: 9
// Words: 96 * 80
#include "data.h"

enum { ROWS = 96, COLUMNS = 80 };

void kernel(const float matrix[ROWS][COLUMNS], const float vector[COLUMNS], float product[ROWS]) {
    for (int row = 0; row < ROWS; row++) {
        float sum = 0;
        for (int column = 0; column < COLUMNS; column++) sum += matrix[row][column] * vector[column];
        product[row] = sum;
    }
}

int main(void) {
    static float matrix[ROWS][COLUMNS], vector[COLUMNS], product[ROWS];
    fill_floats(matrix, sizeof matrix);
    fill_floats(vector, sizeof vector);
    kernel(matrix, vector, product);
}
