// A filter of 16 taps that takes a sample in each cycle.
#include <rhls.h>
#include <stdint.h>

#define TAPS 16

typedef RHLS_STREAM(int16_t) Samples;

static const int16_t WEIGHTS[TAPS] = {-43, -177, -406, -353, 669, 2961, 5846, 7885, 7883, 5845, 2963, 667, -349, -405, -173, -45};

void kernel(Samples *in, Samples *out) {
    int16_t line[TAPS] = {0};
    for (;;) {
        for (int tap = TAPS - 1; tap > 0; tap--) line[tap] = line[tap - 1];
        line[0] = rhls_read(in);
        int32_t sum = 0;
        for (int tap = 0; tap < TAPS; tap++) sum += line[tap] * WEIGHTS[tap];
        rhls_write(out, sum >> 15);
    }
}

int main(void) {
    static Samples in, out;
    for (int at = 0; at < 1000; at++) rhls_write(&in, at * at * 977);
    kernel(&in, &out);
}
