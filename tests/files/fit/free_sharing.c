// With no limit, products that wait for one port anyway share their multipliers. At full rate they cannot.

// RUN: cargo rhls synth %s --top waiting --budget 0 --json -o %t | FileCheck %s --check-prefix WAITING
// WAITING: "dsps": {{[1-4]}},
// RUN: cargo rhls synth %s --top busy --budget 0 --json -o %t | FileCheck %s --check-prefix BUSY
// BUSY: "dsps": 12,

#define PAIR(i) (x[stride * (i)] * x[stride * (i + 1)])
#define TWELVE(term) term(0) ^ term(2) ^ term(4) ^ term(6) ^ term(8) ^ term(10) ^ term(12) ^ term(14) ^ term(16) ^ term(18) ^ term(20) ^ term(22)

void waiting(const short *restrict x, int out[256]) {
    const int stride = 300;
    for (int i = 0; i < 256; i++, x++) out[i] = TWELVE(PAIR);
}

#define SQUARE(k) ((short)(x[i] + k * 99) * (short)(x[i] ^ k))

void busy(const short x[256], int out[256]) {
    for (int i = 0; i < 256; i++) out[i] = TWELVE(SQUARE);
}

// Lanes repeat too, but are not rolled, nor given up for a circuit whose loops only seem shorter.
// RUN: cargo rhls synth %s --top product -o %t | FileCheck %s --check-prefix LANES
// LANES: {{[0-9]+}} of {{[0-9]+}} at line
void product(int rows, int columns, int terms, const float a[40][40], const float b[40][40], float c[40][40]) {
    for (int i = 0; i < rows; i++)
        for (int k = 0; k < terms; k++)
            for (int j = 0; j < columns; j++) c[i][j] += a[i][k] * b[k][j];
}
