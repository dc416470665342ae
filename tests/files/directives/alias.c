// Only a kernel's arguments can be said to overlap.
// RUN: cargo rhls synth %s --top kernel -o %t 2>&1 | FileCheck %s --implicit-check-not warning:

static void copy(int *to, const int *from) {
    // CHECK: warning: the `alias` directive has no effect: it is not in the kernel
    // CHECK-NEXT: alias.c:[[@LINE+1]]
#pragma HLS alias ports=to,from
    for (int i = 0; i < 8; i++) to[i] = from[i];
}

// CHECK: to memory port 0
// CHECK: from memory port 0
void kernel(int *to, const int *from) {
#pragma HLS alias ports=to,from
    copy(to, from);
}
