// Where counts follow from constants, a queue gets the depth that it needs, and no more.
// RUN: cargo rhls cosim %s --top centred 2>&1 | FileCheck %s --check-prefix CENTRED --implicit-check-not warning
// RUN: cargo rhls cosim %s --top latent 2>&1 | FileCheck %s --check-prefix LATENT
// RUN: cargo rhls cosim %s --top latent --budget 0 2>&1 | FileCheck %s --check-prefix FRUGAL
// RUN: cargo rhls cosim %s --top slow_reader 2>&1 | FileCheck %s --check-prefix SLOW
// RUN: cargo rhls cosim %s --top frames --stall-seed 1 2>&1 | FileCheck %s --check-prefix FRAMES
// RUN: cargo rhls cosim %s --top left_over 2>&1 | FileCheck %s --check-prefix LEFT
// RUN: cargo rhls synth %s --top too_long -o %t 2>&1 | FileCheck %s --check-prefix WARNED
// RUN: FileCheck %s --check-prefix LONG < %t/report.json
#include <hls_stream.h>

using Ints = hls::stream<int>;
constexpr int COUNT = 400;

// The first loop must end before the second starts.
// CENTRED: `values` held at most 400 of 512 values
void centred(Ints &in, Ints &out) {
    Ints values;
    int total = 0;
    for (int i = 0; i < COUNT; i++) {
        int value = in.read();
        values.write(value);
        total += value;
    }
    for (int i = 0; i < COUNT; i++) out.write(values.read() - total / COUNT);
}

// The short branch must hold what is inside the long pipeline of the other, or the first stage stalls.
// LATENT: `direct` held at most {{[0-9]+}} of {{32|64}} values
// LATENT: passed: 1 call, 4{{[0-9][0-9]}} cycles
// That is only for speed, and so comes out of the budget.
// FRUGAL: `direct` held at most 4 of 4 values
void latent(Ints &in, Ints &out) {
    Ints direct, before, after;
    for (int i = 0; i < COUNT; i++) {
        int value = in.read();
        direct.write(value);
        before.write(value);
    }
    for (int i = 0; i < COUNT; i++) {
#pragma HLS pipeline II=1
        float x = before.read();
        after.write(int(((x * 0.5f + 1) * x + 2) * 0.25f));
    }
    for (int i = 0; i < COUNT; i++) out.write(direct.read() + after.read());
}

// More room would only let the writer end sooner. A stated depth stays.
// SLOW: `plain` held at most {{[0-9]+}} of 4 values
// SLOW: `stated` held at most {{[0-9]+}} of 128 values
void slow_reader(Ints &in, Ints &out) {
    Ints plain;
    hls::stream<int, 100> stated;
    for (int i = 0; i < COUNT; i++) plain.write(in.read());
    for (int i = 0; i < COUNT; i++) stated.write(plain.read());
    for (int i = 0; i < COUNT; i++) {
#pragma HLS pipeline II=4
        out.write(stated.read());
    }
}

// The counts of each frame are known, although the number of frames is not.
// FRAMES: `payload` held at most {{[0-9]+}} of 128 values
void frames(Ints &in, Ints &out, int count) {
    for (int frame = 0; frame < count; frame++) {
        Ints payload, sums;
        for (int packet = 0; packet < 2; packet++) {
            int sum = 0;
            for (int i = 0; i < 100; i++) {
                int word = in.read();
                payload.write(word);
                sum += word;
            }
            sums.write(sum);
        }
        for (int packet = 0; packet < 2; packet++) {
            out.write(sums.read());
            for (int i = 0; i < 100; i++) out.write(payload.read());
        }
    }
}

// LEFT: `values` held at most 20 of 32 values
void left_over(Ints &in, Ints &out) {
    Ints values;
    for (int i = 0; i < COUNT; i++) values.write(in.read());
    for (int i = 0; i < COUNT - 20; i++) out.write(values.read());
}

// No queue is deep enough, so none is built in vain.
// WARNED: warning: this loop cannot run beside the code that empties its channel
// LONG: "depth": 4
void too_long(Ints &in, Ints &out) {
    Ints values;
    int total = 0;
    for (int i = 0; i < 100000; i++) {
        int value = in.read();
        values.write(value);
        total += value;
    }
    for (int i = 0; i < 100000; i++) out.write(values.read() - total);
}

static Ints &filled() {
    static Ints in;
    for (int i = 0; i < COUNT; i++) in.write(i % 50);
    return in;
}

int main() {
    Ints out;
    centred(filled(), out);
    latent(filled(), out);
    slow_reader(filled(), out);
    frames(filled(), out, 2);
    left_over(filled(), out);
}
