// The contents of a large table are packed into wide constants, and mean the same to each tool.
// RUN: seq -s, 1 3 30000 > words.inc
// RUN: cargo rhls cosim %s --top kernel -I . -o %t && lint %t/kernel.v
// RUN: grep -q localparam %t/kernel.v
// RUN: cd %t && yosys -q -p "read_verilog kernel.v; proc; memory_collect; write_verilog -noattr yosys.v"
// RUN: FileCheck %s < %t/yosys.v
// CHECK: [0] = {{[0-9]+}}'h0001;
// CHECK: [4321] = {{[0-9]+}}'h32a4;
// CHECK: [9999] = {{[0-9]+}}'h752e;
static const unsigned short table[10000] = {
#include "words.inc"
};

unsigned short kernel(unsigned at) { return table[at]; }

int main(void) {
    for (unsigned at = 0; at < 10000; at++) {
        if (kernel(at) != 3 * at + 1) return 1;
    }
}
