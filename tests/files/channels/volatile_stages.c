// Loops that a stream joins take turns on a volatile array that both read.
// RUN: cargo rhls cosim %s --top shared --arrays memory 2>&1 | FileCheck %s --check-prefix SHARED
// SHARED: both use `samples`
// SHARED: passed

// With an array each they run at the same time.
// RUN: cargo rhls cosim %s --top apart --arrays memory 2>&1 | FileCheck %s --check-prefix APART --implicit-check-not warning:
// APART: passed
#include <rhls.h>

#define BODY(first, second) \
    RHLS_STREAM(int) values; \
    rhls_open(&values, 16); \
    int sum = 0; \
    for (int i = 0; i < count; i++) rhls_write(&values, first[i + 1]); \
    for (int i = 0; i < count; i++) sum += rhls_read(&values) ^ second[4]; \
    return sum;

int shared(volatile int *samples, int count) { BODY(samples, samples) }

int apart(volatile int *restrict samples, volatile int *restrict gains, int count) { BODY(samples, gains) }

int main(void) {
    int samples[16], gains[8] = {1, 2, 3, 4, 5};
    for (int i = 0; i < 16; i++) samples[i] = i * i;
    shared(samples, 12);
    apart(samples, gains, 12);
}
