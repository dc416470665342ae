#include <rhls.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct __attribute__((packed)) {
    uint8_t type;
    uint32_t self;
    union {
        uint16_t half;
        uint8_t bytes[2];
    } match;
} packet_t;

RHLS_KERNEL packet_t result(packet_t fn, int None, int *in) {
    fn.self += None;
    *in = fn.match.half;
    return fn;
}

RHLS_KERNEL void spoil(bool flags[4], uint8_t byte) { ((uint8_t *)flags)[2] = byte; }

struct flagged {
    bool flag;
};

RHLS_KERNEL void spoil_struct(struct flagged *item, uint8_t byte) { *(uint8_t *)item = byte; }

RHLS_KERNEL _BitInt(12) narrow(unsigned _BitInt(3) shift, const _BitInt(12) grid[2][3]) { return grid[1][2] >> shift; }

struct report {
    bool is_known;
    int values[6];
};

// Most of the result is never set.
RHLS_KERNEL struct report report_one(int index) {
    static int calls;
    struct report made;
    made.values[index] = ++calls;
    return made;
}

RHLS_KERNEL int await_data(volatile int *status, volatile int *data) {
    while (!*status) {}
    return *data;
}

// The host program defines this one.
extern int16_t history[3];
static int calls = 7;

int count_calls(void) { return calls; }

RHLS_KERNEL void remember(int16_t value) {
    history[calls++ % 3] = value;
    printf("remembered %d\n", value);
}

int main(void) { return count_calls(); }
