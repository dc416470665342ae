// A task that waits for a slow memory is not at rest.
// RUN: cargo rhls cosim %s --top top --memory-latency 9 --stall-seed 1
#include <hls_task.h>

static void record(hls::stream<int> &in, int *log) {
    static int length;
    log[length++] = in.read();
}

void top(hls::stream<int> &in, int *log) { hls_thread_local hls::task recorder(record, in, log); }

int main() {
    hls::stream<int> in;
    int log[64] = {};
    for (int i = 1; i <= 10; i++) in.write(i);
    top(in, log);
    return log[9] != 10;
}
