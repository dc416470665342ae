// Writes of one stream in both arms of a branch on two conditions share its port.
// RUN: cargo rhls cosim %s --top judge 2>&1 | FileCheck %s
// CHECK-NOT: warning
// CHECK: `judge` passed: 1 call, 6{{[0-9]}} cycles
#include <hls_stream.h>

void judge(hls::stream<int> &in, hls::stream<int> &verdicts, hls::stream<int> &rejects) {
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline II=1
        int value = in.read();
        if ((value > 10) & (value % 2 == 0)) {
            verdicts.write(1);
        } else {
            verdicts.write(0);
            rejects.write(value);
        }
    }
}

int main() {
    hls::stream<int> in, verdicts, rejects;
    for (int i = 0; i < 64; i++) in.write(i);
    judge(in, verdicts, rejects);
    return rejects.size() != 38;
}
