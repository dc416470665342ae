// RUN: cargo rhls cosim %s --top network 2>&1 | FileCheck %s
// CHECK-NOT: warning
// CHECK: `network` passed: 2 calls
#include <ap_axi_sdata.h>
#include <hls_streamofblocks.h>
#include <hls_task.h>

typedef ap_axis<12, 3> packet;
typedef short block[4];

void unpack(hls::stream<packet>& from, hls::stream_of_blocks<block>& to) {
    for (int round = 0; round < 3; round++) {
        hls::write_lock<block> filled(to);
        for (int i = 0; i < 4; i++) {
            packet next = from.read();
            filled[3 - i] = next.data + next.get_user();
        }
    }
}

void differences(hls::stream_of_blocks<block>& from, hls::stream<int>& to) {
    for (int round = 0; round < 3; round++) {
        hls::read_lock<block> taken(from);
        to.write(taken[0] - taken[3]);
    }
}

void accumulate(int weight, hls::stream<int>& from, hls::stream<int>& to) {
    static int sum;
    to.write(sum += weight * from.read());
}

void network(hls::stream<packet>& input, hls::stream<int>& output) {
#pragma HLS dataflow
    hls::stream_of_blocks<block> blocks;
    hls_thread_local hls::stream<int> steps;
    unpack(input, blocks);
    differences(blocks, steps);
    hls_thread_local hls::task last(accumulate, 2, steps, output);
}

int main() {
    hls::stream<packet> input;
    hls::stream<int> output;
    for (int i = 0; i < 24; i++) input.write({.data = -10 * i, .user = i % 4});
    network(input, output);
    network(input, output);
    for (int i = 1; i <= 6; i++) assert(output.read() == 2 * -27 * i);
}
