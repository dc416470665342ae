// RUN: cargo rhls synth %s --top mark -o %t
// RUN: %S/../../../scripts/python %S/../../bus_models/simulate.py %t test_packets

// AXI4-Stream against a model that others wrote. Each byte is marked with its beat's place in the packet.
#include <ap_axi_sdata.h>
#include <hls_stream.h>

using Beat = ap_axiu<32, 0, 0, 0>;

void mark(hls::stream<Beat> &in, hls::stream<Beat> &out) {
#pragma HLS interface axis port=in
#pragma HLS interface axis port=out
#pragma HLS interface ap_ctrl_none port=return
    Beat beat;
    unsigned marks = 0;
    do {
        beat = in.read();
        beat.data ^= marks;
        marks += 0x01010101;
        out.write(beat);
    } while (!beat.last);
}
