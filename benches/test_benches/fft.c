#include <math.h>
#include <stdlib.h>

#include "bench.h"

void fft(int16_t re[256], int16_t im[256], const int16_t cosine[128], const int16_t sine[128]);

int main(void) {
    int16_t re[256], im[256] = {0}, cosine[128], sine[128];
    for (int k = 0; k < 128; k++) {
        cosine[k] = lround(16384 * cos(M_PI * k / 128));
        sine[k] = lround(16384 * sin(M_PI * k / 128));
    }
    for (int n = 0; n < 256; n++) re[__builtin_bitreverse8(n)] = lround(8000 * cos(M_PI * 5 * n / 128));
    fft(re, im, cosine, sine);
    for (int k = 0; k < 256; k++) assert(abs(re[k] - (k == 5 || k == 251 ? 4000 : 0)) < 8 && abs(im[k]) < 8);
    FILL(re);
    FILL(im);
    fft(re, im, cosine, sine);
}
