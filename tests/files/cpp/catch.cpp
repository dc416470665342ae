// A handler is not dropped in silence, but those of the standard library are nobody's concern.
// RUN: cargo rhls synth %s --top kernel -o %t 2>&1 | FileCheck %s --implicit-check-not warning
#include <vector>

static int checked(int x) {
    if (x < 0) throw x;
    return x;
}

int kernel(int x) {
    try {
        return checked(x);
        // CHECK: warning: this `catch` never runs
        // CHECK-NEXT: catch.cpp:[[@LINE+1]]
    } catch (int) {
        return 0;
    }
}
