// Equal tasks behind a `load_balance` keep the order of their values, at a value a cycle.
// RUN: cargo rhls cosim %s --top farm 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top farm --stall-seed 1
// CHECK: passed: 1 call, 3{{[0-4][0-9]}} cycles
// A task that gives nothing holds the others up only once.
// RUN: cargo rhls cosim %s --top gather -D GATHER 2>&1 | FileCheck %s --check-prefix GATHER
// GATHER: passed: 1 call, 3{{[6-9][0-9]}} cycles
#include <hls_np_channel.h>
#include <hls_task.h>

using Words = hls::stream<unsigned>;

static void pass(Words &from, Words &to) { to.write(from.read()); }

static void work(Words &from, Words &to) {
#pragma HLS pipeline II=3
    unsigned value = from.read();
    to.write(value * value);
}

void farm(Words &in, Words &out) {
    HLS_TASK_SPLIT::load_balance<unsigned, 3> jobs;
    HLS_TASK_MERGE::load_balance<unsigned, 3> results;
    HLS_TASK first(pass, in, jobs.in), last(pass, results.out, out), workers[3];
    for (int i = 0; i < 3; i++) workers[i](work, jobs.out[i], results.in[i]);
}

void gather(Words &silent, Words &in, Words &out) {
    HLS_TASK_MERGE::load_balance<unsigned, 2> all;
    HLS_TASK first(pass, silent, all.in[0]), second(pass, in, all.in[1]), last(pass, all.out, out);
}

int main() {
    static Words silent, in, out;
    for (unsigned i = 0; i < 300; i++) in.write(i);
#ifdef GATHER
    gather(silent, in, out);
#else
    farm(in, out);
#endif
    return out.size() != 300;
}
