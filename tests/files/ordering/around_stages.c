// A loop is no stage just because it has stages inside, so its volatile accesses stay before those of the next loop.
// RUN: cargo rhls cosim %s --top cut --memory-latency 20 2>&1 | FileCheck %s

// The same holds for a loop that has both ends of a stream.
// RUN: cargo rhls synth %s --top buffered --memory-latency 20 -o %t 2>&1 | FileCheck %s --check-prefix IN-TURN
// RUN: cargo rhls cosim %s --top buffered --memory-latency 20 2>&1 | FileCheck %s

// A nest does not wait for the fence of the stage that feeds it.
// RUN: cargo rhls cosim %s --top fed --memory-latency 20 2>&1 | FileCheck %s
// CHECK: passed
#include <rhls.h>

#define SUM_ROWS(in, out, start) \
    for (int row = 0; row < rows; row++) { \
        int sum = start, end = in[row + 1]; \
        for (int j = in[row]; j < end; j++) sum += in[j + 100]; \
        out[row] = sum; \
    }

void cut(const int *restrict a, int *restrict x, const int *restrict b, int *restrict y, volatile int *restrict first,
         volatile int *restrict second, int rounds, int rows) {
    for (int i = 0; i < rounds; i++) { SUM_ROWS(a, x, 0) first[i] = i; }
    for (int i = 0; i < rounds; i++) { SUM_ROWS(b, y, 0) second[i] = i; }
}

#define DELAY(out) { \
        RHLS_STREAM(int) held; \
        rhls_open(&held, 4); \
        for (int i = 0; i < rounds; i++) { \
            rhls_write(&held, i); \
            out[i] = rhls_read(&held); \
        } \
    }

void buffered(volatile int *restrict first, volatile int *restrict second, int rounds) {
    // IN-TURN: loop trips
    // IN-TURN-NOT: .c:[[@LINE+1]] {{.*}} runs beside the code after it
    DELAY(first)
    // IN-TURN: .c:[[@LINE+1]]
    DELAY(second)
}

void fed(const int *restrict a, int *restrict x, int *restrict log, int rows) {
    RHLS_STREAM(int) starts;
    rhls_open(&starts, 2);
    for (int row = 0; row < rows; row++) {
        log[row] = row;
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        rhls_write(&starts, row);
    }
    SUM_ROWS(a, x, rhls_read(&starts))
}

int main(void) {
    static int a[256], b[256], x[16], y[16], first[16], second[16];
    for (int i = 0; i < 256; i++) a[i] = b[i] = i;
    cut(a, x, b, y, first, second, 4, 4);
    buffered(first, second, 8);
    fed(a, x, first, 12);
}
