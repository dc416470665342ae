#include "bench.h"

uint8_t edit_distance(const char a[64], const char b[64]);

int main(void) {
    char a[64] = "intention", b[64] = "execution";
    assert(edit_distance(a, b) == 5);
    for (int i = 0; i < 64; i++) a[i] = "ACGT"[noise() % 4], b[i] = "ACGT"[noise() % 4];
    edit_distance(a, b);
}
