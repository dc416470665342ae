#ifndef METER_H
#define METER_H

#include <stdbool.h>
#include <stdint.h>

struct reading {
    uint8_t channel;
    int32_t value;
};

struct summary {
    int32_t totals[CHANNELS];
    struct {
        bool alarm : 1;
        signed trend : 3;
    } flags;
};

// Software sets this.
extern int32_t threshold;

#endif
