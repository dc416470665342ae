// RUN: cargo rhls cosim %s --top passing --stall-seed 1
// RUN: cargo rhls synth %s --top passing -o %t && lint %t/passing.v
// RUN: FileCheck %s < %t/passing.v
// RUN: not cargo rhls cosim %s --top passing -D BACKWARDS 2>&1 | FileCheck %s --check-prefix ORDER

// CHECK-LABEL: module passing (
// CHECK-DAG: input wire ap_rst_n
// CHECK-DAG: input wire a_ap_vld
// CHECK-DAG: output wire b_ap_ack
// CHECK-DAG: input wire c_o_ap_ack
// CHECK-DAG: input wire in_empty_n
// CHECK-DAG: output wire [95:0] out_TDATA
// CHECK-NOT: wire ap_start
// CHECK: endmodule
// ORDER: was not accessed in order

typedef struct {
    int x, y;
    char z;
} Point;

int passing(int a, short b, int *c, const short in[80], Point out[40]) {
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS interface ap_vld port=a
#pragma HLS interface ap_ack port=b
#pragma HLS interface ap_hs port=c
#pragma HLS interface ap_fifo port=in
#pragma HLS interface axis port=out
    static int calls;
    for (int i = 0; i < 40; i++) {
#ifdef BACKWARDS
        int at = 39 - i;
#else
        int at = i;
#endif
        out[i] = (Point){in[2 * at + 1] + a, in[2 * at] * b, (char)i};
    }
    *c += a;
    return ++calls;
}

int main(void) {
    short in[80];
    Point out[40];
    int c = 5;
    for (int i = 0; i < 80; i++) in[i] = (short)(i * 977);
    for (int call = 1; call < 4; call++) {
        if (passing(call, (short)-call, &c, in, out) != call) return 1;
    }
    return 0;
}
