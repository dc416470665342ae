// Loops joined by channels run at the same time, whatever the memory does.
// RUN: cargo rhls cosim %s --top kernel --memory-latency 40 -o %t 2>&1 | FileCheck %s --implicit-check-not warning:
// RUN: cargo rhls cosim %s --top kernel --memory-latency 40 --stall-seed 3
// RUN: lint %t/kernel.v && iverilog -g2005 -t null %t/kernel.v
// RUN: cargo rhls cosim %s --top kernel --memory-latency 40 --json | FileCheck %s --check-prefix CYCLES

// CHECK: walked 500
// Each of the two calls follows 500 chains of up to 7 links, which one link at a time takes over 60,000 cycles.
// CYCLES: "cycles":{{ ?1?[0-9][0-9][0-9][0-9][,}]}}

#include <stdio.h>

void hls_decouple_request_word(unsigned channel, const unsigned *address);
unsigned hls_decouple_response_word(unsigned channel, unsigned slots);
void hls_stream_enq_short(unsigned channel, unsigned short value);
unsigned short hls_stream_deq_short(unsigned channel, unsigned slots);

enum { STARTS, LINKS };
enum { LENGTHS, DONE };
enum { IN_FLIGHT = 64, COUNT = 500 };

// The first two loops read `next` through one port. Each chain ends at 0.
unsigned kernel(const unsigned *next, unsigned *lengths, unsigned count) {
    for (unsigned i = 0; i < count; i++) hls_decouple_request_word(STARTS, &next[i]);
    for (unsigned started = 0, walking = 0; started < count || walking > 0;) {
        unsigned place, length = 0;
        if (started < count && walking < IN_FLIGHT) {
            place = hls_decouple_response_word(STARTS, 4);
            started++, walking++;
        } else {
            place = hls_decouple_response_word(LINKS, IN_FLIGHT);
            length = hls_stream_deq_short(LENGTHS, IN_FLIGHT) + 1;
        }
        if (place == 0) {
            hls_stream_enq_short(DONE, length);
            walking--;
        } else {
            hls_decouple_request_word(LINKS, &next[place]);
            hls_stream_enq_short(LENGTHS, length);
        }
    }
    unsigned total = 0;
    for (unsigned i = 0; i < count; i++) total += lengths[i] = hls_stream_deq_short(DONE, 2);
    return total;
}

int main(void) {
    static unsigned next[COUNT], lengths[COUNT];
    for (unsigned i = 0; i < COUNT; i++) next[i] = i / 3;
    kernel(next, lengths, COUNT);
    kernel(next, lengths, 0);
    printf("walked %d\n", COUNT);
    return kernel(next, lengths, COUNT) == 0;
}
