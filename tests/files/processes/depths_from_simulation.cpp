// `--write-depths` finds a depth that depends on the data, and later builds have it.
// RUN: not cargo rhls cosim %s --top frame 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: cargo rhls cosim %s --top frame --write-depths && FileCheck %s < rhls.toml
// RUN: cargo rhls cosim %s --top frame --config rhls.toml
// STUCK: waits for `payload`, which is full
// CHECK: [kernels.frame.depths]
// CHECK-NEXT: payload = 32
#include <hls_task.h>

typedef hls::stream<int> numbers;

// A packet ends with a zero.
void measure(numbers &in, numbers &payload, numbers &lengths) {
    int length = 0;
    for (int value; (value = in.read()) != 0; length++) payload.write(value);
    lengths.write(length);
}

void emit(numbers &payload, numbers &lengths, numbers &out) {
    int length = lengths.read();
    out.write(length);
    for (int i = 0; i < length; i++) out.write(payload.read());
}

void frame(numbers &in, numbers &out) {
    hls_thread_local numbers payload, lengths;
    hls_thread_local hls::task first(measure, in, payload, lengths), second(emit, payload, lengths, out);
}

int main() {
    numbers in, out;
    for (int value = 50; value >= 0; value--) in.write(value);
    frame(in, out);
    return out.read() != 50;
}
