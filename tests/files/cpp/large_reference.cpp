// A reference to a large object is not a large local.
// RUN: cargo rhls synth %s --top kernel -o %t && FileCheck %s < %t/kernel.v
// CHECK: module kernel
struct Frame {
    int pixels[8 << 20];
};

int kernel(const Frame *frames, int at) {
    const Frame &frame = frames[1];
    return frame.pixels[at];
}
