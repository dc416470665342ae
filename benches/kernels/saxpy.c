// y = a x + y, in single precision.
//
// An iteration reads `x` once, and reads and writes `y` once, which the ports allow in one cycle. Nothing recurs.
// Bound: 1024

void saxpy(float a, const float x[1024], float y[1024]) {
    for (int i = 0; i < 1024; i++) y[i] = a * x[i] + y[i];
}
