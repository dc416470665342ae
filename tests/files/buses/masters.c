// RUN: cargo rhls cosim %s --top mixed --memory-latency 5 --stall-seed 1
// RUN: cargo rhls synth %s --top mixed -o %t && lint %t/mixed.v
// RUN: cargo rhls cosim %s --top mixed -D WISHBONE --stall-seed 2
// RUN: cargo rhls synth %s --top mixed -D WISHBONE -o %t && lint %t/mixed.v

// Every way to the control bus and a master at once: registers, banked buffers, a bundle on a wide bus, and a port
// that reads what it has just written.
#include <assert.h>
#include <stdint.h>

int64_t mixed(const uint8_t *keys, uint32_t *counts, int64_t *sums, int n, int16_t table[12], int8_t *least) {
#ifdef WISHBONE
#pragma HLS interface s_wishbone
#pragma HLS interface m_wishbone port=sums
#else
#pragma HLS INTERFACE s_axilite
#pragma HLS INTERFACE m_axi port=keys offset=slave bundle=shared max_widen_bitwidth=128
#pragma HLS INTERFACE m_axi port=counts bundle=shared num_write_outstanding=2
#pragma HLS INTERFACE m_axi port=sums offset=direct bundle=own max_write_burst_length=4
#endif
#pragma HLS interface ap_ctrl_chain port=return
#pragma HLS array_partition variable=table cyclic factor=3
    assert(n >= 0);
    int64_t sum = 0;
    for (int i = 0; i < n; i++) {
        uint8_t key = keys[i];
        sum -= (int64_t)counts[key % 8 + n]++ * table[key % 12] * 1000003;
        sums[i] += sum;
    }
    table[n % 12] = (int16_t)sum;
    if (sum < *least) *least = -3;
    return sum;
}

int main(void) {
    // Longer than 4 KiB, so that bursts meet its boundaries.
    static int64_t sums[700];
    static uint32_t counts[720];
    static uint8_t keys[704];
    int16_t table[12];
    int8_t least = 0;
    for (int i = 0; i < 704; i++) keys[i] = (uint8_t)(i * i / 7), table[i % 12] = (int16_t)i;
    mixed(keys, counts, sums, 0, table, &least);
    mixed(keys + 3, counts, sums, 700, table, &least);
    mixed(keys + 1, counts + 1, sums + 5, 21, table, &least);
    return least != -3;
}
