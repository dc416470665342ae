// Only the hardware has `__SYNTHESIS__`, and co-simulation checks it against software that does not.
// RUN: echo 3 5 > weights.txt && cargo rhls cosim %s --top kernel | FileCheck %s
// CHECK: loaded
// CHECK-NEXT: 20
//
// RUN: echo 3 6 > weights.txt && not cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --check-prefix DIFFERENT
// DIFFERENT: 20 in hardware but 24 natively
//
// RUN: not cargo rhls cosim %s --top kernel -D OTHER_TYPE 2>&1 | FileCheck %s --check-prefix TYPES
// TYPES: error: software has no `kernel` with the types that the hardware has
#include <stdio.h>

#ifdef __SYNTHESIS__
static int weights[2] = {3, 5};
#else
#include <fstream>
#include <string>
static int weights[2];
#endif

#if defined OTHER_TYPE && defined __SYNTHESIS__
using Sample = short;
#else
using Sample = int;
#endif

int kernel(Sample x) {
#ifndef __SYNTHESIS__
    std::string name = std::string("./././././././././././././") + "weights.txt";
    std::ifstream(name) >> weights[0] >> weights[1];
    puts("loaded");
#endif
    return weights[x & 1] * (x + 1);
}

int main() { printf("%d\n", kernel(3)); }
