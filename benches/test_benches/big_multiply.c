#include "bench.h"

void big_multiply(const uint16_t a[64], const uint16_t b[64], uint16_t product[128]);

static uint32_t modulo_prime(const uint16_t *digits, int count) {
    uint32_t rest = 0;
    while (count--) rest = (rest << 16 | digits[count]) % 65521;
    return rest;
}

int main(void) {
    uint16_t a[64], b[64], product[128];
    for (int call = 0; call < 2; call++) {
        FILL(a);
        FILL(b);
        big_multiply(a, b, product);
        assert(modulo_prime(product, 128) == modulo_prime(a, 64) * modulo_prime(b, 64) % 65521);
    }
}
