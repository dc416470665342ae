// Every directive and option of the manual, in a place where it cannot act. `all_met.cpp` has places where it does.
// Each warning has the line of its directive, a cause and a remedy, and there is no other.
// RUN: cargo rhls synth %s -o %t 2>&1 | awk -f %S/inputs/warnings.awk > warnings
// RUN: FileCheck %s < warnings
// RUN: test $(wc -l < warnings) = $(grep -c '^// CHECK' %s)
#include <hls_stream.h>

int loops(const int a[64], int b[64], int n) {
// CHECK-DAG: {{^}}[[@LINE+1]]: `name` of the `top` directive has no effect
#pragma HLS top name=other
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: the `unroll` directive has no effect: it is in no loop
#pragma HLS unroll factor=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `loop_flatten` directive has no effect: it is in no loop
#pragma HLS loop_flatten off
// CHECK-DAG: {{^}}[[@LINE+1]]: the `loop_tripcount` directive has no effect: it is in no loop
#pragma HLS loop_tripcount max=4
// CHECK-DAG: {{^}}[[@LINE+1]]: the `dependence` directive has no effect: it is in no loop
#pragma HLS dependence variable=b inter false
    int sum = 0;
    for (int i = 0; i < 64; i++) {
// CHECK-DAG: {{^}}[[@LINE+3]]: cannot reach II=1
// CHECK-DAG: {{^}}[[@LINE+2]]: `rewind` of the `pipeline`
// CHECK-DAG: {{^}}[[@LINE+1]]: `style` of the `pipeline`
#pragma HLS pipeline II=1 rewind style=stp
// CHECK-DAG: {{^}}[[@LINE+1]]: the `loop_flatten` directive has no effect: no loop is around this one
#pragma HLS loop_flatten
        b[i] = a[i] + a[i ^ 5] + a[i ^ 9];
    }
    for (int i = 0; i < 64; i++) {
// CHECK-DAG: {{^}}[[@LINE+1]]: `ii` of the `pipeline` directive has no effect
#pragma HLS pipeline off II=2
// CHECK-DAG: {{^}}[[@LINE+1]]: `factor` of the `unroll` directive has no effect
#pragma HLS unroll off factor=2
// CHECK-DAG: {{^}}[[@LINE+1]]: this may take {{[0-9]+}} cycles, not at most 1
#pragma HLS latency max=1
        sum += a[a[i] & 63];
    }
    for (int i = 0; i < n; i++) {
// CHECK-DAG: {{^}}[[@LINE+1]]: this loop cannot be unrolled
#pragma HLS unroll
// CHECK-DAG: {{^}}[[@LINE+1]]: malformed `loop_tripcount` directive
#pragma HLS loop_tripcount
// CHECK-DAG: {{^}}[[@LINE+1]]: malformed `unroll` directive: `factor` must be a whole number, not `2.5`
#pragma HLS unroll factor=2.5
// CHECK-DAG: {{^}}[[@LINE+1]]: malformed `unroll` directive: `factor` must be at least 1
#pragma HLS unroll factor=-1
// CHECK-DAG: {{^}}[[@LINE+1]]: malformed `unroll` directive: it is not about a variable
#pragma HLS unroll variable=sum
        sum += a[i & 63];
    }
    for (int i = 0; i < 4; i++) {
#pragma HLS unroll
// CHECK-DAG: {{^}}[[@LINE+1]]: the `pipeline` directive has no effect: its loop was unrolled
#pragma HLS pipeline
// CHECK-DAG: {{^}}[[@LINE+1]]: the `latency` directive has no effect: its loop was unrolled
#pragma HLS latency min=4
// CHECK-DAG: {{^}}[[@LINE+1]]: the `schedule` directive has no effect: its loop was unrolled
#pragma HLS schedule dynamic
        sum ^= n >> i;
    }
#pragma unroll
// CHECK-DAG: {{^}}[[@LINE+1]]: this loop cannot be unrolled
    for (int i = 0; i < n; i++) sum ^= a[i & 63];
    return sum;
}

int overridden(const int a[64]) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive has no effect: another one overrides it
#pragma HLS interface bram port=a
#pragma HLS interface ap_memory port=a
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive has no effect: another one overrides it
#pragma HLS interface ap_ctrl_chain port=return
#pragma HLS interface ap_ctrl_hs port=return
    int sum = 0;
    for (int i = 0; i < 64; i++) {
// CHECK-DAG: {{^}}[[@LINE+1]]: the `pipeline` directive has no effect: another one overrides it
#pragma HLS pipeline II=2
#pragma HLS pipeline II=3
// CHECK-DAG: {{^}}[[@LINE+1]]: the `schedule` directive has no effect: another one overrides it
#pragma HLS schedule dynamic
#pragma HLS schedule static
        sum += a[i];
    }
    return sum;
}

int dead_code(const int a[64], unsigned n) {
#pragma HLS top
    int unused = 0, never_read[64];
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: `never_read` was optimised away
#pragma HLS bind_storage variable=never_read type=ram_1p
    for (int i = 0; i < 64; i++) {
// CHECK-DAG: {{^}}[[@LINE+1]]: the `pipeline` directive has no effect: its loop was unrolled or optimised away
#pragma HLS pipeline
        never_read[i] = unused += a[i];
    }
    return n;
// CHECK-DAG: {{^}}[[@LINE+1]]: this directive is in code that can never run
#pragma HLS pipeline
}

void dependences(int a[64], const unsigned char at[64]) {
#pragma HLS top
    for (int i = 0; i < 64; i++) {
#pragma HLS unroll factor=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `dependence` directive has no effect: its loop is unrolled
#pragma HLS dependence variable=a intra raw false
// CHECK-DAG: {{^}}[[@LINE+1]]: `distance` of the `dependence` directive has no effect
#pragma HLS dependence variable=a inter distance=4 false
// CHECK-DAG: {{^}}[[@LINE+1]]: `class` of the `dependence` directive has no effect
#pragma HLS dependence pointer inter war false
        a[at[i] & 63] += 1;
    }
}

int arrays(const int a[64], const int *far, const int b[8], int at) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: the `array_partition` directive has no effect: `a` has no dimension 2
#pragma HLS array_partition variable=a cyclic factor=2 dim=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `array_reshape` directive is not met: `far` has a request/response
#pragma HLS array_reshape variable=far block factor=2
// CHECK-DAG: {{^}}[[@LINE+1]]: `factor` of the `array_partition` directive has no effect
#pragma HLS array_partition variable=b complete factor=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive is not met: `at` has plain wires
#pragma HLS bind_storage variable=at type=ram_1p
    int registers[8], written[64], slow[64], odd[64], unknown[64];
#pragma HLS array_partition variable=registers complete
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: `registers` is in registers
#pragma HLS bind_storage variable=registers type=ram_1p
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: the kernel writes `written`
#pragma HLS bind_storage variable=written type=rom_1p
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: a read takes one cycle
#pragma HLS bind_storage variable=slow type=ram_1p latency=3
// CHECK-DAG: {{^}}[[@LINE+1]]: `impl` of the `bind_storage` directive has no effect
#pragma HLS bind_storage variable=odd type=ram_1p impl=uram
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: there is no memory of type `ram_9p`
#pragma HLS resource variable=unknown core=RAM_9P
// CHECK-DAG: {{^}}[[@LINE+1]]: the `stream` directive has no effect: `slow` is an array, and the kernel has no `dataflow`
#pragma HLS stream variable=slow depth=4
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive has no effect: `odd` is inside the module
#pragma HLS interface ap_memory port=odd
    for (int i = 0; i < 64; i++) registers[i & 7] = written[i] = slow[i] = odd[i] = unknown[i] = a[i];
    int index = at & 63;
    return registers[at & 7] + written[index] + slow[index] + odd[index] + unknown[index] + far[at] + b[at & 7];
}

void plain_ports(const int a[64], const int b[64], int n, int m, int k, int *out) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+2]]: `depth` of the `interface`
// CHECK-DAG: {{^}}[[@LINE+1]]: `register` of the `interface`
#pragma HLS interface port=a depth=32 register
// CHECK-DAG: {{^}}[[@LINE+2]]: `bundle` of the `interface`
// CHECK-DAG: {{^}}[[@LINE+1]]: `offset` of the `interface`
#pragma HLS interface ap_memory port=b bundle=left offset=slave
// CHECK-DAG: {{^}}[[@LINE+1]]: `storage_impl` of the `interface`
#pragma HLS interface port=b storage_impl=bram
// CHECK-DAG: {{^}}[[@LINE+2]]: `storage_type` of the `interface`
// CHECK-DAG: {{^}}[[@LINE+1]]: `latency` of the `interface`
#pragma HLS interface port=n storage_type=ram_1p latency=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: `m` has plain wires
#pragma HLS interface port=m mode=ap_memory
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: `k` has plain wires
#pragma HLS interface ap_ctrl_hs port=k
// CHECK-DAG: {{^}}[[@LINE+2]]: `max_widen_bitwidth` of the
// CHECK-DAG: {{^}}[[@LINE+1]]: `register_mode` of the
#pragma HLS interface ap_none port=out max_widen_bitwidth=64 register_mode=off
// CHECK-DAG: {{^}}[[@LINE+3]]: `name` of the `interface`
// CHECK-DAG: {{^}}[[@LINE+2]]: `register` of the `interface`
// CHECK-DAG: {{^}}[[@LINE+1]]: `autorestart` of the
#pragma HLS interface ap_ctrl_hs port=return register autorestart name=other
    *out = a[n & 63] + b[m & 63] + k;
}

int buses(const int *a, const int *b, const int table[8], int n) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+2]]: `max_read_burst_length` of
// CHECK-DAG: {{^}}[[@LINE+1]]: `num_read_outstanding` of
#pragma HLS interface m_wishbone port=a max_read_burst_length=4 num_read_outstanding=2
// CHECK-DAG: {{^}}[[@LINE+1]]: `storage_type` of the `interface`
#pragma HLS interface m_axi port=b bundle=fast offset=direct storage_type=ram_1p
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: `b` has its address on an input
#pragma HLS interface s_wishbone port=b
// CHECK-DAG: {{^}}[[@LINE+1]]: `latency` of the `interface` directive has no effect
#pragma HLS interface s_wishbone port=table latency=3
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: `n` is not in memory
#pragma HLS interface m_axi port=n
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: no pointer or array is left
#pragma HLS interface m_axi
// CHECK-DAG: {{^}}[[@LINE+3]]: `offset` of
// CHECK-DAG: {{^}}[[@LINE+2]]: `max_write_burst_length` of
// CHECK-DAG: {{^}}[[@LINE+1]]: `num_write_outstanding` of
#pragma HLS interface s_wishbone port=return offset=0x40 max_write_burst_length=4 num_write_outstanding=2
    return a[n] + b[n] + table[n & 7];
}

void handshakes(const int a[4], const int b[4], hls::stream<int> &out) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: `register_mode` of the `interface` directive has no effect
#pragma HLS interface axis port=a register_mode=off
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: `b` has many elements
#pragma HLS interface ap_vld port=b
// CHECK-DAG: {{^}}[[@LINE+1]]: `depth` of the `stream` directive has no effect
#pragma HLS stream variable=out depth=8
#pragma HLS interface ap_ctrl_none port=return
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive is not met: the kernel starts by itself
#pragma HLS interface s_axilite port=return
    for (int i = 0; i < 4; i++) out.write(a[i] + b[i]);
}

static int inlined(int x) {
// CHECK-DAG: {{^}}[[@LINE+1]]: the `latency` directive has no effect: its function was inlined
#pragma HLS latency min=2
// CHECK-DAG: {{^}}[[@LINE+1]]: the `interface` directive has no effect: only the kernel has ports
#pragma HLS interface ap_none port=x
    return x + 1;
}

static int shared(int x) {
// CHECK-DAG: {{^}}[[@LINE+1]]: `recursive` of the `inline` directive has no effect
#pragma HLS inline off recursive
// CHECK-DAG: {{^}}[[@LINE+1]]: cannot pipeline this
#pragma HLS pipeline II=2
    return x * x + 1;
}

static int with_loop(int x) {
// CHECK-DAG: {{^}}[[@LINE+1]]: cannot pipeline this: a loop in it cannot be unrolled
#pragma HLS pipeline
    while (x % 2) x = x / 2 + 1;
    return x;
}

int functions(int x) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: the `inline` directive has no effect: the kernel has no caller
#pragma HLS inline
// CHECK-DAG: {{^}}[[@LINE+1]]: the `blackbox` directive has no effect: it is in the kernel
#pragma HLS blackbox module=mine latency=1
// CHECK-DAG: {{^}}[[@LINE+1]]: the `allocation` directive has no effect: there is no function `missing`
#pragma HLS allocation function instances=missing limit=1
// CHECK-DAG: {{^}}[[@LINE+1]]: unknown directive `dataflow_off`
#pragma HLS dataflow_off
    return with_loop(inlined(shared(shared(x))));
}

int operators(short a, short b, short c, float x, float *quotient) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: `add` operations are not shared
#pragma HLS allocation operation instances=add limit=1
// CHECK-DAG: {{^}}[[@LINE+1]]: malformed `allocation` directive: there is no operation `mull`
#pragma HLS allocation operation instances=mull limit=1
    int sum = a + b;
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_op` directive has no effect: no `mul` is left
#pragma HLS bind_op variable=sum op=mul impl=dsp
    int difference = b - c;
// CHECK-DAG: {{^}}[[@LINE+1]]: `impl` of the `bind_op` directive has no effect
#pragma HLS bind_op variable=difference op=sub impl=dsp
    float slow = 3 / x;
// CHECK-DAG: {{^}}[[@LINE+1]]: this `fdiv` needs {{[0-9]+}} cycles
#pragma HLS bind_op variable=slow op=fdiv latency=1
    *quotient = slow;
    return sum ^ difference;
}

void one_stage(int a[64]) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+2]]: the `dataflow` directive has no effect: no loop can run beside another
// CHECK-DAG: {{^}}[[@LINE+1]]: `disable_start_propagation` of
#pragma HLS dataflow disable_start_propagation
    for (int i = 0; i < 64; i++) a[i]++;
}

void may_trap(const int in[256], int out[256]) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: `buffer` cannot be a ping-pong buffer: its nest can trap
#pragma HLS dataflow
    for (int block = 0; block < 4; block++) {
        int buffer[64];
        for (int i = 0; i < 64; i++) {
            if (in[64 * block + i] < 0) __builtin_trap();
            buffer[i] = 3 * in[64 * block + i];
        }
        for (int i = 0; i < 64; i++) out[64 * block + i] = buffer[63 - i];
    }
}

// The first two loops are one stage, so that the third can run beside them.
void may_trap_in_stage(const int in[256], int out[256]) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: `buffer` cannot be a ping-pong buffer: its nest can trap
#pragma HLS dataflow
    hls::stream<int> words;
    for (int block = 0; block < 4; block++) {
        int buffer[64];
        for (int i = 0; i < 64; i++) words.write(buffer[i] = in[64 * block + i]);
        for (int i = 0; i < 64; i++) {
            if (buffer[63 - i] < 0) __builtin_trap();
            words.write(buffer[63 - i]);
        }
        for (int i = 0; i < 128; i++) out[64 * block + i / 2] = words.read();
    }
}

void in_place(int data[256]) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: `buffer` cannot be a ping-pong buffer: the loops that fill and read it cannot be separate stages
#pragma HLS dataflow
    for (int block = 0; block < 4; block++) {
        int buffer[64];
        for (int i = 0; i < 64; i++) buffer[i] = 3 * data[64 * block + i];
        for (int i = 0; i < 64; i++) data[64 * block + i] = buffer[63 - i];
    }
}

void one_slot_short(const int in[64], int out[64]) {
#pragma HLS top
    hls::stream<int> values;
// CHECK-DAG: {{^}}[[@LINE+1]]: `type` of the `stream` directive has no effect
#pragma HLS stream variable=values type=pipo depth=63
// CHECK-DAG: {{^}}[[@LINE+1]]: the `bind_storage` directive has no effect: `values` is not used as an array
#pragma HLS bind_storage variable=values type=fifo
    int total = 0;
// CHECK-DAG: {{^}}[[@LINE+1]]: this loop cannot run beside the code that empties its channel{{.*}} a depth of 64 is enough for `values`
    for (int i = 0; i < 64; i++) {
        if (in[i]) values.write(in[i]);
        total += in[i];
    }
    for (int i = 0; i < 64; i++) out[i] = values.read() - total / 64;
}

struct Padded {
    char tag;
    int value;
};

int structs(Padded one, Padded other) {
#pragma HLS top
// CHECK-DAG: {{^}}[[@LINE+1]]: the `aggregate` directive has no effect: the ports of `one` have the layout
#pragma HLS aggregate variable=one compact=bit
// CHECK-DAG: {{^}}[[@LINE+1]]: the `disaggregate` directive is not met: `other` has plain wires
#pragma HLS disaggregate variable=other
    return one.value + other.tag;
}
