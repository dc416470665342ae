// An array between two nests needs no memory and no clearing, although its border is read and never written.

// RUN: cargo rhls synth %s -o %t | FileCheck %s --implicit-check-not "blurred block ram"
// CHECK: at most 2{{[0-9][0-9][0-9]}} cycles
// CHECK: fusion.rs:[[@LINE+7]] 1 fused with line [[@LINE+12]]
const W: usize = 48;
const H: usize = 40;

#[rhls::kernel]
pub fn gradient(image: &[[u8; W]; H], out: &mut [[u16; W]; H]) {
    let mut blurred = [[0u16; W]; H];
    for y in 1..H - 1 {
        for x in 1..W - 1 {
            blurred[y][x] = (0..3).map(|dy| u16::from(image[y + dy - 1][x - 1] ^ image[y + dy - 1][x + 1])).sum();
        }
    }
    for y in 1..H - 1 {
        for x in 1..W - 1 {
            out[y][x] = blurred[y][x + 1].abs_diff(blurred[y - 1][x]);
        }
    }
}
