// The types of `hls_directio.h` have the protocols that they name, and co-simulation keeps each value.
// RUN: cargo rhls cosim %s --top mix -o %t 2>&1 | not grep warning && lint %t/mix.v
// RUN: cargo rhls cosim %s --top mix --stall-seed 1
// RUN: sed -n '/^module mix /,/);/p' %t/mix.v | FileCheck %s --implicit-check-not _ap_ --implicit-check-not _dout
// CHECK-DAG: both_ap_vld
// CHECK-DAG: both_ap_ack
// CHECK-DAG: strobed_ap_vld
// CHECK-DAG: acknowledged_ap_ack
// CHECK-DAG: input wire [31:0] bare
// CHECK-DAG: sum_ap_vld
// CHECK-DAG: output wire [15:0] level
// RUN: cargo rhls synth %s --top pair -o %t && grep 'input wire both_1_ap_vld' %t/pair.v
#include <hls_directio.h>

int pair(hls::ap_vld<int> both[2]) { return both[0].read() - both[1].read(); }

void mix(hls::ap_hs<int> &both, hls::ap_vld<int> &strobed, hls::ap_ack<int> &acknowledged, hls::ap_none<int> &bare,
         hls::ap_vld<int> &sum, hls::ap_none<short> &level) {
    for (int i = 0; i < 20; i++) {
        int value = both.read() + 3 * strobed.read() + 5 * acknowledged.read() + 7 * bare.read();
        sum.write(value);
        if (value & 1) level.write(value);
    }
}

int main() {
    hls::ap_hs<int> both;
    hls::ap_vld<int> strobed, sum;
    hls::ap_ack<int> acknowledged;
    hls::ap_none<int> bare;
    hls::ap_none<short> level;
    for (int i = 0; i < 40; i++) both.write(i), strobed.write(i * i), acknowledged.write(i / 3), bare.write(-i / 2);
    for (int call = 0; call < 2; call++) mix(both, strobed, acknowledged, bare, sum, level);
    return sum.size() != 40;
}
