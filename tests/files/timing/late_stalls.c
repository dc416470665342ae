// A wide pipeline at a fast clock stops through registers. Its call still ends only once all its values have left.
// Each kernel also runs natively between the calls of the other, and takes from the same stream.

// RUN: cargo rhls cosim %s --top kernel --clock-mhz 200 --stall-seed 1 -o %t/fast
// RUN: grep -q unhindered %t/fast/kernel.v
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 200 --max-cycles 100
// RUN: cargo rhls cosim %s --top counted --clock-mhz 200 --stall-seed 2

// A request for memory stays until it is taken, although the task may stop meanwhile.
// RUN: cargo rhls cosim %s --top copied --clock-mhz 200 --arrays memory --stall-seed 3 -o %t/fast
// RUN: grep -q unhindered %t/fast/copied.v && grep -q holds_port %t/fast/copied.v

// A word that is on its way through a block RAM is no deadlock, and the simulator's probe of a queue limits no clock.
// RUN: cargo rhls cosim %s --top passed --clock-mhz 250 2>&1 | not grep highest_fill

// RUN: cargo rhls synth %s --top kernel --clock-mhz 50 -o %t/slow
// RUN: not grep -q unhindered %t/slow/kernel.v
#include <rhls.h>
#include <stdint.h>

typedef RHLS_STREAM(uint64_t) Values;

static uint64_t stirred(uint64_t value) {
#pragma HLS inline
    for (int round = 0; round < 12; round++) {
#pragma HLS unroll
        value += value >> 7 ^ value << 13;
    }
    return value;
}

void kernel(Values *in, Values *out) {
    for (int at = 0; at < 40; at++) rhls_write(out, stirred(rhls_read(in)));
}

int counted(Values *in, Values *out, int count) {
    int odd = 0;
    for (int at = 0; at < count; at++) {
        uint64_t value = stirred(rhls_read(in));
        odd += value & 1;
        rhls_write(out, value);
    }
    rhls_write(out, odd);
    return odd;
}

void copied(Values *in, Values *out, uint8_t *lows) {
#pragma HLS dataflow
    Values between;
    rhls_open(&between, 2);
    for (int at = 0; at < 300; at++) {
        uint64_t value = rhls_read(in);
        lows[at] = value;
        rhls_write(&between, value);
    }
    uint64_t value = 0;
    for (int at = 0; at < 1200; at++) {
        if (at % 4 == 0) value = rhls_read(&between);
        rhls_write(out, stirred(value + at));
    }
}

uint64_t passed(int count) {
#pragma HLS dataflow
    Values between;
    rhls_open(&between, 600);
    uint64_t sum = 0;
    for (int at = 0; at < count; at++) rhls_write(&between, 7 * at);
    for (int at = 0; at < count; at++) sum ^= rhls_read(&between);
    return sum;
}

int main(void) {
    static uint8_t lows[300];
    static Values in, out;
    for (uint64_t at = 0; at < 500; at++) rhls_write(&in, at * 0x9e3779b97f4a7c15);
    for (int call = 0; call < 3; call++) kernel(&in, &out), counted(&in, &out, 20 * call), passed(call + 1);
    copied(&in, &out, lows);
}
