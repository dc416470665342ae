// Addresses that cross between the kernel's own variables and those that it shares with software.
// RUN: cargo rhls cosim %s --top kernel --arrays memory --memory-latency 3 2> %t
// RUN: FileCheck %s < %t
// RUN: cargo rhls cosim %s --top kernel

int shared[4] = {1, 2, 3, 4}, other[4] = {10, 20, 30, 40};
int *current;

// These addresses are not known until the first call, and later calls must keep what the kernel has made of them.
static int *cursors[2] = {&shared[1], &other[3]};

int kernel(int which) {
    int local[2] = {which, 7};
    // CHECK: warning: the address of `local` may outlive the call
    // CHECK-NEXT: escaping_addresses.c:[[@LINE+1]]:
    current = &local[which & 1];
    int *chosen = cursors[which & 1];
    *chosen += *current;
    cursors[which & 1] = cursors[~which & 1];
    cursors[~which & 1] = chosen;
    return *chosen;
}

// CHECK: `kernel` passed: 3 calls
int main(void) {
    current = 0;
    return kernel(0) != 2 || kernel(0) != 40 || kernel(1) != 47 || shared[1] != 2 || other[3] != 47;
}
