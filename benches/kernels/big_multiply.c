// The product of two 1024-bit numbers, as RSA needs it, in digits of 16 bits.
//
// The first loop has 64 iterations, and the inner one 64 * 64. One of those reads and writes `product` once, which the
// ports allow in one cycle. The recurrence, from `carry` to `carry`, is an addition.
// Bound: 64 + 64 * 64
#include <stdint.h>

void big_multiply(const uint16_t a[64], const uint16_t b[64], uint16_t product[128]) {
    for (int j = 0; j < 64; j++) product[j] = 0;
    for (int i = 0; i < 64; i++) {
        uint32_t carry = 0;
        for (int j = 0; j < 64; j++) {
            uint32_t sum = (uint32_t)a[i] * b[j] + product[i + j] + carry;
            product[i + j] = sum;
            carry = sum >> 16;
        }
        product[i + 64] = carry;
    }
}
