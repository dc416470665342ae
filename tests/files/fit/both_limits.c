// Blocks and LUTs are traded against each other only as far as that helps.

// Multipliers of LUTs would not fit here, so the products share the four blocks and lose few cycles.
// RUN: cargo rhls synth %s --top filter --budget 0 --max-dsps 4 --max-luts 1500 -o %t | FileCheck %s --check-prefix SHARED
// SHARED: at most {{[2-5][0-9][0-9]}} cycles
// SHARED: has at most {{[34]}} of each unit
void filter(const short samples[64], const short taps[16], int filtered[64]) {
    short window[16] = {0}, held[16];
    for (int k = 0; k < 16; k++) held[k] = taps[k];
    for (int i = 0; i < 64; i++) {
        int sum = 0;
#pragma GCC unroll 16
        for (int k = 15; k >= 0; k--) {
            window[k] = k ? window[k - 1] : samples[i];
            sum += window[k] * held[k];
        }
        filtered[i] = sum;
    }
}

// The flip-flops of the adapters count against the cells of an iCE40.
// RUN: cargo rhls synth %s --top add --device ice40-up5k -o %t 2>&1 | FileCheck %s --check-prefix CELLS
// CELLS: warning: `add` needs about {{[0-9]+}} logic cells
// CELLS: whose adapters take
void add(const int *restrict a, const int *restrict b, int *restrict sums, int count) {
#pragma HLS interface m_axi port=a bundle=first
#pragma HLS interface m_axi port=b bundle=second
#pragma HLS interface m_axi port=sums bundle=third
#pragma HLS interface s_axilite port=return
    for (int i = 0; i < count; i++) sums[i] = a[i] + b[i];
}
