// Under `ap_ctrl_none`, each stage of a `dataflow` kernel runs for ever, so six that poll take a value in every cycle.
// RUN: cargo rhls cosim %s --top chain --device xc7 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top chain --stall-seed 1
// CHECK: `chain` passed: 200 calls, 1{{[23]}}{{[0-9]}} cycles
// Stages that share a variable must take turns.
// RUN: cargo rhls cosim %s --top chain -D SHARED 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: warning: the stages of `chain` cannot each run for ever, so they start together: two processes share `last`
#include <hls_stream.h>

typedef hls::stream<unsigned> numbers;

static unsigned last;

template <int K> static void square(numbers &from, numbers &to, unsigned addend) {
#pragma HLS pipeline II=1
#pragma HLS inline off
    if (from.empty()) return;
    unsigned value = from.read();
#ifdef SHARED
    value += last;
    last = value;
#endif
    to.write(value * value + K + addend);
}

void chain(numbers &in, numbers &out, unsigned addend) {
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS dataflow
    static numbers a, b, c, d, e;
    square<1>(in, a, addend);
    square<2>(a, b, 0);
    square<3>(b, c, 0);
    square<4>(c, d, 0);
    square<5>(d, e, 0);
    square<6>(e, out, addend);
}

int main() {
    numbers in, out;
    for (unsigned addend = 1; addend <= 2; addend++) {
        for (int i = 0; i < 50; i++) in.write(i);
        for (int i = 0; i < 100; i++) chain(in, out, addend);
    }
    return out.size() != 100;
}
