// An address that waits in the kernel's own memory is the real one when it is read back as bytes or as an integer.
// RUN: cargo rhls cosim %s --top serialize
// RUN: cargo rhls cosim %s --top pun

// A number beside a pointer is no address, so the array keeps its RAM port.
// RUN: cargo rhls synth %s --top beside -o %t | FileCheck %s
// CHECK: values {{.*}} RAM

#include <stdint.h>
#include <string.h>

struct descriptor {
    const int *start;
    long count;
};

void serialize(const int values[16], unsigned char wire[16], int chosen) {
    struct descriptor all[20];
    for (int i = 0; i < 20; i++) all[i] = (struct descriptor){values + (i * chosen & 15), i};
    for (int i = 0; i < 16; i++) wire[i] = ((unsigned char *)&all[chosen])[i];
}

uint32_t pun(const int values[16], int chosen) {
    union {
        const int *address;
        uint32_t halves[2];
    } all[20];
    for (int i = 0; i < 20; i++) all[i].address = values + (i * chosen & 15);
    return all[chosen].halves[0] + 1;
}

long beside(const int values[16], int chosen) {
    struct descriptor all[20];
    for (int i = 0; i < 20; i++) all[i] = (struct descriptor){values + (i * chosen & 15), i};
    return *all[chosen].start + all[chosen + 1].count;
}

int main(void) {
    int values[16] = {0};
    unsigned char wire[16];
    struct descriptor sent;
    serialize(values, wire, 3);
    memcpy(&sent, wire, sizeof sent);
    return sent.start != values + 9 || pun(values, 3) != (uint32_t)(uintptr_t)(values + 9) + 1;
}
