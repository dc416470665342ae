#include "meter.h"

#include <assert.h>
#include <rhls.h>

int32_t threshold = 1000;

void set_threshold(int32_t value) { threshold = value; }

// Adds a reading to its channel's total. Returns the number of readings so far.
RHLS_KERNEL uint32_t record(struct reading reading, struct summary *summary) {
    static uint32_t count;
    assert(reading.channel < CHANNELS);
    summary->totals[reading.channel] += reading.value;
    summary->flags.alarm = summary->totals[reading.channel] > threshold;
    summary->flags.trend = (reading.value > 0) - (reading.value < 0);
    return ++count;
}

// Unmarked: build.rs names it with `top`.
void scale(const int16_t *input, int16_t *output, int length, int16_t factor) {
    for (int index = 0; index < length; index++) output[index] = input[index] * factor;
}
