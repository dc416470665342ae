// RUN: cargo rhls cosim %s --top forever -DFOREVER --stall-seed 1 -o %t
// RUN: FileCheck %s < %t/report.json
// RUN: cargo rhls cosim %s --top each_call --stall-seed 1 -o %t 2>&1 | FileCheck %s --check-prefix=CALLS

// The last results come out although the pipeline waits for more input.
// CHECK: "free_running": true
// CALLS-NOT: warning
// CALLS: passed: 50 calls
#include <rhls.h>

typedef RHLS_STREAM(float) floats;

void forever(floats *in, floats *out) {
    for (int count = 0;; count++) {
        float first = rhls_read(in), second = rhls_read(in);
        rhls_write(out, first * second + count);
    }
}

void each_call(floats *in, floats *out) {
#pragma HLS pipeline II=1
    float value = rhls_read(in);
    rhls_write(out, value * value);
}

int main(void) {
    floats in, out;
    rhls_open(&in, 0);
    rhls_open(&out, 0);
    for (int i = 0; i < 100; i++) rhls_write(&in, i * 0.25f);
#ifdef FOREVER
    forever(&in, &out);
#else
    for (int i = 0; i < 50; i++) each_call(&in, &out);
#endif
    int count = 0;
    for (; !rhls_empty(&out); count++) rhls_read(&out);
    return count != 50;
}
