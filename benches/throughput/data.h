// Fills the arguments of the kernels in this folder. Co-simulation compares what they compute.
#include <stddef.h>
#include <stdint.h>

static inline uint32_t next_random(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 8;
}

static inline void fill_bytes(void *array, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((uint8_t *)array)[i] = next_random() >> 8;
}

// Small enough that no sum of products overflows.
static inline void fill_shorts(void *array, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(int16_t); i++) ((int16_t *)array)[i] = (int)(next_random() % 8001) - 4000;
}

static inline void fill_floats(void *array, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) ((float *)array)[i] = next_random() / 8388608.0f - 1;
}
