#include "bench.h"

void rc4(uint8_t state[256], uint8_t text[512]);

int main(void) {
    uint8_t state[256], text[512] = {0}, j = 0;
    for (int i = 0; i < 256; i++) state[i] = i;
    for (int i = 0; i < 256; i++) {
        uint8_t first = state[i];
        j += first + "\1\2\3\4\5"[i % 5];
        state[i] = state[j];
        state[j] = first;
    }
    rc4(state, text);
    // RFC 6229's first key stream.
    assert(memcmp(text, "\xb2\x39\x63\x05\xf0\x3d\xc0\x27", 8) == 0);
    rc4(state, text);
}
