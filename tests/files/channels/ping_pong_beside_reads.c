// The loop that reads a ping-pong buffer also reads a memory port, which must not keep the buffer from being handed over.

// RUN: cargo rhls cosim %s --top kernel --arrays memory --memory-latency 8 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel --arrays memory --memory-latency 8 --stall-seed 1
// One after the other, the two loops would take 2,048 cycles.
// CHECK: passed: 1 call, 1{{[0-4][0-9][0-9]}} cycles
void kernel(const int first[restrict 1024], const int second[restrict 1024], int out[restrict 1024]) {
#pragma HLS dataflow
    for (int block = 0; block < 8; block++) {
        int buffer[128];
        for (int i = 0; i < 128; i++) buffer[i] = first[128 * block + i];
        for (int i = 0; i < 128; i++) out[128 * block + i] = buffer[127 - i] * second[128 * block + i];
    }
}

int main(void) {
    static int first[1024], second[1024], out[1024];
    for (int i = 0; i < 1024; i++) first[i] = i, second[i] = 3 * i + 1;
    kernel(first, second, out);
}
