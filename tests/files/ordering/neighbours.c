// Buffers that only touch run as fast as those that are far apart, although the counters alone would lead an index past
// its end. With an overlap of one element at either end, the result is still the native one.
// RUN: for top in blur convolve clamped border triangle tiled ring upside_down; do \
// RUN:   cargo rhls cosim %s --top $top --memory-latency 4 --json -- 600 > far.json; \
// RUN:   cargo rhls cosim %s --top $top --memory-latency 4 --json -- 64 > touching.json; \
// RUN:   cmp far.json touching.json; \
// RUN:   cargo rhls cosim %s --top $top --memory-latency 4 -- 63; \
// RUN: done

#include <stdlib.h>

void blur(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = (i > 0 ? from[i - 1] : 0) + from[i] + (i < count - 1 ? from[i + 1] : 0);
}

void convolve(int *to, const int *from, int count, int taps) {
    for (int i = 0; i < count; i++) {
        int sum = 0;
        for (int k = 0; k < taps; k++) {
            if (i >= k) sum += from[i - k] ^ k;
        }
        to[i] = sum;
    }
}

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

void clamped(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[clamp(i - 2, 0, count - 1)] + from[clamp(i + 2, 0, count - 1)];
}

void border(int *to, const int *from, int width, int height) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int at = y * width + x;
            int is_edge = y == 0 || x == 0 || y == height - 1 || x == width - 1;
            to[at] = is_edge ? from[at] : from[(y - 1) * width + x - 1] + from[(y + 1) * width + x + 1];
        }
    }
}

void triangle(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) {
        int sum = 0;
        for (int k = 0; k <= i; k++) sum += from[i - k] ^ k;
        to[i] = sum;
    }
}

void tiled(int *to, const int *from, int count) {
    for (int start = 0; start < count; start += 48) {
        int length = count - start < 48 ? count - start : 48;
        for (int i = 0; i < length; i++) to[start + i] = from[start + i] + 1;
    }
}

void ring(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[(i + 7) & 63] + from[i >> 1];
}

void upside_down(int *to, const int *last_row, int stride, int rows) {
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < 32; x++) to[32 * y + x] = last_row[y * stride + x] + 1;
    }
}

int memory[1400];

int main(int count, char **arguments) {
    const int distance = atoi(arguments[1]), *from = memory + 700;
    for (int i = 0; i < 1400; i++) memory[i] = i * i;
    for (int side = -1; side <= 1; side += 2) {
        int *to = memory + 700 + side * distance;
        blur(to, from, 64);
        convolve(to, from, 64, 5);
        clamped(to, from, 64);
        border(to, from, 8, 8);
        triangle(to, from, 64);
        tiled(to, from, 64);
        ring(to, from, 64);
        upside_down(to, from + 32, -32, 2);
    }
}
