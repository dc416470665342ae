#include <rhls.h>
#include <stdint.h>

// The sum of the products of `a` and `b`. Each array becomes a RAM port.
RHLS_KERNEL int64_t dot(const int16_t a[64], const int16_t b[64]) {
    int64_t sum = 0;
    for (int i = 0; i < 64; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}
