// A memory port moves whole words, so an address that is less aligned than its type traps and touches nothing.
// RUN: cargo rhls cosim %s --top sum -- 0
// RUN: not cargo rhls cosim %s --top sum -- 2 2>&1 | FileCheck %s --check-prefix SUM
// SUM: misaligned address: an access through `words`

// So does an offset in bytes, and a pointer that the kernel loads. A path that reads bytes takes any address.
// RUN: cargo rhls cosim %s --top either -- 0
// RUN: not cargo rhls cosim %s --top either -- 1 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top follow -- 0
// RUN: not cargo rhls cosim %s --top follow -- 3 2>&1 | FileCheck %s
// CHECK: misaligned address

#include <stdint.h>
#include <stdlib.h>

uint32_t sum(const uint32_t *words, int count) {
    uint32_t total = 0;
    for (int i = 0; i < count; i++) total += words[i];
    return total;
}

uint32_t either(const void *data, int offset, int count, int is_wide) {
    const char *start = (const char *)data + offset;
    if (!is_wide) return *start;
    return sum((const uint32_t *)start, count);
}

void follow(uint32_t *const *places, int count) {
    for (int i = 0; i < count; i++) *places[i] += 1;
}

int main(int count, char **arguments) {
    _Alignas(8) static uint8_t bytes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    int offset = count > 1 ? atoi(arguments[1]) : 0;
    // A pointer that is not followed may be anything.
    sum((const uint32_t *)(bytes + 1), 0);
    sum((const uint32_t *)(bytes + offset), 2);
    either(bytes + 1, 2, 0, 0);
    either(bytes + 1, 3 + offset, 2, 1);
    follow((uint32_t *[]){(uint32_t *)bytes, (uint32_t *)(bytes + 4 + offset)}, 2);
    return 0;
}
