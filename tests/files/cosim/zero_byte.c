// RUN: cargo rhls cosim %s --top kernel | od -An -c | FileCheck %s

// A zero byte is printed like any other.
// CHECK: a \0 b \0 x \0 \n
#include <stdio.h>

void kernel(char zero, char letter) {
    printf("a%cb", zero);
    putchar(0);
    printf("%c%-2c\n", letter, zero);
}

int main(void) { kernel(0, 'x'); }
