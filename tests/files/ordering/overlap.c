// Pointers that reach the hardware as addresses may overlap. Where the ranges are known at the start of the call, the
// result is the native one. `main` tries each kernel with its buffers apart, the same, and shifted either way.
// RUN: for top in move scale product walk view counted phases twice wrapping by_threes; do \
// RUN:   cargo rhls cosim %s --top $top --memory-latency 6 -o %t; lint %t/$top.v; \
// RUN: done
// RUN: cargo rhls cosim %s --top scale --stall-seed 3
// RUN: cargo rhls cosim %s --top narrow_counter --arrays memory --no-optimize

// Where they are not, a real overlap traps. Buffers that only touch do not.
// RUN: cargo rhls cosim %s --top gather --memory-latency 6 -o %t && lint %t/gather.v
// RUN: not cargo rhls cosim %s --top gather --memory-latency 6 -- overlap 2>&1 | FileCheck %s
// CHECK: arguments overlap: `to` and `from` reach the same memory

#include <string.h>

void move(char *to, const char *from, unsigned long count) { memmove(to, from, count); }

void scale(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = 3 * from[i] + 1;
}

// The sum would stay in a register if `result` were known to be apart.
void product(int *result, const int *matrix, const int *vector, int rows, int columns) {
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) result[i] += matrix[i * columns + j] ^ vector[j];
    }
}

void walk(int *to, const int *from, const int *end) {
    while (from != end) *to-- = *from++ + 1;
}

struct span {
    const int *start;
    int count;
};

// A pointer that the kernel loads may lead to a declared array.
int view(const struct span *span, int to[8]) {
    int sum = 0;
    for (int i = 1; i < span->count; i++) {
        to[i] = span->start[i - 1] + 1;
        sum += span->start[i];
    }
    return sum;
}

// Calls with and without overlap share the statics.
int counted(int *to, const int *from, int count) {
    static int total, history[64];
    for (int i = 0; i < count; i++) {
        to[i] = from[i] + history[total & 63];
        history[total++ & 63] += i;
    }
    return total;
}

// Keeping the order costs nothing here, so even an index that is data needs no check.
void phases(int *to, const int *from, int step) {
    int buffer[200];
    for (int i = 0; i < 200; i++) buffer[i] = from[i * step % 7];
    for (int i = 0; i < 200; i++) to[(buffer[i] & 7) * step] = buffer[199 - i];
}

// The counter is stepped as an `int`, by the sum that the index has too.
void narrow_counter(int *to, const int *from, unsigned char count) {
    for (unsigned char i = 0; i < count; i += 1) to[i] = from[i + 1] + 1;
    for (unsigned char i = 0; i < 16; i += 1) to[i] += from[i + 1];
}

// LLVM leaves neither of these loops a counter that grows by a step.
void twice(int *to, const int *from, int count) {
    for (long row = 0; row < 2; row++) {
        for (int i = 0; i < count; i++) to[row + i] += from[2 * row + i];
    }
}

void wrapping(int *to, const int *from, int count, long skip) {
    for (unsigned char i = 1, end = count; i < end; i += 2) to[skip + i] = from[skip + i + 1] + from[skip + 2 * i];
}

void by_threes(int *to, const int *from, int count) {
    for (int i = count - 1; i >= 0; i--) {
#pragma HLS unroll factor=3
        to[i] = from[i] + 1;
    }
}

void gather(int *to, const int *from, const unsigned char *restrict order, int count) {
    for (int i = 0; i < count; i++) to[i] = from[order[i] - 2] + 1;
}

int memory[256];

int main(int count, char **arguments) {
    static const unsigned char order[8] = {9, 0, 3, 2, 7, 1, 4, 5};
    static const int shifts[] = {100, 0, 1, -1, 3, -7, 19, -19, 20, -20};
    int *middle = memory + 100;
    for (int i = 0; i < 256; i++) memory[i] = i * i;
    for (unsigned at = 0; at < sizeof shifts / sizeof *shifts; at++) {
        int *other = middle + shifts[at];
        move((char *)middle + shifts[at], (char *)middle, 20);
        scale(other, middle, 20);
        scale(other, middle, 0);
        product(other, middle, memory, 4, 5);
        product(other, memory, middle, 4, 20);
        walk(other, middle, middle + 20);
        view(&(struct span){middle, 8}, other);
        counted(other, middle, 20);
        phases(other, middle, 3);
        narrow_counter(other, middle, 20);
        by_threes(other, middle, 20);
        twice(other, middle, 19);
        wrapping(other, middle, 20, 0);
    }
    gather(middle + 8, middle, order, 8);
    gather(middle - 10, middle, order, 8);
    // Both pointers are the same, but what they reach is apart.
    static const unsigned char far[4] = {40, 30, 35, 50};
    gather(middle, middle, far, 4);
    if (count > 1) gather(middle + 7, middle, order, 8);
    return 0;
}
