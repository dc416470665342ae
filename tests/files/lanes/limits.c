// A nest that gains nothing by lanes stays small, and the report says why.

// RUN: cargo rhls synth %s --top lone_sum -o %t | FileCheck %s --check-prefix RECURRENCE
// RECURRENCE: limits.c:[[@LINE+3]] 1 Each iteration waits for the one before.
float lone_sum(const float x[1024]) {
    float sum = 0;
    for (int i = 0; i < 1024; i++) sum += x[i];
    return sum;
}

// RUN: cargo rhls synth %s --top scale -o %t | FileCheck %s --check-prefix PORTS
// PORTS: limits.c:[[@LINE+2]] 1 It waits for the ports of `{{[xy]}}`.
void scale(const short x[1024], int y[1024], short factor) {
    for (int i = 0; i < 1024; i++) y[i] = x[i] * factor;
}

// RUN: cargo rhls synth %s --top varying -o %t | FileCheck %s --check-prefix VARYING
// VARYING: limits.c:[[@LINE+2]] 1 One of its loops has no known length
void varying(const short x[64], int y[64]) {
    for (int i = 0; i < 64; i++)
        for (int j = 0; x[j] != 0; j++) y[i] += x[j] * i;
}

// RUN: cargo rhls synth %s --top stated -o %t | FileCheck %s --check-prefix STATED
// STATED: limits.c:[[@LINE+2]] 1 It is built as its directives state.
void stated(const short x[95], const short h[32], int y[64]) {
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 32; j++) {
#pragma HLS pipeline
            y[i] += x[i + j] * h[j];
        }
}
