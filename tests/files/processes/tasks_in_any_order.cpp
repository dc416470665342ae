// Tasks run whatever their order, with feedback, and keep their state from call to call.
// RUN: cargo rhls cosim %s --top running_sum
// RUN: cargo rhls cosim %s --top running_sum --stall-seed 2
// A stream of a task must last as long as the task.
// RUN: not cargo rhls synth %s --top running_sum -D LIFETIME= -o %t 2>&1 | FileCheck %s
// CHECK: error: this task outlasts the call, but `{{.*}}` ends with it
// CHECK: declare `{{.*}}` as `hls_thread_local`
#include <hls_task.h>

#ifndef LIFETIME
#define LIFETIME hls_thread_local
#endif

typedef hls::stream<int> numbers;

void add(numbers &input, numbers &earlier, numbers &sums) { sums.write(input.read() + earlier.read()); }

void remember(numbers &sums, numbers &earlier, numbers &output, int first) {
    static bool has_started;
    int sum = has_started ? sums.read() : first;
    if (has_started) output.write(sum);
    earlier.write(sum);
    has_started = true;
}

void running_sum(numbers &input, numbers &output) {
    LIFETIME numbers earlier, sums;
    hls_thread_local hls::task second(remember, sums, earlier, output, 100);
    hls_thread_local hls::task first(add, input, earlier, sums);
}

int main() {
    int sum = 100;
    for (int call = 0; call < 3; call++) {
        numbers input, output;
        for (int i = 0; i < 5; i++) input.write(call + i);
        running_sum(input, output);
        for (int i = 0; i < 5; i++) {
            if (output.read() != (sum += call + i)) return 1;
        }
    }
}
