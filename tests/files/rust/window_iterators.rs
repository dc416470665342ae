// A window in iterator style is one pipeline, and an array that is all written again is not cleared first.
// RUN: cargo rhls synth %s -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: module window, 100 MHz, at most {{[23][0-9]}} cycles
// CHECK: module overwritten, 100 MHz, at most {{[1-4][0-9][0-9]}} cycles
// CHECK: module partly_overwritten, 100 MHz, at most {{[4-9][0-9][0-9]}} cycles

#[rhls::kernel]
pub fn window(image: &[[i8; 20]; 2], weights: [i8; 6], out: &mut [i32; 18]) {
    #[pipeline]
    for (x, sum) in out.iter_mut().enumerate() {
        let pixels = image.iter().flat_map(|row| &row[x..x + 3]);
        *sum = pixels.zip(&weights).map(|(&pixel, &weight)| i32::from(pixel) * i32::from(weight)).sum();
    }
}

fn copied<const COUNT: usize>(from: &[i32; 400], pick: u8) -> i32 {
    let mut copy = [0; 400];
    copy.iter_mut().zip(from).take(COUNT).for_each(|(to, from)| *to = from + 1);
    copy[usize::from(pick) + 144]
}

#[rhls::kernel]
pub fn overwritten(from: &[i32; 400], pick: u8) -> i32 {
    copied::<400>(from, pick)
}

#[rhls::kernel]
pub fn partly_overwritten(from: &[i32; 400], pick: u8) -> i32 {
    copied::<399>(from, pick)
}
