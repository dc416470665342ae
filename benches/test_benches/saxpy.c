#include "bench.h"

void saxpy(float a, const float x[1024], float y[1024]);

int main(void) {
    float x[1024], y[1024];
    for (int i = 0; i < 1024; i++) x[i] = i, y[i] = 0.5f;
    saxpy(-2, x, y);
    for (int i = 0; i < 1024; i++) assert(y[i] == 0.5f - 2 * i);
    FILL(x);
    saxpy(1.0f / 3, x, y);
}
