// A radix-2 FFT of 256 points, in place, scaled by 1/256. The input is in bit-reversed order, and the twiddle factors
// have 14 fraction bits.
//
// Each of the 8 stages has 128 butterflies, which do not depend on one another. One reads and writes two words of `re`
// and of `im`: four accesses to an array take two cycles.
// Bound: 8 * 128 * 2
#include <stdint.h>

void fft(int16_t re[256], int16_t im[256], const int16_t cosine[128], const int16_t sine[128]) {
    for (int stage = 0; stage < 8; stage++) {
        int half = 1 << stage;
        for (int butterfly = 0; butterfly < 128; butterfly++) {
            int k = butterfly & (half - 1);
            int low = 2 * (butterfly - k) + k, high = low + half;
            int16_t c = cosine[k << (7 - stage)], s = sine[k << (7 - stage)];
            int32_t turned_re = (re[high] * c + im[high] * s) >> 14;
            int32_t turned_im = (im[high] * c - re[high] * s) >> 14;
            int32_t low_re = re[low], low_im = im[low];
            re[low] = (low_re + turned_re) >> 1;
            im[low] = (low_im + turned_im) >> 1;
            re[high] = (low_re - turned_re) >> 1;
            im[high] = (low_im - turned_im) >> 1;
        }
    }
}
