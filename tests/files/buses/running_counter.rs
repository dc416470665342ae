// RUN: cargo rhls synth %s -o %t && lint %t/pass.v
// RUN: iverilog -o bench -I %S/inputs %S/inputs/running_counter_tb.v %t/pass.v && vvp bench | grep -x passed

// Software reads the output of a kernel that never returns while it runs.
use rhls::Stream;

#[rhls::kernel]
#[interface(s_axilite)]
pub fn pass(#[interface(axis)] rx: &mut Stream<u8>, #[interface(axis)] tx: &mut Stream<u8>, count: &mut u32) {
    loop {
        tx.write(rx.read());
        *count += 1;
    }
}
