#include "../test_benches/bench.h"

void STYLE(const int16_t samples[1036], int32_t energies[32]);

int main(void) {
    static int16_t samples[1036];
    static int32_t energies[32];
    FILL(samples);
    STYLE(samples, energies);
}
