// Nests in a row become one, and the arrays between them shrink to a few rows.

enum { H = 30, W = 40 };

// RUN: cargo rhls synth %s --top edges -o %t | FileCheck %s --check-prefix EDGES --implicit-check-not "smooth block ram"
// RUN: cargo rhls cosim %s --top edges 2>&1 | FileCheck %s --check-prefix PIXEL_A_CYCLE
// RUN: cargo rhls synth %s --top edges --budget 0 -o %t | FileCheck %s --check-prefix APART
// PIXEL_A_CYCLE: passed: 2 calls, 2{{[0-9][0-9][0-9]}} cycles
// APART: smooth block ram
// EDGES: fusion.c:[[@LINE+3]] 1 fused with line [[@LINE+6]], `image` in a line buffer
void edges(const unsigned char image[H][W], unsigned char out[H][W]) {
    static unsigned char smooth[H][W];
    for (int y = 1; y < H - 1; y++)
        for (int x = 1; x < W - 1; x++)
            smooth[y][x] = (image[y - 1][x] + image[y][x - 1] + image[y][x + 1] + image[y + 1][x]) / 4;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) out[y][x] = smooth[y][x] - (x > 0 && y > 0 ? smooth[y - 1][x - 1] : 0);
}

// The second nest starts at the end of what the first writes, so the two stay apart.
// RUN: cargo rhls synth %s --top mirror -o %t | FileCheck %s --check-prefix MIRROR --implicit-check-not fused
// MIRROR: doubled block ram
void mirror(const int in[H * W], int out[H * W]) {
    int doubled[H * W];
    for (int i = 0; i < H * W; i++) doubled[i] = 2 * in[i] + 1;
    for (int i = 0; i < H * W; i++) out[i] = doubled[H * W - 1 - i];
}

int main(void) {
    static unsigned char image[H][W], out[H][W];
    for (int call = 0; call < 2; call++) {
        for (int i = 0; i < H * W; i++) image[i / W][i % W] = i * i / (7 + call);
        edges(image, out);
    }
}
