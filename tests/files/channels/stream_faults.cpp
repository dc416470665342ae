// RUN: not cargo rhls synth %s --top both_ends -o %t 2>&1 | FileCheck %s --check-prefix=ENDS
// RUN: not cargo rhls synth %s --top chosen -o %t 2>&1 | FileCheck %s --check-prefix=CHOSEN
// RUN: not cargo rhls synth %s --top sized -o %t 2>&1 | FileCheck %s --check-prefix=SIZED
#include <hls_stream.h>

// ENDS: error: the kernel uses both ends of its argument `loop`
// ENDS: stream_faults.cpp:[[#@LINE+1]]
void both_ends(hls::stream<int> &loop) { loop.write(loop.read()); }

// CHOSEN: error: which stream this is, is not known at compile time
// CHOSEN: stream_faults.cpp:[[#@LINE+1]]
int chosen(hls::stream<int> *streams[2], bool which) { return streams[which]->read(); }

// SIZED: error: hardware cannot tell how many values a stream argument has
int sized(hls::stream<int> &in) { return in.size(); }
