// A stencil reads each pixel once, also where tests keep it inside the image and where channels are interleaved.

// RUN: cargo rhls synth %s --top padded -o %t | FileCheck %s --check-prefix PADDED
// RUN: cargo rhls cosim %s --top padded 2>&1 | FileCheck %s --check-prefix COSIM --implicit-check-not warning
// RUN: cargo rhls cosim %s --top padded --arrays memory --memory-latency 3 --stall-seed 2
// PADDED: `image` in a line buffer
// COSIM: passed: 1 call, 3{{[0-9][0-9][0-9]}} cycles
enum { HEIGHT = 45, WIDTH = 61 };

void padded(const unsigned char image[HEIGHT][WIDTH], const signed char weights[5][5], int out[HEIGHT][WIDTH]) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            int sum = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    if (y + dy >= 0 && y + dy < HEIGHT && x + dx >= 0 && x + dx < WIDTH)
                        sum += image[y + dy][x + dx] * weights[dy + 2][dx + 2];
            out[y][x] = sum;
        }
}

// What the loops carry must not change while the buffer fills.
// RUN: cargo rhls synth %s --top sharpness -o %t | FileCheck %s --check-prefix COLOURS
// RUN: cargo rhls cosim %s --top sharpness --stall-seed 2
// COLOURS: `pixels` in a line buffer
unsigned sharpness(const unsigned char pixels[HEIGHT][WIDTH][2]) {
    unsigned total = 1;
    for (int y = 3; y < HEIGHT - 3; y++)
        for (int x = 1; x < WIDTH - 1; x++) {
            unsigned column = pixels[y][x - 1][0] + pixels[y][x + 1][1];
            for (int dy = -3; dy <= 3; dy++) column += pixels[y + dy][x][0] * pixels[y + dy][x][1];
            total = (total << 1 | total >> 31) ^ column;
        }
    return total;
}

int main(void) {
    static unsigned char pixels[2 * HEIGHT * WIDTH];
    static signed char weights[5][5];
    static int out[HEIGHT][WIDTH];
    for (unsigned i = 0; i < sizeof pixels; i++) pixels[i] = i * i / 7;
    for (int i = 0; i < 25; i++) weights[i / 5][i % 5] = i * 11 - 99;
    padded((void *)pixels, weights, out);
    sharpness((void *)pixels);
}
