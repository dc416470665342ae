// The budget sets the lanes, and the ports stay as they are without any.

// RUN: cargo rhls synth %s --top product --budget 0 -o %t/none | FileCheck %s --check-prefix NONE --implicit-check-not lanes
// NONE: estimate {{[0-9]+ +[0-9]+ +}}1 0
// RUN: cargo rhls synth %s --top product --budget 6 -o %t/small | FileCheck %s --check-prefix SMALL
// SMALL: The budget is spent.
// SMALL: estimate {{[0-9]+ +[0-9]+ +[89] }}
// RUN: cargo rhls synth %s --top product --budget 12 -o %t/spent | FileCheck %s --check-prefix SPENT
// SPENT: The budget is spent. Twice as much might save
// RUN: cargo rhls synth %s --top product -o %t/usual | FileCheck %s --check-prefix USUAL
// USUAL: budget.c:{{[0-9]+ +3[0-9] }}
// RUN: sed -n '/^module product (/,/^);/p' %t/none/product.v > %t/none/ports
// RUN: sed -n '/^module product (/,/^);/p' %t/usual/product.v | diff - %t/none/ports
// RUN: cargo rhls cosim %s --top product --stall-seed 1
// RUN: cargo rhls cosim %s --top product --arrays memory --memory-latency 5 --stall-seed 1

// Kernels that are compiled together share it, unless one has its own.
// RUN: cargo rhls synth %s --budget 12 -o %t/shared | FileCheck %s --check-prefix SHARED
// SHARED-COUNT-2: estimate {{[0-9]+ +[0-9]+ +[89] }}
// RUN: printf 'budget = 6\n[kernels.other]\nbudget = 0\n' > %t/rhls.toml
// RUN: cargo rhls synth %s --config %t/rhls.toml -o %t/own | FileCheck %s --check-prefix OWN
// OWN-DAG: estimate {{[0-9]+ +[0-9]+ +[89] }}
// OWN-DAG: estimate {{[0-9]+ +[0-9]+ +}}1 0

// RUN: not cargo rhls synth %s --budget 101 -o %t 2>&1 | FileCheck %s --check-prefix RANGE
// RUN: printf '[kernels.other]\nbudget = -1\n' > %t/rhls.toml
// RUN: not cargo rhls synth %s --config %t/rhls.toml -o %t 2>&1 | FileCheck %s --check-prefix RANGE
// RANGE: the budget must be between 0 and 100 percent

#include <rhls.h>

enum { N = 37 };

#define MULTIPLY                                                 \
    for (int i = 0; i < N; i++)                                  \
        for (int j = 0; j < N; j++) {                            \
            int sum = 0;                                         \
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j]; \
            c[i][j] = sum;                                       \
        }

RHLS_KERNEL void product(const short a[N][N], const short b[N][N], int c[N][N]) { MULTIPLY }
RHLS_KERNEL void other(const short a[N][N], const short b[N][N], int c[N][N]) { MULTIPLY }

int main(void) {
    static short a[N][N], b[N][N];
    static int c[N][N];
    for (int i = 0; i < N * N; i++) a[i / N][i % N] = i * 7 % 100, b[i % N][i / N] = 50 - i * i % 99;
    product(a, b, c);
}
