#include <assert.h>
#include <rhls.h>

#include "gain.h"

typedef RHLS_STREAM(int) numbers;
extern int offset;

static int saturate(int value) { return value > LIMIT ? LIMIT : value; }

RHLS_KERNEL int plain(const int taps[8], const int *input, int *output, int *last, numbers *copies, int count) {
    static int history[64];
    assert(count > 0);
    for (int i = 0; i < count; i++) {
        int sum = offset + history[i & 63];
    mac:
        for (int k = 0; k < 8; k++) sum += taps[k] * input[i + k];
        history[i & 63] = *last = output[i] = saturate(GAIN * sum);
        rhls_write(copies, sum);
    }
    return count;
}

RHLS_KERNEL int on_buses(const int *input, int table[4], int *total, numbers *results, int count) {
#pragma HLS interface s_axilite
#pragma HLS interface axis port=results
    for (int i = 0; i < count; i++) {
        *total += table[i & 3] += input[i];
        rhls_write(results, i);
    }
    return count;
}
