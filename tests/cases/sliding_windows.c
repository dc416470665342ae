// Words that stay in registers from one iteration to the next, beside stores that may or may not overwrite them.
#include <stdint.h>
#include <string.h>

static inline __attribute__((always_inline)) void work(uint32_t a[40], uint32_t b[40], int n, int pivot) {
    for (int i = 0; i < n; i++) b[i] = a[i] * 3 + a[i + 1] - a[i + 2] * 5;
    for (int i = 5; i < 40; i++) a[i] = a[i - 1] ^ (a[i - 2] >> 1) ^ (a[i - 5] + i);
    // The store overwrites the pivot in one iteration.
    for (int i = 0; i < n; i++) b[i] += b[pivot] + b[i + 1];
    // Only some of the window is written.
    for (int i = 38; i > 0; i--)
        if (a[i] & 4) a[i - 1] += a[i + 1];
    // Neighbours often count in the same element.
    for (int i = 0; i < n; i++) b[a[i] & 3]++, b[a[i] >> 2 & 3] += 2;
}

void kernel(uint32_t a[40], uint32_t b[40], int n, int pivot) { work(a, b, n, pivot); }

int main(void) {
    static const int runs[][2] = {{38, 7}, {0, 0}, {1, 0}, {2, 39}, {17, 16}};
    uint32_t seed = 1;
    for (int run = 0; run < 5; run++) {
        uint32_t found[2][40], wanted[2][40];
        for (int i = 0; i < 80; i++) found[i / 40][i % 40] = (seed = seed * 1664525u + 1013904223u) >> 8;
        memcpy(wanted, found, sizeof found);
        work(wanted[0], wanted[1], runs[run][0], runs[run][1]);
        kernel(found[0], found[1], runs[run][0], runs[run][1]);
        if (memcmp(found, wanted, sizeof found)) return run + 1;
    }
    return 0;
}
