// AXI4-Stream ports are registered as `register_mode` says, and in both directions by default. Every mode moves a value
// in each cycle, loses none under back-pressure, and is quiet during reset.
// RUN: for mode in off forward reverse both; do \
// RUN:   cargo rhls synth %s --top increment -o $mode -D MODE=$mode && lint $mode/increment.v && \
// RUN:   iverilog -o bench %S/inputs/registered_streams_tb.v $mode/increment.v && vvp bench | grep -x passed || exit 1; \
// RUN: done
// RUN: cargo rhls synth %s --top increment -o default && cmp default/increment.v both/increment.v

// Which outputs an input reaches within a cycle.
// RUN: reaches() { yosys -q -p "read_verilog $1/increment.v; prep -flatten -top increment; opt -full; \
// RUN:   select -assert-$2 i:$3 %coe* o:$4 %i"; }; \
// RUN: reaches both none '*_T*' '*'; reaches off any in_TVALID out_TVALID; \
// RUN: reaches forward none '*_T*' 'out_*'; reaches forward any out_TREADY in_TREADY; \
// RUN: reaches reverse none '*_T*' in_TREADY; reaches reverse any in_TVALID out_TVALID

// What a port has taken early is there for the next call, unless the caller takes it out of its stream.
// RUN: cargo rhls cosim %s --top increment --stall-seed 1
#include <ap_axi_sdata.h>
#include <hls_stream.h>

#define PRAGMA(text) _Pragma(#text)
#define AXIS(name, mode) PRAGMA(HLS interface axis port=name register_mode=mode)

using Beat = ap_axiu<32, 0, 0, 0>;

void increment(hls::stream<Beat> &in, hls::stream<Beat> &out) {
#ifdef MODE
    AXIS(in, MODE)
    AXIS(out, MODE)
#else
#pragma HLS interface axis port=in
#pragma HLS interface axis port=out
#endif
#pragma HLS interface ap_ctrl_none port=return
#pragma HLS pipeline II=1
    Beat beat = in.read();
    beat.data += 1;
    out.write(beat);
}

int main() {
    hls::stream<Beat> in, out;
    for (int i = 0; i < 40; i++) {
        Beat beat{};
        beat.data = 10 * i;
        in.write(beat);
    }
    for (int call = 0; !in.empty(); call++) {
        increment(in, out);
        if (call % 4 == 3) in.read();
    }
    return out.size() != 32;
}
