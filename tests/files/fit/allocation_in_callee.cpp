// A function's `allocation` and its interval each limit its multipliers, although it is inlined. With neither it has 16.

// RUN: cargo rhls synth %s --top allocated --json -o %t 2>&1 | FileCheck %s --check-prefix FOUR --implicit-check-not warning
// RUN: cargo rhls synth %s --top paced --json -o %t 2>&1 | FileCheck %s --check-prefix FOUR --implicit-check-not warning
// FOUR: "dsps": 4,
// RUN: cargo rhls synth %s --top at_once --json -o %t | FileCheck %s --check-prefix ALL
// ALL: "dsps": 16,

// The caller's own product is not limited.
// RUN: cargo rhls synth %s --top beside --json -o %t 2>&1 | FileCheck %s --check-prefix FIVE --implicit-check-not warning
// FIVE: "dsps": 5,

// RUN: cargo rhls cosim %s --top allocated && cargo rhls cosim %s --top paced

typedef const short Vector[16];

static int with_four(Vector a, Vector b) {
#pragma HLS pipeline
#pragma HLS allocation operation instances=mul limit=4
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += a[i] * b[i];
    return sum;
}

static int every_fourth(Vector a, Vector b) {
#pragma HLS pipeline II=4
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += a[i] * b[i];
    return sum;
}

static int every_cycle(Vector a, Vector b) {
#pragma HLS pipeline
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += a[i] * b[i];
    return sum;
}

#define PARTITIONED _Pragma("HLS array_partition variable=a complete") _Pragma("HLS array_partition variable=b complete")

int allocated(Vector a, Vector b) {
    PARTITIONED
    return with_four(a, b);
}

int paced(Vector a, Vector b) {
    PARTITIONED
    return every_fourth(a, b);
}

int at_once(Vector a, Vector b) {
    PARTITIONED
    return every_cycle(a, b);
}

int beside(Vector a, Vector b) {
    PARTITIONED
    return with_four(a, b) + a[0] * b[1];
}

int main() {
    Vector a = {1, 2, -3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -300}, b = {3, 4, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2};
    return allocated(a, b) != -589 || paced(a, b) != -589;
}
