#include "bench.h"

void merge_sort(uint16_t keys[256]);

int main(void) {
    uint16_t keys[256];
    for (int i = 0; i < 256; i++) keys[i] = i * 77 % 256;
    merge_sort(keys);
    for (int i = 0; i < 256; i++) assert(keys[i] == i);
    FILL(keys);
    merge_sort(keys);
    for (int i = 1; i < 256; i++) assert(keys[i - 1] <= keys[i]);
}
