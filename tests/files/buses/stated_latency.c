// A latency that a directive states is planned for as one on the command line is, and only at its own port.

// RUN: cargo rhls synth %s --top sparse_product -o %t | FileCheck %s
// CHECK-COUNT-3: stated_latency.c:15{{( in 13)? +- +1 }}
// RUN: cargo rhls cosim %s --top sparse_product --memory-latency 30 --stall-seed 1
void sparse_product(const int *restrict starts, const int *restrict columns, const int *restrict values,
                    const int *restrict x, int *restrict y, int rows) {
#pragma HLS interface m_axi port=starts bundle=a latency=30
#pragma HLS interface m_axi port=columns bundle=b latency=30
#pragma HLS interface m_axi port=values bundle=c latency=30
#pragma HLS interface m_axi port=x bundle=d latency=30
#pragma HLS interface m_axi port=y bundle=e latency=30
    for (int row = 0; row < rows; row++) {
        int sum = 0;
        for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
        y[row] = sum;
    }
}

// Each read of `near` needs the one before, so the slow port beside it must not set the pace.
// RUN: cargo rhls synth %s --top chase -o %t && FileCheck %s --check-prefix CHASE < %t/report.json
// CHASE: "ii": {{[1-4]}},
// RUN: cargo rhls cosim %s --top chase --memory-latency 3 --stall-seed 2
int chase(const int *restrict near, const int *restrict far, int steps) {
#pragma HLS interface m_axi port=far latency=60
    int at = 0, sum = 0;
    for (int step = 0; step < steps; step++) {
        at = near[at];
        sum += far[step];
    }
    return sum + at;
}

int main(void) {
    int starts[] = {0, 2, 2, 5}, columns[] = {1, 2, 0, 1, 2}, values[] = {3, 4, 5, 6, 7}, x[] = {1, 10, 100}, y[3];
    sparse_product(starts, columns, values, x, y, 3);
    return y[0] != 430 || y[1] != 0 || y[2] != 765 || chase(columns, values, 5) != 27;
}
