// RUN: cargo rhls synth %s --top scale --emit netlist -o %t && FileCheck %s < %t/scale.netlist.txt

// The netlist is the whole design: the top module has instances of the adapters and of the core.
// CHECK: netlist scale
// CHECK: instance {{i[0-9]+}} register1__input_register_0 of input_register at {{.*}}netlist.c:[[@LINE+6]]
// CHECK: instance {{i[0-9]+}} top__core of scale_core

// Each net has its place in the source.
// CHECK: netlist scale_core
// CHECK: = Mul {{.*}} at {{.*}}netlist.c:[[@LINE+4]]
int scale(short factor, const short values[8]) {
#pragma HLS interface s_axilite port=factor
    int sum = 0;
    for (int i = 0; i < 8; i++) sum += factor * values[i];
    return sum;
}
