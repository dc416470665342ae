// What the test benches share. Co-simulation compares every call with the native kernel, so a test bench checks a
// result itself only to show that the kernel is the algorithm it is named after.
#ifndef BENCH_H
#define BENCH_H

#include <assert.h>
#include <stdint.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

// Marsaglia's xorshift, so that the data is the same with every C library.
static inline uint32_t noise(void) {
    static uint32_t state = 2463534242;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

static inline void fill_bytes(void *start, size_t count) {
    for (size_t i = 0; i < count; i++) ((uint8_t *)start)[i] = noise() >> 8;
}

#define FILL(array) fill_bytes(array, sizeof(array))

#endif
