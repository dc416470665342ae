// RUN: cargo rhls cosim %s --top rewrite --memory-latency 8

// Writes of one word merge into a beat that has not left yet. A read must wait for it, however many they were.
int rewrite(int *cell, int times, int mask) {
#pragma HLS interface m_axi port=cell
    for (int i = 1; i <= times; i++) cell[i & mask] = i;
    return *cell;
}

int main(void) {
    int cell = 0;
    for (int times = 1; times <= 8192; times *= 2) rewrite(&cell, times, 0);
    return 0;
}
