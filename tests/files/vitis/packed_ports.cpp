// `aggregate` packs a stream's members, and `name` names its ports.
// RUN: cargo rhls cosim %s --top kernel -D PACKING=bit --stall-seed 1 -o %t 2>&1 | not grep warning && lint %t/kernel.v
// RUN: FileCheck %s --check-prefix BITS < %t/kernel.v
// BITS-DAG: input wire [23:0] s_axis_in_TDATA
// BITS-DAG: output wire [23:0] out_TDATA
// RUN: iverilog -o bench %S/inputs/packed_tb.v %t/kernel.v && vvp bench | grep -x '0 -6 fe0'
// RUN: cargo rhls cosim %s --top kernel -D PACKING=byte -o %t && grep 'output wire \[31:0\] out_TDATA' %t/kernel.v
#include <ap_int.h>
#include <hls_stream.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define PACK(packing) PRAGMA(HLS aggregate variable=in,out compact=packing)

struct Record {
    bool is_set;
    ap_int<5> step;
    ap_uint<12> count;
};

void kernel(hls::stream<Record> &in, hls::stream<Record> &out) {
#pragma HLS interface axis port=in name=s_axis_in
#pragma HLS interface axis port=out
    PACK(PACKING)
    Record record = in.read();
    out.write({!record.is_set, record.step * 2, record.count + record.step});
}

int main() {
    hls::stream<Record> in, out;
    for (int i = -16; i < 16; i++) in.write({i % 3 == 0, i, 130 * i}), kernel(in, out);
}
