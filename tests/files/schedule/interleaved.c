// Where a recurrence holds an inner loop back, independent iterations of the outer loop take turns in its pipeline.

// RUN: cargo rhls synth %s --top sums --budget 0 -o %t | FileCheck %s --check-prefix=SUMS
// SUMS: interleaved.c:{{[0-9]+}} in {{[0-9]+}}, {{[5-8]}} at a time {{[0-9]+}} 1
// The sums keep the order of their terms, and take about a quarter of the 5 * 23 * 40 cycles that they would one by one.
// RUN: cargo rhls cosim %s --top sums --budget 0 2>&1 | FileCheck %s --check-prefix=CYCLES
// CYCLES: passed: 1 call, 1{{[0-2][0-9][0-9]}} cycles

// Runs of any length, none included, and fewer runs than slots.
// RUN: cargo rhls synth %s --top walks --budget 0 --clock-mhz 150 -o %t | FileCheck %s --check-prefix=TURNS
// RUN: cargo rhls cosim %s --top walks --budget 0 --clock-mhz 150
// Each run reads back what it has just written.
// RUN: cargo rhls cosim %s --top smooth --budget 0
// TURNS: at a time

// A row that needs the one before, and a loop that is not to be merged.
// RUN: cargo rhls synth %s --top smooth --budget 0 -D FROM=1 -o %t | FileCheck %s --check-prefix=IN_ORDER
// RUN: cargo rhls synth %s --top sums --budget 0 -D APART -o %t | FileCheck %s --check-prefix=IN_ORDER
// IN_ORDER-NOT: at a time

// A second port would make `smooth` faster still, but the module keeps the ports that it has without interleaving.
// RUN: cargo rhls synth %s --top smooth --budget 0 -o %t | FileCheck %s --check-prefix=PORTS
// PORTS: rows 1-port RAM
// PORTS: at a time

// The loop can be merged with a third around it, and the kernel may have shared functions elsewhere.
// RUN: cargo rhls synth %s --top planes --budget 0 -o %t | FileCheck %s --check-prefix=DEEP
// RUN: cargo rhls cosim %s --top planes --budget 0
// DEEP: in {{[0-9]+}} in {{[0-9]+}}, {{[0-9]+}} at a time

enum { ROWS = 23, COLUMNS = 40 };

void sums(const float terms[ROWS][COLUMNS], float totals[ROWS]) {
    for (int row = 0; row < ROWS; row++) {
        float total = totals[row];
        for (int column = 0; column < COLUMNS; column++) {
#ifdef APART
#pragma HLS loop_flatten off
#endif
            total += terms[row][column];
        }
        totals[row] = total;
    }
}

void walks(const unsigned char links[256], const unsigned char starts[ROWS], int lengths[ROWS], int count) {
    for (int walk = 0; walk < count; walk++) {
        int length = 0;
        for (unsigned char at = starts[walk]; at % 8; at = links[at] * 5 + 1) length++;
        lengths[walk] = length;
    }
}

#ifndef FROM
#define FROM 0
#endif

void smooth(float rows[ROWS][64], const unsigned char back[COLUMNS]) {
    for (int row = 1; row < ROWS; row++) {
        for (int column = 4; column < COLUMNS; column++) {
#pragma HLS schedule static
            rows[row][column] = rows[row - FROM][back[column] & 63] + 0.5f;
        }
    }
}

static int scrambled(int x) {
#pragma HLS inline off
    return x * x + 1;
}

int planes(const float terms[ROWS][COLUMNS], float totals[5], int seed) {
    for (int plane = 0; plane < 6; plane++) {
        for (int row = 0; row < 5; row++) {
#pragma HLS unroll off
            float total = totals[row];
            for (int column = 0; column < 6; column++) {
#pragma HLS unroll off
                float term = terms[plane][6 * row + column];
                total += term * term * term;
            }
            totals[row] = total;
        }
    }
    return scrambled(scrambled(seed));
}

int main(void) {
    static float terms[ROWS][COLUMNS], totals[ROWS], rows[ROWS][64];
    static unsigned char links[256], starts[ROWS], back[COLUMNS];
    static int lengths[ROWS];
    for (int at = 0; at < 256; at++) links[at] = at;
    for (int column = 0; column < COLUMNS; column++) back[column] = column - column % 3;
    for (int row = 0; row < ROWS; row++) {
        starts[row] = row * 11;
        for (int column = 0; column < COLUMNS; column++) rows[row][column] = terms[row][column] = 1.0f / (row + column * 7 + 1);
    }
    sums(terms, totals);
    planes(terms, totals, 3);
    smooth(rows, back);
    walks(links, starts, lengths, 1);
    walks(links, starts, lengths, 0);
    walks(links, starts, lengths, ROWS);
}
