// A constant table is copied until its loop no longer waits for it, as far as the budget has room.

// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --check-prefix COPIED
// COPIED: passed: 1 call, 1{{[0-9][0-9]}} cycles
// RUN: cargo rhls cosim %s --top kernel --budget 3 2>&1 | FileCheck %s --check-prefix TWO
// TWO: passed: 1 call, 2{{[0-9][0-9]}} cycles
// RUN: cargo rhls cosim %s --top kernel --budget 0 2>&1 | FileCheck %s --check-prefix ONE
// ONE: passed: 1 call, 4{{[0-9][0-9]}} cycles

#define FOUR(n) (n) * (n) % 251, (n) * 7 % 253, (n) * (n) * 3 % 241, (n) * 29 % 255
#define SIXTEEN(n) FOUR(n), FOUR(n + 1), FOUR(n + 2), FOUR(n + 3)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN(n + 4), SIXTEEN(n + 8), SIXTEEN(n + 12)
static const unsigned char TABLE[256] = {SIXTY_FOUR(1), SIXTY_FOUR(17), SIXTY_FOUR(33), SIXTY_FOUR(49)};

void kernel(const unsigned long long from[100], unsigned long long to[100]) {
    for (int i = 0; i < 100; i++) {
        unsigned long long word = 0;
        for (int shift = 0; shift < 64; shift += 8) word |= (unsigned long long)TABLE[from[i] >> shift & 255] << shift;
        to[i] = word;
    }
}

int main(void) {
    unsigned long long from[100], to[100];
    for (int i = 0; i < 100; i++) from[i] = (i + 1) * 0x9e3779b97f4a7c15;
    kernel(from, to);
}
