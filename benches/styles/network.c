#include "../test_benches/bench.h"

uint8_t STYLE(const int8_t image[18][18], const int8_t filters[4][3][3], const int8_t weights[10][256]);

int main(void) {
    static int8_t image[18][18], filters[4][3][3], weights[10][256];
    for (int call = 0; call < 4; call++) {
        FILL(image), FILL(filters), FILL(weights);
        STYLE(image, filters, weights);
    }
}
