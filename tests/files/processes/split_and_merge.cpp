// Round-robin channels deal values out to tasks and collect them in the same order, also across calls.
// RUN: cargo rhls cosim %s --top farm
// RUN: cargo rhls cosim %s --top farm --stall-seed 4
// A local one starts at its first port in each call, and the ports of a balanced one are served in the source's order.
// RUN: cargo rhls cosim %s --top deal
#include <hls_directio.h>
#include <hls_np_channel.h>
#include <hls_task.h>

typedef hls::stream<int> numbers;

void mark(numbers &from, numbers &to, int worker) { to.write(10 * from.read() + worker); }

void farm(const int in[7], int out[7]) {
    HLS_TASK_SPLIT::round_robin<int, 3> jobs;
    HLS_TASK_MERGE::round_robin<int, 3> results;
    HLS_TASK workers[3];
    for (int worker = 0; worker < 3; worker++) workers[worker](mark, jobs.out[worker], results.in[worker], worker);
    for (int i = 0; i < 7; i++) jobs.in.write(in[i]);
    for (int i = 0; i < 7; i++) out[i] = results.out.read();
}

void deal(hls::directio<int> &in, numbers &out) {
    hls::split::round_robin<int, 2, 4> hands;
    hls::merge::load_balance<int, 2, 8> table;
    for (int i = 0; i < 5; i++) hands.in.write(in.read());
    for (int i = 0; i < 3; i++) table.in[1].write(hands.out[0].read());
    for (int i = 0; i < 2; i++) table.in[0].write(hands.out[1].read());
    for (int i = 0; i < 5; i++) out.write(table.out.read());
}

int main() {
    const int in[7] = {1, 2, 3, 4, 5, 6, 7}, order[5] = {0, 2, 4, 1, 3};
    for (int call = 0; call < 2; call++) {
        int out[7];
        farm(in, out);
        for (int i = 0; i < 7; i++) {
            if (out[i] != 10 * in[i] + (7 * call + i) % 3) return 1;
        }
        hls::directio<int> cards;
        numbers dealt;
        for (int i = 0; i < 5; i++) cards.write(i);
        deal(cards, dealt);
        for (int card : order) {
            if (dealt.read() != card) return 2;
        }
    }
}
