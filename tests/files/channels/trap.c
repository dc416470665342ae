// RUN: not cargo rhls cosim %s --top kernel --memory-latency 20 --stall-seed 2 2>&1 | FileCheck %s

// A check in the loop that asks does not keep the loop that answers waiting, and still ends the call.
// CHECK-NOT: warning
// CHECK: call 2: assertion failed: at[i] < size at {{.*}}trap.c:[[#@LINE+11]]
// CHECK-NEXT: the hardware and the native kernel both stopped there
#include <assert.h>
#include <rhls.h>

typedef RHLS_STREAM(int) ints;

int kernel(const int *table, unsigned size, const unsigned *at, int count) {
    ints entries;
    rhls_open(&entries, 0);
    for (int i = 0; i < count; i++) {
        assert(at[i] < size);
        rhls_request(&entries, &table[at[i]]);
    }
    int sum = 0;
    for (int i = 0; i < count; i++) sum += rhls_response(&entries);
    return sum;
}

int main(void) {
    int table[50];
    unsigned at[300];
    for (int i = 0; i < 50; i++) table[i] = i * i;
    for (int i = 0; i < 300; i++) at[i] = i == 250 ? 1u << 30 : i * 7 % 50;
    kernel(table, 50, at, 250);
    kernel(table, 50, at, 300);
}
