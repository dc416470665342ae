// A load whose bank is not known reads every bank. One of those may have the index of a load that is known to go there,
// and must not stand in for it: they wait for different stores.
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 10 --device xc7

void kernel(unsigned short values[27], const short weights[27][27], const signed char scales[27], const char terms[27]) {
    for (int i = 2; i < 17; i++) {
        unsigned sum = 0;
        for (int round = 2; round < 20; round++) {
            for (int j = 2; j < 19; j++) {
                sum += (unsigned)values[j] - values[i];
                sum += ((unsigned)values[j] * weights[j - 2][j] + terms[round]) * scales[i + 2];
            }
        }
        values[i] = sum;
    }
}

int main(void) {
    unsigned short values[27];
    static short weights[27][27];
    signed char scales[27];
    char terms[27];
    for (int i = 0; i < 27; i++) values[i] = i * 37 + 5, scales[i] = 2 * i + 1, terms[i] = i * 3;
    for (int i = 0; i < 27 * 27; i++) weights[i / 27][i % 27] = i % 11;
    kernel(values, weights, scales, terms);
}
