// A test of a port sees time, so a source that pauses changes this kernel's result.
// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s --check-prefix=STEADY
// RUN: iverilog %S/inputs/pausing_source.v %t/kernel.v && vvp a.out | grep 'sum = 2'
// STEADY: the kernel tests whether `in` is empty or full; `--stall-seed 1` tries it with gaps
// STEADY: passed

// Random stalls find that, and name the test.
// RUN: not cargo rhls cosim %s --top kernel --stall-seed 1 2>&1 | FileCheck %s
// RUN: not cargo rhls cosim %s --top late -DLATE --stall-seed 2 2>&1 | FileCheck %s --check-prefix=LATE

// A kernel that polls until it succeeds gives one result under any timing.
// RUN: cargo rhls cosim %s --top polls -DPOLLS --stall-seed 1
#include <hls_stream.h>

int kernel(hls::stream<int> &in) {
    int sum = 0;
    // CHECK: in hardware but 4 natively
    // CHECK-NEXT: the kernel tests `in` at port_tests.cpp:[[#@LINE+1]], and a random stall changed the answer
    while (!in.empty()) sum += in.read();
    return sum;
}

// Its only test comes hundreds of cycles into the call.
void late(hls::stream<int> &out, unsigned x) {
    while (x % 301) x++;
    // LATE: the kernel tests `out` at port_tests.cpp:[[#@LINE+1]]
    if (x > 0) out.write_nb(x);
}

void polls(hls::stream<int> &in, hls::stream<int> &out) {
    for (int count = 0, value; count < 4;) {
        if (!in.read_nb(value)) continue;
        while (!out.write_nb(value + count)) {}
        count++;
    }
}

int main() {
    hls::stream<int> in, out;
    for (int i = 0; i < 4; i++) in.write(1);
#if defined LATE
    late(out, 1);
#elif defined POLLS
    polls(in, out);
#else
    return kernel(in) != 4;
#endif
}
