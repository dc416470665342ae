// A pipelined kernel takes a call every interval, and keeps its state in order.
// RUN: cargo rhls cosim %s --top running -o %t
// RUN: iverilog -g2005 -o bench %S/inputs/back_to_back.v %t/running.v && vvp bench | FileCheck %s

// CHECK: 20 calls in 2{{[0-9]}} cycles, 0 wrong

unsigned running(unsigned x, unsigned y) {
#pragma HLS pipeline II=1
    static unsigned total;
    total += x * y * x;
    return total + y;
}

int main(void) {
    for (unsigned i = 0; i < 5; i++) running(i * 100003, i + 7);
    return 0;
}
