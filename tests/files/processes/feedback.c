// Processes may feed each other in a ring, and the code of their scope may be part of it.
// RUN: cargo rhls cosim %s --top collatz | FileCheck %s
// RUN: cargo rhls cosim %s --top collatz --stall-seed 3
// CHECK: 27 takes 111 steps
// With no value to start from, the ring is deadlocked.
// RUN: not cargo rhls cosim %s --top collatz -D UNPRIMED 2>&1 | FileCheck %s --check-prefix=STUCK
// STUCK: the hardware is deadlocked
// STUCK-DAG: waits for `ring.there`, which is empty
#include <rhls.h>
#include <stdio.h>

typedef RHLS_STREAM(unsigned) numbers;

struct ring {
    numbers there, back;
    unsigned start, steps;
};

static void step(void *argument) {
    struct ring *ring = argument;
    for (unsigned n; (n = rhls_read(&ring->there)) != 1;) rhls_write(&ring->back, n % 2 ? 3 * n + 1 : n / 2);
}

static void count(void *argument) {
    struct ring *ring = argument;
    rhls_spawn(step, ring);
    unsigned n = ring->start;
#ifndef UNPRIMED
    rhls_write(&ring->there, n);
#endif
    for (; n != 1; ring->steps++) rhls_write(&ring->there, n = rhls_read(&ring->back));
}

unsigned collatz(unsigned start) {
    struct ring ring = {.start = start};
    rhls_open(&ring.there, 2);
    rhls_open(&ring.back, 2);
    rhls_scope(count, &ring);
    return ring.steps;
}

int main(void) {
    printf("27 takes %u steps\n", collatz(27));
    return collatz(6) != 8;
}
