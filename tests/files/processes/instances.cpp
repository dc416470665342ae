// Instances of one function are one Verilog module, and each has its own variables and tables.
// RUN: cargo rhls cosim %s --top chain -o %t && lint %t/chain.v
// RUN: FileCheck %s < %t/chain.v
// CHECK-COUNT-4: {{^  }}chain_process[[#]] chain_process
// CHECK: module chain_process
// CHECK-NOT: module chain_process
#include <hls_task.h>

typedef hls::stream<unsigned> numbers;

static const unsigned char PRIMES[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

void scramble(numbers &from, numbers &to) {
    hls_thread_local unsigned sum;
    sum += PRIMES[from.read() % 16];
    to.write(sum);
}

void chain(numbers &in, numbers &out) {
    hls_thread_local numbers between[5];
    hls_thread_local hls::task stages[4];
    for (int stage = 0; stage < 4; stage++) stages[stage](scramble, between[stage], between[stage + 1]);
    for (int i = 0; i < 20; i++) between[0].write(in.read());
    for (int i = 0; i < 20; i++) out.write(between[4].read());
}

int main() {
    numbers in, out;
    unsigned sums[4] = {};
    for (int call = 0; call < 2; call++) {
        for (unsigned i = 0; i < 20; i++) in.write(i);
        chain(in, out);
        for (unsigned i = 0; i < 20; i++) {
            unsigned value = i;
            for (unsigned &sum : sums) value = sum += PRIMES[value % 16];
            if (out.read() != value) return 1;
        }
    }
}
