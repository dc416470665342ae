#include <string.h>

void brighten(void *pixels, int *group_sums, float gain, size_t global_size_0, size_t global_size_1,
              size_t local_size_0, size_t local_size_1);

int main(void) {
    _Alignas(4) unsigned char pixels[8][4];
    int group_sums[2] = {0};
    for (int i = 0; i < 32; i++) pixels[i / 4][i % 4] = 8 * i;
    brighten(pixels, group_sums, 1.5f, 4, 2, 2, 1);
    return memcmp(pixels[0], "\x2e\x1c\x0a\x24", 4) || memcmp(pixels[7], "\xff\xfc\xea\xff", 4) ||
           group_sums[0] != 42 + 170 || group_sums[1] != 106 + 234;
}
