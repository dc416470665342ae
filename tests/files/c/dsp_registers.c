// Yosys maps a product that waits in two registers to the UP5K. Other devices do without the attribute that this takes.
// RUN: cargo rhls synth %s --top kernel --device ice40-up5k -o %t
// RUN: yosys -q -p "synth_ice40 -dsp -top kernel -run :map_ram" %t/kernel.v
// RUN: grep -q 'keep.* reg ' %t/kernel.v
// RUN: cargo rhls synth %s --top kernel --device xc7 --clock-mhz 300 -o %t
// RUN: not grep 'keep.* reg ' %t/kernel.v

unsigned kernel(unsigned a, unsigned b) {
    a *= b;
    return (a ^ a >> 13) * 0xc2b2ae35;
}
