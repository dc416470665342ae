// RUN: cargo rhls cosim %s --top packets --stall-seed 1
// RUN: cargo rhls synth %s --top packets -o %t && lint %t/packets.v
// RUN: FileCheck %s < %t/packets.v

// CHECK-LABEL: module packets (
// CHECK-DAG: input wire [15:0] in_TDATA
// CHECK-DAG: input wire [1:0] in_TKEEP
// CHECK-DAG: output wire out_TLAST
// CHECK-DAG: output wire [2:0] out_TUSER
// CHECK-DAG: input wire sums_ap_ack
#include <ap_axi_sdata.h>
#include <hls_stream.h>

using Beat = ap_axis<12, 3, 0, 0>;

void packets(hls::stream<Beat> &in, hls::stream<Beat> &out, hls::stream<int> &sums, int step) {
#pragma HLS interface axis port=in
#pragma HLS interface axis port=out
#pragma HLS interface ap_hs port=sums
#pragma HLS interface s_axilite port=step
#pragma HLS interface s_axilite port=return
    int sum = 0;
    Beat beat;
    do {
        beat = in.read();
        sum += beat.data;
        beat.data -= step;
        out.write(beat);
    } while (!beat.last);
    sums.write(sum);
}

int main() {
    hls::stream<Beat> in, out;
    hls::stream<int> sums;
    for (int i = 0; i < 30; i++) {
        Beat beat{};
        beat.data = 40 - 9 * i, beat.keep = i, beat.strb = 1, beat.user = i, beat.last = i % 10 == 9;
        in.write(beat);
    }
    for (int call = 0; call < 3; call++) packets(in, out, sums, call);
    return out.size() != 30;
}
