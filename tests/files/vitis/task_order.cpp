// A task that waits for a later one is refused, even if its stream starts with a value.
// RUN: not cargo rhls synth %s --top feedback -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,FEEDBACK
// RUN: not cargo rhls synth %s --top reversed -o %t 2>&1 | FileCheck %s
// CHECK: error: values flow backwards between tasks
// FEEDBACK-NEXT: task_order.cpp:[[#@LINE+14]]:
// CHECK: help: declare each `hls::task` after the code that feeds it

// The same tasks in order, and one that feeds itself.
// RUN: cargo rhls synth %s --top forward -o %t
#include <hls_task.h>

typedef hls::stream<int> numbers;

void add(numbers& left, numbers& right, numbers& sum) { sum.write(left.read() + right.read()); }
void twice(numbers& from, numbers& to) { to.write(2 * from.read()); }

void split(numbers& from, numbers& back, numbers& to) {
    int value = from.read();
    back.write(value);
    to.write(value);
}

void feedback(numbers& input, numbers& output) {
    hls_thread_local numbers back, sums;
    back.write(0);
    hls_thread_local hls::task first(add, input, back, sums);
    hls_thread_local hls::task second(split, sums, back, output);
}

void reversed(numbers& input, numbers& output) {
    hls_thread_local numbers between;
    hls_thread_local hls::task second(twice, between, output);
    hls_thread_local hls::task first(twice, input, between);
}

void delay(numbers& from, numbers& held, numbers& to) {
    to.write(held.read());
    held.write(from.read());
}

void forward(numbers& input, numbers& output) {
    hls_thread_local numbers between, held;
    held.write(0);
    hls_thread_local hls::task first(twice, input, between);
    hls_thread_local hls::task second(delay, between, held, output);
}

// RUN: not cargo rhls synth %s --top endless -o %t 2>&1 | FileCheck %s --check-prefix ENDLESS
void twice_for_ever(numbers& from, numbers& to) {
    // ENDLESS: error: this loop never ends
    // ENDLESS-NEXT: task_order.cpp:[[#@LINE+1]]:
    while (true) to.write(2 * from.read());
}

void endless(numbers& input, numbers& output) {
    hls_thread_local numbers between;
    hls_thread_local hls::task first(twice_for_ever, input, between);
    hls_thread_local hls::task second(twice, between, output);
}

// RUN: not cargo rhls synth %s --top output_first -o %t 2>&1 | FileCheck %s --check-prefix IDLE
void twice_into(numbers& to, numbers& from) { to.write(2 * from.read()); }

void output_first(numbers& input, numbers& output) {
    hls_thread_local numbers between;
    // IDLE: error: this task can work without reading its first stream
    // IDLE-NEXT: task_order.cpp:[[#@LINE+1]]:
    hls_thread_local hls::task first(twice_into, between, input);
    hls_thread_local hls::task second(twice, between, output);
}
