// A trap in a process ends the call, and stops the others.
// RUN: cargo rhls cosim %s --top halve -- even
// RUN: not cargo rhls cosim %s --top halve 2>&1 | FileCheck %s
// CHECK: assertion
// CHECK-SAME: trap.cpp:[[@LINE+9]]
#include <cassert>
#include <hls_task.h>

typedef hls::stream<int> numbers;

void check(numbers &from, numbers &to) {
    int value = from.read();

    assert(value % 2 == 0);
    to.write(value);
}

void shift(numbers &from, numbers &to) { to.write(from.read() / 2); }

void halve(numbers &in, numbers &out) {
    HLS_TASK_STREAM<int> checked;
    HLS_TASK first(check, in, checked), second(shift, checked, out);
}

int main(int count, char **) {
    numbers in, out;
    for (int i = 0; i < 10; i++) in.write(i == 8 && count == 1 ? 1 : 2 * i);
    halve(in, out);
    return out.size() != 10;
}
