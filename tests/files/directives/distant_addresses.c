// Two addresses that agree in their low 32 bits are not the same in an array that is longer than 4 GiB.
// RUN: cargo rhls cosim %s --top kernel

#include <stdint.h>
#include <sys/mman.h>

int kernel(const unsigned char *bytes, const int places[8], int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
#pragma HLS unroll factor=2
        sum += bytes[(int64_t)places[i]] * 256 + bytes[(uint32_t)places[i]];
    }
    return sum;
}

int main(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    unsigned char *mapped = mmap(0, (1ull << 32) + 8192, PROT_READ | PROT_WRITE, flags, -1, 0);
    unsigned char *bytes = mapped + 4096;
    bytes[-1] = 1;
    bytes[UINT32_MAX] = 2;
    int places[8] = {-1, -1};
    return kernel(bytes, places, 2) != 516;
}
