// RUN: cargo rhls synth %s --top twice -o %t 2>&1 | FileCheck %s
// RUN: cargo rhls synth %s --top local -o %t 2>&1 | not grep warning

// CHECK: warning: `volatile` is ignored
// CHECK-NEXT: volatile.c:[[@LINE+1]]
int twice(volatile int *port) { return *port + *port; }

// Nothing else can see a local variable.
int local(int x) {
    volatile int copy = x;
    return copy + copy;
}
