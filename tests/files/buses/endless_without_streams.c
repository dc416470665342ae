// A kernel that never returns leaves a port of its buffer to the control bus, whether or not it has a stream.
// RUN: cargo rhls synth %s --top play -o %t
// RUN: grep -q 'samples_address0' %t/play.v
// RUN: not grep 'samples_address1' %t/play.v
// RUN: cargo rhls synth %s --top once -o %t && grep -q 'samples_address1' %t/once.v

// A register that it could never see change is refused.
// RUN: not cargo rhls synth %s --top blink -o %t 2>&1 | FileCheck %s
// CHECK: error: software could never set `period`

void play(volatile int *out, const int samples[64]) {
#pragma HLS interface s_axilite
    for (int i = 0;; i++) *out = samples[i & 63] + samples[(3 * i + 9) & 63];
}

void once(volatile int *out, const int samples[64]) {
#pragma HLS interface s_axilite
    for (int i = 0; i < 64; i++) *out = samples[i & 63] + samples[(3 * i + 9) & 63];
}

void blink(volatile int *led, int period) {
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS interface s_axilite port=period
    for (int i = 0;; i++) *led = (i & period) != 0;
}
