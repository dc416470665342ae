// RUN: cargo rhls synth %s --top amplify -o %t && lint %t/amplify.v
// RUN: iverilog -o bench -I %S/inputs %S/inputs/free_registers_tb.v %t/amplify.v && vvp bench | grep -x passed
// RUN: not cargo rhls synth %s --top count -o %t 2>&1 | FileCheck %s

// Under `ap_ctrl_none` a call sees what software has written before its first value, and nothing that it writes later.
#include <hls_stream.h>

void amplify(hls::stream<int> &in, hls::stream<int> &out, int gain, const int offsets[4]) {
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS interface axis port=in
#pragma HLS interface axis port=out
#pragma HLS interface s_axilite port=gain
#pragma HLS interface s_axilite port=offsets
    for (int i = 0; i < 4; i++) out.write(in.read() * gain + offsets[i]);
}

// CHECK: error: software could never set `step`
// CHECK: free_registers.cpp:[[@LINE+3]]
void count(hls::stream<int> &out, int step) {
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS interface s_axilite port=step
    for (unsigned sum = 0;; sum += step) out.write(sum);
}
