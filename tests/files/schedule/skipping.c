// A branch that is not taken costs no cycles, and nor does the idle half of a wide division.
// RUN: cargo rhls cosim %s --top kernel --json -- 0 | FileCheck %s --check-prefix SKIPPED
// RUN: cargo rhls cosim %s --top kernel --json -- 40 | FileCheck %s --check-prefix HALF
// RUN: cargo rhls cosim %s --top kernel --json -- 1 | FileCheck %s --check-prefix WHOLE

// SKIPPED: "cycles":{{ ?[1-3][,}]}}
// HALF: "cycles":{{ ?[3-4][0-9][,}]}}
// WHOLE: "cycles":{{ ?[6-8][0-9][,}]}}

#include <stdint.h>
#include <stdlib.h>

uint64_t kernel(uint64_t x, uint64_t y) { return y > 1 ? x / y + x % y : x; }

int main(int count, char **words) {
    kernel(0xfedcba9876543210, 1ull << atoi(words[1]) | 1);
    return 0;
}
