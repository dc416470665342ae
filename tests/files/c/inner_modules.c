// Units that differ only in a constant stay two modules, and no net hides the instance that it is in.
// RUN: cargo rhls cosim %s --top k -o %t && lint %t/k.v
// RUN: grep -c '^module k_fmul32' %t/k.v | grep -x 2
static int f(int x, int count) {
#pragma HLS inline off
    int k_f = x;
    for (int i = 0; i < count; i++) k_f = (k_f ^ k_f >> 3) + i;
    return k_f;
}

int k(const float in[8], float thirds[8], float fifths[8], int x) {
    for (int i = 0; i < 8; i++) {
#pragma HLS pipeline
        thirds[i] = in[i] * 0.3f;
        fifths[i] = in[i] * 0.2f;
    }
    return f(x, x & 7) + f(x + 1, x & 3);
}

int main(void) {
    float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, thirds[8], fifths[8];
    k(in, thirds, fifths, 12345);
}
