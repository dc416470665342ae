#include "bench.h"

void grayscale(const uint8_t image[1024][4], uint8_t gray[1024]);

int main(void) {
    uint8_t image[1024][4], gray[1024];
    for (int i = 0; i < 1024; i++) memset(image[i], i, 4);
    grayscale(image, gray);
    for (int i = 0; i < 1024; i++) assert(gray[i] == i % 256);
    FILL(image);
    grayscale(image, gray);
}
