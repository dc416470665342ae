// `bram`, `latency` and `storage_type` describe the caller's RAM, and the hardware is built for that RAM.
// RUN: cargo rhls synth %s --top sum -o %t && lint %t/sum.v && FileCheck %s --check-prefix=REPORT < %t/report.json
// RUN: grep -E '^  (input|output) ' %t/sum.v | FileCheck %s --check-prefix=SUM --implicit-check-not=_address1
// RUN: for gated in 0 1; do iverilog -g2005 -DGATED=$gated -o bench %S/inputs/slow_rams.v %t/sum.v; \
// RUN:     vvp bench | FileCheck %s --check-prefix=BENCH; done
// RUN: cargo rhls cosim %s --top stalling --stall-seed 1 -o %t && lint %t/stalling.v
// RUN: grep -E '^  (input|output) ' %t/stalling.v | FileCheck %s --check-prefix=TYPES
// RUN: not cargo rhls synth %s --top refused -o %t 2>&1 | FileCheck %s --check-prefix=REFUSED
#include <rhls.h>

// SUM: output wire [31:0] a_Addr_A,
// SUM-NEXT: output wire a_EN_A,
// SUM-NEXT: output wire [3:0] a_WEN_A,
// SUM-NEXT: output wire [31:0] a_Din_A,
// SUM-NEXT: input wire [31:0] a_Dout_A,
// SUM-NEXT: output wire a_Clk_A,
// SUM-NEXT: output wire a_Rst_A,
// SUM-NEXT: output wire [5:0] b_address0,
// REPORT: "address": "a_Addr_A",
// REPORT-NEXT: "address_shift": 2,
// REPORT: "read_data": "b_q0",
// REPORT-NEXT: "latency": 2
// BENCH: got [[TOTAL:[0-9]+]], expected [[TOTAL]]{{$}}
int sum(int a[64], int b[64], int c[64], int n) {
#pragma HLS interface bram port=a
#pragma HLS interface ap_memory port=b latency=2
#pragma HLS interface ap_memory port=c storage_type=ram_1p
    int s = 0;
    for (int i = 0; i < n; i++) s += a[i] + b[i] + c[i] + c[63 - i];
    return s;
}

typedef RHLS_STREAM(int) ints;

// The words of slow RAMs arrive while the kernel waits for a stream or a memory port.
// TYPES: counts_address0
// TYPES-NEXT: counts_ce0
// TYPES-NEXT: counts_q0
// TYPES-NEXT: counts_address1
// TYPES-NEXT: counts_ce1
// TYPES-NEXT: counts_we1
// TYPES-NEXT: counts_d1
// TYPES-NEXT: [31:0] table_Addr_A
// TYPES: table_Rst_B
// TYPES-NEXT: second_address1
// TYPES: second_d1
// TYPES-NEXT: first_address0
// TYPES: first_d0
// TYPES: first_address1
// TYPES-NEXT: first_ce1
// TYPES-NEXT: first_q1
// TYPES: [7:0] lanes_WEN_A
int stalling(int counts[16], const short table[20], int second[40], int first[40], short lanes[40], const int *far,
             ints *in, ints *out, int n) {
#pragma HLS interface ap_memory port=counts storage_type=ram_s2p latency=2
#pragma HLS interface bram port=table storage_type=rom_np latency=3
#pragma HLS interface ap_memory port=second storage_type=RAM_2P latency=2
#pragma HLS bind_storage variable=first type=ram_1wnr impl=bram latency=4
#pragma HLS interface bram port=lanes storage_type=ram_t2p latency=2
#pragma HLS array_reshape variable=lanes cyclic factor=3
    int total = 0;
    for (int i = 0; i < n; i++) {
        int x = rhls_read(in);
        rhls_write(out, table[x % 20] * table[i % 16] + first[i]++);
    }
    for (int i = 0; i < n; i++) {
#pragma HLS schedule dynamic
        counts[far[i] & 15] += i;
    }
    for (int i = 0; i < n; i++) {
#pragma HLS pipeline off
        if (far[i] & 1) total += lanes[i] + far[n - 1 - i];
        lanes[i] = second[i] = total;
    }
    return total;
}

// REFUSED: error: the kernel writes `constant`, which is a ROM
// REFUSED: error: there is no memory of type `ram_2pp`
// REFUSED: did you mean `ram_2p`?
void refused(int constant[8], const int misspelt[8], int i) {
#pragma HLS interface ap_memory port=constant storage_type=rom_1p
#pragma HLS interface ap_memory port=misspelt storage_type=ram_2pp
    constant[i] = misspelt[i];
}

int main(void) {
    int counts[16] = {0}, second[40], first[40], far[40];
    short table[20], lanes[40];
    ints in = {0}, out = {0};
    for (int i = 0; i < 40; i++) first[i] = i * 77, far[i] = i * i / 7, table[i / 2] = 5 - i * 3, lanes[i] = i * 9;
    for (int n = 0; n <= 40; n += 8) {
        for (int i = 0; i < n; i++) rhls_write(&in, i * 7);
        stalling(counts, table, second, first, lanes, far, &in, &out, n);
    }
    return 0;
}
