// An option that is not built gets a warning, and one that holds anyway gets none.
// RUN: cargo rhls synth %s --top unmet -o %t 2>&1 | FileCheck %s
// RUN: cargo rhls synth %s --top met -o %t 2>&1 | not grep warning
#include <hls_stream.h>

static int twice_called(int x) {
// CHECK-DAG: warning: the `inline` directive has no effect: in a kernel with streams or `dataflow`
#pragma HLS inline off
    return x * x + 1;
}

void unmet(const int from[64], int to[64]) {
// CHECK-DAG: warning: `name` of the `top` directive has no effect
#pragma HLS top name=renamed
// CHECK-DAG: warning: `disable_start_propagation` of the `dataflow` directive has no effect
#pragma HLS dataflow disable_start_propagation
// CHECK-DAG: warning: `name` of the `interface` directive has no effect
#pragma HLS interface ap_ctrl_hs port=return name=source
    hls::stream<int> words;
// CHECK-DAG: warning: `type` of the `stream` directive has no effect
#pragma HLS stream variable=words type=pipo depth=4
    for (int i = 0; i < 64; i++) {
// CHECK-DAG: warning: `rewind` of the `pipeline` directive has no effect
// CHECK-DAG: warning: `style` of the `pipeline` directive has no effect
#pragma HLS pipeline rewind style=frp
        words.write(twice_called(from[i]));
    }
    for (int i = 0; i < 64; i++) to[i] = twice_called(words.read());
}

static void stage(const int from[64], hls::stream<int> &words) {
#pragma HLS inline off
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline style=flp enable_flush
        words.write(from[i]);
    }
}

void met(const int from[64], int to[64]) {
#pragma HLS top name=met
#pragma HLS dataflow
#pragma HLS interface ap_memory port=from name=from
    hls::stream<int> words;
#pragma HLS stream variable=words type=fifo depth=4
    stage(from, words);
    for (int i = 0; i < 64; i++) to[i] = words.read();
}
