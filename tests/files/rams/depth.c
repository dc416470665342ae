// A RAM has its declared depth, and an address port of just that width. A call fails if it uses a value from beyond the
// RAM or writes there, however far beyond, and passes if it ignores what it reads there.
// RUN: cargo rhls cosim %s --top kernel -o %t -- ignored 2>&1 | FileCheck %s --check-prefix=IGNORED
// RUN: FileCheck %s --check-prefix=PORTS < %t/kernel.v
// RUN: not cargo rhls cosim %s --top kernel -- sum 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not cargo rhls cosim %s --top kernel -- lucky 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not cargo rhls cosim %s --top kernel -- read 66 2>&1 | FileCheck %s --check-prefix=FAR-READ
// RUN: for i in 8 64; do not cargo rhls cosim %s --top kernel -- write $i 2>&1 | FileCheck %s --check-prefix=WRITE -DI=$i; done
// RUN: not cargo rhls cosim %s --top kernel -DBUFFER -- write 8 2>&1 | FileCheck %s --check-prefix=WRITE -DI=8
#include <stdlib.h>
#include <string.h>

// PORTS: output wire [2:0] a_address0
int kernel(int a[8], int from, int to, int kept, int written) {
#ifdef BUFFER
#pragma HLS interface s_axilite port=a
#endif
    int copy[16], s = 0;
    for (int i = from; i < to; i++) copy[i & 15] = a[i];
    for (int i = from; i < kept; i++) s += copy[i & 15];
    a[written] = 0;
    return s;
}

int main(int count, char **arguments) {
    int a[99], index = count > 2 ? atoi(arguments[2]) : 0, is_plain = count > 2 && !strcmp(arguments[1], "write");
    for (int i = 0; i < 99; i++) a[i] = is_plain ? 0 : strcmp(arguments[1], "lucky") ? i : 1;

    // IGNORED-DAG: warning: call 1: the hardware read `a[8]`, outside `a`, which has 8 elements
    // IGNORED-DAG: passed
    if (!strcmp(arguments[1], "ignored")) return kernel(a, 0, 14, 8, 0) != 28;

    // FAR-READ: `return` is 2 in hardware but 66 natively
    // FAR-READ: read `a[66]`, outside `a`, which has 8 elements
    if (!strcmp(arguments[1], "read")) return kernel(a, index, index + 1, index + 1, 0) != index;

    // Neither the word that is meant nor the one that is hit would change.
    // WRITE: error: call 1: the hardware wrote `a{{\[}}[[I]]]`, outside `a`, which has 8 elements
    if (!strcmp(arguments[1], "write")) return kernel(a, 0, 0, 0, index);

    // It fails even if the words that the address wraps around to are the same.
    // SUM: error: call 1: `return` is
    // SUM: the hardware read `a[8]`, outside `a`, which has 8 elements; its RAM has just that depth
    kernel(a, 0, 14, 14, 0);
    return 0;
}
