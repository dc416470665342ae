// RUN: cargo rhls synth %s --top kernel -o %t --emit llvm 2>&1 | FileCheck %s --check-prefix WARNING
// RUN: grep ^define %t/kernel.llvm.txt | FileCheck %s --implicit-check-not define

// Small, and so inlined.
static int small(int x) { return x + 1; }

// CHECK-DAG: define {{.*}} @kept(
static int kept(int x) {
#pragma HLS inline off
    return x ^ 5;
}

#define LARGE(x) (x / (x + 1) / (x + 2) / (x + 3) / (x + 4) / (x + 5))

// CHECK-DAG: define {{.*}} @large(
static int large(int x) { return LARGE(x); }

static int forced(int x) {
#pragma HLS inline
    // WARNING: the `latency` directive has no effect: its function was inlined
    // WARNING-NEXT: inline.c:[[@LINE+1]]
#pragma HLS latency max=100
    return LARGE(x);
}

// CHECK-DAG: define {{.*}} @__rhls_entry_kernel(
int kernel(int a, int b) { return small(a) + small(b) + kept(a) + large(a) + large(b) + forced(a) + forced(b); }
