// Rounds that a macro has written out become loops again where they do not fit, and keep their ports.

// RUN: cargo rhls synth %s --top hash --max-luts 4000 -o %t | FileCheck %s --check-prefix ROLLED
// ROLLED: it contains a loop
// RUN: cargo rhls cosim %s --top hash --max-luts 4000 --stall-seed 1

// With room they stay one pipeline, since the loops would cost cycles.
// RUN: cargo rhls synth %s --top hash -o %t.whole | not FileCheck %s --check-prefix ROLLED
// RUN: diff <(sed '/);/q' %t/hash.v | grep put) <(sed '/);/q' %t.whole/hash.v | grep put)

// What a directive has unrolled stays unrolled.
// RUN: not cargo rhls synth %s --top stated --max-luts 1000 -o %t 2>&1 | FileCheck %s --check-prefix STATED
// STATED: help: unroll less

#include <stddef.h>

#define ROUND(word) a += b + (word), d = (d ^ a) >> 16 | (d ^ a) << 16, c += d, b = (b ^ c) >> 12 | (b ^ c) << 20
#define FOUR(k, i) ROUND(m[(i) * k % 16]), ROUND(m[(i + 1) * k % 16]), ROUND(m[(i + 2) * k % 16]), ROUND(m[(i + 3) * k % 16])
#define SIXTEEN(k) FOUR(k, 0), FOUR(k, 4), FOUR(k, 8), FOUR(k, 12)

unsigned hash(const unsigned *message, size_t blocks) {
    unsigned a = 1, b = 2, c = 3, d = 4;
    for (const unsigned *m = message; m != message + 16 * blocks; m += 16) SIXTEEN(1), SIXTEEN(3), SIXTEEN(5), SIXTEEN(7);
    return a ^ b ^ c ^ d;
}

unsigned stated(unsigned a, unsigned b, unsigned c, unsigned d) {
    for (unsigned round = 0; round < 32; round++) {
#pragma HLS unroll
        ROUND(round);
    }
    return a ^ b ^ c ^ d;
}

int main(void) {
    unsigned message[48];
    for (int i = 0; i < 48; i++) message[i] = 2654435761u * i;
    return hash(message, 0) == hash(message, 3);
}
