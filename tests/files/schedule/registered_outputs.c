// With `register`, an output and the result keep their values between calls, whatever the inputs do.
// RUN: cargo rhls synth %s --top kernel -o %t && lint %t/kernel.v
// RUN: iverilog -g2005 -o bench %S/inputs/between_calls.v %t/kernel.v && vvp bench | FileCheck %s

// CHECK: after the reset: 0 0 0
// CHECK: after 5: 6 7 8
// CHECK: after 0: 6 7 3
int kernel(int x, int *plain, volatile int *live) {
#pragma HLS interface ap_none port=plain register
#pragma HLS interface ap_none port=live register
#pragma HLS interface ap_ctrl_hs port=return register
    if (x) {
        *plain = x + 1;
        *live = x + 2;
    }
    return x + 3;
}
