// A loop whose only inner loop is a task, and a pop whose guard is a word that is still on its way from memory.
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 20 --memory-latency 3 --stall-seed 5

void hls_stream_enq_int(unsigned channel, int value);
int hls_stream_deq_int(unsigned channel, unsigned slots);

int kernel(const int *wanted, int rows, int length) {
    int sum = 0;
    for (int row = 0; row < rows; row++) {
        for (int i = 0; i < length; i++) hls_stream_enq_int(0, row * 10 + i);
        sum += hls_stream_deq_int(0, 2);
        sum ^= hls_stream_deq_int(0, 2);
    }
    for (int row = 0; row < rows; row++)
        if (wanted[row] & 1) sum += hls_stream_deq_int(0, 2);
    return sum;
}

int main(void) {
    static int wanted[30];
    kernel(wanted, 30, 2);
    return 0;
}
