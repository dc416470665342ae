// A member that a directive partitions keeps its initial value, and is copied with its struct.
// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: `kernel` passed
// RUN: FileCheck %s --check-prefix BANKS < %t/report.json
// BANKS-DAG: "name": "few_row_1"
// BANKS-DAG: "name": "many_row_1"
struct Line {
    int count;
    int row[64];
};

int kernel(int x, Line *copy) {
    static Line few = {1, {0, 5, 7}}, many = {2, {1, 2, 3, 4, 5, 6, 7, 8, 9}};
#pragma HLS array_partition variable=few.row cyclic factor=2
#pragma HLS array_partition variable=many.row cyclic factor=2
    // The same again is no conflict.
#pragma HLS array_partition variable=many.row cyclic factor=2
    few.row[x & 63] += many.row[x / 3 & 63]++ + few.count++;
    *copy = few;
    return few.row[(x + 1) & 63];
}

int main() {
    Line copy;
    for (int x = 0; x < 40; x++) kernel(x, &copy);
}
