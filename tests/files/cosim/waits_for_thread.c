// A kernel sees what another thread writes during the call, and waiting for that costs few cycles.
// RUN: cargo rhls cosim %s --top kernel --max-cycles 200000

// The other thread cannot see the kernel's writes until the call is over. That is said, not waited for.
// RUN: not cargo rhls cosim %s --top asks -DASKS 2>&1 | FileCheck %s
// CHECK: the kernel wrote `request[0]`, and has waited 5 seconds for `ready[0]` to change
// CHECK-NEXT: `rhls_change_at`
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

int kernel(atomic_int *ready, const int *data) {
    while (!atomic_load(ready)) {}
    return *data;
}

void asks(atomic_int *request, atomic_int *ready) {
    atomic_store(request, 1);
    while (!atomic_load(ready)) {}
}

static atomic_int asked, flag;
static int value;

static void *produce(void *unused) {
    while (!atomic_load(&asked)) usleep(10000);
    usleep(500000);
    value = 42;
    atomic_store(&flag, 1);
    return unused;
}

int main(void) {
    pthread_t producer;
    pthread_create(&producer, 0, produce, 0);
#ifdef ASKS
    asks(&asked, &flag);
#else
    atomic_store(&asked, 1);
    if (kernel(&flag, &value) != 42) return 1;
#endif
    return pthread_join(producer, 0);
}
