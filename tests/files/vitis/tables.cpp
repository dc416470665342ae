// An array that code fills from constants is a ROM, and costs no cycles.
// RUN: for form in FIRST_CALL FLAG_FIRST HALF EACH_CALL RECURRENCE MEMBER; do \
// RUN:   cargo rhls cosim %s --top kernel -D $form -o %t 2>&1 | FileCheck %s && grep -q '"loops": \[\]' %t/report.json || exit 1; done
// CHECK: `kernel` passed: 40 calls, {{[48]0|120}} cycles
//
// One that is read too soon, or changed later, or filled from an argument, keeps its loop.
// RUN: for form in READ_BEFORE CHANGED OF_ARGUMENT ACCUMULATED REPEATED TWO_STARTS MAY_SKIP; do \
// RUN:   cargo rhls cosim %s --top kernel -D $form -o %t && grep -q '"trip_count"' %t/report.json || exit 1; done
#include <math.h>

static void fill(int *table, int scale) {
    for (int i = 0; i < 256; i++) table[i] = scale * i * i + 1;
}

struct Scrambler {
    int table[256], key[4];
    Scrambler() {
#pragma HLS array_partition variable=key complete
        fill(table, 7);
    }
};

int kernel(unsigned char x) {
    static bool is_ready;
    static int table[256];
#if defined FIRST_CALL
    if (!is_ready) {
        for (int i = 0; i < 256; i++) table[i] = 1000 * expf(i / -64.0f);
        is_ready = true;
    }
    return table[x];
#elif defined FLAG_FIRST
    if (!is_ready) is_ready = true, fill(table, 3);
    return table[x];
#elif defined HALF
    _Float16 tenths[256];
    for (int i = 0; i < 256; i++) tenths[i] = _Float16(i * 0.1f) * _Float16(3);
    return __builtin_bit_cast(short, tenths[x]);
#elif defined REPEATED
    if (!is_ready) {
        int rounds = x + 3;
        do for (int i = 0; i < 256; i++) table[i] += i;
        while (--rounds);
        is_ready = true;
    }
    return table[x];
#elif defined EACH_CALL
    int local[256];
    fill(local, 3);
    return local[x];
#elif defined RECURRENCE
    unsigned powers[256];
    powers[0] = 1;
    for (int i = 1; i < 256; i++) powers[i] = powers[i - 1] * 3;
    return powers[x];
#elif defined MEMBER
    Scrambler scrambler;
    for (int i = 0; i < 4; i++) scrambler.key[i] = x >> i;
    return scrambler.table[scrambler.key[x & 3]];
#elif defined READ_BEFORE
    int before = table[x];
    if (!is_ready) fill(table, 3), is_ready = true;
    return before;
#elif defined CHANGED
    if (!is_ready) fill(table, 3), is_ready = true;
    return table[x & 7]++;
#elif defined OF_ARGUMENT
    if (!is_ready) fill(table, x + 5), is_ready = true;
    return table[x];
#elif defined ACCUMULATED
    for (int i = 0; i < 256; i++) table[i] += i;
    return table[x];
#elif defined TWO_STARTS
    int local[256], i = 0, step = 1;
    if (x & 1) step = 5;
    do local[i] = step++;
    while (++i < 256);
    return local[x];
#elif defined MAY_SKIP
    if (!is_ready) {
        is_ready = true;
        if (x > 0) fill(table, 3);
    }
    return table[x];
#endif
}

int main() {
    for (int call = 0; call < 40; call++) kernel(call * 37);
}
