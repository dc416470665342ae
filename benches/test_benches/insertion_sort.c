#include "bench.h"

void insertion_sort(int32_t keys[128]);

int main(void) {
    int32_t keys[128];
    for (int call = 0; call < 2; call++) {
        for (int i = 0; i < 128; i++) keys[i] = (60 - i) * 65536 + noise() % 65536;
        insertion_sort(keys);
        for (int i = 1; i < 128; i++) assert(keys[i - 1] < keys[i]);
    }
}
