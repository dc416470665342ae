// A value that does not depend on what was read still leaves only after that has come.
// RUN: cargo rhls cosim %s --top kernel
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1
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

int main() {
    static Words in, out, trailers;
    for (int request = 0; request < 3; request++) {
        in.write(1);
        in.write(5);
        trailers.write(0);
    }
    kernel(in, out, trailers);
    return out.size() != 3;
}
