unsigned reversed_thrice(const unsigned *values, unsigned *result);

int main(void) {
    unsigned values[128], result[128];
    for (unsigned i = 0; i < 128; i++) values[i] = i * i;
    if (reversed_thrice(values, result) != 128) return 1;
    for (unsigned i = 0; i < 128; i++) {
        if (result[i] != values[i ^ 63] + 6) return 2;
    }
    return 0;
}
