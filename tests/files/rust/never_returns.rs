// A kernel may say that it never returns.
// RUN: cargo rhls synth %s -o %t && FileCheck %s < %t/report.json
// CHECK: "free_running": true
#[rhls::kernel]
pub fn invert(input: &mut rhls::Stream<u8>, output: &mut rhls::Stream<u8>) -> ! {
    loop {
        output.write(!input.read());
    }
}
