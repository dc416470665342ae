// Every directive and option of the manual, in a place where it acts. `all_unmet.cpp` has places where it cannot.
// RUN: cargo rhls synth %s %S/inputs/scaled_sum.v -o %t 2>&1 | FileCheck %s --allow-empty --implicit-check-not warning

// Both files have each directive that the manual's tables list, and each option that these give it.
// RUN: grep -o '^| `[^`]*`' %S/../../../docs/directives.md | grep -oE '`[a-z_]+|[A-Za-z_]+=' | tr -d '`' | sort -u > words
// RUN: grep -q loop_tripcount words && grep -q storage_type= words
// RUN: for file in %s %S/all_unmet.cpp; do for word in $(cat words); do grep -q "^#pragma HLS.* $word" "$file"; done; done
#include <hls_stream.h>

int loops(const int a[64], int b[64], const int c[16][8], int n) {
#pragma HLS top name=loops
    int sum = 0;
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline II=2 style=flp enable_flush
        b[i] = a[i];
    }
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline off
#pragma HLS latency min=3 max=9
        sum += a[i];
    }
    for (int i = 0; i < 20; i++) {
#pragma HLS unroll
        sum ^= n >> i;
    }
    for (int i = 0; i < n; i++) {
#pragma HLS unroll factor=2 skip_exit_check
#pragma HLS loop_tripcount min=1 max=64 avg=8
        sum += a[i & 63];
    }
    for (int i = 0; i < 16; i++) {
#pragma HLS schedule static
        for (int j = 0; j < 8; j++) {
#pragma HLS unroll off
#pragma HLS loop_flatten
            sum += c[i][j];
        }
    }
    for (int i = 0; i < 16; i++) {
#pragma HLS schedule dynamic
        for (int j = 0; j < n; j++) {
#pragma HLS loop_flatten off
            sum ^= c[i][j & 7];
        }
    }
    return sum;
}

int clangs_pragmas(const int a[64], int n) {
#pragma HLS top
#pragma HLS schedule auto
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 20; i++) sum ^= n >> i;
#pragma unroll 2
    for (int i = 0; i < 64; i++) sum += a[i];
#pragma nounroll
    for (int i = 0; i < 4; i++) sum ^= a[i];
    return sum;
}

void dependences(int a[64], int b[64], const unsigned char at[64]) {
#pragma HLS top
    for (int i = 0; i < 64; i++) {
#pragma HLS dependence variable=a inter raw false
#pragma HLS dependence variable=a intra war false
#pragma HLS dependence waw false
#pragma HLS dependence variable=b array inter distance=4 true
        a[at[i] & 63] += 1;
        b[at[i] & 63] += 2;
    }
}

int arrays(const int a[64], const int b[8][8], const int c[64], const int d[64], int at) {
#pragma HLS top
#pragma HLS array_partition variable=a cyclic factor=2
#pragma HLS array_partition variable=b block factor=2 dim=2
#pragma HLS array_reshape variable=c cyclic factor=2
#pragma HLS bind_storage variable=d type=rom_1p impl=bram latency=2
    int registers[2][4], in_block[64], in_luts[64], older[64];
#pragma HLS array_partition variable=registers complete dim=0
#pragma HLS bind_storage variable=in_block type=ram_1p impl=bram latency=1
#pragma HLS bind_storage variable=in_luts type=ram_2p impl=lutram
#pragma HLS resource variable=older core=RAM_2P_BRAM
    for (int i = 0; i < 64; i++) {
        registers[i & 1][i >> 1 & 3] = a[i];
        in_block[i] = b[i >> 3][i & 7];
        in_luts[i] = c[i];
        older[i] = d[i];
    }
    return registers[at & 1][at >> 1 & 3] + in_block[at & 63] + in_luts[at & 63] + older[at & 63];
}

int counter;

int plain_ports(const int *a, const int b[64], const int c[64], const int *d, int n, int *kept, int *both) {
#pragma HLS top
#pragma HLS interface port=a depth=64
#pragma HLS interface port=b mode=ap_memory storage_type=rom_1p latency=2 depth=64 name=b
#pragma HLS interface bram port=c
#pragma HLS interface ap_bus port=d
#pragma HLS interface ap_none port=n
#pragma HLS interface port=kept register
#pragma HLS interface ap_ovld port=both
#pragma HLS interface port=counter
#pragma HLS interface ap_ctrl_hs port=return register
    *kept = a[n & 63] + b[n & 63];
    *both += c[n & 63];
    return d[n] + counter++;
}

void buses(const int *__restrict from, int *__restrict to, const int *__restrict slow, const int table[8], int n) {
#pragma HLS top
#pragma HLS interface m_axi port=from bundle=left offset=slave depth=64 latency=9 max_widen_bitwidth=64
#pragma HLS interface m_axi port=to offset=direct max_read_burst_length=4 max_write_burst_length=4 \
    num_read_outstanding=2 num_write_outstanding=2
#pragma HLS interface m_wishbone port=slow bundle=old latency=3
#pragma HLS interface s_axilite port=from
#pragma HLS interface s_axilite port=table storage_type=ram_1p
#pragma HLS interface s_axilite port=n offset=0x80 bundle=registers
#pragma HLS interface s_axilite port=return bundle=registers
#pragma HLS interface ap_ctrl_chain port=return autorestart
    to[n] = from[n] + slow[n] + table[n & 7];
}

int whole_kernel(const int *a, int n) {
#pragma HLS top
#pragma HLS interface s_wishbone
#pragma HLS interface m_wishbone bundle=memory
    return a[n];
}

void handshakes(int a, int b, int c, const int d[4], hls::stream<int> &in, hls::stream<int> &out) {
#pragma HLS top
#pragma HLS interface ap_vld port=a
#pragma HLS interface ap_ack port=b
#pragma HLS interface ap_hs port=c
#pragma HLS interface axis port=d register register_mode=both
#pragma HLS interface ap_fifo port=in
#pragma HLS interface axis port=out register_mode=forward
#pragma HLS interface ap_ctrl_none port=return
    for (int i = 0; i < 4; i++) out.write(in.read() + a + b + c + d[i]);
}

static int copied(int x) {
#pragma HLS inline
#pragma HLS pipeline
    for (int i = 1; i < 20; i++) x ^= x >> i;
    return x;
}

static int shared(int x) {
#pragma HLS inline off
#pragma HLS latency max=100
    return x * x + 1;
}

static int limited(int x) { return x * x + 2; }

static int with_callees(int x) {
#pragma HLS inline recursive
    return copied(x) + 1;
}

static unsigned combine(unsigned short left, unsigned short right) {
#pragma HLS blackbox module=scaled_sum latency=2
    return (left + right) * 3;
}

int functions(int x) {
#pragma HLS top
#pragma HLS allocation function instances=limited limit=1
    return with_callees(shared(shared(limited(limited(x))))) + combine(x, x >> 16);
}

int calls_overlap(int x) {
#pragma HLS top
#pragma HLS pipeline II=1
    return x + 1;
}

int operators(short a, short b, short c, float x, float y, float *sum) {
#pragma HLS top
#pragma HLS allocation operation instances=fadd limit=1
    int on_dsp = a * b;
#pragma HLS bind_op variable=on_dsp op=mul impl=dsp latency=3
    int in_luts = b * c;
#pragma HLS bind_op variable=in_luts op=mul impl=fabric
    *sum = (x + y) + (x - y);
    return on_dsp ^ in_luts;
}

void stages(const int in[256], int out[256]) {
#pragma HLS top
#pragma HLS dataflow
    for (int block = 0; block < 4; block++) {
        int buffer[64];
        for (int i = 0; i < 64; i++) buffer[i] = 3 * in[64 * block + i];
        for (int i = 0; i < 64; i++) out[64 * block + i] = buffer[63 - i];
    }
}

// The first loop must end before the second starts, but the stream has a slot for every value.
void deep_enough(const int in[64], int out[64]) {
#pragma HLS top
    hls::stream<int> values;
#pragma HLS stream variable=values type=fifo depth=64
    int total = 0;
    for (int i = 0; i < 64; i++) {
        values.write(in[i]);
        total += in[i];
    }
    for (int i = 0; i < 64; i++) out[i] = values.read() - total / 64;
}

struct Triple {
    int x, y, z;
};

void structs(const Triple in[64], Triple out[64]) {
#pragma HLS top
#pragma HLS aggregate variable=in compact=byte
#pragma HLS disaggregate variable=out
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline II=1
        out[i] = {in[i].y, in[i].z + 1, in[i].x};
    }
}
