// Every flag of printf gives the bytes that the C library does.
// RUN: cargo rhls cosim %s --top kernel -o %t | FileCheck %s --strict-whitespace
// RUN: lint %t/kernel.v

// CHECK: [-42|  -42|-42  |-0042|-42|-042|4294967254|ffffffd6|0XFFFFFFD6|037777777726|-420000000000]
// CHECK: "100%" \ `x` [  A|A  |-10.50|-1.050e+01]

#include <stdio.h>

void kernel(int x) {
    printf("[%d|%5d|%-5d|%05d|%+d|% .3d|%u|%x|%#X|%#o|%lld]\n", x, x, x, x, x, x, x, x, x, x, x * 10000000000ll);
    printf("\"100%%\" \\ `x` [%3c|%-3c|%.2f|%.3e]\n", 'A' + (x & 1), 'A' + (x & 1), x / 4.0, x / 4.0);
}

int main(void) {
    kernel(-42);
    kernel(0);
    kernel(7);
    return 0;
}
