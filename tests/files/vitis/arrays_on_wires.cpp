// Arrays that are partitioned completely are wires, and a pipelined kernel takes them under `ap_vld` in every cycle.
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1 -o %t 2>&1 | not grep warning && lint %t/kernel.v
// RUN: iverilog -o bench %S/inputs/wires_tb.v %t/kernel.v && vvp bench | FileCheck %s
// CHECK: 30 results, 0 wrong, last in cycle {{3[0-9]$}}
//
// Behind other adapters the calls follow each other, and the pragma says so.
// RUN: cargo rhls synth %s --top kernel -D ON_BUS -o %t 2>&1 | FileCheck %s --check-prefix BUS
// BUS: warning: cannot reach II=1: the module's adapters serve one call at a time
void kernel(const short x[4], short y[2]) {
#pragma HLS array_reshape variable=x complete dim=0
#pragma HLS array_partition variable=y complete
#pragma HLS interface ap_vld port=x,y
#ifdef ON_BUS
#pragma HLS interface s_axilite port=return
#endif
#pragma HLS pipeline
    y[0] = x[0] * x[1];
    y[1] = x[x[2] & 3] - x[3];
}

int main() {
    for (short call = 0; call < 20; call++) {
        short x[4] = {call, 3, short(call * 7), -5}, y[2];
        kernel(x, y);
    }
}
