// A float sum that goes round an array of partial sums has a recurrence only at the length of that array. With enough
// of them the loop takes an element in every cycle, whether they are in registers or in a RAM.

// RUN: cargo rhls cosim %s --top kernel -D WAYS=16 -D 'WAY=i % WAYS' -D REGISTERS 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D WAYS=16 -D 'WAY=i & 15' 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D WAYS=12 -D 'WAY=(i + 5) % WAYS' -D REGISTERS 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D WAYS=7 -D 'WAY=i % WAYS' 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D WAYS=10 -D WAY=turn -D REGISTERS 2>&1 | FileCheck %s
// CHECK: passed: 1 call, 1{{[01][0-9][0-9]}} cycles

// Three are too few for the adder's five cycles, but still better than one.
// RUN: cargo rhls cosim %s --top kernel -D WAYS=3 -D 'WAY=i % WAYS' 2>&1 | FileCheck %s --check-prefix=FEW
// FEW: passed: 1 call, 2{{[01][0-9][0-9]}} cycles

// Neighbours that share a sum must still wait for each other.
// RUN: cargo rhls cosim %s --top kernel -D WAYS=16 -D 'WAY=i / 2 % WAYS' -D REGISTERS
// RUN: cargo rhls cosim %s --top kernel -D WAYS=16 -D 'WAY=i * i % WAYS' --schedule static
enum { N = 1024 };

float kernel(const float x[N], const float y[N]) {
    float part[WAYS];
#ifdef REGISTERS
#pragma HLS array_partition variable=part complete
#endif
    for (int way = 0; way < WAYS; way++) part[way] = 0;
    int turn = 0;
    for (int i = 0; i < N; i++) {
#pragma HLS pipeline
        part[WAY] += x[i] * y[i];
        if (++turn == WAYS) turn = 0;
    }
    float total = 0;
    for (int way = 0; way < WAYS; way++) total += part[way];
    return total;
}

int main(void) {
    float x[N], y[N];
    for (int i = 0; i < N; i++) x[i] = i * 0.37f, y[i] = 1.0f / (i % 13 + 1);
    kernel(x, y);
}
