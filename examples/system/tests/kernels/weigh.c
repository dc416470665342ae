// A kernel in C, with each kind of pointer that its driver passes.
#include <rhls.h>
#include <stdint.h>

struct item {
    int64_t mass;
    uint8_t kind;
};

RHLS_KERNEL void weigh(struct item *items, int count, const int16_t *factors, int64_t *total) {
#pragma HLS interface s_wishbone
#pragma HLS interface port=factors depth=3
    for (int i = 0; i < count; i++) *total += items[i].mass *= factors[items[i].kind];
}
