// A loop over narrow elements takes a whole beat of a wide master each cycle, from any start and for any length.
// The longest call of each kernel has 1,000 elements.

// RUN: cargo rhls cosim %s --top mask -D BITS=512 --max-cycles 80
// RUN: cargo rhls cosim %s --top mask --memory-latency 6 --stall-seed 1
// RUN: cargo rhls cosim %s --top scale --max-cycles 330
// RUN: cargo rhls cosim %s --top pairs --max-cycles 330
// RUN: cargo rhls cosim %s --top statistics --max-cycles 180
// RUN: cargo rhls cosim %s --top changes --max-cycles 200
// RUN: cargo rhls cosim %s --top clamp --max-cycles 330
// RUN: cargo rhls cosim %s --top clamp --memory-latency 6 --stall-seed 2
// RUN: cargo rhls cosim %s --top ripple
// RUN: cargo rhls cosim %s --top row --max-cycles 220
// RUN: cargo rhls cosim %s --top row -D WRAPS
// RUN: RHLS_COMPARE_PASSES=1 cargo rhls synth %s --top fixed -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: wide_loops.c:{{[0-9]+}} 8 It moves up to a beat

// An address that is less aligned than its element still traps.
// RUN: not cargo rhls cosim %s --top statistics -D MISALIGNED 2>&1 | FileCheck %s --check-prefix MISALIGNED
// MISALIGNED: misaligned address

// The lanes are those that the budget has room for, and the ports stay as they are.
// RUN: cargo rhls synth %s --top mask -D BITS=512 -o wide | FileCheck %s --check-prefix ALL
// ALL: wide_loops.c:{{[0-9]+}} 64 It moves up to a beat
// RUN: cargo rhls synth %s --top scale -D BITS=512 -o %t | FileCheck %s --check-prefix FEWER
// FEWER: wide_loops.c:{{[0-9]+}} 8 Lanes for a whole beat of the bus would not fit
// RUN: cargo rhls synth %s --top mask -D BITS=512 --budget 0 -o narrow | not grep 'beat'
// RUN: diff <(sed -n '/^module mask (/,/);/p' wide/mask.v) <(sed -n '/^module mask (/,/);/p' narrow/mask.v | grep .)
// RUN: lint wide/mask.v
#include <stdint.h>

#ifndef BITS
#define BITS 128
#endif
#define PRAGMA(text) _Pragma(#text)
#define WIDE(name, bits) PRAGMA(HLS interface m_axi port=name max_widen_bitwidth=bits)

void mask(const uint8_t *restrict from, uint8_t *restrict to, int n) {
    WIDE(from, BITS) WIDE(to, BITS)
    for (int i = 0; i < n; i++) to[i] = from[i] ^ i;
}

void scale(const float *restrict from, float *restrict to, unsigned n, float factor) {
    WIDE(from, BITS) WIDE(to, BITS)
    for (unsigned i = 0; i < n; i++) to[i] = from[i] * factor;
}

// The widest elements set the lanes, and several accesses can make up one element.
void pairs(const uint8_t *restrict from, int *restrict to, int n) {
    WIDE(from, BITS) WIDE(to, BITS)
    for (const uint8_t *end = from + 2 * n; from < end; from += 2) *to++ = from[0] - 3 * from[1];
}

// Sums and extremes become trees.
int statistics(const int16_t *values, int n) {
    WIDE(values, BITS)
    int sum = 7, greatest = -40000;
    for (int i = 0; i < n; i++) {
        if (values[i] & 1) sum -= values[i];
        if (values[i] > greatest) greatest = values[i];
    }
    return sum ^ greatest;
}

// A value is handed from lane to lane, and the last one leaves the loop.
int changes(const int16_t *restrict from, int16_t *restrict to, int n) {
    WIDE(from, BITS) WIDE(to, BITS)
    int16_t previous = 5;
    for (int i = 0; i < n; i++) {
        to[i] = from[i] - previous;
        previous = from[i];
    }
    return previous;
}

// Reads and writes of one argument take turns, and a write under a condition sets only its own strobes.
void clamp(int16_t *values, int n) {
    WIDE(values, BITS)
    for (int i = 0; i < n; i++) {
        if (values[i] < 0) values[i] = (int16_t)i;
    }
}

// This one reads what an earlier iteration has written, so its reads cannot be made ahead.
void ripple(int16_t *values, int n) {
    WIDE(values, BITS)
    for (int i = 0; i < n; i++) values[i + 3] = values[i] + 1;
}

// A narrow index is tested before the loop. With `WRAPS`, one call has it start below zero.
void row(const int16_t *restrict from, int16_t *restrict to, int start, unsigned target, int n) {
    WIDE(from, BITS) WIDE(to, BITS)
    for (int i = 0; i < n; i++) {
        int16_t value = from[start + i];
        if (value & 1) to[target + i] = value;
    }
}

void fixed(const int16_t from[restrict 301], int16_t to[restrict 301]) {
    WIDE(from, BITS) WIDE(to, BITS)
    for (int i = 2; i < 301; i++) to[i - 1] = from[i] + 1;
}

int main(void) {
    static _Alignas(64) uint8_t bytes[2100], masked[1100];
    static _Alignas(64) int16_t shorts[1100], results[1100];
    static _Alignas(64) float floats[1100], scaled[1100];
    static _Alignas(64) int ints[1100];
    const int lengths[] = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 63, 64, 65, 130, 1000};
    for (int call = 0; call < 48; call++) {
        int n = lengths[call % 16], first = call * 5 % 67, second = call * 11 % 64;
        for (int i = 0; i < 2100; i++) bytes[i] = (uint8_t)(i * i / 3 + call);
        for (int i = 0; i < 1100; i++) shorts[i] = (int16_t)(i * 40503 + call), floats[i] = i * 0.37f - call;
        mask(bytes + first, masked + second, n);
        scale(floats + first, scaled + second, n, 1.7f);
        pairs(bytes + first, ints + second, n);
        statistics(shorts + first, n);
        changes(shorts + first, results + second, n);
        row(shorts + 70, results, -first, second, n);
        clamp(shorts + first, n);
        ripple(shorts + second, n);
    }
#ifdef WRAPS
    shorts[0] = shorts[1] = 0, shorts[2] = 1;
    row(shorts, results, 0, -2u, 100);
#endif
#ifdef MISALIGNED
    statistics((const int16_t *)(bytes + 1), 20);
#endif
    return 0;
}
