// Stages start together where running for ever would change what a call means.
// RUN: cargo rhls cosim %s --top fresh_local 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: cargo rhls cosim %s --top leftover 2>&1 | FileCheck %s --check-prefix=LEFTOVER
// RUN: cargo rhls cosim %s --top source 2>&1 | FileCheck %s --check-prefix=SOURCE
// RUN: cargo rhls cosim %s --top balanced 2>&1 | FileCheck %s --check-prefix=BALANCED
// LOCAL: so they start together: two processes share `{{[a-z]+}}`
// LEFTOVER: so they start together: each call would drop what is left in a local stream
// SOURCE: so they start together: no stream argument sets their pace
// BALANCED-NOT: start together
// BALANCED: the hardware has written 1 more values to `out` than the native kernel
#include <hls_stream.h>

typedef hls::stream<int> numbers;

#define WITHOUT_CONTROL _Pragma("HLS interface ap_ctrl_none port=return") _Pragma("HLS dataflow")

static void copy(numbers &from, numbers &to) { to.write(from.read()); }
static void add(numbers &from, numbers &to, int &sum) { to.write(sum += from.read()); }

static void twice(numbers &from, numbers &to) {
    to.write(from.read());
    to.write(-1);
}

static void count(numbers &to) {
    static int next;
    to.write(++next);
}

void fresh_local(numbers &in, numbers &out) {
    WITHOUT_CONTROL
    static numbers between;
    int sum = 0;
    add(in, between, sum);
    copy(between, out);
}

void leftover(numbers &in, numbers &out) {
    WITHOUT_CONTROL
    numbers between;
    twice(in, between);
    copy(between, out);
}

void source(numbers &out) {
    WITHOUT_CONTROL
    static numbers between;
    count(between);
    copy(between, out);
}

void balanced(numbers &in, numbers &out) {
    WITHOUT_CONTROL
    numbers between;
    copy(in, between);
    copy(between, out);
}

int main() {
    numbers counted, summed, halved, out;
    for (int i = 0; i < 4; i++) source(counted);
    for (int i = 0; i < 4; i++) fresh_local(counted, summed);
    for (int i = 0; i < 4; i++) leftover(summed, halved);
    for (int i = 1; i <= 3; i++) {
        balanced(halved, out);
        if (out.read() != i) return 1;
    }
}
