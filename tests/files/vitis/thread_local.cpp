// A `thread_local` variable lasts from call to call, and each task has its own.
// RUN: cargo rhls cosim %s --top network
#include <hls_task.h>

typedef hls::stream<int> numbers;

static int running_sum(int x) {
    hls_thread_local int sum = 100;
    return sum += x;
}

void integrate(numbers &from, numbers &to) { to.write(running_sum(from.read())); }

int network(numbers &input, numbers &output) {
    hls_thread_local numbers between[2];
    hls_thread_local hls::task first(integrate, input, between[0]);
    hls_thread_local hls::task second(integrate, between[0], between[1]);
    hls_thread_local hls::task later[2];
    later[1](integrate, between[1], output);

    thread_local int calls = running_sum(-90);
    return running_sum(1) + 1000 * ++calls;
}

int main() {
    numbers input, output;
    int first = 100, second = 100, third = 100;
    for (int call = 1; call <= 2; call++) {
        for (int i = 0; i < 3; i++) input.write(call + i);
        if (network(input, output) != 10 + call + 1000 * (10 + call)) return 1;
        for (int i = 0; i < 3; i++) {
            if (output.read() != (third += second += first += call + i)) return 2;
        }
    }
}
