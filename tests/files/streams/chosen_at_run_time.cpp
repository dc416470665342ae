// A stream may be chosen at run time: by an index, a condition, a moving pointer or a table.
// RUN: cargo rhls cosim %s --top by_index --stall-seed 1 2>&1 | FileCheck %s --check-prefix INDEX
// RUN: cargo rhls cosim %s --top by_data --stall-seed 2 -o %t && lint %t/by_data.v
// RUN: cargo rhls cosim %s --top by_condition --stall-seed 3
// RUN: cargo rhls cosim %s --top by_pointer --stall-seed 4
// RUN: cargo rhls cosim %s --top by_swapping --stall-seed 5
// RUN: cargo rhls cosim %s --top by_table 2>&1 | FileCheck %s --check-prefix TABLE --implicit-check-not warning
// RUN: cargo rhls cosim %s --top by_row 2>&1 | FileCheck %s --check-prefix ROW --implicit-check-not warning
// RUN: cargo rhls cosim %s --top in_structs 2>&1 | FileCheck %s --check-prefix STRUCTS --implicit-check-not warning
// RUN: cargo rhls cosim %s --top some_unused -o %t && lint %t/some_unused.v
// RUN: RHLS_COMPARE_PASSES=1 cargo rhls synth %s --top by_data -o %t
#include <hls_stream.h>

using Ints = hls::stream<int>;
constexpr int COUNT = 120;

// INDEX: `lane[1]` held
void by_index(Ints &in, Ints &out) {
    hls::stream<int, COUNT> lane[2];
    for (int i = 0; i < COUNT; i++) lane[i & 1].write(in.read());
    for (int i = 0; i < COUNT; i++) out.write(lane[i / (COUNT / 2)].read());
}

// Nothing bounds the index, and a static stream is never constructed at run time.
void by_data(Ints &in, Ints &out) {
    static hls::stream<int, COUNT> bins[3];
    for (int i = 0; i < COUNT / 2; i++) {
        int bin = in.read();
        bins[bin].write(in.read());
    }
    for (int bin = 0; bin < 3; bin++) {
#pragma HLS unroll off
        while (!bins[bin].empty()) out.write(bins[bin].read());
    }
}

void by_condition(Ints &in, Ints &low, Ints &high) {
    for (int i = 0; i < COUNT; i++) {
        int value = in.read();
        (value < 10 ? low : high).write(value);
    }
}

void by_pointer(Ints &in, Ints (&out)[3]) {
    Ints *next = out;
    for (int i = 0; i < COUNT; i++) {
        next->write(in.read());
        if (++next == out + 3) next = out;
    }
}

void by_swapping(Ints &in, Ints &out) {
    hls::stream<int, COUNT> first, second;
    Ints *from = &first, *to = &second;
    for (int i = 0; i < COUNT; i++) first.write(in.read());
    for (int round = 0; round < 21; round++) {
        for (int i = 0; i < COUNT; i++) to->write(from->read() + round);
        Ints *emptied = from;
        from = to;
        to = emptied;
    }
    for (int i = 0; i < COUNT; i++) out.write(from->read());
}

// The table is not needed in hardware, so it does not keep the loops from running at the same time.
// TABLE: passed: 1 call, 1{{[23][0-9]}} cycles
void by_table(Ints &in, Ints &out) {
    Ints left, right;
    Ints *table[4] = {&left, &right, &right, &left};
    for (int i = 0; i < COUNT; i++) table[i % 4]->write(in.read());
    for (int i = 0; i < COUNT; i++) out.write(table[i % 4]->read());
}

// The second loop fills only the second column, so it can run beside the first.
// ROW: `grid[2][1]` held
// ROW: passed: 1 call, 1{{[23][0-9]}} cycles
void by_row(Ints &in, Ints &out) {
    Ints grid[4][2];
    for (int i = 0; i < COUNT; i++) grid[i % 4][0].write(in.read());
    for (int i = 0; i < COUNT; i++) grid[i % 4][1].write(grid[i % 4][0].read() * 3);
    for (int i = 0; i < COUNT; i++) out.write(grid[i % 4][1].read());
}

struct Link {
    int count;
    hls::stream<short, 4> data;
    hls::stream<bool> is_odd;
};

// STRUCTS-DAG: `links[1].data` held
// STRUCTS-DAG: `links[0].is_odd` held
// STRUCTS: passed: 1 call, 1{{[23][0-9]}} cycles
void in_structs(Ints &in, Ints &out) {
    Link links[2];
    for (int i = 0; i < COUNT; i++) {
        int value = in.read();
        links[i & 1].data.write(value / 2);
        links[i & 1].is_odd.write(value % 2);
    }
    for (int i = 0; i < COUNT; i++) out.write(2 * links[i & 1].data.read() + links[i & 1].is_odd.read());
}

// That only some of the streams have both ends is no fault, as long as the others are never chosen.
void some_unused(Ints &in, Ints &out, int first, int second) {
    Ints before[3], after[3];
    for (int i = 0; i < COUNT; i++) before[first].write(in.read());
    for (int i = 0; i < COUNT; i++) after[2].write(before[1].read());
    for (int i = 0; i < COUNT; i++) out.write(after[second].read());
}

static Ints &filled() {
    static Ints in;
    for (int i = 0; i < COUNT; i++) in.write(i % 2 ? i * i % 23 : i / 2 % 3);
    return in;
}

int main() {
    Ints out, three[3];
    by_index(filled(), out);
    by_data(filled(), out);
    by_condition(filled(), three[0], three[1]);
    by_pointer(filled(), three);
    by_swapping(filled(), out);
    by_table(filled(), out);
    by_row(filled(), out);
    in_structs(filled(), out);
    some_unused(filled(), out, 1, 2);
}
