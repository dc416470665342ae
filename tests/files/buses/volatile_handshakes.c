// RUN: cargo rhls synth %s --top relay -o %t && lint %t/relay.v
// RUN: iverilog -o bench %S/inputs/volatile_handshakes_tb.v %t/relay.v && vvp bench | grep -x passed
// RUN: cargo rhls cosim %s --top relay --stall-seed 1

// Each access of a volatile value is one transfer of its handshake, whichever that is.
void relay(volatile int *a, volatile int *b, volatile int *c, volatile int *x, volatile int *y, volatile int *z) {
#pragma HLS interface ap_vld port=a
#pragma HLS interface ap_ack port=b
#pragma HLS interface axis port=c
#pragma HLS interface ap_vld port=x
#pragma HLS interface ap_ack port=y
#pragma HLS interface axis port=z
    for (int i = 0; i < 5; i++) {
        *x = *a + i;
        *y = *b + i;
        *z = *c + i;
    }
}

int main(void) {
    int a = 10, b = 20, c = 30, x, y, z;
    relay(&a, &b, &c, &x, &y, &z);
    a = b = c = 40;
    relay(&a, &b, &c, &x, &y, &z);
    return x + y + z != 3 * 44;
}
