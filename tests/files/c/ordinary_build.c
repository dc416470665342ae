// What depends on the compiler or its library is as in an ordinary build without optimisation, on both sides.
// RUN: clang-22 -O0 %s -lm -o %t && %t > expected
// RUN: cargo rhls cosim %s --top kernel > found 2> messages && diff expected found
// RUN: FileCheck %s < messages
// RUN: not cargo rhls synth %s --top hash -o %t.hash 2>&1 | FileCheck %s --check-prefix ADDRESS
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

static int is_known(int x) { return __builtin_constant_p(x); }
static long size_of(const char *text) { return __builtin_object_size(text, 0); }

void kernel(int letter, long out[5]) {
    char local[12] = "";
    out[0] = is_known(3);
    out[1] = size_of(local);
    out[2] = isalpha(letter) + isxdigit(letter) + ispunct(letter);
    out[3] = sqrtf(letter) * 1000;
    out[4] = exp2f(letter & 3);
    return;
    // CHECK: warning: this directive is in code that can never run
    // CHECK-NEXT: ordinary_build.c:[[@LINE+1]]
#pragma HLS pipeline
}

// ADDRESS: error: the address of a function is no number in hardware
// ADDRESS-NEXT: ordinary_build.c:[[@LINE+1]]:
int hash(int x) { return ((uintptr_t)is_known >> 4) + x; }

int main(void) {
    long out[5];
    kernel('b', out);
    for (int i = 0; i < 5; i++) printf("%ld\n", out[i]);
    volatile float huge = 1000, negative = -1;
    errno = 0, huge = exp2f(huge), printf("%d\n", errno == ERANGE);
    errno = 0, negative = sqrtf(negative), printf("%d\n", errno == EDOM);
}
