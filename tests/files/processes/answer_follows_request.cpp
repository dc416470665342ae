// A value that does not depend on what was read still leaves only after that has come.
// RUN: cargo rhls cosim %s --top kernel
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1
// RUN: cargo rhls cosim %s --top forward -D FORWARD
// RUN: cargo rhls cosim %s --top report -D REPORT
#include <hls_task.h>

using Words = hls::stream<unsigned>;

static void pass(Words &from, Words &to) { to.write(from.read()); }

static void acknowledge(Words &requests, Words &answers, Words &trailers) {
    for (unsigned left = requests.read(); left > 0; left--) requests.read();
    answers.write(1);
    while (trailers.empty()) {
    }
    for (unsigned left = trailers.read(); left > 0; left--) trailers.read();
}

void kernel(Words &in, Words &out, Words &trailers) {
    hls_thread_local Words requests;
    hls_thread_local hls::task first(pass, in, requests), second(acknowledge, requests, out, trailers);
}

// The second loop must not start although its input is there.
void forward(Words &first, Words &second, Words &left, Words &right) {
    for (;;) {
        for (int i = 0; i < 100; i++) left.write(first.read());
        for (int i = 0; i < 100; i++) right.write(second.read());
    }
}

// The loops are stages, but the write between them is none.
void report(Words &in, Words &out, Words &status) {
    for (;;) {
        Words kept;
        for (int i = 0; i < 100; i++) kept.write(in.read());
        status.write(1);
        for (int i = 0; i < 100; i++) {
            unsigned value = kept.read();
            if (value == 99) out.write(value);
        }
    }
}

static Words &numbers(Words &stream, unsigned count) {
    for (unsigned i = 0; i < count; i++) stream.write(i);
    return stream;
}

int main() {
#if defined FORWARD
    static Words first, second, left, right;
    forward(numbers(first, 150), numbers(second, 200), left, right);
    return right.size() != 100;
#elif defined REPORT
    static Words values, last, status;
    report(numbers(values, 150), last, status);
    return status.size() != 1;
#endif
    static Words in, out, trailers;
    for (int request = 0; request < 3; request++) {
        in.write(1);
        in.write(5);
        trailers.write(0);
    }
    kernel(in, out, trailers);
    return out.size() != 3;
}
