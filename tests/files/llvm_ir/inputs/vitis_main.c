void blend(float *typed, float *unrolled, float *looped, float *deep, float rows[4][4], float *unbounded, int pick);

int main(void) {
    float typed[16], unrolled[3] = {0.5f, 0, 2}, looped[16], deep[40] = {0}, rows[4][4] = {0}, unbounded[64] = {[37] = 9};
    for (int i = 0; i < 16; i++) typed[i] = i;
    blend(typed, unrolled, looped, deep, rows, unbounded, 37);
    return looped[3] != 6.5f || deep[37] != 9 || rows[0][1] != 30.5f;
}
