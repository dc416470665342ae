// `size()` of a stream inside a kernel gives what it does in software, under any timing.
// RUN: cargo rhls cosim %s --top delayed -o %t 2>&1 | FileCheck %s --check-prefix DELAYED && lint %t/delayed.v
// RUN: cargo rhls cosim %s --top delayed --stall-seed 1
// RUN: cargo rhls cosim %s --top filtered --stall-seed 2
// RUN: cargo rhls cosim %s --top balanced --stall-seed 3
#include <hls_stream.h>

using Ints = hls::stream<int>;

// A static stream keeps its size from call to call.
// DELAYED: passed: 2 calls, 2{{[0-2][0-9]}} cycles
void delayed(Ints &in, Ints &out) {
    static hls::stream<int, 12> line;
    for (int i = 0; i < 100; i++) {
        line.write(in.read());
        if (line.size() > 10) out.write(line.read());
    }
}

struct Point {
    int x, y, z;
};

// Each round has a new stream, and leaves a value in it.
void filtered(Ints &in, Ints &out) {
    for (int round = 0; round < 2; round++) {
        hls::stream<Point, 50> kept;
        for (int i = 0; i < 50; i++) {
            int value = in.read();
            if (value % 3) kept.write({value, i, round});
        }
        out.write(kept.size());
        while (kept.size() > 1) out.write(kept.read().y);
    }
}

void balanced(Ints &in, Ints &out) {
    hls::stream<int, 100> lanes[2];
    for (int i = 0; i < 100; i++) {
        int value = in.read();
        lanes[value & 1].write(value);
        out.write(lanes[i & 1].size());
    }
    while (!lanes[0].empty()) out.write(lanes[0].read());
}

static Ints &filled() {
    static Ints in;
    for (int i = 0; i < 100; i++) in.write(i * i % 17);
    return in;
}

int main() {
    Ints out;
    delayed(filled(), out);
    delayed(filled(), out);
    filtered(filled(), out);
    balanced(filled(), out);
}
