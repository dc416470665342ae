// A reset gives every static its initial value before the next call is served, whatever holds it and whenever the reset
// comes. A RAM that still has its contents from power-up costs no cycle.
// RUN: cargo rhls synth %s --top moving_sum -o %t && FileCheck %s --check-prefix=REPORT < %t/report.json
// RUN: iverilog -g2005 -o bench %S/inputs/moving_sum.v %t/moving_sum.v && vvp bench | FileCheck %s --check-prefix=SUM
// RUN: cargo rhls synth %s --top storages -o %t | FileCheck %s --check-prefix=KINDS && lint %t/storages.v
// RUN: for top in storages pipelined; do cargo rhls synth %s --top $top -o %t; \
// RUN:     iverilog -g2005 -DTOP=$top -o bench %S/inputs/resets.v %t/$top.v; vvp bench | FileCheck %s; done
// RUN: cargo rhls synth %s --top delay -o %t
// RUN: iverilog -g2005 -DTOP=delay -DSTREAMS -o bench %S/inputs/resets.v %t/delay.v && vvp bench | FileCheck %s
// RUN: cargo rhls synth %s --top aborted -o %t
// RUN: iverilog -g2005 -o bench %S/inputs/abort.v %t/aborted.v && vvp bench | FileCheck %s --check-prefix=ABORT
#include <rhls.h>

// CHECK: 0 wrong in 48 results

// REPORT: "reset_cycles": 64
// SUM: before reset: 6400
// SUM: after reset and 1000 zeros: 0
int moving_sum(int x) {
    static int line[64], sum;
    static unsigned at;
    sum += x - line[at];
    line[at] = x;
    at = (at + 1) % 64;
    return sum;
}

#define FOUR(n) (n) * 2654435761u, (n) * 40503u + 1, ~(n), (n) << 9
#define SIXTEEN(n) FOUR(n), FOUR(n + 1), FOUR(n + 2), FOUR(n + 3)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN(n + 4), SIXTEEN(n + 8), SIXTEEN(n + 12)

// KINDS-DAG: large block ram
// KINDS-DAG: small lut ram
// KINDS-DAG: banked_2 lut ram
// KINDS-DAG: reshaped block ram
unsigned storages(unsigned x) {
    static unsigned large[300] = {SIXTY_FOUR(1u), SIXTY_FOUR(99u)}, uneven[100] = {SIXTY_FOUR(7u), SIXTEEN(3u), [99] = 5};
    static unsigned small[11] = {FOUR(5u), FOUR(6u)}, banked[40] = {SIXTEEN(8u)}, reshaped[128] = {SIXTEEN(2u)};
#pragma HLS array_partition variable=banked cyclic factor=3
#pragma HLS array_reshape variable=reshaped cyclic factor=2
    static union {
        unsigned words[40];
        unsigned char bytes[160];
    } mixed = {{1, 2, 3}};
    static RHLS_STREAM(unsigned) queue;
    static unsigned calls;
    unsigned sum = x;
    for (unsigned i = 0; i < 300; i++) {
#pragma HLS unroll off
        sum = sum * 3 + large[i] + uneven[i % 100] + small[i % 11] + banked[i % 40] + reshaped[i % 128] + mixed.words[i % 40];
        large[i] = uneven[i % 100] = small[i % 11] = banked[i % 40] = reshaped[i % 128] = sum;
        mixed.bytes[i % 160] = sum;
    }
    rhls_write(&queue, sum);
    return calls++ > 0 ? sum + rhls_read(&queue) : sum;
}

unsigned pipelined(unsigned x) {
#pragma HLS pipeline II=2
    static unsigned counts[48] = {[0 ... 47] = 7};
    return counts[x % 4 * 15] += x;
}

typedef RHLS_STREAM(unsigned) words;

void delay(words *in, words *out) {
#pragma HLS interface ap_ctrl_none port=return
    static unsigned line[40] = {SIXTEEN(1u)};
    for (unsigned at = 0;; at = at == 39 ? 0 : at + 1) {
        unsigned x = rhls_read(in);
        rhls_write(out, line[at]);
        line[at] = x;
    }
}

// ABORT: first 5, second 6, after the abort 5
unsigned aborted(unsigned x) {
#pragma HLS interface s_axilite port=return
#pragma HLS interface s_axilite port=x offset=0x20
    static unsigned counts[256] = {[200] = 4};
    for (int i = 255; i >= 0; i--) counts[i]++;
    return counts[x & 255];
}
