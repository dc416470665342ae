// RUN: cargo rhls cosim %s --top delay
// RUN: cargo rhls synth %s --top delay -o %t | FileCheck %s --check-prefix DELAY
// RUN: cargo rhls synth %s --top delay -o %t --device ice40-up5k | FileCheck %s --check-prefix RAM
// RUN: cargo rhls synth %s --top delay -o %t -DPEEK='x & 15' | FileCheck %s --check-prefix RAM
// RUN: cargo rhls cosim %s --top lookup --json | FileCheck %s --check-prefix STREAM

#ifndef PEEK
#define PEEK 3
#endif

// Unrolling makes every index constant, so the array is registers and no loop is left.
// DELAY: line{{.*}} registers
// DELAY-NOT: automatic_unrolling.c

// With one index that varies, or on a small device, it is a RAM and the loop stays.
// RAM: line {{.*}} ram
// RAM: automatic_unrolling.c
static void push(int *line, int x) {
    for (int i = 23; i > 0; i--) line[i] = line[i - 1] + (line[i - 1] >> 1 ^ x) + (x > i) + (line[i] < x);
    line[0] = x;
}

int delay(int x) {
    static int line[24];
    push(line, x);
    return line[23] + line[PEEK];
}

// A loop that only fills a memory of the kernel's own writes two words a cycle.
// STREAM: "cycles":{{1[0-9][0-9]}},
int lookup(int x, unsigned char at) {
    int table[256];
    for (int i = 0; i < 256; i++) table[i] = x ^ i;
    return table[at];
}

int main(void) {
    for (int x = -10; x < 30; x++) delay(x * x - 50);
    return lookup(6, 201) != 207;
}
