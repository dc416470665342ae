// A recurrence along each row is hidden by going down the columns, once the other statement has a loop of its own.
// That takes less area than lanes would.

// RUN: cargo rhls synth %s --top kernel --budget 2 -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel --budget 2 2>&1 | FileCheck %s --check-prefix COSIM
// COSIM: passed: 1 call, 3{{[0-9][0-9][0-9]}} cycles
enum { ROWS = 50, COLUMNS = 40 };
void kernel(const float in[ROWS][COLUMNS], float out[ROWS][COLUMNS], int rows[ROWS]) {
    // CHECK: interchange.c:[[@LINE+1]] 1 the loop at line [[@LINE+3]] outermost
    for (int y = 0; y < ROWS; y++) {
        rows[y] = y;
        for (int x = 2; x < COLUMNS; x++) out[y][x] = in[y][x] + 0.3f * out[y][x - 2];
    }
}

int main(void) {
    static float in[ROWS][COLUMNS], out[ROWS][COLUMNS];
    static int rows[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++) in[i / COLUMNS][i % COLUMNS] = i % 17;
    kernel(in, out, rows);
}
