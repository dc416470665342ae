// Between two processes, `full` and `size` tell how the queue is, and cost a pipeline no rate.
// RUN: cargo rhls cosim %s --top blocks -D BLOCKS --stall-seed 1
// RUN: cargo rhls cosim %s --top careful 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top careful --stall-seed 2
// CHECK: passed: 1 call, 2{{[0-3][0-9]}} cycles
// RUN: cargo rhls synth %s --top lossy -o %t && lint %t/lossy.v
// RUN: iverilog -o bench %S/inputs/lossy_tb.v %t/lossy.v && vvp bench | grep -x passed
#include <hls_task.h>

using Words = hls::stream<unsigned>;

static void pass(Words &from, Words &to) { to.write(from.read()); }

static void add_twenty(Words &from, Words &to) {
    if (from.size() < 20) return;
    unsigned sum = 0;
    for (int i = 0; i < 20; i++) sum += from.read();
    to.write(sum);
}

// The queue gets the depth that is waited for. The last two values stay in it, and `add_twenty` never waits for more.
void blocks(Words &in, Words &out) {
    hls_thread_local Words between;
    hls_thread_local hls::task first(pass, in, between), second(add_twenty, between, out);
}

static void cube(Words &from, Words &to) {
#pragma HLS pipeline II=1
    if (from.empty() || to.full()) return;
    unsigned value = from.read();
    to.write(value * value * value);
}

void careful(Words &in, Words &out) {
    hls_thread_local Words between;
    hls_thread_local hls::task first(cube, in, between), second(pass, between, out);
}

static void pass_or_drop(Words &from, Words &to, Words &dropped) {
    unsigned value = from.read();
    if (!to.write_nb(value)) dropped.write(value);
}

void lossy(Words &in, Words &out, Words &dropped) {
    hls_thread_local Words between;
    hls_thread_local hls::task first(pass_or_drop, in, between, dropped), second(pass, between, out);
}

int main() {
    static Words in, out;
    for (unsigned i = 0; i < 202; i++) in.write(i);
#ifdef BLOCKS
    blocks(in, out);
    return out.size() != 10;
#else
    careful(in, out);
    return out.size() != 202;
#endif
}
