// A gap keeps no value from a task. Without start and done, the next call of a kernel that polls picks up what one has kept.
// RUN: for seed in 1 2 3; do cargo rhls cosim %s --top network --stall-seed $seed; done
// RUN: cargo rhls cosim %s --top one_each_call --stall-seed 1
// RUN: cargo rhls cosim %s --top network -D STARTED --stall-seed 1
#include <hls_task.h>

typedef hls::stream<int> numbers;

void increment(numbers &from, numbers &to) { to.write(from.read() + 1); }

void network(numbers &input, numbers &output) {
#pragma HLS interface axis port=input
#pragma HLS interface axis port=output
#ifndef STARTED
#pragma HLS interface ap_ctrl_none port=return
#endif
    hls_thread_local numbers between;
    hls_thread_local hls::task first(increment, input, between);
    hls_thread_local hls::task second(increment, between, output);
}

void one_each_call(numbers &input, numbers &output) {
#pragma HLS interface ap_ctrl_none port=return
    if (!input.empty()) increment(input, output);
}

int main() {
    numbers input, between, output;
    for (int i = 0; i < 5; i++) input.write(i);
    network(input, between);
    for (int i = 0; i < 5; i++) one_each_call(between, output);
    for (int i = 0; i < 5; i++) {
        if (output.read() != i + 3) return 1;
    }
}
