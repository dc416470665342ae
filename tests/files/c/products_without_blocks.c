// Products beyond the device's DSP blocks are instances of one module of LUTs.
// RUN: cargo rhls cosim %s --top filter --device ice40-up5k -o %t && lint %t/filter.v
// RUN: grep -c '^module.*smul16x16_luts' %t/filter.v | grep -x 1
// RUN: grep '"dsps": 8,' %t/report.json
// RUN: grep '"ii": 1,' %t/report.json

// With blocks enough there is none.
// RUN: cargo rhls synth %s --top filter -o %t && not grep _luts %t/filter.v

// One that fits a cycle takes no register.
// RUN: cargo rhls synth %s --top recurrence --device ice40-hx8k --clock-mhz 12 -o %t && grep '"ii": 1,' %t/report.json
unsigned char recurrence(const unsigned char factors[64], unsigned char x) {
    for (int i = 0; i < 64; i++) x = (unsigned char)(x * factors[i] + 1) * x + 3;
    return x;
}

#define TAPS 12

void filter(const short in[64], const short weights[TAPS], long long out[64]) {
    short window[TAPS] = {0};
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline
        for (int tap = TAPS - 1; tap > 0; tap--) window[tap] = window[tap - 1];
        window[0] = in[i];
        long long sum = 0;
        for (int tap = 0; tap < TAPS; tap++) sum += window[tap] * weights[tap];
        out[i] = sum;
    }
}

int main(void) {
    short in[64], weights[TAPS];
    long long out[64];
    for (int i = 0; i < 64; i++) in[i] = i % 5 ? i * 7919 : -32768;
    for (int tap = 0; tap < TAPS; tap++) weights[tap] = tap % 3 ? tap * 20011 : -32768;
    filter(in, weights, out);
}
