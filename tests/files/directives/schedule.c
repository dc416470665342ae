// What each directive does to the schedule, and the warning when it cannot.
// RUN: for top in sequential missed function padded late counted; do \
// RUN:   cargo rhls synth %s --top $top -o %t 2>&1 | FileCheck %s --check-prefix ${top^^} --implicit-check-not warning:; \
// RUN: done
// RUN: cargo rhls cosim %s --top units 2>&1 | FileCheck %s --check-prefix UNITS --implicit-check-not warning:

int sequential(const int data[50]) {
    int sum = 0;
    // SEQUENTIAL: schedule.c:[[@LINE+1]] 50 -
    for (int i = 0; i < 50; i++) {
#pragma HLS pipeline off
        sum += data[i];
    }
    return sum;
}

int missed(const int data[64], const unsigned char at[50]) {
    int sum = 0;
    for (int i = 0; i < 50; i++) {
        // MISSED: warning: cannot reach II=1, only II=2; the limit is the ports of `data`
        // MISSED-NEXT: schedule.c:[[@LINE+1]]
#pragma HLS pipeline II=1
        sum += data[at[i] & 63] + data[at[i] >> 2] + data[at[i] * 5 & 63];
    }
    return sum;
}

// FUNCTION: module function
// FUNCTION-NOT: schedule.c
int function(int x) {
#pragma HLS pipeline
    for (int i = 0; i < 40; i++) x = x * 5 + (x >> 7);
    return x;
}

// PADDED: at most 6 cycles
int padded(int x) {
#pragma HLS latency min=6
    return x + 1;
}

int late(int x, int y) {
    // LATE: warning: this may take {{[0-9]+}} cycles, not at most 2
    // LATE-NEXT: schedule.c:[[@LINE+1]]
#pragma HLS latency max=2
    return x / y;
}

// COUNTED: at most {{1[0-9][0-9]}} cycles
int counted(int x) {
    while (x > 1) {
#pragma HLS loop_tripcount max=120
        x = x & 1 ? x + 1 : x >> 1;
    }
    return x;
}

float units(float a, float b, float c, int n) {
#pragma HLS allocation operation instances=fmul limit=1
    int square = n * n;
#pragma HLS bind_op variable=square op=mul impl=dsp latency=6
    int sum = square + (n >> 1);
    // UNITS: warning: `impl` of the `bind_op` directive has no effect: there is no `dsp` implementation of `add`
    // UNITS-NEXT: schedule.c:[[@LINE+1]]
#pragma HLS bind_op variable=sum op=add impl=dsp
    return a * b + b * c + c * a + sum;
}

// UNITS: passed
int main(void) { return units(1, 2, 3, -5) != 33; }
