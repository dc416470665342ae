// RUN: cargo rhls cosim %s --top kernel --memory-latency 12 --schedule static --json | FileCheck %s --check-prefix=STATIC
// RUN: cargo rhls cosim %s --top kernel --memory-latency 12 --json -o %t | FileCheck %s --check-prefix=AUTO
// RUN: FileCheck %s < %t/report.json
// RUN: lint %t/kernel.v
// RUN: cargo rhls cosim %s --top kernel --memory-latency 3 --schedule dynamic --stall-seed 5

// STATIC: "cycles":{{[6-9][0-9][0-9][0-9]}},
// AUTO: "cycles":{{[1-3][0-9][0-9][0-9]}},
enum { COUNT = 400, ROWS = 80 };

void kernel(const int *keys, const float *weights, float *bins, const int *starts, int *sums, float *total,
            int *marks, int count, int rows) {
    // CHECK-DAG: "dynamic": "{{.*}}waits for `bins` only if an earlier one is in its way"
    for (int i = 0; i < count; i++) bins[keys[i]] += weights[i];

    // CHECK-DAG: "dynamic": "it is stage 3 of 3, so that reads and buffers are ready before their use"
    for (int row = 0; row < rows; row++) {
        int sum = 0;
        for (int at = starts[row]; at < starts[row + 1]; at++) sum += keys[at];
        sums[row] = sum;
    }

    // CHECK-DAG: "dynamic": "{{.*}}waits for `large` only if an earlier one is in its way"
    float large = 0;
    for (int i = 0; i < count; i++) {
        if (keys[i] > 230) large += weights[i];
    }
    *total = large;

    // CHECK-DAG: "limit": "the recurrence through `marks`{{[^"]*}}",{{[[:space:]]*}}"dynamic": null
    for (int i = 0; i < rows; i++) {
#pragma HLS schedule static
        marks[keys[i]] += i;
    }
}

int main(void) {
    static int keys[COUNT];
    static float weights[COUNT], bins[256], total;
    static int starts[ROWS + 1], sums[ROWS], marks[256];
    // Runs of equal keys, and keys that come again after a few, make iterations wait.
    for (int i = 0; i < COUNT; i++) keys[i] = i % 50 < 4 ? 251 : i % 50 < 12 ? i % 3 : i * 37 % 256, weights[i] = 1.0f / (i + 1);
    for (int row = 0; row < ROWS; row++) starts[row + 1] = starts[row] + row * row % 9;
    kernel(keys, weights, bins, starts, sums, &total, marks, COUNT, ROWS);
}
