// The report gives each stage's busy and stalled share, and names the busiest.
// RUN: cargo rhls report %s --top pair --no-advice -o %t.html | FileCheck %s
// RUN: FileCheck %s --check-prefix=PAGE < %t.html
// CHECK: The bottleneck is the process at bottleneck.cpp:[[@LINE+17]]: it is busy in {{9[0-9]|100}}% of the cycles.
// PAGE: II 1, {{2[0-9]}}% busy, {{7[0-9]}}% stalled
// PAGE: class="box bottleneck"
#include <hls_task.h>

typedef hls::stream<int> numbers;

void quick(numbers &from, numbers &to) { to.write(from.read() + 1); }

void slow(numbers &from, numbers &to) {
#pragma HLS pipeline II=4
    to.write(from.read() ^ 5);
}

void pair(numbers &in, numbers &out) {
    HLS_TASK_STREAM<int> between;
    HLS_TASK first(quick, in, between);
    HLS_TASK second(slow, between, out);
}

int main() {
    numbers in, out;
    for (int i = 0; i < 500; i++) in.write(i);
    pair(in, out);
    return out.size() != 500;
}
