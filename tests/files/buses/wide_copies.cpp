// `memcpy` and `memset` of a run-time length move a beat a cycle on a wide master, and touch no byte beyond.

// The first call has 4,096 bytes, so a bus of 128 bits needs 256 cycles.
// RUN: cargo rhls cosim %s --top lines 2>&1 | FileCheck %s
// CHECK: 3 calls, {{[3-6][0-9][0-9]}} cycles
// RUN: cargo rhls cosim %s --top lines --stall-seed 1

// Each of the three loops has 1,000 bytes at most, which are 32 beats.
// RUN: cargo rhls cosim %s --top staged --max-cycles 200
// RUN: cargo rhls cosim %s --top staged --memory-latency 3 --stall-seed 2
// A buffer of four such words is in registers.
// RUN: cargo rhls cosim %s --top staged -D MOST=100 --budget 50 --max-cycles 80
// RUN: cargo rhls synth %s --top staged -o %t && lint %t/staged.v

// On a bus of 32 bits that is an `int` a cycle. There are 250 of them.
// RUN: cargo rhls cosim %s --top usual_bus --max-cycles 330
#include <ap_int.h>
#include <cstring>
#include <initializer_list>

#ifndef MOST
#define MOST 1000
#endif

typedef ap_uint<512> line_t;

void lines(const line_t *from, line_t *to, unsigned bytes) {
#pragma HLS interface m_axi port=from bundle=host max_read_burst_length=64
#pragma HLS interface m_axi port=to bundle=host max_write_burst_length=64
#pragma HLS interface s_axilite port=bytes
#pragma HLS interface s_axilite port=return
    line_t staging[64];
    if (bytes > sizeof staging) bytes = sizeof staging;
    memcpy(staging, from, bytes);
    memcpy(to, staging, bytes);
}

// The buffer gets words as wide as the bus.
void staged(const char *__restrict from, char *__restrict to, unsigned bytes, unsigned padding) {
#pragma HLS interface m_axi port=from max_widen_bitwidth=256
#pragma HLS interface m_axi port=to
    char buffer[MOST];
    memcpy(buffer, from, bytes);
    buffer[bytes / 2] ^= 1;
    memcpy(to, buffer, bytes);
    memset(to + bytes, buffer[0], padding);
}

void usual_bus(const int *__restrict from, int *__restrict to, unsigned bytes) {
#pragma HLS interface m_axi
    memcpy(to, from, bytes);
}

int main() {
    static line_t from[64], to[64];
    char *source = reinterpret_cast<char *>(from), *target = reinterpret_cast<char *>(to);
    for (unsigned at = 0; at < sizeof from; at++) source[at] = at * 7 + at / 256;
    for (unsigned bytes : {4096, 20, 1000}) {
        memset(target, 0x6e, sizeof to);
        lines(from, to, bytes);
        if (bytes < sizeof to && target[bytes] != 0x6e) return 1;
    }
    for (unsigned bytes : {1, 2, 31, 32, 33, MOST - 1, MOST}) {
        memset(target, 0x6e, sizeof to);
        staged(source + bytes % 29, target + bytes % 23, bytes, bytes - 1);
        usual_bus(reinterpret_cast<int *>(source) + 1, reinterpret_cast<int *>(target) + 600, bytes);
    }
    return 0;
}
