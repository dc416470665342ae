// The cosine and the sine of an angle in each cycle, by 16 rotations. A quarter turn is 16,384.
#include <rhls.h>
#include <stdint.h>

typedef RHLS_STREAM(int16_t) Angles;
typedef RHLS_STREAM(uint32_t) Points;

// atan(2^-i), with two more bits than an angle has.
static const int32_t STEPS[16] = {32768, 19344, 10221, 5188, 2604, 1303, 652, 326, 163, 81, 41, 20, 10, 5, 3, 1};

void kernel(Angles *in, Points *out) {
    for (;;) {
#pragma HLS pipeline II=1
        int32_t x = 79593, y = 0, rest = 4 * rhls_read(in);
        for (int i = 0; i < 16; i++) {
            int32_t dx = y >> i, dy = x >> i;
            if (rest >= 0) {
                x -= dx, y += dy, rest -= STEPS[i];
            } else {
                x += dx, y -= dy, rest += STEPS[i];
            }
        }
        rhls_write(out, (uint16_t)(x >> 3) | (uint32_t)(y >> 3) << 16);
    }
}

int main(void) {
    static Angles in;
    static Points out;
    for (int at = 0; at < 1000; at++) rhls_write(&in, 32 * at - 16000);
    kernel(&in, &out);
}
