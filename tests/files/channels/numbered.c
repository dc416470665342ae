// jlm's numbered channels are static streams, and carry any type beside those of <rhls.h>.
// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning

// CHECK-DAG: `stream[0]` held
// CHECK-DAG: `stream[255]` held
// CHECK-DAG: `channel[0]` held
// CHECK-DAG: `words` held
// CHECK: passed: 2 calls
#include <rhls.h>

void hls_stream_enq_flag(unsigned channel, _Bool value);
_Bool hls_stream_deq_flag(unsigned channel, unsigned slots);
void hls_stream_enq_float(unsigned channel, float value);
float hls_stream_deq_float(unsigned channel, unsigned slots);
void decouple_request_short(unsigned channel, const short *address);
short decouple_response_short(unsigned channel, unsigned slots);

int kernel(const short data[16]) {
    // These loops are small. Unrolled, the first would fill `words` before the second could start.
    RHLS_STREAM(int) words;
    rhls_open(&words, 2);
    for (int i = 0; i < 16; i++) {
        rhls_write(&words, i);
        rhls_write(&words, 1);
        rhls_write(&words, 2);
    }
    int sum = 0;
    for (int i = 0; i < 16; i++) sum += rhls_read(&words) ^ rhls_read(&words) ^ rhls_read(&words);

    hls_stream_enq_flag(0, data[0] > 0);
    hls_stream_enq_float(255, data[1]);
    decouple_request_short(0, &data[2]);
    if (hls_stream_deq_flag(0, 1)) sum = -sum;
    return sum + (hls_stream_deq_float(255, 1) < 0) + decouple_response_short(0, 1);
}

int main(void) {
    short data[16] = {1, -2, 300};
    if (kernel(data) != 181) return 1;
    data[0] = data[1] = 0;
    return kernel(data) != 420;
}
